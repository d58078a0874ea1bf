// The work of going back must not grow with the length of a run. It is counted in bytes read, and never
// timed.

#include "session/record/faulty_disk.hpp"
#include "session/session_impl.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

constexpr std::uint64_t no_fault = ~std::uint64_t{0};

// A game whose state follows from the step, so it can go back anywhere. Every `period` new steps it goes back
// by `distance`. `wrong_after` is a step after which it restores another state than it had.
Result play_with_rewinds(const Options& options, FileSystem& disk, std::uint64_t steps, std::uint64_t period,
                         std::uint64_t distance, std::uint64_t wrong_after = no_fault) {
  SessionImpl session(options, inspect_build, {}, disk);
  std::array<std::uint64_t, 2> state{0, 7};
  session.start(StateRef::to(state));
  for (std::uint64_t newest = 0; session.running() && session.clock().index() < steps;) {
    std::uint64_t input = session.clock().index() / 100;
    LastCall unused = nullptr;
    state[0] = session.begin_step(InputRef::to(input), unused).index + 1;
    session.end_step(StateRef::to(state));
    if (state[0] <= newest || state[0] <= distance || state[0] % period != 0 || !session.running()) continue;
    newest = state[0];
    const std::uint64_t target = newest - distance;
    state[0] = target + (newest > wrong_after ? 1 : 0);
    session.rewind(target, StateRef::to(state));
  }
  return session.divergence().value_or(Result());
}

}  // namespace

TEST_CASE("a far rewind reads only the part of the log around its step, and is still checked") {
  const Shell shell;
  const Options options{.game = "g", .clock = {60, 60}, .record = shell / "a.steplog", .overwrite = true};
  const auto bytes_read = [&](std::uint64_t steps) {
    FaultyDisk disk(FaultyDisk::Fault::io_error, no_fault);
    REQUIRE(play_with_rewinds(options, disk, steps, 2500, 5000).verdict == Verdict::match);
    return disk.bytes_read();
  };
  CHECK(bytes_read(85'000) < 6 * bytes_read(25'000));

  const Result wrong = play_with_rewinds(options, FileSystem::real(), 20'000, 2500, 5000, 15'000);
  CHECK(wrong.verdict == Verdict::nondeterministic);
  CHECK(wrong.step == 12'500U);
}

TEST_CASE(
    "replaying a game that rewinds does not read a log that was never closed from its start each time") {
  const Shell shell;
  const auto bytes_read = [&](std::uint64_t steps) {
    const Path log = shell / cat(steps, ".steplog");
    FaultyDisk no_compacting(FaultyDisk::Fault::io_error, no_fault);
    no_compacting.refuse_renames();
    play_with_rewinds({.game = "g", .clock = {60, 60}, .record = log}, no_compacting, steps, 100, 8);
    REQUIRE(LogReader(log).layout() == Layout::live);
    FaultyDisk disk(FaultyDisk::Fault::io_error, no_fault);
    REQUIRE(play_with_rewinds({.game = "g", .clock = {60, 60}, .replay = log}, disk, steps, 100, 8).verdict ==
            Verdict::match);
    return disk.bytes_read();
  };
  CHECK(bytes_read(40'000) < 6 * bytes_read(10'000));
}

}  // namespace steplog::test
