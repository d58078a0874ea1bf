#include "cli/why/leads.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"

namespace steplog::cli {
namespace {

bool has_path(const std::vector<std::string>& paths, const std::string& name) {
  return std::any_of(paths.begin(), paths.end(), [&name](const std::string& path) {
    return name_among({{name, ""}}, path);
  });
}

// The order of a folder has had an experiment of its own.
bool is_used(const Evidence& file, const PinnedRun& run) {
  const std::string folder = to_utf8(from_utf8(file.name).parent_path());
  return !file.is_order && (has_path(run.files, file.name) ||
                            (file.is_missing_here && has_path(run.folders, folder.empty() ? "." : folder)));
}

}  // namespace

std::optional<Cause> likely_files(const Outcome& outcome, const PinnedRun* pinned) {
  const bool knows_uses = pinned != nullptr && pinned->probed;
  std::vector<std::string> reasons;
  for (const Evidence& evidence : outcome.evidence) {
    if (evidence.kind == "files" && (!knows_uses || is_used(evidence, *pinned)))
      reasons.push_back(evidence.summary);
  }
  const bool names_uses = knows_uses && !reasons.empty();
  for (const auto& [name, hash] : outcome.log->header.content) {
    if (outcome.actual && Pairs(outcome.actual->content)[name] != hash)
      reasons.push_back(fmt::format("the content '{}' has another hash here than when recorded", name));
  }
  if (reasons.empty()) return std::nullopt;
  Cause cause;
  cause.is_confirmed = false;
  cause.evidence = listed(reasons) + (names_uses ? "; the game reads or looks for that before it fails" : "");
  return cause;
}

void add_hints(const Scene& scene, FailureExperiments& experiments, Outcome& outcome) {
  std::vector<std::string>& hints = outcome.check->hints;
  if (scene.comes_again().value_or(experiments.was_steady()) && outcome.check->causes.empty())
    hints.emplace_back(
        "this build repeats itself here, so the player's build, machine or session differed from this one");
  if (scene.recording().start().index != 0)
    hints.emplace_back(
        "the log begins with a saved state, so the replay lacks whatever the game does not save");
  if (experiments.probed_run() == nullptr) return;
  add_unlogged_reads(*experiments.probed_run(), outcome);
  const bool has_same_math =
      is_ruled_out(*outcome.check, CauseKind::build) && is_ruled_out(*outcome.check, CauseKind::cpu_math);
  if (scene.failure().step && !has_same_math)
    name_libm_calls(experiments.libm_calls(), *scene.failure().step, hints);
}

}  // namespace steplog::cli
