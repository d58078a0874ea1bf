#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "steplog/base/file.hpp"

namespace steplog::detail {

/// Reads a text file or a pipe line by line, as UTF-8, however an editor saved it: with a byte order mark
/// or none, as UTF-16 with a mark, with any kind of line end, and with or without the last one.
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = 64 * std::size_t{1024 * 1024};

  /// "-" is standard input.
  explicit LineReader(const Path& path);

  /// Throws `Errc::io`, or `Errc::limit` for a line that is too long.
  bool next(std::string& line);
  /// "moves.jsonl: line 3", for the line last read.
  [[nodiscard]] std::string where() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  enum class Encoding { unknown, utf8, utf16_little, utf16_big };

  int unit();
  int first_unit();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Encoding encoding_ = Encoding::unknown;
  bool after_return_ = false;
  std::uint64_t number_ = 0;
};

/// All the lines of a file, each with a line feed. Throws `Errc::limit` past `max_bytes`.
std::string read_text_file(const Path& path, std::uint64_t max_bytes);

}  // namespace steplog::detail
