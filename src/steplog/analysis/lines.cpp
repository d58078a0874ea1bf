#include "steplog/analysis/lines.hpp"

#include <cerrno>

#include "steplog/base/error.hpp"
#include "steplog/base/text.hpp"
#include "steplog/driver/process.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void fail(std::string_view name, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw_if_interrupted();
  throw Error(Errc::io, cat(name, ": cannot ", action, ": ", cause));
}

std::FILE* open_for_reading(const Path& path) {
#ifdef _WIN32
  return _wfopen(path.c_str(), L"rb");
#else
  return std::fopen(path.c_str(), "rbe");
#endif
}

}  // namespace

LineReader::LineReader(const Path& path)
    : name_(path == "-" ? "standard input" : to_utf8(path)),
      file_(path == "-" ? stdin : open_for_reading(path),
            [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); }) {
  if (!file_) fail(name_, "open");
}

std::string LineReader::where() const { return cat(name_, ": line ", number_); }

int LineReader::unit() {
  const int first = std::getc(file_.get());
  if (first == EOF && std::ferror(file_.get()) != 0) fail(name_, "read");
  if (encoding_ == Encoding::utf8 || first == EOF) return first;
  const int second = std::getc(file_.get());
  if (second == EOF) return 0;  // Half a character, which no parser will take.
  return encoding_ == Encoding::utf16_little ? first + 256 * second : 256 * first + second;
}

// No JSON begins with one of these bytes, so each is taken for the start of a mark.
int LineReader::first_unit() {
  encoding_ = Encoding::utf8;
  const int first = unit();
  if (first != 0xff && first != 0xfe) return first;
  if (unit() != (first ^ 1)) return first;
  encoding_ = first == 0xff ? Encoding::utf16_little : Encoding::utf16_big;
  return unit();
}

bool LineReader::next(std::string& line) {
  line.clear();
  ++number_;
  int c = encoding_ == Encoding::unknown ? first_unit() : unit();
  if (std::exchange(after_return_, false) && c == '\n') c = unit();
  if (c == EOF) return false;
  for (; c != EOF && c != '\n' && c != '\r'; c = unit()) {
    if (encoding_ == Encoding::utf8) {
      line += static_cast<char>(c);
    } else {
      const bool is_pair = c >= 0xd800 && c < 0xdc00;
      append_code_point(line,
                        static_cast<char32_t>(is_pair ? 0x10000 + (c - 0xd800) * 1024 + (unit() & 1023) : c));
    }
    if (line.size() > max_line_bytes) throw Error(Errc::limit, cat(where(), ": longer than 64 MiB"));
  }
  after_return_ = c == '\r';
  // On any line, since files get joined.
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  return true;
}

std::string read_text_file(const Path& path, std::uint64_t max_bytes) {
  LineReader lines(path);
  std::string text;
  for (std::string line; lines.next(line);) {
    text += line + '\n';
    if (text.size() > max_bytes)
      throw Error(Errc::limit, cat(lines.name(), ": larger than ", max_bytes, " bytes"));
  }
  return text;
}

}  // namespace steplog::detail
