#include "cli/minimize/minimize.hpp"

#include <algorithm>
#include <mutex>

#include "cli/game/command_line.hpp"
#include "cli/logs/log_summary.hpp"
#include "cli/logs/repair.hpp"
#include "cli/minimize/failure_oracle.hpp"
#include "cli/minimize/late_failure.hpp"
#include "cli/minimize/shrinker.hpp"
#include "cli/system/interrupt.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

using Tell = std::function<void(const std::string&)>;

struct BudgetIsSpent {};

std::string size_of(const InputSteps& steps) {
  return fmt::format("{}, {} with input", counted(steps.size(), "step"), count_inputs(steps));
}

[[noreturn]] void reject_original(const std::string& name, const Attempt& attempt,
                                  const MinimizeOptions& options) {
  const Finding& finding = attempt.reply.finding;
  if (!attempt.failure && finding.actual_hash && !options.reference && options.command.empty()) {
    reject(
        fmt::format("{}: {}; to minimize that, give --reference with a build that matches the log, and if "
                    "there is none, run {}",
                    name, finding.message, command_line("check", options.game, name)));
  }
  if (is_unjudged(finding.verdict)) reject(finding.message);
  if (attempt.reference_stopped)
    reject(fmt::format("{}: the reference cannot play it to its end: {}", name, finding.message));
  if (options.reference && !attempt.failure)
    reject(fmt::format(
        "{}: the two builds agree on every step that the reference played, so there is nothing to minimize",
        name));
  reject(
      fmt::format("{}: {}, so there is nothing to minimize; for a divergence give --reference, and for any "
                  "other failure --command",
                  name, attempt.failure ? "the game fails before it takes any input" : "it does not fail"));
}

// One recording that fails, and the search for a shorter one that fails in the same way.
class Minimizer {
 public:
  Minimizer(const Path& recording, const MinimizeOptions& options, const Tell& tell)
      : options_(options),
        tell_(tell),
        name_(to_utf8(recording)),
        oracle_(options.game, options.reference, options.command),
        late_(LateFailure::find(recording, options, folder_.path())) {
    const LogSummary summary = summarize_log(recording);
    const auto run_whole = [&](const Path& log) {
      Request request = replay_request(log);
      request.watch.assign(summary.watched.begin(), summary.watched.end());
      return oracle_.run(request, kept_log(), true);
    };
    Attempt first = late_ ? run_whole(late_->excerpt()) : Attempt();
    if (!first.failure || !is_like_whole(*first.failure, recording)) {
      late_.reset();
      first = run_whole(recording);
    }
    if (!first.failure || first.reply.default_input.empty()) reject_original(name_, first, options);
    original_ = std::move(*first.failure);
    if (original_.stack.empty()) oracle_.stop_tracing();
    // The game's own log has the inputs in its present types.
    default_input_ = std::move(first.reply.default_input);
    sequence_.emplace(kept_log(), default_input_);
  }

  void search(const Tell& on_best) {
    InputSteps failing = sequence_->steps();
    tell_(fmt::format("{}; starting from {}", original_.description, size_of(failing)));
    // Every success costs a wait, so the search takes a short pause for a hang, and the last run makes sure.
    if (original_.kind == Failure::Kind::hang)
      oracle_.set_timeout(std::min(options_.game.timeout_seconds, 0.5));
    const std::optional<std::size_t> length = steps_to_failure(failing, false);
    if (!length) reject_unsteady();
    failing.resize(std::min(*length, failing.size()));

    test_ = [this, on_best](const InputSteps& steps) {
      count_run(steps.size(), on_best);
      return steps_to_failure(steps, false);
    };
    best_start_ = sequence_->start();
    (shrinker_ = make_shrinker(std::move(failing)))->run();
    if (late_) work_back();
  }

  [[nodiscard]] bool has_result() const { return shrinker_ != nullptr; }

  // The log that is written is that of a run which failed. A game that does not repeat may need a longer one
  // for that.
  void write_result() {
    oracle_.set_timeout(options_.game.timeout_seconds);
    sequence_->start_from(best_start_);
    std::vector<InputSteps> results = shrinker_->earlier();
    results.insert(results.end(), 3, shrinker_->best());
    const std::size_t count = results.size();
    while (!results.empty() && !steps_to_failure(results.back(), true)) results.pop_back();
    if (results.empty()) reject_unsteady();
    if (results.size() != count)
      tell_("warning: the shortest result did not fail every time, so the game may not repeat");
    repair(kept_log(), options_.output);
    const std::string output = to_utf8(options_.output.path);
    tell_(fmt::format("wrote {}: {}, after {}", output, size_of(results.back()), counted(runs_, "run")));
    if (late_ && best_start_.index != late_->recording().start().index)
      tell_(fmt::format("it begins with the state before step {}; --thorough searches the whole log instead",
                        best_start_.index));
    tell_("next: " + command_line("dump", output));
  }

 private:
  [[nodiscard]] Path kept_log() const { return folder_ / "run.steplog"; }

