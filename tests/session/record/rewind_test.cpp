#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// A toy that is being recorded, and that remembers every state that it has had.
struct Rewinder {
  explicit Rewinder(const Path& path, Options options = toy_options())
      : session((options.record = path, options)) {
    session.start(world);
  }

  void play_to(std::uint64_t end) {
    for (std::uint64_t index = session.clock().index(); index < end; ++index) {
      saves.insert_or_assign(index, world);
      play_toy(session, world, index + 1);
    }
  }
  void load(std::uint64_t index) {
    world = saves.at(index);
    session.rewind(index, world);
  }

  Session session;
  toy::World world{session.seed()};
  std::map<std::uint64_t, toy::World> saves;
};

}  // namespace

TEST_CASE("save at step 10, play to 300, load, and play 60 more") {
  const Shell shell;
  Rewinder game(shell / "a.steplog");
  game.play_to(300);
  game.load(10);
  for (toy::Input input{.turn = -1, .say = "again"}; game.session.clock().index() < 70;
       game.session.end_step(game.world)) {
    game.world.update(game.session.begin_step(input), input);
  }
  // As a crash would leave it, and then as closing does.
  CHECK(read_log(shell / "a.steplog").entries.size() == 70);
  CHECK(shell.verdict("verify --game toy a.steplog", "incomplete").at("steps_checked") == 70);
  CHECK(game.session.finish().verdict == Verdict::match);
  CHECK(shell.verdict("verify --game toy a.steplog", "match").at("steps_checked") == 70);
}

TEST_CASE("a log is that of the final timeline, whatever was rolled back") {
  SEEDED_RANDOM(random);
  const Shell shell;
  Options options = toy_options();
  options.keyframe_every = 64;
  options.hash_every = GENERATE(1U, 5U);
  Rewinder game(shell / "rewound.steplog", options);
  while (game.session.clock().index() < 1000) {
    game.play_to(game.session.clock().index() + random.between<std::uint64_t>(1, 12));
    game.load(game.session.clock().index() - 1 -
              random.below(std::min<std::uint64_t>(game.session.clock().index(), 6)));
  }
  game.play_to(1100);
  CHECK(game.session.finish().verdict == Verdict::match);
  record_toy(shell / "straight.steplog", 1100, options);
  CHECK(read_text(shell / "rewound.steplog") == read_text(shell / "straight.steplog"));
}

TEST_CASE("a step that is run again and comes out differently is reported at once, however far back") {
  const Shell shell;
  Rewinder game(shell / "a.steplog");
  game.play_to(20);
  game.load(15);
  game.play_to(GENERATE(30U, 5000U));
  game.load(10);
  game.world.faults.wound = 12;
  game.play_to(12);
  CHECK(!game.session.divergence());
  game.play_to(13);
  const Result found = game.session.divergence().value();
  CHECK((found.verdict == Verdict::nondeterministic && found.step == 12U &&
         found.fields == Strings{"units[].hp"}));
  CHECK(game.session.running());
  game.load(11);
  game.play_to(14);
  CHECK(game.session.finish().exit_code() == 1);
  CHECK_HAS(shell.must("steplog info a.steplog"), "step 12 was run again");
}

TEST_CASE("a rewind to a state that the run never had is reported, and one to a step ahead throws") {
  const Shell shell;
  Rewinder game(shell / "a.steplog");
  game.play_to(20);
  CHECK(error_of([&] { game.session.rewind(21, game.world); }).code() == Errc::misuse);
  game.saves.at(10).heading += 1;
  game.load(10);
  CHECK(game.session.divergence().value().fields == Strings{"heading"});
  CHECK(game.session.finish().step == 10U);
}

TEST_CASE("a step with another captured value may come out differently") {
  const TempFolder folder;
  Session session({.game = "dice", .clock = toy::clock, .record = folder / "a.steplog"});
  session.start(0);
  for (const auto& [roll, bonus] : {std::pair{1, 0}, {2, 0}, {2, 0}, {2, 1}}) {
    CHECK(!session.divergence());
    session.rewind(0, 0);
    int input = 0;
    session.begin_step(input);
    session.end_step(session.capture("die", [roll = roll] { return roll; }) + bonus);
  }
  CHECK(session.divergence());
}

TEST_CASE("a flight recorder takes rewinds, also to a step that it has let go of") {
  SEEDED_RANDOM(random);
  const Shell shell;
  Options options = toy_options();
  options.keep_last_seconds = 1;
  Rewinder game(shell / "a.steplog", options);
  for (int turn = 0; turn < 150; ++turn) {
    game.play_to(game.session.clock().index() + random.between<std::uint64_t>(1, 40));
    const std::uint64_t next = game.session.clock().index();
    const Result replayed = replay_toy(shell / "a.steplog");
    REQUIRE((replayed.verdict == Verdict::incomplete && replayed.steps_checked != 0));
    REQUIRE(read_log(shell / "a.steplog").entries.back().step.index == next - 1);
    game.load(next - 1 - random.below(std::min<std::uint64_t>(next, turn % 20 == 19 ? 400 : 10)));
  }
  CHECK(game.session.finish().verdict == Verdict::match);
  CHECK(shell.files() == Strings{"a.steplog"});
}

TEST_CASE("a replay can be rewound too, and checks the state that the game restores") {
  const Shell shell;
  record_toy(shell / "a.steplog", 50);
  const bool restores_wrongly = GENERATE(false, true);
  Session session({.game = "toy", .clock = toy::clock, .replay = shell / "a.steplog"});
  toy::World world(session.seed());
  session.start(world);
  play_toy(session, world, 10);
  const toy::World saved = world;
  play_toy(session, world, 50);
  if (!restores_wrongly) world = saved;
  session.rewind(10, world);
  play_toy(session, world, toy::never);
  CHECK(session.finish().verdict == (restores_wrongly ? Verdict::diverged : Verdict::match));
  CHECK(session.finish().steps_checked == 50);
}

}  // namespace steplog::test
