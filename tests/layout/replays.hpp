#pragma once

#include "session/core.hpp"
#include "session/set_up.hpp"
#include "support/common.hpp"

// Records one game and replays it in another, inside the test's own process. A game is any state that has
// `update(std::uint64_t step)`.
namespace steplog::test {

inline Options layout_test_options() { return {.game = "layouts", .clock = {10, 10}}; }

template <class Game>
void record_game(const Path& log, Game game, std::uint64_t steps, Options options = layout_test_options()) {
  options.record = log;
  options.overwrite = true;
  for (std::uint64_t step = 0; step < options.first_index; ++step) game.update(step);
  Session session(options);
  session.start(game);
  for (bool input = false; session.clock().index() < steps; session.end_step(game))
    game.update(session.begin_step(input).index);
  REQUIRE(session.finish(game).verdict == Verdict::match);
}

/// Keeps the finding that the command would be sent.
struct FindingKeeper final : StepObserver {
  void run_ended(const SessionCore& /*core*/, Conclusion& conclusion) override {
    finding = conclusion.finding;
  }
  Finding finding;
};

template <class Game>
Finding replay_game(const Path& log, Game game, const LayoutOptions& layout = {true}) {
  Options options = layout_test_options();
  options.replay = log;
  SessionParts parts = set_up_session(options, inspect_build, {.layout = layout}, FileSystem::real());
  const auto keeper = std::make_shared<FindingKeeper>();
  parts.observers.others.push_back(keeper);
  SessionCore core(std::move(parts));
  core.start(StateRef::loadable(game));
  for (bool input = false; core.running(); core.end_step(StateRef::to(game))) {
    LastCall unused = nullptr;
    game.update(core.begin_step(InputRef::to(input), unused).index);
  }
  core.finish();
  return keeper->finding;
}

/// A place for one log, and the options to record it with.
struct Commit {
  const TempFolder folder;
  const Path log = folder / "a.steplog";
  Options options = layout_test_options();

  template <class Old, class New>
  Finding judge(Old before, New after, const LayoutOptions& layout = {true}) {
    record_game(log, std::move(before), 40, options);
    return replay_game(log, std::move(after), layout);
  }
};

/// The changes of layout in a finding, sorted, as in "+lives", "-combo", "hp:int16" and "hp=health".
inline Strings changes_of(const Finding& finding) {
  Strings lines;
  for (const LayoutChange& change : finding.layout_changes) {
    const std::string path = change.path.shown();
    const std::array spellings{'+' + path,
                               '-' + path,
                               path + ':' + change.was,
                               path + '=' + change.now,
                               path + " reordered",
                               std::string("hashing")};
    lines.push_back(spellings.at(static_cast<std::size_t>(change.kind)));
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

}  // namespace steplog::test
