#include "support/toy_runs.hpp"

namespace steplog::test {

TEST_CASE("seeking to any step, from any step, equals that many plain steps") {
  SEEDED_RANDOM(random);
  const TempFolder folder;
  Options options = toy_options();
  options.keyframe_every = 25;
  record_toy(folder / "a", 200, options);
  std::vector<Value> plain;
  toy::World walked(options.seed);
  for (Clock clock(toy::clock); clock.index() <= 200;
       walked.update(clock.command_step(), toy_input(plain.size() - 1))) {
    plain.push_back(encode(walked));
  }

  Session session({.game = "toy", .clock = toy::clock, .replay = folder / "a"});
  toy::World world(session.seed());
  session.start(world);
  std::vector<std::uint64_t> targets{130, 200, 0, 25, 24, 26, 999};
  while (targets.size() < 60) targets.push_back(random.below(201));
  targets.push_back(200);
  for (const std::uint64_t target : targets) {
    int steps_run = 0;
    session.seek(target, world, [&] {
      play_toy(session, world, session.clock().index() + 1);
      ++steps_run;
    });
    INFO("to " << target);
    REQUIRE(session.clock().index() == std::min<std::uint64_t>(target, 200));
    REQUIRE(encode(world) == plain[session.clock().index()]);
    REQUIRE(steps_run < 25);
  }
  const Result result = session.finish();
  CHECK(result.verdict == Verdict::match);
  CHECK(result.hashes_checked == 5);
  CHECK_HAS(result.message, "seeking skipped 195 steps unchecked");
}

TEST_CASE("seeking does not undo a divergence, and needs a replay") {
  const TempFolder folder;
  record_toy(folder / "a", 5000);
  Session session({.game = "toy", .clock = toy::clock, .replay = folder / "a"});
  toy::World world(session.seed(), {.wound = 10});
  session.start(world);
  const auto step = [&] { play_toy(session, world, session.clock().index() + 1); };
  session.seek(20, world, step);
  session.seek(5000, world, step);
  CHECK(world.units[17].hp == 40);
  CHECK(session.finish().step == 10U);

  Session live(toy_options());
  live.start(world);
  CHECK(error_of([&] { live.seek(0, world, step); }).code() == Errc::misuse);
}

}  // namespace steplog::test
