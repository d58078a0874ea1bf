// An hour of arena, with made-up play.

#include <fstream>

#include "arena.hpp"
#include "baseline.hpp"
#include "session/input/generated_input.hpp"

namespace bench {
namespace {

constexpr std::size_t hour_steps = std::size_t{60} * 60 * 60;
constexpr std::uint64_t hour_seed = 7;

Options arena_options() {
  return {.game = "arena", .clock = arena::Arena::clock, .seed = hour_seed, .overwrite = true};
}

// Gives the time that steplog took on each step.
std::vector<double> record_hour(std::ostream* plain_log = nullptr) {
  Options options = arena_options();
  options.record = scratch("hour");
  Session session(options);
  arena::Arena game(hour_seed);
  session.start(game);
  std::optional<cereal::PortableBinaryOutputArchive> plain;
  if (plain_log != nullptr) plain.emplace(*plain_log);
  CerealHasher hash;
  InputRandomizer hands(hour_seed);
  std::vector<double> times(hour_steps);
  for (Input input; double& ns : times) {
    hands.next(InputRef::to(input));
    auto start = Time::now();
    const Step step = session.begin_step(input, game);
    ns = ns_since(start);
    game.update(step, input, session);
    start = Time::now();
    session.end_step(game);
    ns += ns_since(start);
    if (plain) (*plain)(input, hash(game));
  }
  const auto start = Time::now();
  require_match(session.finish());
  times.push_back(ns_since(start));
  return times;
}

void need_hour() {
  if (std::filesystem::exists(scratch("hour.cereal"))) return;
  std::ofstream file(scratch("hour.cereal"), std::ios::binary);
  record_hour(&file);
}

// The system may take the core away on any step. What is steplog's own comes on the same step in every run,
// so each step counts with the least of three runs. "raw" is the worst of the first run as it was.
void worst_step(benchmark::State& loop) {
  std::vector<double> least;
  while (loop.KeepRunning()) least = record_hour();
  loop.counters["raw"] = *std::max_element(least.begin(), least.end() - 1);
  for (int again = 0; again < 2; ++again) {
    const std::vector<double> times = record_hour();
    std::transform(times.begin(), times.end(), least.begin(), least.begin(),
                   [](double a, double b) { return std::min(a, b); });
  }
  loop.counters["closing"] = least.back();
  least.pop_back();
  std::sort(least.begin(), least.end());
  loop.counters["worst"] = least.back();
  loop.counters["median"] = least[least.size() / 2];
  loop.counters["MB"] = static_cast<double>(std::filesystem::file_size(scratch("hour"))) / 1e6;
}

template <bool hashes>
void replay_with_cereal(benchmark::State& loop) {
  need_hour();
  while (loop.KeepRunning()) {
    std::ifstream file(scratch("hour.cereal"), std::ios::binary);
    cereal::PortableBinaryInputArchive log(file);
    Session idle(arena_options());
    arena::Arena game(hour_seed);
    CerealHasher hash;
    Input input;
    double update_ns = 0;
    for (Clock clock(arena::Arena::clock); clock.index() < hour_steps;) {
      std::uint64_t expected = 0;
      log(input, expected);
      const auto start = hashes ? Time::time_point() : Time::now();
      game.update(clock.command_step(), input, idle);
      if (!hashes) update_ns += ns_since(start);
      if (hashes && hash(game) != expected) throw std::runtime_error("the baseline diverged");
    }
    if (!hashes) loop.counters["ns"] = update_ns;
  }
}

void replay_hour(benchmark::State& loop) {
  need_hour();
  while (loop.KeepRunning()) {
    Session session({.game = "arena", .clock = arena::Arena::clock, .replay = scratch("hour")});
    arena::Arena game(session.seed());
    session.start(game);
    for (Input input; session.running(); session.end_step(game))
      game.update(session.begin_step(input), input, session);
    require_match(session.finish());
  }
}

void seek_in_hour(benchmark::State& loop) {
  need_hour();
  Session session({.game = "arena", .clock = arena::Arena::clock, .replay = scratch("hour")});
  arena::Arena game(session.seed());
  session.start(game);
  Random random(1);
  for (Input input; loop.KeepRunning();) {
    session.seek(random.below(hour_steps), game, [&] {
      game.update(session.begin_step(input), input, session);
      session.end_step(game);
    });
  }
}

const std::array hour{slow("hour/record", worst_step, 1),
                      slow("hour/verify/cereal", replay_with_cereal<true>),
                      slow("hour/update", replay_with_cereal<false>, 3), slow("hour/verify", replay_hour),
                      quick("hour/seek", seek_in_hour)};

}  // namespace
}  // namespace bench
