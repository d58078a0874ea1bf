// What one step costs to record and to verify, in a game that does next to nothing.

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "baseline.hpp"
#include "games/speck.hpp"
#include "log/v1/record.hpp"
#include "support/freedoom.hpp"

namespace bench {
namespace {

constexpr std::uint64_t speck_steps = 1'000'000;

Options speck_options() {
  return {.game = "speck", .clock = speck::Game::clock, .overwrite = true, .detail = Detail::hash};
}

void record_speck(const Path& path, std::uint64_t steps, Options options = speck_options()) {
  options.record = path;
  Session session(options);
  speck::Game game(0);
  session.start(game);
  for (std::uint64_t step = 0; step < steps; ++step) {
    speck::Input input = speck::Input::at(step);
    game.update(session.begin_step(input), input);
    session.end_step(game);
  }
  require_match(session.finish());
}

void record_speck_with_cereal(const Path& path) {
  std::ofstream file(path, std::ios::binary);
  cereal::PortableBinaryOutputArchive log(file);
  CerealHasher hash;
  speck::Game game(0);
  for (Clock clock(speck::Game::clock); clock.index() < speck_steps; file.flush()) {
    const speck::Input input = speck::Input::at(clock.index());
    game.update(clock.command_step(), input);
    log(input, hash(game));
  }
}

template <class Work>
void per_step(benchmark::State& loop, const Work& work, std::uint64_t steps = speck_steps) {
  const auto start = Time::now();
  while (loop.KeepRunning()) work();
  loop.counters["ns"] = ns_since(start) / static_cast<double>(steps);
}

// Removing the last repetition's file is no part of recording.
Path fresh(std::string_view name) {
  std::filesystem::remove(scratch(name));
  return scratch(name);
}

void record_cereal(benchmark::State& loop) {
  per_step(loop, [path = fresh("speck.cereal")] { record_speck_with_cereal(path); });
}
void record_steplog(benchmark::State& loop) {
  per_step(loop, [path = fresh("speck.steplog")] { record_speck(path, speck_steps); });
}

// The least that any log must do to survive a kill: one write before each step and one after it.
constexpr std::size_t input_record_bytes = record_head_bytes + 9 + sizeof(speck::Input);
constexpr std::size_t done_record_bytes = record_head_bytes + 16;

void write_bare_step(int file) {
  const std::array<std::uint8_t, input_record_bytes> bytes{};
  benchmark::DoNotOptimize(::write(file, bytes.data(), input_record_bytes));
  benchmark::DoNotOptimize(::write(file, bytes.data(), done_record_bytes));
}

void record_bare(benchmark::State& loop) {
  per_step(loop, [path = fresh("bare")] {
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (std::size_t step = 0; step < speck_steps; ++step) write_bare_step(file);
    ::close(file);
  });
}

void record_synced(benchmark::State& loop) {
  Options options = speck_options();
  options.sync_every = 1;
  per_step(
      loop, [&, path = fresh("synced")] { record_speck(path, 200, options); }, 200);
}

void verify_cereal(benchmark::State& loop) {
  record_speck_with_cereal(scratch("speck.cereal"));
  per_step(loop, [] {
    std::ifstream file(scratch("speck.cereal"), std::ios::binary);
    cereal::PortableBinaryInputArchive log(file);
    CerealHasher hash;
    speck::Game game(0);
    for (Clock clock(speck::Game::clock); clock.index() < speck_steps;) {
      speck::Input input;
      std::uint64_t expected = 0;
      log(input, expected);
      game.update(clock.command_step(), input);
      if (hash(game) != expected) throw std::runtime_error("the baseline diverged");
    }
  });
}

void verify_steplog(benchmark::State& loop) {
  record_speck(scratch("speck.steplog"), speck_steps);
  per_step(loop, [] {
    Replayer replayer(scratch("speck.steplog"), speck_options());
    speck::Game game(0);
    replayer.start(game);
    for (speck::Input input; replayer.running(); replayer.end_step(game))
      game.update(replayer.begin_step(input), input);
    require_match(replayer.finish());
  });
}

// Each is cold after its wait, which is what a step costs in real play. They take turns, each at 60 Hz.
void paced(benchmark::State& loop) {
  constexpr std::size_t turns = 1200;
  Options options = speck_options();
  options.record = scratch("paced");
  Session session(options);
  speck::Game game(0);
  session.start(game);
  const int file = ::open(scratch("paced.plain").c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  std::map<std::string, std::vector<double>> times;
  Pacer pacer(2 * 60);
  const auto timed = [&](const char* name, const auto& work) {
    pacer.wait();
    const auto start = Time::now();
    work();
    const double ns = ns_since(start);
    times[name].push_back(ns);
  };
  while (loop.KeepRunning()) {
    for (std::size_t turn = 0; turn < turns; ++turn) {
      speck::Input input = speck::Input::at(turn);
      timed("", [&] {
        game.update(session.begin_step(input), input);
        session.end_step(game);
      });
      timed("/bare", [&] { write_bare_step(file); });
    }
  }
  ::close(file);
  for (auto& [name, each] : times) {
    std::sort(each.begin(), each.end());
    loop.counters["p50" + name] = each[turns / 2];
    loop.counters["p99" + name] = each[turns * 99 / 100];
  }
}

struct DoomTic {
  std::int8_t forward, side, turn;
  std::uint8_t buttons;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(forward), CEREAL_NVP(side), CEREAL_NVP(turn), CEREAL_NVP(buttons));
  }
};

// The state is noise, so its keyframes do not compress.
void freedoom_size(benchmark::State& loop) {
  const std::vector<test::Tic> tics = test::freedoom_tics();
  while (loop.KeepRunning()) {
    Session session({.game = "doom", .clock = {35, 35}, .record = fresh("doom"), .detail = Detail::hash});
    Random random(1);
    std::array<std::uint64_t, 128> state{};
    for (std::uint64_t& word : state) word = random.next();
    session.start(state);
    for (const test::Tic& tic : tics) {
      auto input = load_bytes<DoomTic>(tic.data());
      state[session.begin_step(input).index % state.size()] = random.next();
      session.end_step(state);
    }
    require_match(session.finish());
  }
  loop.counters["bytes"] =
      static_cast<double>(std::filesystem::file_size(scratch("doom"))) / static_cast<double>(tics.size());
}

const std::array steps{slow("record/cereal", record_cereal),
                       slow("record", record_steplog),
                       slow("record/bare", record_bare),
                       slow("record/synced", record_synced),
                       slow("verify/cereal", verify_cereal),
                       slow("verify", verify_steplog),
                       slow("paced", paced, 3),
                       slow("freedoom", freedoom_size, 1)};

}  // namespace
}  // namespace bench
