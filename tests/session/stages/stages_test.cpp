#include <atomic>
#include <thread>

#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

struct Tally {
  std::uint64_t steps = 0;
  std::vector<std::int32_t> seen;

  void update(std::int32_t input) {
    ++steps;
    if (seen.size() == 5) seen.clear();
    seen.push_back(input);
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(steps), CEREAL_NVP(seen));
  }
};

struct Tallies {
  Tally physics, audio;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(physics), CEREAL_NVP(audio));
  }
};

Options staged_options() {
  return {.game = "staged", .clock = toy::clock, .overwrite = true, .keyframe_every = 50, .max_lead = 8};
}

// Two stages that do not wait for each other.
struct Engine {
  explicit Engine(const Options& options) : session(options) {}

  void start_threads(std::uint64_t wrong_at = toy::never) {
    const auto work = [first = session.clock().index()](Stage& stage, Tally& tally, std::uint64_t wrong) {
      std::int32_t input = 0;
      for (std::uint64_t index = first; stage.begin_step(index, input); ++index) {
        if ((index + wrong) % 3 == 0) std::this_thread::yield();
        tally.update(index == wrong ? -1 : input);
        stage.end_step(index);
      }
    };
    threads.emplace_back(work, std::ref(physics), std::ref(state.physics), toy::never - 1);
    threads.emplace_back(work, std::ref(audio), std::ref(state.audio), wrong_at);
  }
  void begin_until(std::uint64_t end) {
    while (session.running() && session.clock().index() < end) {
      auto input = static_cast<std::int32_t>(session.replaying() ? 0 : session.clock().index() * 7);
      session.begin_step(input);
    }
  }
  void join() {
    for (std::thread& thread : std::exchange(threads, {})) thread.join();
  }
  Result finish() {
    Result result = session.finish();
    join();
    return result;
  }

  Session session;
  Tallies state;
  Stage physics = session.add_stage("physics", state.physics);
  Stage audio = session.add_stage("audio", state.audio);
  std::vector<std::thread> threads;
};

Result run_engine(const Options& options, std::uint64_t end, std::uint64_t wrong_at = toy::never) {
  Engine engine(options);
  engine.session.start_stages();
  engine.start_threads(wrong_at);
  engine.begin_until(end);
  return engine.finish();
}

}  // namespace

TEST_CASE("stages that are stopped at any instant give the hashes of one structure with no threads") {
  SEEDED_RANDOM(random);
  const Shell shell;
  Options options = staged_options();
  options.record = shell / "staged.steplog";
  Engine engine(options);
  engine.session.start_stages();
  while (engine.session.clock().index() < 400) {
    engine.start_threads();
    const std::uint64_t first = engine.session.clock().index();
    engine.begin_until(std::min<std::uint64_t>(first + random.below(40), 400));
    engine.session.wait_for_stages(first + random.below(2));
    engine.session.stop_stages([&] { engine.join(); });
    REQUIRE(engine.state.physics.steps == engine.session.clock().index());
    REQUIRE(engine.state.audio.steps == engine.session.clock().index());
  }
  CHECK(engine.finish().verdict == Verdict::match);

  Replayer plain(options.record, staged_options());
  Tallies state;
  plain.start(state);
  for (std::int32_t input = 0; plain.running(); plain.end_step(state)) {
    plain.begin_step(input);
    state.physics.update(input);
    state.audio.update(input);
  }
  CHECK(plain.finish().verdict == Verdict::match);
  CHECK(plain.finish().hashes_checked == 400);
}

TEST_CASE("a snapshot from another thread is in phase, and another Session goes on from it") {
  const Shell shell;
  Options options = staged_options();
  options.record = shell / "whole.steplog";
  Engine first(options);
  first.session.start_stages();
  std::vector<Snapshot> snapshots;
  std::thread camera([&] {
    while (snapshots.empty() || snapshots.back().index() < 200) {
      const Snapshot now = first.session.snapshot();
      if (snapshots.empty() || snapshots.back().index() != now.index()) snapshots.push_back(now);
      std::this_thread::yield();
    }
  });
  first.start_threads();
  first.begin_until(250);
  camera.join();
  first.begin_until(300);
  first.finish();

  for (const Snapshot& snapshot : snapshots) {
    Engine loaded(staged_options());
    loaded.session.restore(Snapshot::from_bytes(snapshot.to_bytes()));
    REQUIRE((loaded.state.physics.steps == snapshot.index() && loaded.state.audio.steps == snapshot.index()));
  }
  options.record = shell / "rest.steplog";
  Engine second(options);
  second.session.restore(snapshots.back());
  second.session.start_stages();
  second.start_threads();
  second.begin_until(300);
  second.finish();
  CHECK(shell.verdict("diff whole.steplog rest.steplog", "length-differs").at("hashes_checked") ==
        300 - snapshots.back().index());

  std::vector<std::uint8_t> bytes = snapshots.back().to_bytes();
  bytes[bytes.size() / 2] ^= 1U;
  CHECK(error_of([&] { Snapshot::from_bytes(bytes); }).code() == Errc::damaged);
  Engine other(staged_options());
  other.session.remove_stage("audio");
  CHECK_HAS(error_of([&] { other.session.restore(snapshots.back()); }).what(),
            "stage 'audio' is in the saved state");
}

