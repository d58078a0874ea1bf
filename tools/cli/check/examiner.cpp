#include "cli/check/examiner.hpp"

#include <algorithm>

#include "cli/check/screening.hpp"

namespace steplog::cli {

void Examiner::examine(const Path& log, const Examination& examination) {
  const LogSummary summary = summarize_log(log);
  experiments_.clear();
  const bool is_screened = !examination.is_thorough && summary.finished_steps > long_log_steps &&
                           baseline_.emplace(runner_, log, summary, Baseline::Restores::sparing).usable() &&
                           screen(runner_, *baseline_, summary, examination, experiments_);
  if (!is_screened) examine_thoroughly(log, summary, examination);
  if (baseline_) doubt_memory();
}

void Examiner::examine_thoroughly(const Path& log, const LogSummary& summary,
                                  const Examination& examination) {
  for (std::string trouble;; experiments_.clear()) {
    if (std::optional<Experimenter> experimenter = start_experiments(log, summary, examination)) {
      run_experiments(*experimenter, examination);
      if (!experimenter->disturbance()) return;
      trouble = fmt::format("its plain runs agree with each other and not with the pinned one ({})",
                            experimenter->disturbance()->message);
    } else {
      trouble = examination.game_starts ? fmt::format("it does not start when pinned ({})",
                                                      baseline_->run().reply.finding.message)
                                        : "the game dies before its first step";
    }
    if (examination.game_starts && pin_less(trouble)) continue;
    baseline_.reset();
    experiments_.clear();
    for (const CauseKind kind : examination.kinds) experiments_.push_back({kind, trouble, {}});
    return;
  }
}

// Returns nothing if the pinned game does not get as far as its first state.
std::optional<Experimenter> Examiner::start_experiments(const Path& log, const LogSummary& summary,
                                                        const Examination& examination) {
  const auto start = [&] {
    return baseline_.emplace(runner_, log, summary).usable()
               ? std::optional<Experimenter>(std::in_place, runner_, *baseline_, summary, examination)
               : std::nullopt;
  };
  std::optional<Experimenter> usual = start();
  if (!usual || !usual->has_noise() || !runner_.probe_problem().empty() || runner_.pins_cycles())
    return usual;
  // Pinning the cycle counter breaks some games, so it is kept only if it puts an end to the noise.
  const bool died = baseline_->run().death.has_value();
  runner_.pin_cycles(true);
  if (std::optional<Experimenter> quiet = start();
      quiet && !quiet->has_noise() && (died || !baseline_->run().death))
    return quiet;
  runner_.pin_cycles(false);
  return start();
}

void Examiner::run_experiments(Experimenter& experimenter, const Examination& examination) {
  for (const CauseKind kind : examination.kinds) {
    examination.tell_progress(static_cast<double>(experiments_.size() + 1) /
                              static_cast<double>(examination.kinds.size() + 1));
    if (kind != CauseKind::unknown) {
      experiments_.push_back(experimenter.run(kind));
    } else if (!has_found(CauseKind::thread_order)) {
      experiments_.push_back(experimenter.run_unknown(has_found_cause()));
    }
  }
}

// Returns false if there is nothing more to give up.
bool Examiner::pin_less(const std::string& trouble) {
  if (!runner_.probe_problem().empty()) return false;
  runner_.heap_problem().empty() ? runner_.give_up_heap("the game cannot take the probe's heap: " + trouble)
                                 : runner_.give_up_probe("the game cannot take the probe: " + trouble);
  return true;
}

// The probe cannot see into a pool of the game's own. If runs differ for a reason that such a pool could
// explain, it is no use to have found nothing in the probe's heap.
void Examiner::doubt_memory() {
  if (baseline_->run().uses_hooks || (!has_found(CauseKind::unknown) && !has_found(CauseKind::address_order)))
    return;
  for (Experiment& experiment : experiments_) {
    if (experiment.kind != CauseKind::uninitialized_memory || experiment.cause ||
        !experiment.obstacle.empty())
      continue;
    experiment.obstacle =
        "nothing showed in the heap or on the stack, but a pool of the game's own is not seen unless it "
        "calls the hooks for fresh and freed blocks";
  }
}

bool Examiner::has_found(CauseKind kind) const {
  return std::any_of(experiments_.begin(), experiments_.end(),
                     [kind](const Experiment& e) { return e.cause && e.found == kind; });
}

bool Examiner::has_found_cause() const {
  return std::any_of(experiments_.begin(), experiments_.end(),
                     [](const Experiment& e) { return e.cause.has_value(); });
}

}  // namespace steplog::cli
