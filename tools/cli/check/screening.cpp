#include "cli/check/screening.hpp"

#include <algorithm>

namespace steplog::cli {
namespace {

constexpr std::size_t screening_rounds = 3;

class Screener {
 public:
  Screener(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording,
           const Examination& examination)
      : runner_(runner),
        baseline_(baseline),
        recording_(recording),
        examination_(examination),
        whole_(runner, baseline, recording, examination) {
    for (const CauseKind kind : examination.kinds) {
      if (!whole_.conditions_for(kind).empty() && kind != CauseKind::unsaved_state &&
          whole_.obstacle_before(kind).empty())
        suspects_.push_back(kind);
    }
    // The first suspect that departs is blamed, and in a script this one would make all the others depart.
    if (is_scripted(baseline.summary().header))
      std::stable_partition(suspects_.begin(), suspects_.end(),
                            [](CauseKind kind) { return kind == CauseKind::address_order; });
  }

  bool run(std::vector<Experiment>& into) {
    for (std::size_t round = 0; round < screening_rounds && !is_noisy_ && !has_answer(); ++round) {
      examination_.tell_progress(static_cast<double>(round + 1) / (screening_rounds + 2));
      if (!run_round(round)) return false;
    }
    if (is_noisy_) return conclude_with_noise(into);
    if (has_answer()) {
      for (const CauseKind kind : examination_.kinds) {
        if (kind != CauseKind::unknown)
          into.push_back(
              settled_.emplace(kind, Experiment{kind, "a cause was found first", {}}).first->second);
      }
      return true;
    }
    whole_.take_as_controls(clean_);
    std::vector<Experiment> experiments;
    for (const CauseKind kind : examination_.kinds) {
      if (const auto found = settled_.find(kind); found != settled_.end()) {
        experiments.push_back(found->second);
      } else if (std::find(suspects_.begin(), suspects_.end(), kind) != suspects_.end()) {
        experiments.push_back(whole_.found_nothing(kind, clean_));
      } else if (kind != CauseKind::unknown) {
        experiments.push_back(whole_.run(kind));
      }
    }
    if (std::find(examination_.kinds.begin(), examination_.kinds.end(), CauseKind::unknown) !=
        examination_.kinds.end()) {
      const auto has_found = [](const Experiment& each) { return each.cause.has_value(); };
      experiments.push_back(whole_.run_unknown(
          plain_run_agrees() || std::any_of(experiments.begin(), experiments.end(), has_found)));
    }
    if (whole_.disturbance()) return false;
    into = std::move(experiments);
    return true;
  }

 private:
  // Nothing can be seen past a step at which runs differ by themselves. With no threads to blame, the noise
  // may come from the cycle counter, which only the thorough experiments can pin.
  bool conclude_with_noise(std::vector<Experiment>& into) {
    if (!settled_.contains(CauseKind::thread_order) || !settled_.at(CauseKind::thread_order).cause)
      return false;
    for (auto& [kind, experiment] : settled_) into.push_back(std::move(experiment));
    return true;
  }

  // A failure that is explained is not worth more replays of a long log.
  [[nodiscard]] bool has_answer() const {
    return examination_.question && std::any_of(settled_.begin(), settled_.end(), [this](const auto& each) {
             return each.second.cause && examination_.question->is_at_failure(each.second.cause->finding);
           });
  }

  // Halves the suspects for as long as one half departs by itself.
  std::vector<CauseKind> narrow_down(Experimenter& experimenter, std::size_t round, bool with_fatal) const {
    std::span<const CauseKind> kinds = suspects_;
    while (kinds.size() > 1) {
      const std::span<const CauseKind> first = kinds.first(kinds.size() / 2);
      kinds = departure_of(experimenter.observe({conditions_of(first, round, with_fatal)})[0])
                  ? first
                  : kinds.subspan(first.size());
    }
    return {kinds.begin(), kinds.end()};
  }

