#include "cli/why/why.hpp"

#include <algorithm>

#include "cli/check/conclusions.hpp"
#include "cli/check/unhashed_fields.hpp"
#include "cli/report/advice.hpp"
#include "cli/system/interrupt.hpp"
#include "cli/why/failure_experiments.hpp"
#include "cli/why/leads.hpp"
#include "cli/why/logged_changes.hpp"
#include "cli/why/lucky_match.hpp"
#include "cli/why/reference.hpp"
#include "cli/why/values.hpp"

namespace steplog::cli {
namespace {

// Returns the step that a log ends inside of, as that of a crash does.
std::optional<std::uint64_t> fatal_step_of(LogReader& log) {
  log.seek(all_steps);
  if (log.position() == log.start().index) return std::nullopt;
  log.seek(log.position() - 1);
  Entry last;
  return log.next(last) && !last.finished ? std::optional(last.step.index) : std::nullopt;
}

bool is_of(const Cause& cause, CauseKind kind) { return cause.name == cause_name(kind); }

// One recording, and what has been found out about it so far. The outcome is fit to report after each stage.
class Inquiry {
 public:
  Inquiry(const Path& recording, const WhyOptions& options, const Tell& tell, const OnProgress& on_progress)
      : recording_(recording),
        options_(options),
        replay_(options.replay),
        tell_(tell),
        on_progress_(on_progress) {}

  void run() {
    replay();
    if (std::optional<Finding> failure = failure_to_explain()) {
      outcome_.check.emplace();
      scene_.emplace(Scene::Setup{replay_.game, recording_, std::move(*failure), facts_.can_load,
                                  std::nullopt, replay_.read, own_log_});
      explain();
    } else if (stops_only_here_) {
      explain_without_runs();
    } else if (outcome_.finding.verdict == Verdict::match) {
      tell_("it matches; replaying it under other conditions, in case that was luck");
      std::optional<Outcome> lucky = look_for_luck(replay_.game, recording_, options_.jobs, on_progress_);
      if (lucky) outcome_ = std::move(*lucky);
      if (!lucky)
        outcome_.notes.emplace_back(
            "the log replays as it was recorded, so it has no failure to explain; `steplog check` looks for "
            "any that could come");
    }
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
    if (outcome_.check && outcome_.finding.verdict != Verdict::nondeterministic) sum_up();
    const bool has_cause = outcome_.check && !check().causes.empty();
    if (outcome_.log)
      outcome_.next =
          has_cause ? check().causes[0].debug : advice_after_why(outcome_, replay_.game, replay_.reference);
    if (scene_ && outcome_.finding.verdict == Verdict::incomplete)
      outcome_.next = fmt::format("{} --step {}", command_line("debug", replay_.game, outcome_.recording),
                                  scene_->end() - 1);
    return std::move(outcome_);
  }

 private:
  CheckFacts& check() { return *outcome_.check; }
  bool has_cause(const std::function<bool(const Cause&)>& wanted) {
    return std::any_of(check().causes.begin(), check().causes.end(), wanted);
  }
  bool has_proof() {
    return has_cause([](const Cause& cause) { return cause.reproduces_log; });
  }
  bool has_named_cause() {
    return has_cause([](const Cause& cause) { return !is_of(cause, CauseKind::unknown); });
  }
  void not_tried(CauseKind kind, std::string reason) {
    check().not_tried[std::string(cause_name(kind))] = std::move(reason);
  }

  void add(CauseKind kind, Cause cause) {
    tell_(fmt::format("found the cause {}", cause_name(kind)));
    add_cause(kind, std::move(cause), replay_.game, outcome_);
  }

  // Whether the log is long, and the game can get to a late step only by running all before it.
  [[nodiscard]] bool needs_whole_replays() const {
    try {
      LogReader log(recording_, replay_.read);
      log.seek(all_steps);
      return !Scene::is_quick(log.start().index, log.position()) &&
             !replay_in(replay_.game, recording_, replay_.read).until(log.start().index).run().reply.can_load;
    } catch (const Error&) {  // The replay meets the same trouble, and reports it.
      return false;
    }
  }

