#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("printable spells out what a terminal would obey") {
  CHECK(printable("a\x1b[2Jb\n") == "a\\x1b[2Jb\\x0a");
  CHECK(printable("\xc2\x9b") == "\\x9b");
  CHECK(printable("x\xe2\x80\xae") == "x\\u202e");  // NOLINT(misc-misleading-bidirectional)
  CHECK(printable("\xff\xc0\x80\xed\xa0\x80") == "\\xff\\xc0\\x80\\xed\\xa0\\x80");
  CHECK(printable("запись 記録") == "запись 記録");
}

TEST_CASE("numbers are read in decimal only") {
  CHECK(parse_decimal("010") == 10U);
  CHECK(parse_decimal("18446744073709551615") == ~std::uint64_t{0});
  for (const char* bad : {"", "-1", "+1", "1e3", "0x10", " 1", "18446744073709551616"})
    CHECK(!parse_decimal(bad));
}

}  // namespace steplog::test
