#include "cli/report/outcome.hpp"

#include "steplog/detail/value/shape.hpp"

namespace steplog::cli {

std::vector<BlamedLine> best_lines(const CheckFacts& check) {
  std::vector<BlamedLine> lines;
  for (const Cause& cause : check.causes) {
    for (const BlamedLine& line : cause.lines) add_line(lines, line);
  }
  for (const BlamedLine& line : check.lines) add_line(lines, line);
  return lines;
}

Outcome failed_outcome(const Path& recording, const Error& error) {
  Outcome outcome;
  outcome.recording = to_utf8(recording);
  outcome.finding.verdict = verdict_for(error.code());
  outcome.finding.message = error.what();
  return outcome;
}

Outcome outcome_of(GameRun run, const LogReader& log) {
  Outcome outcome;
  outcome.recording = log.name();
  outcome.finding = std::move(run.reply.finding);
  outcome.log = {log.header()};
  if (!run.reply.header.build.empty()) outcome.actual = std::move(run.reply.header);
  outcome.death = std::move(run.death);
  return outcome;
}

void add_context(LogReader& log, Outcome& outcome) {
  constexpr std::uint64_t steps_back = 120;
  constexpr std::size_t max_runs = 6;
  outcome.log->first_index = log.start().index;
  outcome.log->end_index = log.declared_end();
  std::vector<InputRun>& runs = outcome.log->inputs;
  runs.clear();
  if (!outcome.finding.step) return;
  const std::uint64_t step = *outcome.finding.step;
  log.seek(step - std::min(step, steps_back));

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

}  // namespace steplog::cli