  void replay() {
    tell_("replaying the log");
    if (needs_whole_replays()) own_log_ = folder_ / "own.steplog";
    const auto replay_once = [this] {
      const VerifyOptions options{.game = replay_.game,
                                  .reference = {},
                                  .read = replay_.read,
                                  .keeps_state = true,
                                  .own_log = own_log_};
      if (!own_log_.empty()) std::filesystem::remove(own_log_);
      outcome_ = verify(
          recording_, options, [this](double done) { on_progress_(done_ = done); }, &facts_);
    };
    replay_once();
    if (!outcome_.shared || !is_failure(outcome_.shared->verdict)) return;
    replay_.game.layout.common_fields = true;
    replay_once();
  }

  // A change of layout, and a crash or a hang that the player had too, are all explained by the replay
  // itself.
  std::optional<Finding> failure_to_explain() {
    Finding failure = outcome_.finding;
    if (!outcome_.log || is_unjudged(failure.verdict) || outcome_.shared) return std::nullopt;
    if (failure.verdict == Verdict::diverged || failure.verdict == Verdict::start_differs) {
      tell_(failure.fields.empty() ? failure.message
                                   : fmt::format("{}, in {}", failure.message, listed_paths(failure.fields)));
      return failure;
    }
    LogReader log(recording_, replay_.read);
    const std::optional<std::uint64_t> fatal = fatal_step_of(log);
    if (fatal && failure.step == fatal) {
      outcome_.notes.emplace_back(
          "the player's game ended inside that step too, so this is the failure that the log is about");
      return std::nullopt;
    }
    if (fatal && failure.verdict == Verdict::incomplete) {
      failure.step = outcome_.finding.step = fatal;
      add_context(log, outcome_);
      outcome_.finding.step.reset();
      outcome_.finding.message =
          fmt::format("the player's game ended inside step {}, and this replay gets through it", *fatal);
      return failure;
    }
    if (failure.verdict == Verdict::crashed && failure.step) return failure;
    stops_only_here_ = is_failure(failure.verdict) && (failure.step || failure.steps_checked == 0);
    return std::nullopt;
  }