TEST_CASE("a flight recorder turns over with steps in flight, and stages outlive a Session that is dropped") {
  const Shell shell;
  Options options = staged_options();
  options.record = shell / "a.steplog";
  options.keep_last_seconds = 1;
  Engine engine(options);
  engine.session.start_stages();
  engine.start_threads();
  for (std::uint64_t end = 1; end <= 300; ++end) {
    engine.session.mark(cat(end - 1));
    engine.begin_until(end);
  }
  engine.session.wait_for_stages(295);
  engine.session = Session(staged_options());
  engine.join();

  for (const Entry& entry : read_log(options.record).entries)
    REQUIRE(entry.notes.at(0).name == cat(entry.step.index));
  options.replay = std::exchange(options.record, {});
  const Result result = run_engine(options, toy::never);
  CHECK((result.verdict == Verdict::incomplete && result.steps_checked >= 60));
}

TEST_CASE("a stop with nothing in flight keeps what was captured for the next step") {
  const Shell shell;
  for (const auto role : {&Options::record, &Options::replay}) {
    Options options = staged_options();
    options.*role = shell / "a.steplog";
    Engine engine(options);
    engine.session.start_stages();
    CHECK(engine.session.capture("die", [&] { return engine.session.replaying() ? 0 : 4; }) == 4);
    engine.session.stop_stages([] {});
    engine.start_threads();
    engine.begin_until(3);
    CHECK(engine.finish().verdict == Verdict::match);
  }
}

TEST_CASE("a divergence names the stage, at any detail") {
  const Shell shell;
  Options options = staged_options();
  options.detail = GENERATE(Detail::hash, Detail::fields, Detail::full);
  options.record = shell / "a.steplog";
  run_engine(options, 100);
  options.record = shell / "b.steplog";
  run_engine(options, 100, 42);
  CHECK(shell.verdict("diff a.steplog b.steplog", "diverged").at("stages") == Json{"audio"});

  options.record.clear();
  options.replay = shell / "a.steplog";
  CHECK(run_engine(options, toy::never).steps_checked == 100);
  const Result result = run_engine(options, toy::never, 42);
  CHECK((result.step == 42U && result.steps_checked == 42));
  CHECK_HAS(result.message, "at step 42, in stage 'audio'");
}

TEST_CASE("the lead is bounded, and a stage that stalls or skips is named") {
  const Shell shell;
  Options options = staged_options();
  options.stall_ms = 50;
  options.record = shell / "a.steplog";
  Engine engine(options);
  engine.session.start_stages();
  engine.begin_until(8);
  CHECK(!engine.session.can_begin_step());
  CHECK(error_of([&] { engine.session.remove_stage("audio"); }).code() == Errc::misuse);
  for (std::uint64_t index = 0; index < 3; ++index) engine.physics.end_step(index);
  engine.audio.end_step(0);
  engine.begin_until(9);
  CHECK(read_log(options.record).entries.size() == 9);

  Verdict expected = Verdict::error;
  SECTION("a stall") {
    expected = Verdict::timed_out;
    const Error error = error_of([&] { engine.begin_until(10); });
    CHECK(error.code() == Errc::stalled);
    CHECK_HAS(error.what(), "stage 'audio' has not ended step 1");
  }
  SECTION("a skip") {
    CHECK_HAS(error_of([&] { engine.audio.end_step(2); }).what(),
              "stage 'audio' ends step 2, and has skipped step 1");
    CHECK_HAS(error_of([&] { engine.begin_until(10); }).what(), "has skipped step 1");
  }
  const Result result = engine.finish();
  CHECK(result.verdict == expected);
  CHECK_HAS(result.message, "stage 'audio'");
  CHECK(read_log(options.record).ending.verdict == Verdict::incomplete);
}

TEST_CASE("a stage that was removed is given no more steps") {
  int first = 0;
  auto second = std::make_unique<int>();
  Session session({.game = "g", .clock = {60, 60}});
  Stage kept = session.add_stage("kept", first);
  Stage removed = session.add_stage("removed", *second);
  session.start_stages();
  std::thread waiting([&removed] {
    int input = 0;
    while (removed.begin_step(1000, input)) {
    }
  });
  session.remove_stage("removed");
  second.reset();
  waiting.join();
  int input = 0;
  for (std::uint64_t index = 0; index < 50; kept.end_step(index++)) session.begin_step(input);
  CHECK_FALSE(removed.begin_step(0, input));
  CHECK(error_of([&] { removed.end_step(50); }).code() == Errc::misuse);
}

}  // namespace steplog::test
