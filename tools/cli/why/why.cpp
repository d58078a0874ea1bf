#include "cli/why/why.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"
#include "cli/check/unhashed_fields.hpp"
#include "cli/game/command_line.hpp"
#include "cli/lines/tracing.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/why/answer.hpp"
#include "cli/why/failure_experiments.hpp"
#include "cli/why/first_replay.hpp"
#include "cli/why/leads.hpp"
#include "cli/why/line_search.hpp"
#include "cli/why/logged_changes.hpp"
#include "cli/why/lucky_match.hpp"
#include "cli/why/reference.hpp"
#include "cli/why/values.hpp"

namespace steplog::cli {
namespace {

// One recording, and what has been found out about it so far. The outcome is fit to report at any point.
class Inquiry {
 public:
  Inquiry(const Path& recording, const WhyOptions& options, const Tell& tell, const OnProgress& on_progress)
      : recording_(recording),
        options_(options),
        replay_(options.replay),
        tell_(tell),
        on_progress_(on_progress) {}

  void run() {
    tell_("replaying the log");
    first_ = replay_first(recording_, replay_, folder_.path(),
                          [this](double done) { on_progress_(done_ = done); });
    outcome_ = std::move(first_.outcome);
    if (first_.failure) {
      explain(*first_.failure);
    } else if (first_.stops_only_here) {
      explain_without_runs();
    } else if (outcome_.finding.verdict == Verdict::match) {
      doubt_match();
    }
    if (outcome_.death) blame_crash(replay_.game, outcome_);
    if (replay_.with_pictures && outcome_.log) add_pictures(replay_, scene_ ? &*scene_ : nullptr, outcome_);
  }

  void stop(std::string reason) {
    if (outcome_.recording.empty()) {
      const std::string part =
          done_ > 0 ? fmt::format(", {:.0f}% of the way through the log", 100 * done_) : "";
      outcome_ = failed_outcome(recording_,
                                Error(Errc::io, fmt::format("{} during the first replay{}", reason, part)));
      outcome_.next = command_line("why", replay_.game, outcome_.recording);
      return;
    }
    outcome_.notes.push_back(reason + ", so this is only what was known by then");
    untried_reason_ = std::move(reason);
  }

  Outcome conclude() {
    finish_answer(scene_ ? &*scene_ : nullptr, replay_, untried_reason_, outcome_);
    return std::move(outcome_);
  }

 private:
  CheckFacts& check() { return *outcome_.check; }
  bool has_proof() {
    return std::any_of(check().causes.begin(), check().causes.end(),
                       [](const Cause& cause) { return cause.reproduces_log; });
  }
  bool has_named_cause() {
    return std::any_of(check().causes.begin(), check().causes.end(),
                       [](const Cause& cause) { return !is_of(cause, CauseKind::unknown); });
  }
  bool has_confirmed_line() {
    return std::any_of(check().causes.begin(), check().causes.end(), [](const Cause& cause) {
      return cause.is_confirmed && !cause.lines.empty() && cause.lines[0].is_confirmed;
    });
  }
  void not_tried(CauseKind kind, std::string reason) {
    check().not_tried[std::string(cause_name(kind))] = std::move(reason);
  }

  void add(CauseKind kind, Cause cause) {
    tell_(fmt::format("found the cause {}", cause_name(kind)));
    add_cause(kind, std::move(cause), replay_.game, outcome_);
  }

  void doubt_match() {
    tell_("it matches; replaying it under other conditions, in case that was luck");
    if (std::optional<Outcome> lucky = look_for_luck(replay_.game, recording_, options_.jobs, on_progress_)) {
      outcome_ = std::move(*lucky);
    } else {
      outcome_.notes.emplace_back(
          "the log replays as it was recorded, so it has no failure to explain; `steplog check` looks for "
          "any that could come");
    }
  }

