#include "cli/why/failure_experiments.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/verify/verify.hpp"

namespace steplog::cli {

namespace {

std::string why_not_varied_alone(CauseKind kind, std::size_t rounds, const PinnedRun& run) {
  if (!run.probed)
    return "each experiment would take a long replay, and the probe cannot be preloaded into this game";
  const bool was_varied = kind != CauseKind::unsaved_state && kind != CauseKind::float_mode &&
                          kind != CauseKind::process_state && (kind != CauseKind::locale || rounds > 1);
  return was_varied ? "each experiment would take a long replay, so these were only varied together, and to "
                      "no effect; `steplog check` tries more"
                    : "it would take another long replay; `steplog check` tries it";
}

}  // namespace

Question question_about(const Scene& scene, const Outcome& outcome) {
  Question question = question_of(outcome);
  question.failure.step = scene.failure().step;
  return question;
}

FailureExperiments::FailureExperiments(const Scene& scene, Outcome& outcome, Examination examination,
                                       OnExcerpt on_excerpt)
    : scene_(scene),
      outcome_(outcome),
      examination_(std::move(examination)),
      on_excerpt_(std::move(on_excerpt)),
      blames_build_(has_cause(*outcome.check, CauseKind::build)),
      examiner_(scene.game()) {
  examination_.question = question_about(scene, outcome);
}

void FailureExperiments::run(std::uint64_t replays) {
  try {
    if (!is_steady(scene_.shortest(), replays)) examine(scene_.shortest(), examination_);
    if (!blames_build_ && !has_relevant_cause() &&
        scene_.first_of(scene_.faithful()) != scene_.first_of(scene_.shortest()) &&
        !is_steady(scene_.faithful(), replays))
      examine(scene_.faithful(), examination_);
  } catch (const Interrupted&) {
    experiments_ = examiner_.experiments();
    take_findings();
    throw;
  }
  const bool is_open = !blames_build_ && !has_relevant_cause();
  take_findings();
  if (is_open && scene_.recording().start().index != 0 && scene_.failure().step) look_past_failure();
}

bool FailureExperiments::can_wait() const {
  return !Scene::is_quick(scene_.first_of(scene_.shortest()), scene_.end()) && !needs_locale() &&
         examination_.question->differing_files.empty();
}

// A game can take up the locale after it has made its Session, so the variables count too.
bool FailureExperiments::needs_locale() const {
  return !is_excluded_by_log(cause_name(CauseKind::locale), outcome_);
}

// Returns whether the excerpt is long, and fails in the same way whatever is varied.
bool FailureExperiments::is_steady(const Excerpt& excerpt, std::uint64_t replays) {
  constexpr std::uint64_t most_rounds = 3;
  PinnedRunner& runner = examiner_.runner();
  if (Scene::is_quick(scene_.first_of(excerpt), excerpt.end)) return false;
  on_excerpt_(scene_.first_of(excerpt), excerpt.end);
  const Path log = scene_.write(excerpt);
  // The locale has to wait for the second round, which is worth its cost if the player's may have been
  // another.
  const auto rounds =
      static_cast<std::size_t>(std::clamp<std::uint64_t>(replays, needs_locale() ? 2 : 1, most_rounds));
  for (std::size_t round = 0; round < rounds; ++round) {
    Conditions varied = all_at_once(examination_.kinds, round, outcome_.log->header, runner.folder().path());
    varied.probe += libm_setting(excerpt.end - 1);
    steady_run_ = runner.run(scene_.replay(log).request(), varied);
    const Finding& finding = steady_run_->reply.finding;
    if (!scene_.fails_alike(finding) || finding.actual_hash != scene_.failure().actual_hash) {
      steady_run_.reset();
      return false;
    }
  }
  if (!experiments_.empty()) return true;
  for (const CauseKind kind : examination_.kinds) {
    if (kind != CauseKind::unknown)
      experiments_.push_back({kind, why_not_varied_alone(kind, rounds, *steady_run_), {}});
  }
  return true;
}

const PinnedRun* FailureExperiments::probed_run() const {
  if (steady_run_) return &*steady_run_;
  return examiner_.baseline() != nullptr ? &examiner_.baseline()->run() : nullptr;
}

std::vector<CallSite> FailureExperiments::libm_calls() {
  if (steady_run_) return locate(steady_run_->sites);
  return libm_calls_in(examiner_.runner(), examiner_.baseline()->log(), scene_.end() - 1);
}

void FailureExperiments::examine(const Excerpt& excerpt, const Examination& examination) {
  on_excerpt_(scene_.first_of(excerpt), excerpt.end);
  from_ = excerpt.start ? std::optional(excerpt.start->index) : std::nullopt;
  examiner_.examine(scene_.write(excerpt), examination);
  experiments_ = examiner_.experiments();
}

// A log that begins in the middle of a game lacks whatever the game does not save. Up to the failure the
// replay lacks that too, so a load can make a difference only later, once the game has set it again.
void FailureExperiments::look_past_failure() {
  constexpr std::uint64_t steps_past = 300;
  Examination restores = examination_;
  restores.kinds = {CauseKind::unsaved_state};
  examine({scene_.shortest().start, scene_.end() + steps_past}, restores);
  if (!has_relevant_cause()) return;
  Cause& cause = *experiments_[0].cause;
  cause.is_confirmed = false;
  cause.evidence = fmt::format(
      "the log begins with a saved state, and a load changes the same fields later on: {}", cause.evidence);
  take_findings();
}

bool FailureExperiments::is_relevant(const Experiment& experiment) const {
  if (!experiment.cause) return false;
  const Cause& cause = *experiment.cause;
  const Question& question = *examination_.question;
  if (cause.reproduces_log) return true;
  if (is_excluded_by_log(cause_name(experiment.found), outcome_)) return false;
  const bool is_there = question.is_at_failure(cause.finding);
  // A replay that does not repeat may have failed in any field.
  if (!may_be_one_bug(cause.finding, question.failure) && (!is_there || scene_.comes_again().value_or(true)))
    return false;
  // A cause that strikes by chance may have spared the player at an earlier step. These would not have, and
  // the replay of a log from step 0 makes no load.
  const bool always_strikes =
      experiment.found == CauseKind::process_state || experiment.found == CauseKind::locale ||
      (experiment.found == CauseKind::unsaved_state && scene_.recording().start().index == 0);
  // If the log was watched, it has shown already what became of an earlier change between steps.
  const bool is_settled = experiment.found == CauseKind::draw_changes_state && !cause.finding.actual_hash &&
                          is_watched(scene_.recording(), scene_.end() - 1);
  // If this build fails at another step each time, the reference may have matched the log by chance.
  const bool is_builds_fault = blames_build_ && scene_.comes_again().value_or(true);
  return is_there || (!is_builds_fault && !always_strikes && !is_settled);
}

bool FailureExperiments::has_relevant_cause() const {
  return std::any_of(experiments_.begin(), experiments_.end(),
                     [this](const Experiment& each) { return is_relevant(each); });
}

// The varied run was the player's, so its values are the expected ones.
void FailureExperiments::take_players_values(Cause& cause) {
  std::vector<Difference>& fields = cause.finding.fields;
  for (Difference& field : fields) {
    std::swap(field.expected, field.actual);
    if (field.change == Change::inserted || field.change == Change::removed)
      field.change = field.change == Change::inserted ? Change::removed : Change::inserted;
  }
  const Finding& pinned = examiner_.baseline()->run().reply.finding;
  if (lacks_values(outcome_.finding) && pinned.actual_hash == outcome_.finding.actual_hash)
    outcome_.finding.fields = fields;
}

void FailureExperiments::take_findings() {
  CheckFacts& check = *outcome_.check;
  for (Experiment& experiment : experiments_) {
    if (experiment.cause && experiment.cause->reproduces_log) take_players_values(*experiment.cause);
    if (!experiment.cause || is_relevant(experiment)) continue;
    check.hints.push_back(fmt::format("there is also {}, which does not explain this failure: {}",
                                      cause_name(experiment.found), experiment.cause->evidence));
    experiment.cause.reset();
    experiment.obstacle = "it showed elsewhere, as a hint says";
  }
  const auto before = std::ssize(check.causes);
  const std::vector<std::string> ruled_out = std::exchange(check.ruled_out, {});
  take_experiments(experiments_, scene_.game(), from_, outcome_);
  leave_room_for_player(outcome_);
  check.ruled_out.insert(check.ruled_out.begin(), ruled_out.begin(), ruled_out.end());
  for (auto cause = check.causes.begin() + before; cause != check.causes.end(); ++cause)
    cause->command = cause->debug;
}

}  // namespace steplog::cli
