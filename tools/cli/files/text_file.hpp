#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "cli/system/common.hpp"
#include "os/file.hpp"

namespace steplog::cli {

/// Reads a text file or a pipe line by line, and gives each line as UTF-8. It accepts any kind of line end,
/// and the last line need not have one. The text is UTF-8 unless it begins with the byte order mark of
/// UTF-16, which is what Windows PowerShell writes. It never reads beyond the line that it returns, so it can
/// serve a conversation.
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = 64 * std::size_t{1024 * 1024};

  /// Opens the file, or standard input for "-". Throws `Errc::io`.
  explicit LineReader(const Path& path);

  /// Reads the next line without its line end, or returns false at the end of the file. Throws `Errc::io`,
  /// `Errc::limit` for a line that is too long, or `Errc::invalid_argument` for broken UTF-16.
  bool next(std::string& line);
  /// "moves.jsonl: line 3", for the line last read.
  [[nodiscard]] std::string where() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  enum class Encoding { unknown, utf8, utf16_little, utf16_big };

  int unit();
  int first_unit();
  template <class Text>
  void read_line(int first, Text& line);
  [[nodiscard]] std::string from_utf16(const std::u16string& line) const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  Encoding encoding_ = Encoding::unknown;
  bool after_return_ = false;
  std::uint64_t number_ = 0;
};

/// All the lines of a file, each with a line feed. Throws `Errc::limit` past `max_bytes`.
std::string read_text_file(const Path& path, std::uint64_t max_bytes);

}  // namespace steplog::cli
