#include "support/toy_runs.hpp"

namespace steplog::test {

TEST_CASE("a state that is wrong at just one step fails there, and stays failed") {
  const TempFolder folder;
  constexpr std::uint64_t steps = 70;
  Options options = toy_options();
  options.keyframe_every = 16;
  options.detail = GENERATE(Detail::hash, Detail::fields, Detail::full);
  record_toy(folder / "a", steps, options);
  const Result clean = replay_toy(folder / "a");
  REQUIRE(clean.verdict == Verdict::match);
  REQUIRE(clean.hashes_checked == steps);

  for (std::uint64_t step = 0; step < steps; ++step) {
    // With a log of its own to write, the replay goes on through the steps that match again.
    Session session({.game = "toy",
                     .clock = toy::clock,
                     .record = folder / "b",
                     .replay = folder / "a",
                     .overwrite = true});
    toy::World world(session.seed(), {.blip = step});
    session.start(world);
    play_toy(session, world, toy::never);
    REQUIRE(session.clock().index() == steps);
    const Result result = session.finish();
    REQUIRE(result.verdict == Verdict::diverged);
    REQUIRE(result.step == step);
    REQUIRE(result.steps_checked == step);
    REQUIRE(result.exit_code() == 1);
    REQUIRE(result.fields ==
            (options.detail == Detail::hash && step % 16 != 15 ? Strings() : Strings{"score"}));
  }
}

TEST_CASE("a log with no steps is no pass") {
  const TempFolder folder;
  record_toy(folder / "a", 0);
  CHECK(replay_toy(folder / "a").verdict == Verdict::error);
}

TEST_CASE("a replay that the game leaves early is no pass, and steps past its end are harmless") {
  const TempFolder folder;
  record_toy(folder / "a", 20);
  Session session({.game = "toy", .clock = toy::clock, .replay = folder / "a"});
  toy::World world(session.seed());
  session.start(world);
  SECTION("early") {
    play_toy(session, world, 19);
    CHECK(session.finish().verdict == Verdict::exited_early);
    CHECK(session.finish().step == 19U);
  }
  SECTION("late") {
    play_toy(session, world, 20);
    CHECK(session.offer_elapsed(1'000'000'000).steps == 0);
    toy::Input input;
    world.update(session.begin_step(input), input);
    session.end_step(world);
    CHECK(session.finish().verdict == Verdict::match);
  }
}

TEST_CASE("a session that is dropped without finish leaves a log that says it was cut short") {
  const TempFolder folder;
  {
    Session session({.game = "toy", .clock = toy::clock, .record = folder / "a"});
    toy::World world(session.seed());
    session.start(world);
    play_toy(session, world, 20);
  }
  const Result result = replay_toy(folder / "a");
  CHECK(result.verdict == Verdict::incomplete);
  CHECK(result.steps_checked == 20);
}

TEST_CASE("calls out of order throw, in every mode") {
  const TempFolder folder;
  Session session(
      {.game = "toy", .clock = toy::clock, .record = GENERATE(false, true) ? folder / "a" : Path()});
  int input = 0;
  CHECK_HAS(error_of([&] { session.begin_step(input); }).what(), "call start first");
  session.start(0);
  CHECK(error_of([&] { session.start(0); }).code() == Errc::misuse);
  CHECK(error_of([&] { session.end_step(0); }).code() == Errc::misuse);
  session.begin_step(input);
  CHECK(error_of([&] { session.begin_step(input); }).code() == Errc::misuse);
  session.end_step(0);
  CHECK(session.finish().exit_code() == 0);
  CHECK(!session.running());
  CHECK(error_of([&] { session.begin_step(input); }).code() == Errc::misuse);
}

TEST_CASE("set-up errors name the file and the cause") {
  const TempFolder folder;
  record_toy(folder / "a", 3);
  const std::string before = read_text(folder / "a");
  const auto check = [](const Options& options, Errc code, std::string_view words) {
    const Error error = error_of([&] { Session{options}; });
    CHECK(error.code() == code);
    CHECK_HAS(error.what(), words);
  };
  check({.game = "toy", .clock = toy::clock, .replay = folder / "none"}, Errc::io,
        "none: cannot open: No such file");
  check({.game = "toy", .clock = toy::clock, .record = folder / "no/a"}, Errc::io, "no/a: cannot create");
  check({.game = "toy", .clock = toy::clock, .record = folder / "a"}, Errc::exists, "a: already exists");
  check({.game = "toy",
         .clock = toy::clock,
         .record = folder / "a",
         .replay = folder / "./a",
         .overwrite = true},
        Errc::exists, "being replayed");
  check({.game = "pong", .clock = toy::clock, .replay = folder / "a"}, Errc::wrong_game,
        "recorded by the game 'toy'");
  check({.game = "toy", .clock = {30, 10}, .replay = folder / "a"}, Errc::wrong_game, "recorded at 60 steps");
  check({.game = "toy", .clock = toy::clock, .hash_every = 0}, Errc::invalid_argument, "hash_every");
  CHECK(read_text(folder / "a") == before);
}

TEST_CASE("a log can start mid-game, and a replay of it needs loading") {
  const TempFolder folder;
  toy::World world(9);
  for (Clock clock(toy::clock); clock.index() < 100;) world.update(clock.command_step(), toy_input(1));
  Session recording({.game = "toy", .clock = toy::clock, .first_index = 100, .record = folder / "a"});
  recording.start(world);
  play_toy(recording, world, 130);
  recording.finish();

  const Result result = replay_toy(folder / "a");
  CHECK(result.verdict == Verdict::match);
  CHECK(result.steps_checked == 30);
  CHECK(replay_toy(folder / "a", {.wound = 120}).step == 120U);

  Session without({.game = "toy", .clock = toy::clock, .replay = folder / "a"});
  without.start(toy::World(0));
  CHECK(!without.running());
  CHECK_HAS(without.finish().message, "steplog::with_loading");
}

TEST_CASE("the first state of a log from index 0 is checked, and never restored") {
  const TempFolder folder;
  record_toy(folder / "a", 5);
  Session session({.game = "toy", .clock = toy::clock, .replay = folder / "a"});
  toy::World world(session.seed());
  world.units[17].hp = 1;
  session.start(world, with_loading);
  CHECK(world.units[17].hp == 1);
  CHECK(session.finish().verdict == Verdict::start_differs);
  CHECK(session.finish().fields == Strings{"units[17].hp"});
}

TEST_CASE("a Recorder and a Replayer work with a clock of the game's own") {
  const TempFolder folder;
  Clock clock(toy::clock);
  Recorder recorder(folder / "a", toy_options());
  toy::World world(5);
  recorder.start(world);
  while (clock.index() < 10) {
    const Step step = clock.command_step();
    recorder.begin_step(step, toy_input(step.index));
    world.update(step, toy_input(step.index));
    recorder.end_step(world);
  }
  clock.command_step();
  CHECK_HAS(error_of([&] { recorder.begin_step(clock.command_step(), toy::Input()); }).what(),
            "step 11 came where step 10 is due");
  REQUIRE(recorder.finish().exit_code() == 0);

  Replayer replayer(folder / "a", toy_options());
  toy::World again(replayer.seed());
  replayer.start(again);
  for (toy::Input input; replayer.running(); replayer.end_step(again)) {
    const Step step = replayer.begin_step(input);
    again.update(step, input);
  }
  CHECK(replayer.finish().hashes_checked == 10);
  CHECK(read_log(folder / "a").entries.back().hash == hash_state(again));
}

TEST_CASE("a recording outlives a change to the input type that loses nothing") {
  const TempFolder folder;
  using Old = std::pair<std::int8_t, bool>;
  Recorder recorder(folder / "a", toy_options());
  recorder.start(0);
  recorder.begin_step(Clock(toy::clock).command_step(), Old{5, false});
  recorder.end_step(0);
  recorder.finish();
  const auto replay = [&](auto input) {
    Replayer replayer(folder / "a", toy_options());
    replayer.start(0);
    replayer.begin_step(input);
    replayer.end_step(0);
    return std::pair(input, replayer.finish());
  };
  CHECK(replay(std::tuple<int, bool>()).first == std::tuple(5, false));
  CHECK(replay(toy::Unit()).second.verdict == Verdict::error);
  CHECK_HAS(replay(toy::Unit()).second.message, "first: recorded, but the game has no such field");
}

}  // namespace steplog::test
