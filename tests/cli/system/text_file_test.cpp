#include "cli/files/text_file.hpp"

#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("UTF-16 in either byte order is read as UTF-8, and a broken line is named") {
  const TempFolder folder;
  const bool big_endian = GENERATE(false, true);
  const auto write_utf16 = [&](std::u16string_view units) {
    std::string bytes;
    for (const char16_t unit : units) {
      bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
      bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
    }
    write_text(folder / "a.txt", bytes);
  };
  // The bytes of U+0A0D are those of a carriage return and a line feed.
  write_utf16(u"\ufeffcaf\u00e9 \U0001f40e\r\n\r\n//a//b\\\u0a0d");
  CHECK(read_text_file(folder / "a.txt", kibibyte) == "caf\u00e9 \U0001f40e\n\n//a//b\\\u0a0d\n");

  write_utf16(GENERATE(as<std::u16string>(),
                       u"\ufeffa\n\xd83d"
                       u"b\n",
                       u"\ufeffa\n\xdc0e\n", u"\ufeffa\nb\xd83d"));
  CHECK_HAS(error_of([&] { read_text_file(folder / "a.txt", kibibyte); }).what(),
            "a.txt: line 2: not valid UTF-16");
}

}  // namespace steplog::test
