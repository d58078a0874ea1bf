#include "cli/minimize/late_failure.hpp"

namespace steplog::cli {

std::optional<LateFailure> LateFailure::find(const Path& recording, const MinimizeOptions& options,
                                             const Path& folder) {
  LogReader log(recording);
  log.seek(all_steps);
  const std::uint64_t first = log.start().index;
  const std::uint64_t steps = log.position() - first;
  const std::uint64_t long_steps = std::max<std::uint64_t>(
      long_log_steps, std::min(log.header().keyframe_every, Options().keyframe_every));
  if (options.is_thorough || steps <= long_steps) return std::nullopt;

  Game game = options.game;
  Reply reply = Replay(game, recording).run().reply;
  std::uint64_t replays = 1;
  // The log may be either build's.
  if (options.reference && steps_matched(reply.finding.verdict)) {
    game = *options.reference;
    reply = Replay(game, recording).run().reply;
    ++replays;
  }
  Finding& failure = reply.finding;
  // A command does not say where a log goes wrong, so it is first given the last steps.
  const bool is_for_command = !options.command.empty() && steps_matched(failure.verdict);
  if (is_for_command) {
    failure.verdict = Verdict::incomplete;
    failure.step = first + steps - 1;
  }
  const bool is_wanted = is_for_command || failure.verdict == Verdict::crashed ||
                         failure.verdict == Verdict::timed_out ||
                         (options.reference && failure.verdict == Verdict::diverged);
  if (!is_wanted || !reply.can_load || !(failure.step > first + long_steps)) return std::nullopt;

  // A search makes a few hundred runs.
  const Scene scene({game, recording, failure, true, std::clamp<std::uint64_t>(steps / 400, 16, 256)});
  if (!scene.faithful().start) return std::nullopt;
  write_excerpt(log, scene.faithful(), folder / "end.steplog");
  const std::uint64_t start = scene.faithful().start->index;
  // The runs that begin and end the search are set aside too.
  const std::uint64_t spent = (replays - 1) * steps + (scene.end() - first) +
                              (scene.end() - scene.own_first()) + 16 * (scene.end() - start);
  return LateFailure(std::move(game), LogReader(recording), folder, 3 * steps - std::min(spent, 3 * steps));
}

std::optional<Start> LateFailure::moment_between(const Start& earlier, std::uint64_t later) {
  constexpr std::uint64_t few_steps = 16;
  if (later - earlier.index <= few_steps) return std::nullopt;
  const std::uint64_t middle = earlier.index + (later - earlier.index) / 2;
  for (const std::uint64_t step : {middle, later - 1}) {
    if (Start saved = recording_.seek_keyframe(step); saved.index > earlier.index)
      return as_first_moment(recording_, std::move(saved));
  }
  spend(middle - earlier.index);
  Excerpt part{std::nullopt, middle};
  if (earlier.index != recording_.start().index)
    part.start = start_with(earlier.index, *earlier.state(), earlier.hash);
  write_excerpt(recording_, part, folder_ / "part.steplog");
  Reply reply = Replay(game_, folder_ / "part.steplog").state_before(middle);
  if (!Scene::passes(reply.finding) || reply.state.empty() || reply.state_is_partial) return std::nullopt;
  return as_first_moment(recording_, start_with(middle, std::move(reply.state), reply.state_hash));
}

void LateFailure::spend(std::uint64_t steps) {
  if (steps > steps_left_) throw StepsAreSpent();
  steps_left_ -= steps;
}

}  // namespace steplog::cli
