#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void fail(const Path& path, std::string_view action, int number) {
  throw FileError(Errc::io, to_utf8(path),
                  cat("cannot ", action, ": ", std::generic_category().message(number)));
}

class PosixFile final : public File {
 public:
  // O_NONBLOCK keeps a named pipe from hanging the open; it means nothing for a regular file.
  PosixFile(Path path, int flags)
      : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (fd_ < 0) fail(path_, (flags & O_CREAT) != 0 ? "create" : "open", errno);
  }
  ~PosixFile() override {
    unmap();
    ::close(fd_);
  }

  void require_regular() {
    const mode_t mode = status().st_mode;
    if (S_ISREG(mode)) return;
    throw FileError(Errc::io, to_utf8(path_), S_ISDIR(mode) ? "is a folder" : "is not a regular file");
  }

  // A file system that has no locks is no reason to refuse a recording. If the name is now another
  // file's, this one was replaced by the recorder that has just let go of it.
  void lock() {
    struct stat named {};
    if ((::flock(fd_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
        (::stat(path_.c_str(), &named) == 0 && named.st_ino != status().st_ino)) {
      throw FileError(Errc::busy, to_utf8(path_), "another recorder is writing this file");
    }
  }

  std::uint64_t size() override { return static_cast<std::uint64_t>(status().st_size); }

  std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) override {
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = ::pread(fd_, &into[done], into.size() - done, static_cast<off_t>(offset + done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) fail(path_, "read", errno);
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
  }

  void write(std::uint64_t offset, ByteSpan bytes) override {
    check_size_limit(offset + bytes.size());
    std::size_t done = 0;
    while (done < bytes.size()) {
      const ssize_t count =
          ::pwrite(fd_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) fail(path_, "write", errno);
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

  std::uint8_t* map(std::uint64_t offset, std::size_t size) override {
    check_size_limit(offset + size);
    int number = EINTR;
    while (number == EINTR)
      number = ::posix_fallocate(fd_, static_cast<off_t>(offset), static_cast<off_t>(size));
    if (number != 0) fail(path_, "write", number);
    const auto lead = static_cast<std::size_t>(offset % static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)));
    void* mapped = ::mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd_,
                          static_cast<off_t>(offset - lead));
    if (mapped == MAP_FAILED) fail(path_, "map", errno);
#ifdef MADV_POPULATE_WRITE
    // One call costs less than a fault for each page, and spares the steps in between. It may fail
    // harmlessly.
    ::madvise(mapped, lead + size, MADV_POPULATE_WRITE);
#endif
    unmap();
    mapping_ = {static_cast<std::uint8_t*>(mapped), lead + size};
    return mapping_.data() + lead;
  }

  void truncate(std::uint64_t size) override {
    unmap();
    if (::ftruncate(fd_, static_cast<off_t>(size)) != 0) fail(path_, "truncate", errno);
  }

  void sync() override {
    if (::fsync(fd_) != 0 && errno != EINVAL) fail(path_, "sync", errno);
  }

  bool opened_by_this_process() override { return opener_ == ::getpid(); }

 private:
  struct stat status() {
    struct stat info {};
    if (::fstat(fd_, &info) != 0) fail(path_, "inspect", errno);
    return info;
  }

  // Growing past `ulimit -f` raises SIGXFSZ, which would kill the game.
  void check_size_limit(std::uint64_t end) {
    rlimit limit{};
    if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && end > limit.rlim_cur) {
      fail(path_, "write", EFBIG);
    }
  }

  void unmap() {
    if (!mapping_.empty()) ::munmap(mapping_.data(), mapping_.size());
    mapping_ = {};
  }

  Path path_;
  int fd_;
  pid_t opener_ = ::getpid();
  std::span<std::uint8_t> mapping_;
};

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& path) override {
    auto file = std::make_unique<PosixFile>(path, O_RDONLY);
    file->require_regular();
    return file;
  }

  std::unique_ptr<File> create(const Path& path, Existing existing) override {
    auto file = std::make_unique<PosixFile>(path, O_RDWR | O_CREAT);
    file->require_regular();
    file->lock();
    if (file->size() > 0) {
      if (existing == Existing::refuse) throw FileError(Errc::exists, to_utf8(path), "already exists");
      file->truncate(0);
    }
    return file;
  }

  void rename(const Path& from, const Path& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) fail(to, "replace", errno);
  }

  void sync_folder(const Path& folder) override { PosixFile(folder, O_RDONLY | O_DIRECTORY).sync(); }
};

}  // namespace

FileSystem& FileSystem::real() {
  // Never destroyed, since a Session with static storage closes its log after local statics are gone.
  static auto* const files = new PosixFileSystem;
  return *files;
}

}  // namespace steplog::detail