  void explain() {
    ValueSearch values(*scene_);
    find_values(values);
    read_changes(values);
    if (has_proof()) return look_for_drawing();
    const Question question = question_about(*scene_, outcome_);
    UnhashedFields unhashed(*scene_, question);
    if (std::optional<Cause> cause = unhashed.try_players_values())
      add(CauseKind::outside_state, std::move(*cause));
    // It may be the build that made an unhashed field differ, but that is not worth another long replay.
    if (!has_proof() || Scene::is_quick(scene_->own_first(), scene_->end())) ask_about_build();
    if (has_proof()) return;
    make_experiments(experiment_kinds());
    if (has_named_cause()) return;
    blame_files(scene_->failure().step, experiments_->probed_run());
    if (!has_named_cause()) vary(unhashed);
    if (!has_cause([](const Cause& cause) { return is_of(cause, CauseKind::files); }))
      add_hints(*scene_, *experiments_, outcome_);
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
    const Value& state = facts_.framed_state;
    if (state.empty()) {
      return void(
          outcome_.notes.emplace_back("the player's values were not searched for, since the game was built "
                                      "with steplog 1 or its state is over 64 MiB"));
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
    std::optional<Cause> cause = ask_reference(*scene_, *replay_.reference, facts_.state, outcome_);
    if (!cause) return;
    add(CauseKind::build, std::move(*cause));
    // Two builds also differ if they read unset memory, or depend on addresses or on threads.
    make_experiments({CauseKind::uninitialized_memory, CauseKind::address_order, CauseKind::thread_order});
  }

  // How often the steps up to the failure can still be run within three replays of the log.
  [[nodiscard]] std::uint64_t replays_left() const {
    const std::uint64_t first = scene_->recording().start().index;
    const std::uint64_t all = 3 * scene_->length() / (scene_->end() - first);
    const bool ran_twice = own_log_.empty() && scene_->own_first() == first;
    return all - std::min<std::uint64_t>(all, (ran_twice ? 2U : 1U) + (replay_.reference ? 1U : 0U));
  }

  void make_experiments(std::vector<CauseKind> kinds) {
    const auto tell_steps = [this](std::uint64_t first, std::uint64_t end) {
      tell_("varying the conditions of " + steps_between(first, end));
    };
    const Examination examination{
        .kinds = std::move(kinds), .jobs = options_.jobs, .on_progress = on_progress_};
    experiments_.emplace(*scene_, outcome_, examination, tell_steps).run(replays_left());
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
    not_tried(
        CauseKind::outside_state,
        "a setting, a global or a cache that the step reads cannot be varied unless it is a saved field");
  }

  // What gives the log's hash comes first. But whatever makes two builds differ says more than that they do.
  void rank_causes() {
    const bool blames_build = has_cause([](const Cause& cause) { return is_of(cause, CauseKind::build); });
    const auto rank = [blames_build](const Cause& cause) {
      if (is_of(cause, CauseKind::unknown)) return 3;
      if (is_of(cause, CauseKind::build)) return 1;
      return (blames_build ? !cause.conditions.empty() : cause.reproduces_log) ? 0 : 2;
    };
    std::stable_sort(check().causes.begin(), check().causes.end(),
                     [&rank](const Cause& a, const Cause& b) { return rank(a) < rank(b); });
  }

  // A debugger can stop at a change of the player's only if something makes it here.
  void debug_by_drawing() {
    for (Cause& change : check().causes) {
      for (const Cause& drawing : check().causes) {
        if (is_of(change, CauseKind::changed_between_steps) && !change.is_between_steps &&
            is_of(drawing, CauseKind::draw_changes_state) && may_be_one_bug(change.finding, drawing.finding))
          change.command = change.debug = drawing.debug;
      }
    }
  }

  void sum_up() {
    rank_causes();
    debug_by_drawing();
    for (std::size_t i = 0; i < cause_kinds; ++i) {
      const auto kind = static_cast<CauseKind>(i);
      const bool is_about_steps =
          kind == CauseKind::changed_between_steps || kind == CauseKind::input_changed;
      const bool is_settled = has_cause([kind](const Cause& cause) { return is_of(cause, kind); }) ||
                              std::find(check().ruled_out.begin(), check().ruled_out.end(),
                                        cause_name(kind)) != check().ruled_out.end();
      if (!is_settled && kind != CauseKind::unknown && (!is_about_steps || outcome_.finding.step))
        check().not_tried.emplace(cause_name(kind), untried_reason_);
    }
    outcome_.shows_recovered_as_fields = outcome_.recovered.is_confirmed;
    if (!outcome_.recovered.is_confirmed && !lacks_values(outcome_.finding)) outcome_.recovered = {};
    // A crash that the replay did not have is a failure once its cause has shown.
    if (!check().causes.empty() && steps_matched(outcome_.finding.verdict)) {
      outcome_.finding.verdict = Verdict::crashed;
      outcome_.finding.step = scene_->failure().step;
    }
  }

  const Path& recording_;
  const WhyOptions& options_;
  VerifyOptions replay_;
  const Tell& tell_;
  const OnProgress& on_progress_;
  /// How much of the log the first replay has got through.
  double done_ = 0;
  Outcome outcome_;
  ReplayFacts facts_;
  TempFolder folder_;
  /// The game's own log of the first replay, if that is recorded.
  Path own_log_;
  bool stops_only_here_ = false;
  std::optional<Scene> scene_;
  std::optional<FailureExperiments> experiments_;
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
