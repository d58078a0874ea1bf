// Games that let the outside world in.

#include <fcntl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/times.h>
#include <unistd.h>

#include <chrono>
#include <clocale>
#include <fstream>
#include <random>

#include "bugs/game.hpp"

namespace {

using std::chrono::steady_clock;

struct Scored : SmallGame {
  using SmallGame::SmallGame;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(random), CEREAL_NVP(score), CEREAL_NVP(wind));
  }
  std::int64_t score = 0;
  std::int64_t wind = 0;
};

// Path finding runs until its time is up. The other two reads only profile.
struct TimeBudget : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    const auto began = steady_clock::now();
    // Two runs of one search get equally far now and then, but hardly ever in all of several.
    const int searches = step.index == 30 ? 4 : 0;
    for (int unit = 0; unit < searches; ++unit) {
      score *= 1009;
      search();
    }
    spent += steady_clock::now() - began;
  }
  [[gnu::noinline]] void search() {
    const auto deadline = steady_clock::now() + std::chrono::microseconds(200);
    while (steady_clock::now() < deadline) ++score;  // site: time_budget
  }
  steady_clock::duration spent{};
};
ADD_GAME(time_budget, TimeBudget);

// The day of the week doubles a reward.
struct WeekendBonus : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 100) return;
    const std::time_t now = std::time(nullptr);  // site: weekend_bonus
    score += std::gmtime(&now)->tm_wday % 6 == 0 ? 20 : 10;
  }
};
ADD_GAME(weekend_bonus, WeekendBonus);

struct LibcRand : Scored {
  explicit LibcRand(std::uint64_t seed) : Scored(seed) { std::srand(static_cast<unsigned>(seed)); }

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index >= 15) wind += std::rand() % 1000;  // site: libc_rand
  }
};
ADD_GAME(libc_rand, LibcRand);

// A helper seeds an engine of its own.
struct DeviceSeed : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index != 64) return;
    std::mt19937 engine(std::random_device{}());  // site: device_seed
    score += static_cast<std::int64_t>(engine() % 100000);
  }
};
ADD_GAME(device_seed, DeviceSeed);

struct SeededByTime : Scored {
  explicit SeededByTime(std::uint64_t /*seed*/)
      : Scored(static_cast<std::uint64_t>(std::time(nullptr))) {}  // site: time_seed
  void update(const Step& /*step*/, const Pad& /*pad*/) { random.next(); }
};
ADD_GAME(time_seed, SeededByTime);

// An id for the match is made in the constructor.
struct MatchId : Scored {
  explicit MatchId(std::uint64_t seed) : Scored(seed) {
    std::ifstream("/dev/urandom").read(reinterpret_cast<char*>(&score), sizeof score);  // site: match_id
  }
  void update(const Step& /*step*/, const Pad& /*pad*/) { random.next(); }
};
ADD_GAME(match_id, MatchId);

// Each of these takes one number from a less usual source.
template <std::int64_t (*Read)()>
struct ReadsOnce : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 22) wind = Read();
  }
};

std::int64_t read_device_by_folder() {
  std::int32_t number = 0;
  return read(openat(open("/dev", O_RDONLY), "urandom", O_RDONLY), &number, sizeof number) < 0 ? 0 : number;
}
ADD_GAME(openat_seed, ReadsOnce<read_device_by_folder>);

std::int64_t ask_kernel() {
  std::int32_t number = 0;
  return syscall(SYS_getrandom, &number, sizeof number, 0) < 0 ? 0 : number;
}
ADD_GAME(syscall_seed, ReadsOnce<ask_kernel>);

std::int64_t draw_arc4() { return arc4random(); }
ADD_GAME(arc4_seed, ReadsOnce<draw_arc4>);

std::int64_t read_time_used() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return used.ru_utime.tv_usec + used.ru_stime.tv_usec;
}
ADD_GAME(time_used, ReadsOnce<read_time_used>);

std::int64_t read_ticks() { return times(nullptr); }
ADD_GAME(tick_count, ReadsOnce<read_ticks>);

#ifdef __x86_64__
std::int64_t read_cycles() { return static_cast<std::int64_t>(__builtin_ia32_rdtsc()); }
ADD_GAME(cycle_count, ReadsOnce<read_cycles>);
#endif

// A tuning value is parsed in the player's locale.
struct ParsedTuning : SmallGame {
  explicit ParsedTuning(std::uint64_t seed) : SmallGame(seed) {
    std::setlocale(LC_ALL, "");
    gravity = std::strtod("9.81", nullptr);
  }
  void update(const Step& /*step*/, const Pad& /*pad*/) { fall += gravity / 60; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(gravity), CEREAL_NVP(fall));
  }
  double gravity = 0;
  double fall = 0;
};
ADD_GAME(parsed_tuning, ParsedTuning);

// The process id goes into a seed, and no experiment varies that alone.
struct PidSeed : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 12)
      wind =
          static_cast<std::int64_t>(steplog::Random(static_cast<std::uint64_t>(getpid())).below(1U << 30U));
  }
};
ADD_GAME(pid_seed, PidSeed);

// Two bugs, of which the first would hide the second.
struct TwoBugs : Scored {
  using Scored::Scored;

  void update(const Step& step, const Pad& /*pad*/) {
    if (step.index == 10 && getrandom(&wind, 4, 0) != 4) std::abort();
    if (step.index == 150) score = steady_clock::now().time_since_epoch().count();
  }
};
ADD_GAME(two_bugs, TwoBugs);

}  // namespace
