// Long logs and large states, to show that nothing grows faster than the job.

#include "base/text.hpp"
#include "bench.hpp"

namespace bench {
namespace {

void time_command(benchmark::State& loop, const std::string& name, const std::string& command, int code = 0) {
  const auto start = Time::now();
  loop.counters[name + "/MB"] = run_command(command, code);
  loop.counters[name] = ns_since(start);
}

template <std::uint64_t steps>
void whole_job(benchmark::State& loop) {
  while (loop.KeepRunning()) {
    run_command("rm -f long.steplog copy.steplog");
    time_command(loop, "record",
                 cat("steplog record --game speck --random --steps ", steps, " -o long.steplog"));
    time_command(loop, "verify", "steplog verify --game speck long.steplog");
    run_command("cp long.steplog copy.steplog && sync && cmp long.steplog copy.steplog");
    time_command(loop, "cmp", "cmp long.steplog copy.steplog");
    time_command(loop, "diff", "steplog diff long.steplog copy.steplog");
    time_command(loop, "seek", cat("steplog dump long.steplog --from ", steps - 1));
  }
}

// Each log is ten seconds of arena. The planted bug strikes in a good part of them.
void inbox(benchmark::State& loop) {
  run_command(
      "rm -rf inbox && mkdir inbox && for seed in $(seq 1000); do "
      "steplog record --game arena --random --steps 600 --seed $seed -o inbox/$seed.steplog; done");
  while (loop.KeepRunning()) {
    time_command(loop, "verify", "steplog verify --game 'arena --bug' inbox", 1);
    time_command(loop, "sort", "steplog triage --game 'arena --bug' --budget 0 inbox", 1);
    time_command(loop, "triage", "steplog triage --game 'arena --bug' inbox", 1);
  }
}

struct Mote {
  float x, y;
  std::uint32_t id, age, mass;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(id), CEREAL_NVP(age), CEREAL_NVP(mass));
  }
};

std::vector<Mote> motes(std::uint32_t count) {
  Random random(1);
  std::vector<Mote> all(count);
  for (std::uint32_t id = 0; Mote & mote : all) mote = {random.unit(), random.unit(), id++, 0, 1};
  return all;
}

template <std::uint32_t count>
void large_state(benchmark::State& loop) {
  std::vector<Mote> state = motes(count);
  Options options{
      .game = "motes", .clock = {60, 60}, .record = scratch("large"), .overwrite = true, .keyframe_every = 4};
  const auto timed = [&loop](const char* name, const auto& work) {
    const auto start = Time::now();
    work();
    loop.counters[name] = ns_since(start);
  };
  while (loop.KeepRunning()) {
    Session session(options);
    session.start(state);
    const auto step = [&] {
      bool input = false;
      state[session.begin_step(input).index].age = 1;
      session.end_step(state);
    };
    for (const char* name : {"step", "step", "step", "keyframe"}) timed(name, step);
    timed("closing", [&] { require_match(session.finish()); });
    Replayer replayer(options.record, {.game = "motes", .clock = {60, 60}});
    state = motes(count);
    replayer.start(state);
    timed("restore",
          [&] { replayer.seek(4, state, [] { throw std::runtime_error("there is no keyframe"); }); });
  }
}

// One entity is inserted, and one in a hundred has changed.
template <std::uint32_t count>
void many_entities(benchmark::State& loop) {
  for (const bool changed : {false, true}) {
    std::vector<Mote> state = motes(count);
    Session session({.game = "motes",
                     .clock = {60, 60},
                     .record = scratch(changed ? "b" : "a"),
                     .overwrite = true,
                     .detail = Detail::full});
    session.start(state);
    bool input = false;
    session.begin_step(input);
    for (std::size_t i = 0; changed && i < count; i += 100) ++state[i].age;
    if (changed) state.insert(state.begin() + count / 3, Mote{});
    session.end_step(state);
    session.finish();
  }
  while (loop.KeepRunning()) loop.counters["MB"] = run_command("steplog diff a b", 1);
}

void compile(benchmark::State& loop, std::string_view code) {
  write_file(scratch("unit.cpp"), bytes_of(code));
  while (loop.KeepRunning())
    run_command(STEPLOG_COMPILER " -std=c++20 -O2 -c -I'" STEPLOG_SOURCE_DIR
                                 "/src/include' -I'" STEPLOG_SOURCE_DIR "/tests' unit.cpp");
}

const std::array scale{
    slow("long/10k", whole_job<10'000>, 3),
    slow("long/1M", whole_job<1'000'000>, 3),
    slow("long/10M", whole_job<10'000'000>, 3),
    slow("inbox", inbox, 1),
    slow("state/10MB", large_state<500'000>, 3),
    slow("state/100MB", large_state<5'000'000>, 3),
    slow("entities/100k", many_entities<100'000>, 3),
    slow("entities/1M", many_entities<1'000'000>, 3),
    slow(
        "compile/cereal",
        [](benchmark::State& loop) {
          compile(loop,
                  "#include <cereal/archives/portable_binary.hpp>\n#include <cereal/types/vector.hpp>\n");
        },
        3),
    slow(
        "compile/steplog", [](benchmark::State& loop) { compile(loop, "#include <steplog/steplog.hpp>\n"); },
        3),
    slow(
        "compile/game", [](benchmark::State& loop) { compile(loop, "#include \"games/speck.cpp\"\n"); }, 3)};

}  // namespace
}  // namespace bench
