#include "steplog/analysis/outcome.hpp"

#include "steplog/driver/command.hpp"
#include "steplog/state/shape.hpp"

namespace steplog::detail {

std::string CallSite::describe() const {
  return cat(call, " in ", function,
             file.empty() ? " (build with -g for the line)" : cat(" at ", file, ':', line));
}

Outcome failed_outcome(const Path& recording, const Error& error) {
  Outcome outcome;
  outcome.recording = to_utf8(recording);
  outcome.finding.verdict = verdict_for(error.code());
  outcome.finding.message = error.what();
  return outcome;
}

void add_context(LogReader& log, Outcome& outcome) {
  constexpr std::uint64_t steps_back = 120;
  constexpr std::size_t max_runs = 6;
  outcome.first_index = log.start().index;
  outcome.end_index = log.declared_end();
  if (!outcome.finding.step) return;
  const std::uint64_t step = *outcome.finding.step;
  log.seek(step - std::min(step, steps_back));
  std::vector<InputRun>& runs = outcome.inputs;
  for (Entry entry; log.position() <= step && log.next(entry);) {
    if (runs.empty() || runs.back().input != entry.input) runs.push_back({entry.step.index, 0, entry.input});
    runs.back().last = entry.step.index;
    if (runs.size() > max_runs) runs.erase(runs.begin());
  }
  try {
    for (const InputRun& run : runs) Shape(run.input.shape).check(run.input.data);
  } catch (const Error&) {
    runs.clear();  // The finding says so already.
  }
}

std::string command_line(std::string_view verb, const Game& game, std::string_view recording) {
  return cat("steplog ", verb, " --game ", shell_word(game.command), ' ', shell_word(recording));
}

std::string command_line(std::string_view verb, std::string_view recording) {
  return cat("steplog ", verb, ' ', shell_word(recording));
}

}  // namespace steplog::detail
