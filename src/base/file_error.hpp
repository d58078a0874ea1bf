#pragma once

#include <string_view>

#include "base/text.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

/// An Error about one file. Its message is "FILE: CAUSE", and it keeps the two parts apart, so that a caller
/// can report the cause under another name.
class FileError : public Error {
 public:
  FileError(Errc code, std::string_view file, std::string_view cause)
      : Error(code, cat(file, ": ", cause)), file_bytes_(file.size()) {}

  [[nodiscard]] std::string_view file() const { return {what(), file_bytes_}; }
  [[nodiscard]] std::string_view cause() const { return what() + file_bytes_ + 2; }

 private:
  std::size_t file_bytes_;
};

inline constexpr std::string_view deleted_while_open =
    "the file was deleted or replaced while it was being written";

/// The disk, a quota or a limit on the size of files leaves no room.
class NoRoom : public FileError {
 public:
  NoRoom(std::string_view file, std::string_view cause) : FileError(Errc::io, file, cause) {}
};

}  // namespace steplog::detail
