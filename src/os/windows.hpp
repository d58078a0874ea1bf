#pragma once

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <system_error>

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

// What the files for Windows share.
namespace steplog::detail {

struct HandleCloser {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

inline std::wstring to_wide(std::string_view utf8) { return from_utf8(utf8).native(); }

[[noreturn]] inline void fail_windows(std::string_view subject, std::string_view action,
                                      DWORD number = GetLastError()) {
  const std::string cause =
      cat("cannot ", action, ": ", std::system_category().message(static_cast<int>(number)));
  if (number == ERROR_DISK_FULL || number == ERROR_HANDLE_DISK_FULL) throw NoRoom(subject, cause);
  throw FileError(Errc::io, subject, cause);
}

/// Names the handle that stands for descriptor `Channel::inherited`.
inline constexpr const char* channel_variable = "STEPLOG_CHANNEL";

}  // namespace steplog::detail
