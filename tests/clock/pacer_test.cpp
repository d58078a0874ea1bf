#include "support/common.hpp"

namespace steplog::test {
namespace {

// A machine on which every sleep is too long, and reading the time takes a microsecond.
struct Machine {
  static inline std::int64_t now_ns, slept_ns, overshoot_ns;

  static TimeSource with_overshoot(std::int64_t ns) {
    now_ns = slept_ns = 0;
    overshoot_ns = ns;
    return {[] { return now_ns += 1000; },
            [](std::int64_t duration_ns) {
              now_ns += duration_ns + overshoot_ns;
              slept_ns += duration_ns + overshoot_ns;
            }};
  }
};

constexpr double frame_ns = 1e9 / 60;

}  // namespace

TEST_CASE("the pacer does not drift or spin, however much the machine oversleeps, and follows a change") {
  Pacer pacer(60, Machine::with_overshoot(GENERATE(0, 80'000, 3'000'000)));
  double total_ns = 0;
  for (int frame = 0; frame < 3600; ++frame) {
    if (frame == 1000) Machine::overshoot_ns += 1'000'000;
    total_ns += static_cast<double>(pacer.wait());
    if (frame < 1000 || frame > 1100) REQUIRE(std::abs(total_ns - (frame + 1) * frame_ns) < 600'000);
  }
  CHECK(static_cast<double>(Machine::slept_ns) > 0.97 * total_ns);
}

TEST_CASE("a slow frame is taken out of the waits that follow, but a long stall is not raced after") {
  Pacer pacer(60, Machine::with_overshoot(50'000));
  const auto run = [&](int frames) {
    double total_ns = 0;
    while (frames-- > 0) total_ns += static_cast<double>(pacer.wait());
    return total_ns;
  };
  Machine::now_ns += 100'000'000;
  CHECK(std::abs(run(60) - 1e9) < 100'000);
  Machine::now_ns += 10'000'000'000;
  run(20);
  CHECK(std::abs(run(60) - 1e9) < 100'000);
  pacer.set_rate(30);
  CHECK(std::abs(run(30) - 1e9) < 100'000);
  pacer.set_rate(0);
  CHECK(run(30) < 100'000);
}

}  // namespace steplog::test
