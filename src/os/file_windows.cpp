#include <algorithm>

#include "os/windows.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t largest_transfer = std::size_t{1} << 30U;

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return place;
}

class WindowsFile final : public File {
 public:
  // A writer shares reading only, which is its lock.
  WindowsFile(const Path& path, bool writes) : name_(to_utf8(path)) {
    handle_.reset(CreateFileW(path.c_str(), GENERIC_READ | (writes ? GENERIC_WRITE : 0),
                              FILE_SHARE_READ | FILE_SHARE_DELETE | (writes ? 0 : FILE_SHARE_WRITE), nullptr,
                              writes ? OPEN_ALWAYS : OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr));
    if (handle_.get() != INVALID_HANDLE_VALUE) return;
    if (writes && GetLastError() == ERROR_SHARING_VIOLATION)
      throw FileError(Errc::busy, name_, "another recorder is writing this file");
    fail_windows(name_, writes ? "create" : "open");
  }
  ~WindowsFile() override {
    if (view_ != nullptr) UnmapViewOfFile(view_);
  }

  std::uint64_t size() override {
    LARGE_INTEGER bytes{};
    if (GetFileSizeEx(handle_.get(), &bytes) == 0) fail_windows(name_, "inspect");
    return static_cast<std::uint64_t>(bytes.QuadPart);
  }

  std::size_t read(std::uint64_t offset, std::span<std::uint8_t> into) override {
    std::size_t done = 0;
    for (DWORD count = 1; done < into.size() && count != 0; done += count) {
      OVERLAPPED place = at_offset(offset + done);
      const auto wanted = static_cast<DWORD>(std::min(into.size() - done, largest_transfer));
      if (ReadFile(handle_.get(), &into[done], wanted, &count, &place) != 0) continue;
      if (GetLastError() != ERROR_HANDLE_EOF) fail_windows(name_, "read");
      count = 0;
    }
    return done;
  }

  void write(std::uint64_t offset, ByteSpan bytes) override {
    DWORD count = 0;
    for (std::size_t done = 0; done < bytes.size(); done += count) {
      OVERLAPPED place = at_offset(offset + done);
      const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, largest_transfer));
      if (WriteFile(handle_.get(), &bytes[done], wanted, &count, &place) == 0) fail_windows(name_, "write");
    }
  }

  std::uint8_t* map(std::size_t size) override {
    const OwnedHandle mapping(CreateFileMappingW(handle_.get(), nullptr, PAGE_READWRITE, 0, 0, nullptr));
    if (mapping) view_ = MapViewOfFile(mapping.get(), FILE_MAP_WRITE, 0, 0, size);
    return static_cast<std::uint8_t*>(view_);
  }

  void truncate(std::uint64_t size) override {
    LARGE_INTEGER end{};
    end.QuadPart = static_cast<LONGLONG>(size);
    if (SetFilePointerEx(handle_.get(), end, nullptr, FILE_BEGIN) == 0 || SetEndOfFile(handle_.get()) == 0)
      fail_windows(name_, "truncate");
  }

  void sync() override {
    if (FlushFileBuffers(handle_.get()) == 0) fail_windows(name_, "sync");
  }

  // Nothing else can write to the file, so its size needs no check.
  void require_untouched(std::uint64_t /*size*/) override {
    FILE_STANDARD_INFO info{};
    if (GetFileInformationByHandleEx(handle_.get(), FileStandardInfo, &info, sizeof info) != 0 &&
        (info.DeletePending != 0 || info.NumberOfLinks == 0)) {
      throw FileError(Errc::io, name_, deleted_while_open);
    }
  }

  bool is_at(const Path& path) override {
    const OwnedHandle other(CreateFileW(path.c_str(), 0,
                                        FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                        OPEN_EXISTING, 0, nullptr));
    BY_HANDLE_FILE_INFORMATION own{};
    BY_HANDLE_FILE_INFORMATION named{};
    return GetFileInformationByHandle(handle_.get(), &own) != 0 &&
           GetFileInformationByHandle(other.get(), &named) != 0 &&
           own.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
           own.nFileIndexHigh == named.nFileIndexHigh && own.nFileIndexLow == named.nFileIndexLow;
  }

  // A file takes its permissions from its folder.
  std::optional<Permissions> permissions() override { return std::nullopt; }
  void set_permissions(const std::optional<Permissions>& /*permissions*/) override {}

  bool opened_by_this_process() override { return true; }

 private:
  std::string name_;
  OwnedHandle handle_;
  void* view_ = nullptr;
};

class WindowsFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const Path& path) override { return std::make_unique<WindowsFile>(path, false); }

  std::unique_ptr<File> create(const Path& path, Existing existing) override {
    auto file = std::make_unique<WindowsFile>(path, true);
    if (file->size() > 0 && existing == Existing::refuse)
      throw FileError(Errc::exists, to_utf8(path), "already exists");
    if (existing != Existing::keep) file->truncate(0);
    return file;
  }

  // A file that is open cannot be replaced, but it can be moved aside. A crash between the two moves leaves
  // it whole, as NAME.old.
  void rename(const Path& from, const Path& to) override {
    if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return;
    const DWORD cause = GetLastError();
    const Path aside = Path(to).concat(".old");
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(to, ignored) || MoveFileW(to.c_str(), aside.c_str()) == 0)
      fail_windows(to_utf8(to), "replace", cause);
    if (MoveFileW(from.c_str(), to.c_str()) == 0) {
      MoveFileW(aside.c_str(), to.c_str());
      fail_windows(to_utf8(to), "replace", cause);
    }
    DeleteFileW(aside.c_str());
  }
};

}  // namespace

std::optional<Permissions> permissions_of(const Path& /*path*/) { return std::nullopt; }

FileSystem& FileSystem::real() {
  static auto* const files = new WindowsFileSystem;
  return *files;
}

}  // namespace steplog::detail
