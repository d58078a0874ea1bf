// Two stages, the second of which is four steps behind. A player's interface writes to that one between
// steps.

#include "bugs/game.hpp"

namespace staged {
namespace {

struct Counter {
  std::int32_t total = 0;
  std::int32_t gain = 1;
};

int play(int /*argc*/, char** /*argv*/) {
  constexpr std::uint64_t lag = 4;
  steplog::Session session(steplog::Options::from_environment("staged", {60, 60}));
  std::array<Counter, 2> counters;
  std::array stages{session.add_stage("early", counters[0]), session.add_stage("late", counters[1])};
  for (steplog::Stage& stage : stages) stage.note_changes();
  session.start_stages();
  const auto run_stage = [&](std::size_t stage, std::uint64_t step) {
    if (!session.replaying() && stage == 1 && step == 83) counters[stage].gain = 5;
    Pad pad;
    stages[stage].begin_step(step, pad);
    counters[stage].total += counters[stage].gain * pad.move;
    stages[stage].end_step(step);
  };
  std::uint64_t begun = session.clock().index();
  const auto has_more = [&] { return session.running() && (session.replaying() || begun < 200); };
  for (std::uint64_t ended = begun; has_more() || ended != begun; run_stage(1, ended++)) {
    for (Pad pad{false, 2}; has_more() && begun - ended < lag && session.can_begin_step();
         run_stage(0, begun++))
      session.begin_step(pad);
  }
  return session.finish().exit_code();
}

const bool added_staged = add_game("staged_slider", play);

}  // namespace
}  // namespace staged
