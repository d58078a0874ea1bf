#pragma once

#include "base/file_error.hpp"
#include "support/common.hpp"

namespace steplog::test {

/// The real disk, until a chosen call.
class FaultyDisk final : public FileSystem {
 public:
  enum class Fault {
    io_error,     ///< That one call fails.
    short_write,  ///< The same, but a write does half its work first.
    full,         ///< So does every later call that needs room.
  };

  FaultyDisk(Fault fault, std::uint64_t failing_call) : fault_(fault), failing_call_(failing_call) {}

  void refuse_renames() { refuses_renames_ = true; }
  [[nodiscard]] bool has_failed() const { return calls_ > failing_call_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  [[nodiscard]] unsigned syncs() const { return syncs_; }

  std::unique_ptr<File> open(const Path& path) override {
    admit(path, false);
    return std::make_unique<Opened>(*this, path, real().open(path));
  }
  std::unique_ptr<File> create(const Path& path, Existing existing) override {
    admit(path, true);
    return std::make_unique<Opened>(*this, path, real().create(path, existing));
  }
  void rename(const Path& from, const Path& to) override {
    admit(to, false);
    if (refuses_renames_) throw FileError(Errc::io, to_utf8(to), "the disk says no");
    real().rename(from, to);
  }
  void sync_folder(const Path& folder) override { admit(folder, false); }

 private:
  struct Opened final : File {
    Opened(FaultyDisk& owner, Path name, std::unique_ptr<File> opened)
        : disk(owner), path(std::move(name)), file(std::move(opened)) {}

    std::uint64_t size() override { return file->size(); }
    std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) override {
      disk.admit(path, false);
      const std::size_t count = file->read(offset, into);
      disk.bytes_read_ += count;
      return count;
    }
    void write(std::uint64_t offset, ByteSpan bytes) override {
      if (disk.calls_ == disk.failing_call_ && disk.fault_ != Fault::io_error)
        file->write(offset, bytes.first(bytes.size() / 2));
      disk.admit(path, true);
      file->write(offset, bytes);
    }
    std::uint8_t* map(std::size_t size) override { return file->map(size); }
    void truncate(std::uint64_t size) override {
      disk.admit(path, false);
      file->truncate(size);
    }
    void sync() override {
      disk.admit(path, false);
      ++disk.syncs_;
    }
    void require_untouched(std::uint64_t size) override { file->require_untouched(size); }
    bool is_at(const Path& name) override { return file->is_at(name); }
    std::optional<Permissions> permissions() override { return file->permissions(); }
    void set_permissions(const std::optional<Permissions>& wanted) override { file->set_permissions(wanted); }
    bool opened_by_this_process() override { return true; }

    FaultyDisk& disk;
    Path path;
    std::unique_ptr<File> file;
  };

  void admit(const Path& path, bool needs_room) {
    const bool is_full = fault_ == Fault::full && needs_room && has_failed();
    if (calls_++ == failing_call_ || is_full) throw FileError(Errc::io, to_utf8(path), "the disk says no");
  }

  Fault fault_;
  std::uint64_t failing_call_;
  std::uint64_t calls_ = 0;
  std::uint64_t bytes_read_ = 0;
  unsigned syncs_ = 0;
  bool refuses_renames_ = false;
};

}  // namespace steplog::test
