#include "layout/common_fields.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "layout/guess_search.hpp"
#include "layout/log_layout.hpp"
#include "layout/members.hpp"
#include "layout/rename_advice.hpp"

namespace steplog::detail {
namespace {

// The search projects the state once for each try.
constexpr std::uint64_t max_searched_bytes = 512 * mebibyte;

}  // namespace

CommonFields::CommonFields(const LogReader& log, Declarations declared, std::size_t max_tries)
    : log_(log), max_tries_(max_tries), comparer_(std::move(declared)) {}

void CommonFields::read_log_layout() {
  if (std::exchange(has_read_layout_, true)) return;
  read_layout(log_.reopened(), comparer_.change_log_layout());
}

void CommonFields::look_at(const LogReader& run) {
  read_layout(run.reopened(), comparer_.change_run_layout());
}

bool CommonFields::shows_new_fields(const Checkpoint& expected) {
  if (has_been_seen_.size() < expected.fingerprints.size())
    has_been_seen_.resize(expected.fingerprints.size());
  bool is_news = false;
  for (std::size_t i = 0; i < expected.fingerprints.size(); ++i) {
    if (expected.fingerprints[i] == 0 || has_been_seen_[i] != 0) continue;
    has_been_seen_[i] = 1;
    is_news = true;
  }
  return is_news;
}

bool CommonFields::suspects_changes(const Checkpoint& expected, const Value* state, std::uint64_t moment) {
  read_log_layout();
  if (expected.state() != nullptr) comparer_.note_logged(*expected.state(), moment);
  if (state != nullptr) comparer_.note_actual(*state, moment);
  return !comparer_.map().changes.empty() || !comparer_.map().guesses.empty();
}

Trial CommonFields::best_trial(const CheckpointView& expected, const RunState& actual, std::uint64_t moment) {
  const auto attempt = [&] { return comparer_.compare(expected, actual, moment); };
  const auto fits_earlier_step = [&] {
    if (!earlier_) return true;
    const Trial trial = comparer_.compare(CheckpointView::of(earlier_->expected, expected.fingerprints.paths),
                                          {0, &earlier_->state, earlier_->is_framed}, earlier_->moment);
    return trial.fields.empty();
  };
  Trial trial = attempt();
  if (!trial.differs() || actual.state == nullptr) return trial;
  const auto tries = static_cast<std::size_t>(
      std::min<std::uint64_t>(max_tries_, max_searched_bytes / actual.state->size()));
  return search_guesses(comparer_, trial, attempt, fits_earlier_step, tries).value_or(trial);
}

Judgment CommonFields::compare(const CheckpointView& expected, const RunState& actual, std::uint64_t moment,
                               Finding& finding) {
  read_log_layout();
  Trial trial = best_trial(expected, actual, moment);
  if (trial.differs() && refute_doubts(trial, moment)) trial = best_trial(expected, actual, moment);

  const StateLayout& logged = comparer_.log_layout();
  const bool is_unknown = !logged.is_described() && logged.members.empty() && logged.elements == nullptr;
  if (comparer_.shared_paths().empty() || (is_unknown && !trial.matches() && moment == log_.start().index)) {
    finding.message = is_unknown
                          ? "the log has no saved state and no fingerprints, so its fields are not known"
                          : "the two have no field in common, so there is nothing to compare";
    return Judgment::nothing_in_common;
  }
  if (trial.hash_differs && trial.fields.empty() && trial.by != Trial::By::nothing &&
      may_hash_differently(moment)) {
    comparer_.give_up_on_hash();
    trial.hash_differs = false;
  }
  if (trial.differs()) {
    explain(trial, moment, finding);
    return Judgment::differs;
  }
  if (trial.by == Trial::By::nothing) {
    ++unchecked_;
    return Judgment::unchecked;
  }
  if (trial.by == Trial::By::fingerprints && moment != log_.start().index) ++by_fingerprints_;
  if (trial.by >= Trial::By::values) last_moment_by_values_ = moment;
  remember(expected, actual, moment);
  return Judgment::match;
}

std::optional<FieldRanks> CommonFields::ranks(const CheckpointView& expected, const RunState& actual,
                                              std::uint64_t moment) {
  read_log_layout();
  comparer_.note_actual(*actual.state, moment);
  if (!comparer_.map().has_moved_objects) return std::nullopt;
  needs_ranks_ = needs_ranks_ || !comparer_.compare(expected, actual, moment).matches();
  return needs_ranks_ ? std::optional(comparer_.map().ranks()) : std::nullopt;
}

void CommonFields::remember(const CheckpointView& expected, const RunState& actual, std::uint64_t moment) {
  if (comparer_.map().guesses.empty() || actual.state == nullptr) return earlier_.reset();
  const std::span<const std::uint16_t> fingerprints = expected.fingerprints.values;
  earlier_ = {{expected.hash, {fingerprints.begin(), fingerprints.end()}, {}},
              *actual.state,
              actual.is_framed,
              moment};
  if (expected.state != nullptr) earlier_->expected.notes.push_back({NoteKind::state, {}, *expected.state});
}

// A pair that has agreed on real values is one field, and a difference in it is a change of behavior. Without
// fingerprints, there is no telling whether it is the doubted pair that differs.
bool CommonFields::refute_doubts(const Trial& trial, std::uint64_t moment) {
  Agreement agreed{moment, {}, false};
  for (const Difference& field : trial.fields) agreed.differing.push_back(field.path.general());
  if (trial.fields.empty() || trial.unlisted_fields != 0) agreed.differing.emplace_back();
  std::vector<const StateLayout*> refuted;
  for (const auto& [field, counterpart] : comparer_.map().doubted) {
    // What is in doubt about a pointer is which object it leads to, and not the values in that.
    const auto is_at_or_above = [&at = field->path](const FieldPath& path) { return at.is_within(path); };
    const bool may_differ =
        trial.fields.empty() ? trial.by != Trial::By::nothing
        : field->path == counterpart->path
            ? std::any_of(agreed.differing.begin(), agreed.differing.end(), is_at_or_above)
            : trial.touches(field->path);
    // A value that was loaded proves nothing, unless the names say too that the two are one field.
    agreed.counts_saved_values = log_.start().index == 0 || are_named_alike(*field, *counterpart);
    if (may_differ && !has_shown_values(log_.reopened(), field->path, agreed)) refuted.push_back(field);
  }
  if (!refuted.empty()) comparer_.change_choices().refuted.insert(refuted.begin(), refuted.end());
  return !refuted.empty();
}

// The hash takes in more than values, such as whether a field is in an optional. A change in that shows when
// the field is first seen.
bool CommonFields::may_hash_differently(std::uint64_t moment) {
  const std::vector<Guess>& guesses = comparer_.map().guesses;
  bool has_news = std::any_of(guesses.begin(), guesses.end(),
                              [](const Guess& guess) { return guess.key.second == Guess::Kind::type; });
  for_each_pair(comparer_.map().root, [&](const FieldPair& pair) {
    has_news = has_news || (pair.log != nullptr && pair.game != nullptr && pair.game->first_seen == moment &&
                            pair.log->first_seen >= moment);
    return !has_news;
  });
  return has_news;
}

void CommonFields::explain(const Trial& trial, std::uint64_t moment, Finding& finding) {
  finding.fields = trial.fields;
  finding.unlisted_fields = trial.unlisted_fields;
  // The fields have been compared only in saved states.
  const bool is_late = !trial.fields.empty() && !trial.hash_differs && !trial.fingerprints_differ;
  if (is_late && trial.by == Trial::By::values && last_moment_by_values_ &&
      *last_moment_by_values_ + 1 < moment)
    finding.earliest_step = last_moment_by_values_;

  for (const auto& [field, counterpart] : comparer_.map().doubted) {
    if (field->path == counterpart->path || (!trial.fields.empty() && !trial.touches(field->path))) continue;
    finding.warn(cat(counterpart->path.shown(), " was taken for the log's ", field->path.shown(),
                     "; if it is another field, pass --removed '", field->path.text(), "'"));
  }
  for_each_pair(comparer_.map().root, [&](const FieldPair& pair) {
    if (pair.log == nullptr || pair.game == nullptr || pair.log->is_described()) return true;
    if (pair.game->first_seen == moment && pair.log->first_seen >= moment && pair.game->is_described() &&
        (trial.fields.empty() || trial.touches(pair.log->path))) {
      finding.warn(cat("no saved state in the log shows what the game has in ", pair.log->path.shown(),
                       ", so its layout may have changed too"));
    }
    return false;
  });
}

std::vector<LayoutChange> CommonFields::changes() {
  if (!has_read_layout_) return {};
  std::vector<LayoutChange> all = comparer_.map().changes;
  if (comparer_.has_given_up_on_hash()) all.push_back({LayoutChange::Kind::hashing, {}});
  return all;
}

void CommonFields::add_coverage(Finding& finding) {
  Coverage& coverage = *finding.coverage;
  if (!has_read_layout_) return comparer_.run_layout().add_value_paths(coverage.compared);
  for (const auto& [field, reason] : comparer_.map().left_out)
    coverage.not_compared.emplace(field->path.text(), reason);
  for (const FieldPath& path : comparer_.shared_paths()) {
    if (by_fingerprints_ == 0 || comparer_.fingerprints_cover(path)) {
      coverage.compared.push_back(path);
    } else {
      coverage.not_compared.emplace(
          path.text(), "only saved states could show it, since it has no fingerprint that both share");
    }
  }
  coverage.by_fingerprints = by_fingerprints_;
  if (by_fingerprints_ != 0) {
    finding.warn(
        cat("this check was weaker: in ", counted(by_fingerprints_, "step"),
            " the log's 64-bit hash could not be reproduced, and 16-bit fingerprints were compared instead"));
  }
  if (unchecked_ != 0 && steps_matched(finding.verdict)) {
    finding.warn(cat("this check was weaker: the log has nothing but a hash for ",
                     counted(unchecked_, "step"),
                     ", which could not be reproduced, so only its saved states were compared there"));
  }
}

void CommonFields::conclude(Finding& finding) {
  if (!finding.coverage) finding.coverage.emplace();
  if (!comparer_.declared().empty() && comparer_.run_layout().first_seen != StateLayout::never)
    read_log_layout();
  finding.layout_changes = changes();
  add_coverage(finding);
  if (has_read_layout_) advise_on_renames(comparer_, finding);
}

Value CommonFields::in_log_layout(const Value& state, std::uint64_t moment) {
  read_log_layout();
  return comparer_.project(state, moment).value;
}

void explain_difference(Finding& finding, const std::function<bool()>& suspects_changes,
                        const std::function<void()>& compare_all,
                        const std::function<std::vector<LayoutChange>(Finding&)>& compare_shared) {
  Finding shared;
  try {
    if (!suspects_changes()) {
      compare_all();
      if (!finding.fields.empty()) return;
    }
    finding.layout_changes = compare_shared(shared);
  } catch (const Error&) {  // If it was the ordinary comparison that failed, it does so again.
  }
  compare_all();
  if (finding.layout_changes.empty()) return;
  finding.fields = std::move(shared.fields);
  finding.unlisted_fields = shared.unlisted_fields;
}

}  // namespace steplog::detail
