#include "steplog/analysis/advice.hpp"

#include <algorithm>

#include "steplog/driver/command.hpp"

namespace steplog::detail {
namespace {

bool has_values(const Finding& finding) {
  return std::any_of(finding.fields.begin(), finding.fields.end(),
                     [](const Difference& field) { return field.change != Change::fingerprint; });
}

std::string dump_around(std::string_view recording, std::uint64_t step) {
  constexpr std::uint64_t steps_back = 10;
  return cat(command_line("dump", recording), " --from ", step - std::min(step, steps_back), " --to ", step);
}

// For the verdicts that are about the file, and not about the run.
std::string advice_on_file(const Outcome& outcome, std::string_view recording) {
  const Verdict verdict = outcome.finding.verdict;
  if (verdict == Verdict::damaged && outcome.expected) {
    const Path repaired = with_infix(from_utf8(recording), "repaired");
    return cat(command_line("repair", recording), " -o ", shell_word(to_utf8(repaired)));
  }
  return command_line("info", recording);
}

}  // namespace

std::string advice_after_replay(const Outcome& outcome, const Game& game,
                                const std::optional<Game>& reference) {
  const Finding& finding = outcome.finding;
  const std::string& log = outcome.recording;
  switch (finding.verdict) {
    case Verdict::match: return "";
    case Verdict::diverged:
    case Verdict::start_differs:
      if (!finding.layout.empty()) return command_line("rerecord", game, log) + " --dry-run";
      if (!reference || !has_values(finding)) return command_line("check", game, log);
      return cat(command_line("debug", game, log), " --reference ", shell_word(reference->command));
    case Verdict::nondeterministic: return command_line("check", game, log);
    case Verdict::crashed:
    case Verdict::timed_out:
      if (!finding.step) return command_line("info", log);
      return cat(command_line("minimize", game, log), " -o ",
                 shell_word(to_utf8(with_infix(from_utf8(log), "small"))));
    case Verdict::exited_early:
      return finding.step ? dump_around(log, *finding.step) : command_line("info", log);
    case Verdict::incomplete:
      if (finding.hashes_checked != 0) return command_line("verify", game, log) + " --allow-incomplete";
      [[fallthrough]];
    default:
      return outcome.expected || finding.verdict != Verdict::error ? advice_on_file(outcome, log)
                                                                   : "steplog verify --help";
  }
}

std::string advice_after_diff(const Outcome& outcome) {
  const Finding& finding = outcome.finding;
  const std::string& at_fault =
      finding.message.starts_with(outcome.recording + ':') ? outcome.recording : outcome.other;
  if (!outcome.drifts.empty()) {
    return cat(command_line("plot", outcome.recording), ' ', shell_word(outcome.other), " --field ",
               shell_word(outcome.drifts[0].path));
  }
  switch (finding.verdict) {
    case Verdict::match: return "";
    case Verdict::diverged:
    case Verdict::start_differs:
      return cat("steplog check --game BUILD_OF_A --game BUILD_OF_B ", shell_word(outcome.recording));
    case Verdict::inputs_differ:
      return dump_around(outcome.other, finding.step.value_or(outcome.first_index));
    default: return advice_on_file(outcome, at_fault);
  }
}

}  // namespace steplog::detail