  void explain(const Finding& failure) {
    tell_(failure.fields.empty() ? outcome_.finding.message
                                 : fmt::format("{}, in {}", failure.message, listed_paths(failure.fields)));
    outcome_.check.emplace();
    scene_.emplace(Scene::Setup{replay_.game, recording_, failure, first_.facts.can_load, std::nullopt,
                                replay_.read, first_.own_log});
    ValueSearch values(*scene_);
    find_values(values);
    read_changes(values);
    const Question question = question_about(*scene_, outcome_);
    UnhashedFields unhashed(*scene_, question);
    has_proof() ? look_for_drawing() : vary_the_replay(unhashed);
    const bool is_open = !has_named_cause();
    if (is_open) blame_files(scene_->failure().step, experiments_->probed_run());
    const bool has_searched = are_experiments_put_off_ ? trace_before_experiments() : trace();
    if (!has_named_cause() && (!has_searched || !question.failure.unhashed.empty())) vary(unhashed);
    if (!has_named_cause())
      not_tried(CauseKind::invalid_memory,
                has_searched ? "no bad read showed here, but the log cannot rule one out for the player"
                             : "a bad read is looked for only in a step that can be traced");
    if (is_open && !has_proof() && !has_cause(check(), CauseKind::files))
      add_hints(*scene_, *experiments_, outcome_);
  }

  bool trace() {
    return find_lines(*scene_, experiments_ ? &experiments_->examiner() : nullptr, replay_.reference, tell_,
                      outcome_);
  }

  bool trace_before_experiments() {
    const std::size_t notes_before = outcome_.notes.size();
    const bool has_searched = trace();
    if (has_confirmed_line()) return has_searched;
    const std::size_t causes_before = check().causes.size();
    experiments_->run(replays_left());
    if (check().causes.size() == causes_before) return has_searched;
    outcome_.notes.resize(notes_before);  // They say why there is no line, and now there may be one.
    trace();
    return has_searched;
  }

  void vary_the_replay(UnhashedFields& unhashed) {
    if (std::optional<Cause> cause = unhashed.try_players_values())
      add(CauseKind::outside_state, std::move(*cause));
    // It may be the build that made an unhashed field differ, but that is not worth another long replay.
    if (!has_proof() || Scene::is_quick(scene_->own_first(), scene_->end())) ask_about_build();
    if (!has_proof()) make_experiments(experiment_kinds());
  }

  // A replay draws nothing. So a change that only the player's game made may come about here too, with
  // frames.
  void look_for_drawing() {
    const Cause& change = check().causes[0];
    if (is_of(change, CauseKind::changed_between_steps) && !change.is_between_steps &&
        Scene::is_quick(scene_->first_of(scene_->shortest()), scene_->end()))
      make_experiments({CauseKind::draw_changes_state});
  }

  void blame_files(std::optional<std::uint64_t> step, const PinnedRun* pinned) {
    std::optional<Cause> cause = likely_files(outcome_, pinned);
    if (!cause) return;
    cause->finding.step = step;
    add(CauseKind::files, std::move(*cause));
  }

  // Each experiment on a hang would wait for the timeout, and a game that quits or never starts leaves no
  // step to vary.
  void explain_without_runs() {
    outcome_.check.emplace();
    outcome_.notes.emplace_back("the player's game got past that point");
    untried_reason_ = "no experiments are made on a game that hangs, quits or does not start";
    blame_files(outcome_.finding.step, nullptr);
  }

  void find_values(ValueSearch& values) {
    const Finding& finding = outcome_.finding;
    if (!lacks_values(finding)) return;
    const Value& state = first_.facts.framed_state;
    if (state.empty()) {
      outcome_.notes.emplace_back(
          "the player's values were not searched for, since the game was built with steplog 1 or its state "
          "is over 64 MiB");
      return;
    }
    if (!outcome_.recovered.is_confirmed) {
      tell_("searching for the player's values");
      outcome_.recovered = values.run(state, finding.step ? scene_->end() : scene_->first_suspect(),
                                      digest_in(scene_->recording(), finding.step));
    }
    if (outcome_.recovered.is_confirmed)
      tell_("recovered the player's " + listed_paths(outcome_.recovered.fields));
  }

  void read_changes(ValueSearch& values) {
    if (!outcome_.finding.step) return;
    LoggedChanges changes(*scene_, values);
    for (const auto judge : {&LoggedChanges::judge_input, &LoggedChanges::judge_state}) {
      ChangeVerdict verdict = (changes.*judge)();
      if (verdict.cause) {
        add(verdict.kind, std::move(*verdict.cause));
      } else if (!verdict.hint.empty()) {
        check().hints.push_back(std::move(verdict.hint));
        not_tried(verdict.kind, "the log has such a change, which a hint describes");
      } else if (!verdict.obstacle.empty()) {
        not_tried(verdict.kind, std::move(verdict.obstacle));
      } else {
        check().ruled_out.emplace_back(cause_name(verdict.kind));
      }
    }
  }

