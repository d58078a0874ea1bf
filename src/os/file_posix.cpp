#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <array>
#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>
#include <tuple>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void fail(const Path& path, std::string_view action, int number) {
  const std::string cause = cat("cannot ", action, ": ", std::generic_category().message(number));
  if (number == ENOSPC || number == EDQUOT || number == EFBIG) throw NoRoom(to_utf8(path), cause);
  throw FileError(Errc::io, to_utf8(path), cause);
}

Permissions permissions_in(const struct stat& status) {
  return {static_cast<std::uint32_t>(status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)),
          status.st_uid,
          status.st_gid,
          {}};
}

#ifdef __linux__
// With an access list, the group's bits in the mode are only its mask, and alone they could allow too much.
constexpr const char* access_list_name = "system.posix_acl_access";

template <class GetAttribute, class Handle>
std::string access_list_of(GetAttribute get_attribute, Handle file) {
  std::array<char, 4096> entries;
  const ssize_t length = get_attribute(file, access_list_name, entries.data(), entries.size());
  return {entries.data(), length > 0 ? static_cast<std::size_t>(length) : 0};
}
#endif

// The descriptors of the locked files. A forked child closes its copies at once and sets them to -1.
// Otherwise it could write into its parent's log, and would hold the lock after the parent has gone.
class LockedDescriptors {
 public:
  static LockedDescriptors& all() {
    static auto* const descriptors =
        new LockedDescriptors;  // Never destroyed, since a static Session may outlive it.
    return *descriptors;
  }

  void add(int* descriptor) {
    const std::lock_guard held(mutex_);
    descriptors_.insert(descriptor);
  }
  void remove(int* descriptor) {
    const std::lock_guard held(mutex_);
    descriptors_.erase(descriptor);
  }

 private:
  LockedDescriptors() {
    ::pthread_atfork([] { all().mutex_.lock(); }, [] { all().mutex_.unlock(); },
                     [] { all().close_in_child(); });
  }

  void close_in_child() {
    for (int* descriptor : descriptors_) {
      if (*descriptor >= 0) ::close(std::exchange(*descriptor, -1));
    }
    mutex_.unlock();
  }

  /// This guards `descriptors_`.
  std::mutex mutex_;
  std::set<int*> descriptors_;
};

class PosixFile final : public File {
 public:
  // O_NONBLOCK keeps a named pipe from hanging the open; it means nothing for a regular file.
  PosixFile(Path path, int flags)
      : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (fd_ < 0) fail(path_, (flags & O_CREAT) != 0 ? "create" : "open", errno);
    if (fd_ > STDERR_FILENO) return;
    // The game was started with a standard stream closed, and all that it prints there would go into this
    // file.
    const int moved = ::fcntl(fd_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int error = errno;
    ::close(std::exchange(fd_, moved));
    if (fd_ < 0) fail(path_, "open", error);
  }
  ~PosixFile() override {
    if (!mapping_.empty()) ::munmap(mapping_.data(), mapping_.size());
    if (is_locked_) LockedDescriptors::all().remove(&fd_);
    if (fd_ < 0) return;
    // A child that another thread is starting may still have a copy of the descriptor.
    if (is_locked_) ::flock(fd_, LOCK_UN);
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
    LockedDescriptors::all().add(&fd_);
    is_locked_ = true;
    counts_links_ = status().st_nlink != 0;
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

  std::uint8_t* map(std::size_t size) override {
    void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
    if (mapped == MAP_FAILED) return nullptr;
    mapping_ = {static_cast<std::uint8_t*>(mapped), size};
    return mapping_.data();
  }

  void truncate(std::uint64_t size) override {
    if (::ftruncate(fd_, static_cast<off_t>(size)) != 0) fail(path_, "truncate", errno);
  }

  void sync() override {
#ifdef F_FULLFSYNC
    if (::fcntl(fd_, F_FULLFSYNC) == 0) return;  // On macOS, fsync leaves the data in the drive's cache.
#endif
    if (::fsync(fd_) != 0 && errno != EINVAL) fail(path_, "sync", errno);
  }

  void require_untouched(std::uint64_t size) override {
    const Extent now = extent();
    if (counts_links_ && now.links == 0) throw FileError(Errc::io, to_utf8(path_), deleted_while_open);
    if (now.bytes != size)
      throw FileError(Errc::io, to_utf8(path_),
                      "something else has changed the file while it was being written");
  }

  bool is_at(const Path& path) override {
    struct stat named {};
    const struct stat own = status();
    return ::stat(path.c_str(), &named) == 0 && named.st_dev == own.st_dev && named.st_ino == own.st_ino;
  }

  std::optional<Permissions> permissions() override {
    Permissions found = permissions_in(status());
#ifdef __linux__
    found.access_list = access_list_of(::fgetxattr, fd_);
#endif
    return found;
  }

  void set_permissions(const std::optional<Permissions>& wanted) override {
    if (!wanted) return;
    // Only root can give a file away, but anyone can give it to a group of their own.
    if (::fchown(fd_, wanted->owner, wanted->group) != 0)
      std::ignore = ::fchown(fd_, static_cast<uid_t>(-1), wanted->group);
    ::fchmod(fd_, static_cast<mode_t>(wanted->mode));
#ifdef __linux__
    if (const std::string& list = wanted->access_list; !list.empty())
      ::fsetxattr(fd_, access_list_name, list.data(), list.size(), 0);
#endif
  }

  bool opened_by_this_process() override { return fd_ >= 0; }

 private:
  struct Extent {
    std::uint64_t bytes;
    std::uint64_t links;
  };

  // Once a file's times have been asked for, Linux gives the next write an exact time, which goes through the
  // file system's journal and triples its cost. statx can leave the times out.
  Extent extent() {
#ifdef STATX_NLINK
    constexpr unsigned wanted = STATX_SIZE | STATX_NLINK;
    struct statx brief {};
    if (::statx(fd_, "", AT_EMPTY_PATH, wanted, &brief) == 0 && (brief.stx_mask & wanted) == wanted)
      return {brief.stx_size, brief.stx_nlink};
#endif
    const struct stat info = status();
    return {static_cast<std::uint64_t>(info.st_size), info.st_nlink};
  }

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

  Path path_;
  int fd_;
  bool is_locked_ = false;
  /// Some file systems say that every file has no links.
  bool counts_links_ = false;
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
    if (file->size() > 0 && existing != Existing::keep) {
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

std::optional<Permissions> permissions_of(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  Permissions found = permissions_in(status);
#ifdef __linux__
  found.access_list = access_list_of(::getxattr, path.c_str());
#endif
  return found;
}

FileSystem& FileSystem::real() {
  // Never destroyed, since a Session with static storage closes its log after local statics are gone.
  static auto* const files = new PosixFileSystem;
  return *files;
}

}  // namespace steplog::detail
