#include <numbers>

#include "support/common.hpp"

namespace steplog::test {
namespace {

// How far apart two phases are, the shorter way round, in 2^-64 of a turn.
std::uint64_t phase_gap(std::uint64_t a, std::uint64_t b) { return std::min(a - b, b - a); }

}  // namespace

TEST_CASE("oscillators at 1/10 and 1/30 stay locked, where float accumulators slip") {
  Oscillator fast(1, 10);
  Oscillator slow(1, 30);
  float fast_sum = 0;
  float slow_sum = 0;
  std::uint64_t worst = 0;
  for (int step = 0; step < 2'000'010; ++step) {
    fast.advance();
    slow.advance();
    worst = std::max(worst, phase_gap(fast.phase_bits(), 3 * slow.phase_bits()));
    fast_sum = std::fmod(fast_sum + 1.0F / 10, 1.0F);
    slow_sum = std::fmod(slow_sum + 1.0F / 30, 1.0F);
  }
  CHECK(worst < 3);
  CHECK((fast.phase() == 0 && slow.phase() == 0));
  CHECK(std::abs(std::remainder(fast_sum - 3 * slow_sum, 1.0F)) > 0.01F);

  // 2^40 is 16 more than a multiple of 30.
  fast.seek(std::uint64_t{1} << 40U);
  slow.seek(std::uint64_t{1} << 40U);
  CHECK(phase_gap(fast.phase_bits(), 3 * slow.phase_bits()) < 3);
  fast.advance(-16);
  slow.advance(14);
  CHECK((fast.phase_bits() == 0 && slow.phase_bits() == 0));
}

TEST_CASE("an oscillator steps either way, retunes with no jump, and is saved whole") {
  SEEDED_RANDOM(random);
  Oscillator lfo(1, 4);
  lfo.advance(-1);
  CHECK((lfo.phase() == 0.75 && lfo.sine() == -1));
  for (int i = 0; i < 2000; ++i) {
    const std::uint64_t before = lfo.phase_bits();
    const auto cycles = random.between<std::int32_t>(INT32_MIN, INT32_MAX);
    const auto steps = random.between<std::uint32_t>(1, UINT32_MAX);
    lfo.retune(cycles, steps);
    REQUIRE(lfo.phase_bits() == before);
    const double from = lfo.phase();
    lfo.advance();
    REQUIRE(std::abs(std::remainder(lfo.phase() - from - cycles % std::int64_t{steps} / (1.0 * steps), 1.0)) <
            1e-12);
    lfo.advance(-1 - std::int64_t{steps});
    REQUIRE(lfo.phase_bits() == before);
    lfo.advance(random.between<std::int64_t>(-1'000'000, 1'000'000));
    REQUIRE(std::abs(lfo.sine() - std::sin(2 * std::numbers::pi * lfo.phase())) < 1e-8);
  }
  Oscillator loaded;
  decode(encode(lfo), loaded);
  CHECK(loaded == lfo);
  CHECK(error_of([] { Oscillator(1, 0); }).code() == Errc::invalid_rate);
}

}  // namespace steplog::test