  void ask_about_build() {
    if (!replay_.reference) {
      const std::string& id = outcome_.log->header.build_id;
      const bool is_same = !id.empty() && outcome_.actual && outcome_.actual->build_id == id;
      return not_tried(
          CauseKind::build,
          is_same
              ? "by its build id this is the player's program, but its libraries or its arguments may differ"
              : "pass the player's build as --reference");
    }
    tell_("replaying the reference");
    std::optional<Cause> cause = ask_reference(*scene_, *replay_.reference, first_.facts.state, outcome_);
    if (!cause) return;
    add(CauseKind::build, std::move(*cause));
    // Two builds also differ if they read unset memory, or depend on addresses or on threads.
    make_experiments({CauseKind::uninitialized_memory, CauseKind::address_order, CauseKind::thread_order});
  }

  // How often the steps up to the failure can still be run within three replays of the log, of which the
  // trace takes one.
  [[nodiscard]] std::uint64_t replays_left() const {
    const std::uint64_t first = scene_->recording().start().index;
    const std::uint64_t all = 3 * scene_->length() / (scene_->end() - first);
    std::uint64_t spent = 1;
    if (scene_->comes_again().has_value() && scene_->own_first() == first)
      ++spent;                    // For the game's own log.
    if (outcome_.death) ++spent;  // For the stack.
    if (replay_.reference) ++spent;
    if (tracing_obstacle().empty()) ++spent;
    return all - std::min(all, spent);
  }

  void make_experiments(std::vector<CauseKind> kinds) {
    const auto tell_steps = [this](std::uint64_t first, std::uint64_t end) {
      tell_("varying the conditions of " + steps_between(first, end));
    };
    const Examination examination{
        .kinds = std::move(kinds), .jobs = options_.jobs, .on_progress = on_progress_};
    experiments_.emplace(*scene_, outcome_, examination, tell_steps);
    // A trace takes one long replay, and mostly saves the dozen that it takes to single out a condition.
    are_experiments_put_off_ = tracing_obstacle().empty() && experiments_->can_wait();
    if (!are_experiments_put_off_) experiments_->run(replays_left());
  }

  void vary(UnhashedFields& unhashed) {
    constexpr double usual_seconds = 5;
    std::optional<Cause> cause = unhashed.try_other_values(usual_seconds);
    if (!cause) cause = unhashed.lead_that_matters();
    if (cause) return add(CauseKind::outside_state, std::move(*cause));
    if (!unhashed.influential().empty())
      check().hints.push_back(
          fmt::format("the fields that differ depend on {}, which the game saves but does not hash",
                      listed(unhashed.influential())));
    check().not_tried.emplace(cause_name(CauseKind::outside_state),
                              "without tracing, a setting, a global or a cache that the step reads can be "
                              "varied only if it is a saved field");
  }

  const Path& recording_;
  const WhyOptions& options_;
  VerifyOptions replay_;
  const Tell& tell_;
  const OnProgress& on_progress_;
  /// How much of the log the first replay has got through.
  double done_ = 0;
  Outcome outcome_;
  TempFolder folder_;
  FirstReplay first_;
  std::optional<Scene> scene_;
  std::optional<FailureExperiments> experiments_;
  bool are_experiments_put_off_ = false;
  std::string untried_reason_ = "a cause was found first";
};

}  // namespace

Outcome why(const Path& recording, const WhyOptions& options, const Tell& tell,
            const OnProgress& on_progress) {
  const auto began = std::chrono::steady_clock::now();
  Inquiry inquiry(recording, options, tell, on_progress);
  try {
    std::optional<TimeLimit> limit;
    if (options.budget_seconds) limit.emplace(static_cast<double>(*options.budget_seconds));
    inquiry.run();
  } catch (const Interrupted&) {
    inquiry.stop(interrupting_signal != 0 ? "it was interrupted" : "the budget ran out");
  } catch (const Error& error) {
    inquiry.stop(fmt::format("it could not go on ({})", error.what()));
  }
  Outcome outcome = inquiry.conclude();
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return outcome;
}

}  // namespace steplog::cli
