#include "os/file.hpp"

#include <atomic>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace steplog::detail {

std::string to_utf8(const Path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

Path from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

Path with_infix(Path path, std::string_view infix) {
  const Path extension = path.extension();
  return path.replace_extension().concat(cat('.', infix)).concat(extension.native());
}

Path draft_path(const Path& path) {
  static std::atomic<unsigned> drafts = 0;
  return path.parent_path() / cat(".steplog-", process_id(), '-', drafts++, ".tmp");
}

Path without_links(const Path& path) {
  std::error_code unresolved;
  const Path target = std::filesystem::canonical(path, unresolved);
  return unresolved ? path : target;
}

std::unique_ptr<File> lock_if_present(const Path& path, FileSystem& files) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return nullptr;
  try {
    return files.create(path, Existing::keep);
  } catch (const Error& error) {
    if (error.code() == Errc::busy) throw;
    return nullptr;  // A file that is read-only can still be replaced.
  }
}

void publish(const Path& draft, const Path& path, Existing existing, FileSystem& files) {
  const std::optional<Permissions> permissions = permissions_of(path);  // The lock may create an empty file.
  const std::unique_ptr<File> lock =
      existing == Existing::refuse ? files.create(path, Existing::refuse) : lock_if_present(path, files);
  files.open(draft)->set_permissions(permissions);
  std::error_code ignored;
  files.rename(draft, std::filesystem::is_symlink(path, ignored) ? without_links(path) : path);
}

AtomicFile::AtomicFile(Path path, FileSystem& files)
    : files_(files), path_(std::move(path)), draft_(draft_path(without_links(path_))) {
  try {
    file_ = files_.create(draft_, Existing::replace);
    file_->set_permissions(permissions_of(path_));  // At once, so that a private log is never open to others.
  } catch (const FileError& error) {
    throw FileError(error.code(), to_utf8(path_), error.cause());  // The user has never heard of the draft.
  }
}

AtomicFile::~AtomicFile() {
  file_.reset();
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void AtomicFile::append(ByteSpan bytes) {
  try {
    file_->write(size_, bytes);
  } catch (const FileError& error) {
    throw FileError(error.code(), to_utf8(path_), error.cause());
  }
  size_ += bytes.size();
}

void AtomicFile::close() {
  // Without this, a power cut could leave the new name on a file whose contents never reached the disk.
  file_->sync();
  file_.reset();
}

void AtomicFile::commit(Existing existing) {
  close();
  publish(draft_, path_, existing, files_);
  draft_.clear();
}

void AtomicFile::commit_unsynced() {
  file_.reset();
  files_.rename(draft_, path_);
  draft_.clear();
}

void AtomicFile::commit_over_own_file() {
  close();
  commit_unsynced();
}

Buffer read_file(const Path& path, std::uint64_t max_bytes) {
  const std::unique_ptr<File> file = FileSystem::real().open(path);
  const std::uint64_t size = file->size();
  if (size > max_bytes) {
    throw Error(Errc::limit, cat(to_utf8(path), ": ", size, " bytes, and the limit is ", max_bytes));
  }
  Buffer bytes;
  const auto length = static_cast<std::size_t>(size);
  bytes.truncate(file->read(0, {bytes.extend(length), length}));
  return bytes;
}

void write_file(const Path& path, ByteSpan bytes) {
  AtomicFile file(path);
  file.append(bytes);
  file.commit();
}

}  // namespace steplog::detail
