#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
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
  /// Reserves disk space for the range, so that storing to it cannot fault, and maps it in place of the
  /// range mapped before. What is stored there outlives the process.
  virtual std::uint8_t* map(std::uint64_t offset, std::size_t size) = 0;
  /// Also ends the mapping.
  virtual void truncate(std::uint64_t size) = 0;
  virtual void sync() = 0;
  /// False in a forked child, which must leave its parent's file alone.
  virtual bool opened_by_this_process() = 0;
};

enum class Existing { refuse, replace };

/// The way to the disk. It is passed in, so that a test can make any call fail.
class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  static FileSystem& real();

  virtual std::unique_ptr<File> open(const Path& path) = 0;
  /// Opens an empty file and locks it. Throws `Errc::busy` if another writer holds it, and
  /// `Errc::exists` if it has contents that may not be replaced.
  virtual std::unique_ptr<File> create(const Path& path, Existing existing) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  /// Waits until the names in a folder are on the disk, where the system has such a wait.
  virtual void sync_folder(const Path& /*folder*/) {}
};

/// A file that appears whole or not at all: it is written under another name until `commit`.
class AtomicFile {
 public:
  explicit AtomicFile(Path path, FileSystem& files = FileSystem::real());
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(ByteSpan bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  void commit();

 private:
  FileSystem& files_;
  Path path_;
  Path draft_;
  std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
};

/// A free name in the folder of `path`, for something that will be renamed to it.
Path draft_path(const Path& path);

/// Throws `Errc::limit` if the file is larger than `max_bytes`.
Buffer read_file(const Path& path, std::uint64_t max_bytes);
void write_file(const Path& path, ByteSpan bytes);

}  // namespace steplog::detail
