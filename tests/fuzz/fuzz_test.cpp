#include "fuzz/targets.hpp"
#include "support/common.hpp"

namespace steplog::test {

// tools/fuzz does this for long, with coverage to guide it.
TEST_CASE("each reader accepts or refuses mutated input, and does nothing else") {
  SEEDED_RANDOM(random);
  for (const FuzzTarget& target : fuzz_targets()) {
    INFO(target.name);
    const std::vector<Buffer> seeds = target.seeds();
    REQUIRE(target.run(seeds[0]));
    constexpr int tries = 600;
    int accepted = 0;
    for (int i = 0; i < tries; ++i) {
      Buffer bytes = seeds[random.below(seeds.size())];
      do {
        std::uint8_t& byte = bytes.data()[random.below(bytes.size())];
        byte = static_cast<std::uint8_t>(random.chance(1, 2) ? random.next() : byte + 1U);
      } while (random.chance(1, 2));
      if (random.chance(1, 20)) bytes.truncate(random.below(bytes.size()));
      try {
        accepted += target.run(bytes) ? 1 : 0;
      } catch (const Error&) {
      }
    }
    CHECK((accepted > 0 && accepted < tries));
  }
}

}  // namespace steplog::test
