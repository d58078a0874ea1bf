#include "cli/files/text_file.hpp"

#include <cerrno>

#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

[[noreturn]] void fail_reading(std::string_view name, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw_if_interrupted();
  throw Error(Errc::io, fmt::format("{}: cannot {}: {}", name, action, cause));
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
  if (!file_) fail_reading(name_, "open");
}

std::string LineReader::where() const { return fmt::format("{}: line {}", name_, number_); }

int LineReader::unit() {
  const int first = std::getc(file_.get());
  if (first == EOF && std::ferror(file_.get()) != 0) fail_reading(name_, "read");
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

template <class Text>
void LineReader::read_line(int first, Text& line) {
  int c = first;
  for (; c != EOF && c != '\n' && c != '\r'; c = unit()) {
    line += static_cast<typename Text::value_type>(c);
    if (line.size() > max_line_bytes)
      throw Error(Errc::limit, fmt::format("{}: longer than 64 MiB", where()));
  }
  after_return_ = c == '\r';
}

// A path is the standard library's one conversion between encodings that is not deprecated.
std::string LineReader::from_utf16(const std::u16string& line) const {
  try {
    return to_utf8(Path(line));
  } catch (const std::runtime_error&) {
    reject(fmt::format("{}: not valid UTF-16; save it as UTF-8", where()));
  }
}

bool LineReader::next(std::string& line) {
  line.clear();
  ++number_;
  int first = encoding_ == Encoding::unknown ? first_unit() : unit();
  if (std::exchange(after_return_, false) && first == '\n') first = unit();
  if (first == EOF) return false;
  if (encoding_ == Encoding::utf8) {
    read_line(first, line);
  } else {
    std::u16string units;
    read_line(first, units);
    line = from_utf16(units);
  }
  // A byte order mark may begin any line, because files get joined.
  if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  return true;
}

std::string read_text_file(const Path& path, std::uint64_t max_bytes) {
  LineReader lines(path);
  std::string text;
  for (std::string line; lines.next(line);) {
    text += line + '\n';
    if (text.size() > max_bytes)
      throw Error(Errc::limit, fmt::format("{}: larger than {} bytes", lines.name(), max_bytes));
  }
  return text;
}

}  // namespace steplog::cli
