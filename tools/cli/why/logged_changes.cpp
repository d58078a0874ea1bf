#include "cli/why/logged_changes.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"

namespace steplog::cli {
namespace {

StepChanges changes_at(const std::map<std::uint64_t, StepChanges>& all, std::uint64_t step) {
  const auto found = all.find(step);
  return found != all.end() ? found->second : StepChanges();
}

std::string say_whose(bool is_players, bool is_replays, const std::string& change) {
  if (is_players && is_replays) return change + ", and not in the same way for the player as in the replay";
  return change +
         (is_players ? ", for the player but not in the replay" : ", in the replay but not for the player");
}

// Returns the changes of one side, less the fields that the other has changed in just the same way.
StepChanges without_shared(StepChanges own, const StepChanges& other) {
  if (!other.state) return own;
  const auto& shared = other.state->fingerprints;
  std::erase_if(own.state->fingerprints, [&shared](const auto& field) {
    return shared.contains(field.first) && shared.at(field.first) == field.second;
  });
  return own;
}

void confirm(Cause& cause, std::string_view how) {
  cause.is_confirmed = cause.reproduces_log = true;
  cause.evidence += fmt::format("; {}, the step gives the log's hash", how);
}

ChangeVerdict verdict_on(CauseKind kind, Cause change, bool matters) {
  if (matters) return {.kind = kind, .cause = std::move(change)};
  return {.kind = kind, .hint = change.evidence + ", but that does not seem to matter"};
}

}  // namespace

LoggedChanges::LoggedChanges(const Scene& scene, ValueSearch& values)
    : scene_(scene), values_(values), is_player_watched_(is_watched(scene.recording(), scene.end() - 1)) {
  // The first step after a load has had no frame before it, so its changes are not the usual ones.
  constexpr std::uint64_t max_steps = 4096;
  const bool has_loaded = scene.own_first() != scene.recording().start().index;
  const std::uint64_t first = std::max(scene.own_first() + (has_loaded ? 1 : 0),
                                       scene.first_suspect() - std::min(scene.first_suspect(), max_steps));
  if (is_player_watched_) players_ = changes_between(scene.recording(), first, scene.end());
  if (!is_player_watched_ || !std::filesystem::exists(scene.own_log())) return;
  LogReader own(scene.own_log(), {ceiling_snapshot_bytes});
  is_replay_watched_ = is_watched(own, scene.end() - 1);
  replays_ = changes_between(own, first, scene.end());
}

std::vector<std::uint64_t> LoggedChanges::steps_where(const Differs& differs) const {
  std::set<std::uint64_t> steps;
  for (const Changes* side : {&players_, &replays_}) {
    for (const auto& each : *side) {
      if (differs(changes_at(players_, each.first), changes_at(replays_, each.first)))
        steps.insert(each.first);
    }
  }
  return {steps.begin(), steps.end()};
}

std::string LoggedChanges::obstacle() const {
  if (!is_player_watched_)
    return "the player's game did not watch for this; pass the state to begin_step, and leave note_changes "
           "on";
  if (!is_replay_watched_)
    return "this build does not watch for this; pass the state to begin_step, and leave note_changes on";
  return scene_.comes_again().value_or(true) ? "" : "a second replay did not fail at the same step";
}

// The state that the step before left is the same on both sides, so it is where the search begins.
std::optional<Recovery> LoggedChanges::players_state_before(std::uint64_t step) const {
  const std::optional<ChangedState> changed = changes_at(players_, step).state;
  if (!changed) return Recovery{{}, {}, true};
  if (!Scene::is_quick(scene_.first_of(scene_.faithful()), step)) return std::nullopt;
  Replay replay = scene_.replay(scene_.write(scene_.faithful()));
  replay.request().framed_state_limit = 64 * mebibyte;
  const Reply reply = replay.state_before(step);
  if (reply.framed_state.empty()) return std::nullopt;
  LogReader& log = scene_.recording();
  StateDigest digest = digest_in(log, step != log.start().index ? std::optional(step - 1) : std::nullopt);
  digest.hash = changed->hash;
  for (const auto& [path, fingerprint] : changed->fingerprints) {
    const auto slot = static_cast<std::size_t>(std::find(digest.paths.begin(), digest.paths.end(), path) -
                                               digest.paths.begin());
    if (slot == digest.paths.size()) return std::nullopt;
    digest.fingerprints[slot] = fingerprint;
  }
  Recovery recovery = values_.run(reply.framed_state, step, digest);
  return recovery.is_confirmed ? std::optional(std::move(recovery)) : std::nullopt;
}

// The loop may make its usual changes again after the load, so the state is tried without those first.
std::optional<Finding> LoggedChanges::replay_from_players_state(std::uint64_t step, Recovery& recovery,
                                                                const Finding& own_changes) const {
  const std::optional<Start> own = scene_.own_moment(step);
  if (!own) return std::nullopt;
  const std::size_t all = recovery.fields.size();
  if (changes_at(replays_, step).state) {
    std::erase_if(recovery.fields, [&own_changes](const Difference& field) {
      Finding one;
      one.fields = {field};
      return !may_be_one_bug(one, own_changes);
    });
  }
  const std::optional<Value> edited = with_expected_values(*own->state(), recovery.fields);
  std::optional<Finding> finding =
      edited ? std::optional(scene_.replay_from_state(step, *edited)) : std::nullopt;
  const bool was_whole = finding && recovery.fields.size() == all && recovery.remarks.empty();
  if (was_whole || (finding && Scene::passes(*finding)) || recovery.state.empty()) return finding;
  // This state lacks the unhashed fields, so only a match says anything.
  const Finding whole = scene_.replay_from_state(step, recovery.state);
  return Scene::passes(whole) ? whole : finding;
}

ChangeVerdict LoggedChanges::judge_state() {
  ChangeVerdict verdict{CauseKind::changed_between_steps};
  // The hashes of two layouts differ whatever the values.
  const std::vector<std::uint64_t> steps = steps_where([this](const StepChanges& a, const StepChanges& b) {
    return a.state && b.state && scene_.failure().has_other_layout()
               ? a.state->fingerprints != b.state->fingerprints
               : a.state != b.state;
  });
  const auto suspect = std::lower_bound(steps.begin(), steps.end(), scene_.first_suspect());
  if (suspect == steps.end()) {
    const bool has_gaps = scene_.first_suspect() + 1 != scene_.end();
    verdict.obstacle = has_gaps && obstacle().empty()
                           ? "the state is watched only after the steps that have a hash"
                           : obstacle();
    return verdict;
  }
  const std::uint64_t step = *suspect;
  const StepChanges players = changes_at(players_, step);
  const StepChanges replays = changes_at(replays_, step);
  const StepChanges shown =
      without_shared(players.state ? players : replays, players.state ? replays : players);
  Cause cause;
  cause.is_confirmed = false;
  cause.finding.step = step;
  cause.finding.fields = shown.state_fields();
  cause.is_between_steps =
      replays.state && (!players.state || !without_shared(replays, players).state->fingerprints.empty());
  cause.evidence = is_replay_watched_ ? say_whose(players.state.has_value(), cause.is_between_steps,
                                                  describe_state_change(step, shown))
                                      : describe_state_change(step, shown) + ", for the player";

  bool is_harmless = suspect != steps.begin() && !may_be_one_bug(cause.finding, scene_.failure());
  std::optional<Recovery> recovery = players_state_before(step);
  if (recovery && !recovery->remarks.empty())
    cause.evidence +=
        fmt::format(" ({}: {})", recovery->remarks.begin()->first.shown(), recovery->remarks.begin()->second);
  const std::optional<Finding> again =
      recovery ? replay_from_players_state(step, *recovery, cause.finding) : std::nullopt;
  if (recovery && !recovery->fields.empty()) cause.finding.fields = recovery->fields;
  if (again && Scene::passes(*again)) confirm(cause, "from the player's state");
  if (!again)
    cause.evidence += recovery ? "; the game cannot load the player's state there"
                               : "; the player's values there could not be recovered";
  // A change of the replay's own may have been made again after the load.
  const bool has_no_effect = again && !cause.is_between_steps && again->actual_hash &&
                             again->actual_hash == scene_.failure().actual_hash;
  is_harmless = !cause.is_confirmed && (is_harmless || has_no_effect);
  return verdict_on(verdict.kind, std::move(cause), !is_harmless);
}

Finding LoggedChanges::replay_with_changed_inputs(std::span<const std::uint64_t> steps) const {
  Excerpt excerpt = scene_.faithful();
  excerpt.edit = [&](Entry& entry) {
    const Note* changed = entry.find(NoteKind::changed_input);
    if (changed != nullptr && std::binary_search(steps.begin(), steps.end(), entry.step.index))
      entry.input = changed->value;
  };
  return scene_.replay(scene_.write(excerpt)).until(scene_.end()).run().reply.finding;
}

ChangeVerdict LoggedChanges::judge_input() {
  ChangeVerdict verdict{CauseKind::input_changed};
  const std::vector<std::uint64_t> steps = steps_where(
      [](const StepChanges& a, const StepChanges& b) { return a.changed_input != b.changed_input; });
  if (steps.empty()) {
    verdict.obstacle = obstacle();
    return verdict;
  }
  // An input may take effect some steps later, through something that is not hashed.
  const auto suspect = std::lower_bound(steps.begin(), steps.end(), scene_.first_suspect());
  const std::uint64_t step = suspect != steps.end() ? *suspect : steps.back();
  const StepChanges players = changes_at(players_, step);
  const StepChanges replays = changes_at(replays_, step);
  const StepChanges& shown = !players.changed_input.empty() ? players : replays;
  Cause cause;
  cause.is_confirmed = false;
  cause.finding.step = step;
  cause.finding.fields = shown.input_fields();
  cause.evidence = say_whose(!players.changed_input.empty(), !replays.changed_input.empty(),
                             describe_input_change(step, shown));

  const Finding again = replay_with_changed_inputs(steps);
  if (Scene::passes(again)) confirm(cause, "with the input as the player's game changed it");
  const bool has_no_effect =
      !players.changed_input.empty() && again.actual_hash == scene_.failure().actual_hash;
  const bool is_cause = cause.is_confirmed || (suspect != steps.end() && !has_no_effect);
  return verdict_on(verdict.kind, std::move(cause), is_cause);
}

}  // namespace steplog::cli
