#include "session/record/faulty_disk.hpp"
#include "session/session_impl.hpp"
#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// The toy, recorded through a chosen disk.
struct OnDisk {
  OnDisk(const Options& options, FileSystem& disk) : core(options, inspect_build, {}, disk) {
    core.start(StateRef::to(world));
  }

  void step() {
    toy::Input input = toy_input(core.clock().index());
    LastCall unused = nullptr;
    world.update(core.begin_step(InputRef::to(input), unused), input);
    core.end_step(StateRef::to(world));
  }

  SessionImpl core;
  toy::World world{core.options().seed};
};

std::uint64_t end_of_finished(const WholeLog& log) {
  const auto last = std::find_if(log.entries.rbegin(), log.entries.rend(),
                                 [](const Entry& entry) { return entry.finished; });
  return last == log.entries.rend() ? 0 : last->step.index + 1;
}

}  // namespace

TEST_CASE("the disk fills after 4 KB, and the game goes on") {
  const Shell shell;
  const Ran ran = shell.run(
      "(ulimit -f 8; STEPLOG_RECORD=a.steplog toy quit=5000 noisy=1 2>&1; echo \"exit $?\") | tail -n 3 | "
      "cut -c -200");
  CHECK_HAS(ran.out, "exit 2");
  CHECK(std::filesystem::file_size(shell / "a.steplog") <= 4096);
  CHECK(shell.verdict("verify --game toy a.steplog", "incomplete").at("steps_checked") > 10);

  const Ran later = shell.run("ulimit -f 8; STEPLOG_RECORD=b.steplog toy quit=5000 abort=4999");
  CHECK_HAS(later.err, "the reactor melted");
  CHECK_HAS(shell.run("ulimit -f 8; STEPLOG_RECORD=c.steplog toy quit=5000").err,
            "c.steplog: cannot write: File too large; recording stopped");
}

TEST_CASE("a fault at any call to the disk keeps the steps before it, and is never a pass with fewer") {
  using enum FaultyDisk::Fault;
  constexpr std::uint64_t steps = 130;
  const FaultyDisk::Fault fault = GENERATE(io_error, short_write, full);
  Options options = toy_options();
  options.keyframe_every = 25;
  options.sync_every = 70;
  options.keep_last_seconds = GENERATE(0U, 1U);
  std::uint64_t call = 0;
  for (bool has_failed = true; has_failed; ++call) {
    INFO("call " << call);
    const Shell shell;
    options.record = shell / "a.steplog";
    FaultyDisk disk(fault, call);
    std::optional<OnDisk> game;
    try {
      game.emplace(options, disk);
    } catch (const Error& error) {
      REQUIRE(call < 2);
      CHECK_HAS(error.what(), "a.steplog");
      continue;
    }
    if (!std::filesystem::exists(options.record)) {
      REQUIRE((call < 2 && game->core.finish().verdict == Verdict::error));
      continue;
    }
    std::uint64_t safe = 0;
    while (game->core.clock().index() < steps) {
      game->step();
      if (!game->core.error()) safe = game->core.clock().index();
    }
    const Result result = game->core.finish();
    has_failed = disk.has_failed();

    const WholeLog log = read_log(options.record);
    REQUIRE(end_of_finished(log) >= safe);
    const Verdict replayed = replay_toy(options.record).verdict;
    REQUIRE((replayed == Verdict::incomplete || (replayed == Verdict::match && safe == steps)));
    REQUIRE((result.verdict == Verdict::error || replayed == Verdict::match));
    if (result.verdict == Verdict::error) CHECK_HAS(game->core.error().value().what(), "a.steplog");
    REQUIRE(shell.files() == Strings{"a.steplog"});
  }
  CHECK(call > 20);
}

TEST_CASE("a power cut costs at most the steps since the last sync, and leaves a readable prefix") {
  SEEDED_RANDOM(random);
  constexpr std::size_t page = 4096;
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  options.sync_every = 500;
  FaultyDisk disk(FaultyDisk::Fault::io_error, toy::never);
  OnDisk game(options, disk);
  std::string synced;
  for (unsigned syncs = 0; game.core.clock().index() < 1499; game.step()) {
    if (std::exchange(syncs, disk.syncs()) != disk.syncs()) synced = read_text(options.record);
  }
  REQUIRE(disk.syncs() == 3);

  // Each page is as it was at the sync or as it is now, and the file may have any length in between.
  const std::string latest = read_text(options.record);
  const std::size_t synced_bytes = synced.find_last_not_of('\0') + 9;
  synced.resize(latest.size());
  for (int cut = 0; cut < 12; ++cut) {
    std::string left = latest;
    for (std::size_t at = 0; at < left.size(); at += page) {
      if (random.chance(1, 3)) left.replace(at, page, synced, at, page);
    }
    write_text(shell / "cut.steplog", left.substr(0, random.between(synced_bytes, left.size())));
    CHECK(replay_toy(shell / "cut.steplog").exit_code() >= 2);
    shell.must("steplog repair cut.steplog --force -o kept.steplog");
    const Result kept = replay_toy(shell / "kept.steplog");
    CHECK((kept.verdict == Verdict::incomplete && kept.steps_checked >= 1000));
  }
}

TEST_CASE("a log that cannot be compacted is whole, and the result says why it is large") {
  const Shell shell;
  Options options = toy_options();
  options.record = shell / "a.steplog";
  FaultyDisk disk(FaultyDisk::Fault::io_error, toy::never);
  disk.refuse_renames();
  OnDisk game(options, disk);
  game.step();
  const Result result = game.core.finish();
  CHECK(result.verdict == Verdict::match);
  CHECK_HAS(result.message, "a.steplog is whole, but could not be compacted");
  CHECK(replay_toy(options.record).verdict == Verdict::match);
}

}  // namespace steplog::test