  bool settle(Experimenter& experimenter, const std::vector<CauseKind>& kinds) {
    const std::size_t before = suspects_.size();
    for (const CauseKind kind : kinds) {
      Experiment experiment = experimenter.run(kind);
      if (!experiment.cause && (kind != CauseKind::process_state || experiment.obstacle.empty())) continue;
      settled_.emplace(kind, std::move(experiment));
      std::erase(suspects_, kind);
    }
    return suspects_.size() != before;
  }

  [[nodiscard]] bool plain_run_agrees() const {
    const std::optional<Finding>& plain = examination_.plain_replay;
    const Finding& pinned = baseline_.run().reply.finding;
    return plain && plain->verdict == pinned.verdict && plain->step == pinned.step &&
           plain->actual_hash == pinned.actual_hash;
  }

  [[nodiscard]] Conditions conditions_of(std::span<const CauseKind> kinds, std::size_t round,
                                         bool with_fatal) const {
    Conditions all{.description = "with many conditions varied at once"};
    // The locale sets the same variables as the environment. So it waits for the second round, and wins
    // there.
    for (auto kind = kinds.rbegin(); kind != kinds.rend(); ++kind) {
      const std::vector<Conditions> own = whole_.conditions_for(*kind);
      if (*kind == CauseKind::locale && round != 1) continue;
      for (std::size_t i = *kind == CauseKind::locale ? 0 : round; i < own.size(); i += screening_rounds) {
        if (!own[i].only_explains && (with_fatal || !own[i].may_be_fatal)) all.add(own[i]);
        if (own[i].timeout_seconds) all.timeout_seconds = own[i].timeout_seconds;
      }
    }
    return all;
  }

  static std::optional<Finding> departure_of(const Observation& seen) {
    const Finding& changed = seen.run.reply.outside_change;
    return changed.step ? changed : seen.departure;
  }

  // It is made again without each cause that it finds, until it is clean.
  bool run_round(std::size_t round) {
    for (bool with_fatal = true;;) {
      Observation seen = whole_.observe({conditions_of(suspects_, round, with_fatal)})[0];
      if (is_unjudged(seen.run.reply.finding.verdict)) return false;
      const std::optional<Finding> departure = departure_of(seen);
      if (!departure) {
        clean_.push_back(std::move(seen));
        return true;
      }
      if (!split(round, with_fatal, *departure) &&
          (departure->actual_hash || !std::exchange(with_fatal, false)))
        return false;
      if (is_noisy_ || has_answer()) return true;
    }
  }

  // Returns whether any cause was found, or could not be tried.
  bool split(std::size_t round, bool with_fatal, const Finding& departure) {
    const Conditions conditions = conditions_of(suspects_, round, with_fatal);
    const std::uint64_t end = std::max(position_of(departure), baseline_.summary().first_index + 1);
    Baseline narrow = baseline_.narrowed(end, true);
    if (narrow.from() &&
        !departure_of(Experimenter(runner_, narrow, recording_, examination_).observe({conditions})[0]))
      narrow = baseline_.narrowed(end, false);
    Experimenter experimenter(runner_, narrow, recording_, examination_);
    is_noisy_ = experimenter.has_noise();
    if (is_noisy_) {
      for (const CauseKind kind : examination_.kinds) {
        if (kind != CauseKind::unknown) settled_.emplace(kind, experimenter.run(kind));
      }
      return true;
    }
    const bool is_long = !narrow.from() && end - baseline_.summary().first_index > long_log_steps;
    return (is_long && settle(experimenter, narrow_down(experimenter, round, with_fatal))) ||
           settle(experimenter, std::vector(suspects_));
  }

  PinnedRunner& runner_;
  const Baseline& baseline_;
  const LogSummary& recording_;
  const Examination& examination_;
  Experimenter whole_;
  /// The causes whose conditions are still being varied together.
  std::vector<CauseKind> suspects_;
  std::map<CauseKind, Experiment> settled_;
  std::vector<Observation> clean_;
  bool is_noisy_ = false;
};

}  // namespace

bool screen(PinnedRunner& runner, const Baseline& baseline, const LogSummary& recording,
            const Examination& examination, std::vector<Experiment>& experiments) {
  return Screener(runner, baseline, recording, examination).run(experiments);
}

}  // namespace steplog::cli
