#include <numeric>

#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("Random is SplitMix64, with the ranges that its comments specify") {
  Random random(0);
  CHECK(random.next() == 0xe220a8397b1dcdafU);
  CHECK(random.next() == 0x6e789e6aa1b965f4U);
  CHECK(Random(0).below(1000) == 0xe220a8397b1dcdafU % 1000);
  CHECK(Random(0).between(-5, 5) == -5 + static_cast<int>(0xe220a8397b1dcdafU % 11));
  CHECK(Random(0).unit() == 0xe220a8p-24F);
  CHECK(Random(0).between(2.0F, 6.0F) == 2 + 0xe220a8p-22F);
  CHECK(Random(0).between(INT64_MIN, INT64_MAX) == static_cast<std::int64_t>(0x6220a8397b1dcdafU));
}

TEST_CASE("Random stays within its ranges, and reaches both ends of an integer one") {
  SEEDED_RANDOM(random);
  std::set<int> seen;
  const float high = std::nextafter(1.0F, 2.0F);
  for (int i = 0; i < 500; ++i) {
    seen.insert(random.between<std::int8_t>(125, 127));
    REQUIRE(random.between(1.0F, high) == 1.0F);
  }
  CHECK(seen == std::set{125, 126, 127});
  CHECK(random.between(3.0, 3.0) == 3.0);
  CHECK(error_of([&] { random.below(0); }).code() == Errc::misuse);
  CHECK(error_of([&] { random.between(2, 1); }).code() == Errc::misuse);
  CHECK(error_of([&] { random.between(0.0F, INFINITY); }).code() == Errc::misuse);
}

TEST_CASE("Random::shuffle gives every order") {
  SEEDED_RANDOM(random);
  std::set<std::array<int, 3>> orders;
  for (int i = 0; i < 200; ++i) {
    std::array items{1, 2, 3};
    random.shuffle(items);
    orders.insert(items);
  }
  CHECK(orders.size() == 6);
}

}  // namespace steplog::test
