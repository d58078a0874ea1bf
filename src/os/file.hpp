#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

using Path = std::filesystem::path;

/// Paths travel as UTF-8 on every system.
std::string to_utf8(const Path& path);
Path from_utf8(std::string_view text);

/// "run.steplog" and "2" give "run.2.steplog".
Path with_infix(Path path, std::string_view infix);

/// Who may use a file.
struct Permissions {
  std::uint32_t mode = 0;
  std::uint32_t owner = 0;
  std::uint32_t group = 0;
  std::string access_list;
};

/// Returns nothing if there is no such file, and always on Windows, where a file takes them from its folder.
std::optional<Permissions> permissions_of(const Path& path);

/// An open file. Every failure throws a FileError that names it.
class File {
 public:
  File() = default;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  virtual std::uint64_t size() = 0;
  /// Returns fewer bytes than asked for only at the end of the file.
  virtual std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) = 0;
  virtual void write(std::uint64_t offset, ByteSpan bytes) = 0;
  /// Maps the first `size` bytes, which must be in the file, until it is closed. What is stored there
  /// outlives the process. Returns null if the file system has no shared mappings.
  virtual std::uint8_t* map(std::size_t size) = 0;
  virtual void truncate(std::uint64_t size) = 0;
  virtual void sync() = 0;

  /// Throws if something else has deleted the file, or has left it with another size than `size`.
  virtual void require_untouched(std::uint64_t size) = 0;
  /// Whether `path` is a name of this very file.
  virtual bool is_at(const Path& path) = 0;
  /// As `permissions_of`, whatever name the file has by now.
  virtual std::optional<Permissions> permissions() = 0;
  /// Applies them, if there are any, as far as the system allows.
  virtual void set_permissions(const std::optional<Permissions>& permissions) = 0;
  /// For a file from `FileSystem::create`. It is false in a forked child, which must leave its parent's file
  /// alone.
  virtual bool opened_by_this_process() = 0;
};

/// What to do about a file that already has contents.
enum class Existing { refuse, replace, keep };

/// The way to the disk. It is passed in, so that a test can make any call fail.
class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  static FileSystem& real();

  virtual std::unique_ptr<File> open(const Path& path) = 0;
  /// Opens a file for writing and locks it. Throws `Errc::busy` if another writer holds it, and
  /// `Errc::exists` if it has contents that are to be refused.
  virtual std::unique_ptr<File> create(const Path& path, Existing existing) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  /// Waits until the names in a folder are on the disk, where the system has such a wait.
  virtual void sync_folder(const Path& /*folder*/) {}
};

/// Locks the file at `path` before it is replaced or removed. Returns null if there is none, or if it cannot
/// be opened for writing. Throws `Errc::busy` if a recorder is writing it.
std::unique_ptr<File> lock_if_present(const Path& path, FileSystem& files);

/// Renames `draft` to `path`, which keeps its permissions. If `path` is a symbolic link, its target is
/// replaced. Throws `Errc::busy` if a recorder is writing that file, and `Errc::exists` if it has contents
/// that are to be refused.
void publish(const Path& draft, const Path& path, Existing existing, FileSystem& files = FileSystem::real());

/// A file that appears whole or not at all: it is written under another name until `commit`.
class AtomicFile {
 public:
  explicit AtomicFile(Path path, FileSystem& files = FileSystem::real());
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// By default, the new file has the permissions of the file that it replaces.
  void set_permissions(const std::optional<Permissions>& permissions) { file_->set_permissions(permissions); }
  void append(ByteSpan bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Throws as `publish` does.
  void commit(Existing existing = Existing::replace);
  /// For a file in a private folder, which need not survive a power cut.
  void commit_unsynced();
  /// Replaces a file whose lock the caller holds.
  void commit_over_own_file();

 private:
  void close();

  FileSystem& files_;
  Path path_;
  Path draft_;
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
};

/// Returns `path` with its symbolic links followed, or `path` itself if that fails.
Path without_links(const Path& path);

/// A free name in the folder of `path`, for something that will be renamed to it.
Path draft_path(const Path& path);

/// Throws `Errc::limit` if the file is larger than `max_bytes`.
Buffer read_file(const Path& path, std::uint64_t max_bytes);
void write_file(const Path& path, ByteSpan bytes);

}  // namespace steplog::detail
