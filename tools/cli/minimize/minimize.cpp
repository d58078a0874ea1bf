#include "cli/minimize/minimize.hpp"

#include <algorithm>
#include <cctype>

#include "cli/game/command_line.hpp"
#include "cli/logs/repair.hpp"
#include "cli/minimize/failure_oracle.hpp"
#include "cli/minimize/shrinker.hpp"
#include "cli/system/interrupt.hpp"

namespace steplog::cli {
namespace {

std::string size_of(const InputSteps& steps) {
  return fmt::format("{}, {} with input", counted(steps.size(), "step"), count_inputs(steps));
}

}  // namespace

void minimize(const Path& recording, const MinimizeOptions& options,
              const std::function<void(const std::string&)>& tell,
              const std::function<void(const std::string&)>& on_best) {
  if (options.reference && !options.command.empty()) reject("give --reference or --command, not both");
  options.output.check(recording);
  const std::string name = LogReader(recording).name();
  FailureOracle oracle(options.game, options.reference, options.command);
  const std::optional<Failure> original = oracle.run(replay_request(recording), true);
  if (!original && oracle.last_reply().finding.actual_hash && !options.reference && options.command.empty()) {
    reject(
        fmt::format("{}: {}; to minimize that, give --reference with a build that matches the log, and if "
                    "there is none, run {}",
                    name, oracle.last_reply().finding.message, command_line("check", options.game, name)));
  }
  if (!original || oracle.last_reply().default_input.empty()) {
    const Finding& finding = oracle.last_reply().finding;
    if (is_unjudged(finding.verdict)) reject(finding.message);
    reject(
        fmt::format("{}: {}, so there is nothing to minimize; for a divergence give --reference, and for any "
                    "other failure --command",
                    name, original ? "the game fails before it takes any input" : "it does not fail"));
  }

  // The game's own log has the inputs in its present types.
  const Value default_input = oracle.last_reply().default_input;
  InputSequence sequence(oracle.log(), default_input);
  const TempFolder folder;
  const auto run = [&](const InputSteps& steps, bool keep_log) -> std::optional<std::size_t> {
    const std::optional<Failure> failure =
        oracle.run(sequence.write(steps, folder / "inputs.steplog"), keep_log);
    if (!failure || !original->is_like(*failure)) return std::nullopt;
    return failure->step ? static_cast<std::size_t>(*failure->step -
                                                    std::min(*failure->step, sequence.first_index()) + 1)
                         : steps.size();
  };
  InputSteps failing = sequence.steps();
  tell(fmt::format("{}; starting from {}", original->description, size_of(failing)));
  // Every success costs a wait, so the search takes a short pause for a hang, and the last run makes sure.
  if (original->kind == Failure::Kind::hang) oracle.set_timeout(std::min(options.game.timeout_seconds, 0.5));
  const std::optional<std::size_t> length = run(failing, false);
  if (!length)
    reject(fmt::format("{}: it does not fail the same way twice; run {}", name,
                       command_line("check", options.game, name)));
  failing.resize(std::min(*length, failing.size()));

  std::uint64_t runs = 0;
  std::optional<Shrinker> shrinker;
  shrinker.emplace(sequence, std::move(failing), default_input, [&](const InputSteps& steps) {
    on_best(fmt::format("{}, after {}", size_of(shrinker->best()), counted(runs++, "run")));
    return run(steps, false);
  });
  std::optional<DeferredInterrupt> interrupt;
  try {
    shrinker->run();
  } catch (const Interrupted&) {
    interrupt.emplace();
    tell("interrupted; keeping the best so far");
  }

  oracle.set_timeout(options.game.timeout_seconds);
  if (!run(shrinker->best(), true))
    tell("warning: the result did not fail when it was run once more, so the game may not repeat");
  repair(oracle.log(), options.output);
  tell(fmt::format("wrote {}: {}, after {}", to_utf8(options.output.path), size_of(shrinker->best()),
                   counted(runs, "run")));
  tell("next: " + command_line("dump", to_utf8(options.output.path)));
  interrupt.reset();
  throw_if_interrupted();
}

}  // namespace steplog::cli