  // A command may fail on the last steps for no other reason than that they begin with a saved state.
  [[nodiscard]] bool is_like_whole(const Failure& of_last_steps, const Path& recording) const {
    if (options_.command.empty()) return true;
    const Path copy = folder_ / "whole.steplog";
    std::filesystem::copy_file(recording, copy);
    const std::optional<Failure> whole = oracle_.command_failure(copy);
    return whole && whole->is_like(of_last_steps);
  }

  [[noreturn]] void reject_unsteady() const {
    reject(fmt::format("{}: it does not fail the same way twice; run {}", name_,
                       command_line("check", options_.game, name_)));
  }

  std::unique_ptr<Shrinker> make_shrinker(InputSteps failing) {
    // A command may keep files of its own, which two runs at once would share.
    const unsigned jobs = options_.jobs != 0 ? options_.jobs : options_.command.empty() ? cpu_count() : 1;
    return std::make_unique<Shrinker>(*sequence_, std::move(failing), default_input_, test_, jobs);
  }

  bool fails_from(const Start& start, const InputSteps& steps) {
    sequence_->start_from(start);
    return test_(steps).has_value();
  }

  // Finds the last moment from which some failing steps do not fail. What they need comes about just after
  // that, so it puts those steps before them, and shrinks the two together. It goes on so towards the log's
  // start.
  void work_back() {
    constexpr std::size_t max_steps = 256;
    LogReader& recording = late_->recording();
    InputSteps steps = shrinker_->best();
    for (Start failing = best_start_; failing.index != recording.start().index;) {
      Start passing = recording.start();
      InputSteps longer = steps;
      if (!fails_from(passing, steps)) {
        while (std::optional<Start> middle = late_->moment_between(passing, failing.index))
          (fails_from(*middle, steps) ? failing : passing) = *middle;
        recording.seek(passing.index);
        longer = sequence_->read(recording, failing.index);
        longer.insert(longer.end(), steps.begin(), steps.end());
        if (longer.size() > max_steps || !fails_from(passing, longer)) return;
      }
      std::unique_ptr<Shrinker> shrinker = make_shrinker(longer);
      shrinker->run();
      steps = shrinker->best();
      failing = std::move(passing);
      // While every step is needed, it is only time that passes, and the shorter result is the better.
      if (steps.size() == longer.size() && failing.index != recording.start().index) continue;
      shrinker_ = std::move(shrinker);
      best_start_ = failing;
    }
  }

  void count_run(std::size_t steps, const Tell& on_best) {
    const auto spent =
        std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - began_);
    if (options_.budget_seconds && static_cast<std::uint64_t>(spent.count()) >= *options_.budget_seconds)
      throw BudgetIsSpent();
    const std::lock_guard lock(mutex_);
    if (late_) late_->spend((options_.reference ? 2 : 1) * std::uint64_t{steps});
    on_best(fmt::format("{}, after {}", size_of(shrinker_->best()), counted(runs_++, "run")));
  }

  [[nodiscard]] std::optional<std::size_t> steps_to_failure(const InputSteps& steps, bool keep_log) const {
    const TempFolder scratch;
    const std::optional<Failure> failure = oracle_
                                               .run(sequence_->write(steps, scratch / "inputs.steplog"),
                                                    keep_log ? kept_log() : scratch / "run.steplog", keep_log)
                                               .failure;
    if (!failure || !original_.is_like(*failure)) return std::nullopt;
    if (!failure->step) return steps.size();
    return static_cast<std::size_t>(*failure->step - std::min(*failure->step, sequence_->first_index()) + 1);
  }

  const MinimizeOptions& options_;
  const Tell& tell_;
  const std::string name_;
  const std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  TempFolder folder_;
  FailureOracle oracle_;
  std::optional<LateFailure> late_;
  Failure original_{};
  Value default_input_;
  std::optional<InputSequence> sequence_;
  Shrinker::Test test_;
  /// The best result so far, and the moment that it begins with.
  std::unique_ptr<Shrinker> shrinker_;
  Start best_start_;
  /// This guards `runs_`, the call that shows it, and the steps that are spent.
  std::mutex mutex_;
  std::uint64_t runs_ = 0;
};

}  // namespace

void minimize(const Path& recording, const MinimizeOptions& options, const Tell& tell, const Tell& on_best) {
  if (options.reference && !options.command.empty()) reject("give --reference or --command, not both");
  options.output.check(recording);
  Minimizer minimizer(recording, options, tell);
  std::optional<DeferredInterrupt> interrupt;
  try {
    minimizer.search(on_best);
  } catch (const BudgetIsSpent&) {
    tell("the budget is spent; keeping the best so far");
  } catch (const LateFailure::StepsAreSpent&) {
    tell("that is as many steps as three replays of the log; keeping the best so far");
  } catch (const Interrupted&) {
    if (!minimizer.has_result()) throw;
    interrupt.emplace();
    tell("interrupted; keeping the best so far");
  }
  minimizer.write_result();
  interrupt.reset();
  throw_if_interrupted();
}

}  // namespace steplog::cli
