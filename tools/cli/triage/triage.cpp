#include "cli/triage/triage.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "cli/corpus/corpus.hpp"
#include "cli/game/command_line.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/triage/symptom.hpp"
#include "cli/why/why.hpp"

namespace steplog::cli {
namespace {

Outcome replay_for_symptom(const Path& recording, const TriageOptions& options) {
  // The reference and the search for values are left to `why`, which needs them for only a few logs.
  Outcome outcome = verify(
      recording,
      {.game = options.replay.game, .reference = {}, .read = options.replay.read, .seconds_for_values = 0});
  outcome.symptom = symptom_of(outcome, options.replay.read);
  if (outcome.symptom->kind == Symptom::Kind::unrepeated)
    outcome.next = command_line("why", options.replay.game, outcome.recording);
  if (!outcome.log) outcome.next = command_line("info", outcome.recording);
  return outcome;
}

// The desyncs that have one symptom. Those that are quickest to replay come first.
struct LikeDesyncs {
  std::vector<Outcome*> outcomes;
  std::size_t examined = 0;
  std::set<std::string> answers{};

  // A few that give one answer speak for the rest.
  [[nodiscard]] bool is_settled() const {
    constexpr std::size_t enough = 8;
    return examined == outcomes.size() || (examined >= enough && answers.size() == 1);
  }
};

std::vector<LikeDesyncs> desyncs_by_symptom(std::vector<Outcome>& outcomes) {
  std::map<Symptom, LikeDesyncs> by_symptom;
  for (Outcome& outcome : outcomes) {
    if (outcome.symptom->kind == Symptom::Kind::desync)
      by_symptom[*outcome.symptom].outcomes.push_back(&outcome);
  }
  std::vector<LikeDesyncs> sets;
  for (auto& entry : by_symptom) {
    std::vector<Outcome*>& like = sets.emplace_back(std::move(entry.second)).outcomes;
    std::stable_sort(like.begin(), like.end(), [](const Outcome* a, const Outcome* b) {
      return a->finding.steps_checked < b->finding.steps_checked;
    });
  }
  std::stable_sort(sets.begin(), sets.end(), [](const LikeDesyncs& a, const LikeDesyncs& b) {
    return a.outcomes.size() > b.outcomes.size();
  });
  return sets;
}

// Returns the name and the line of the cause, or nothing if none was found.
std::string examine_desync(Outcome& outcome, const TriageOptions& options, std::uint64_t seconds) {
  Outcome answer = why(
      from_utf8(outcome.recording), {options.replay, options.jobs, seconds},
      [](const std::string& /*stage*/) {}, [](double /*done*/) {});
  throw_if_interrupted();
  // The time may have run out in its first replay, and a game with a race may have matched this time.
  if (!answer.check || !is_failure(answer.finding.verdict)) return "";
  answer.symptom = std::move(outcome.symptom);
  // With more time, `why` may still find what it did not find here.
  if (answer.check->causes.empty()) answer.next = std::move(outcome.next);
  outcome = std::move(answer);
  if (outcome.check->causes.empty()) return "";
  const Cause& cause = outcome.check->causes[0];
  return fmt::format("{} {}", cause.name, cause.lines.empty() ? 0 : cause.lines[0].stack[0].line);
}

void find_causes(std::vector<Outcome>& outcomes, const TriageOptions& options, const OnStage& on_stage) {
  const auto began = std::chrono::steady_clock::now();
  const auto budget = static_cast<double>(options.budget_seconds);
  std::vector<LikeDesyncs> sets = desyncs_by_symptom(outcomes);
  while (!sets.empty()) {
    for (LikeDesyncs& set : sets) {
      const double left =
          budget - std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
      if (left < 1) return;
      on_stage("looking for causes", 1 - left / budget);
      // One hard case must leave time for the other symptoms.
      const double share = std::ceil(sets.size() == 1 ? left : std::min(left, budget / 2));
      set.answers.insert(
          examine_desync(*set.outcomes[set.examined++], options, static_cast<std::uint64_t>(share)));
    }
    std::erase_if(sets, std::mem_fn(&LikeDesyncs::is_settled));
  }
}

}  // namespace

std::vector<Outcome> triage(const std::vector<Path>& recordings, const TriageOptions& options,
                            const OnStage& on_stage) {
  std::vector<Outcome> outcomes(recordings.size());
  std::size_t done = 0;
  std::mutex mutex;  // It guards `done` and `on_stage`.
  run_parallel(recordings.size(), options.jobs, [&](std::size_t i) {
    outcomes[i] = replay_for_symptom(recordings[i], options);
    const std::lock_guard lock(mutex);
    on_stage("replaying", static_cast<double>(++done) / static_cast<double>(recordings.size()));
  });
  find_causes(outcomes, options, on_stage);
  return outcomes;
}

}  // namespace steplog::cli
