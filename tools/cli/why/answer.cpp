#include "cli/why/answer.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"
#include "cli/game/command_line.hpp"
#include "cli/report/advice.hpp"

namespace steplog::cli {
namespace {

// A debugger can stop at a change of the player's only if something makes it here.
void debug_by_drawing(CheckFacts& check) {
  for (Cause& change : check.causes) {
    if (!is_of(change, CauseKind::changed_between_steps) || change.is_between_steps) continue;
    for (const Cause& drawing : check.causes) {
      if (is_of(drawing, CauseKind::draw_changes_state) && may_be_one_bug(change.finding, drawing.finding))
        change.command = change.debug = drawing.debug;
    }
  }
}

void list_open_causes(const std::string& reason, Outcome& outcome) {
  CheckFacts& check = *outcome.check;
  for (std::size_t i = 0; i < cause_kinds; ++i) {
    const auto kind = static_cast<CauseKind>(i);
    const bool needs_step = kind == CauseKind::changed_between_steps || kind == CauseKind::input_changed;
    const bool applies = kind != CauseKind::unknown && (!needs_step || outcome.finding.step);
    if (applies && !has_cause(check, kind) && !is_ruled_out(check, kind))
      check.not_tried.emplace(cause_name(kind), reason);
  }
}

std::string next_command(const Scene* scene, const VerifyOptions& options, const Outcome& outcome) {
  if (outcome.check && !outcome.check->causes.empty()) return outcome.check->causes[0].debug;
  if (scene != nullptr && outcome.finding.verdict == Verdict::incomplete && !is_scripted(outcome))
    return fmt::format("{} --step {}", command_line("debug", options.game, outcome.recording),
                       scene->end() - 1);
  return advice_after_why(outcome, options.game, options.reference);
}

}  // namespace

void rank_causes(CheckFacts& check) {
  const bool blames_build = has_cause(check, CauseKind::build);
  const auto rank = [blames_build](const Cause& cause) {
    if (is_of(cause, CauseKind::unknown)) return 3;
    if (is_of(cause, CauseKind::build)) return 1;
    return (blames_build ? !cause.conditions.empty() : cause.reproduces_log) ? 0 : 2;
  };
  std::stable_sort(check.causes.begin(), check.causes.end(),
                   [&rank](const Cause& a, const Cause& b) { return rank(a) < rank(b); });
}

void finish_answer(const Scene* scene, const VerifyOptions& options, const std::string& reason,
                   Outcome& outcome) {
  // A match by luck has the answer of `check`, which is whole already.
  if (outcome.check && outcome.finding.verdict != Verdict::nondeterministic) {
    rank_causes(*outcome.check);
    debug_by_drawing(*outcome.check);
    list_open_causes(reason, outcome);
    drop_causes_of_other_languages(outcome);
    outcome.shows_recovered_as_fields = outcome.recovered.is_confirmed;
    if (!outcome.recovered.is_confirmed && !lacks_values(outcome.finding)) outcome.recovered = {};
    // A crash that the replay did not have is a failure once its cause has shown.
    if (scene != nullptr && !outcome.check->causes.empty() && steps_matched(outcome.finding.verdict)) {
      outcome.finding.verdict = Verdict::crashed;
      outcome.finding.step = scene->failure().step;
    }
  }
  if (outcome.log) outcome.next = next_command(scene, options, outcome);
}

}  // namespace steplog::cli
