#include "cli/why/lucky_match.hpp"

#include "cli/check/check.hpp"
#include "cli/check/variations.hpp"

namespace steplog::cli {

std::optional<Outcome> look_for_luck(const Game& game, const Path& recording, unsigned jobs,
                                     const OnProgress& on_progress) {
  PinnedRunner runner(game);
  if (!runner.probe_problem().empty()) return std::nullopt;
  const std::vector kinds{CauseKind::uninitialized_memory, CauseKind::wall_clock, CauseKind::address_order,
                          CauseKind::thread_order};
  Conditions varied = all_at_once(kinds, 0, {}, runner.folder().path());
  varied.probe += ",real_rand=1";
  if (!is_failure(runner.run(replay_request(recording), varied).reply.finding.verdict)) return std::nullopt;
  CheckOptions options{.games = {game}, .only = {}, .jobs = jobs, .looks_for_races = true};
  for (const CauseKind kind : kinds) options.only.emplace_back(cause_name(kind));
  Outcome outcome = std::move(check(recording, options, on_progress)[0]);
  return outcome.check->causes.empty() ? std::nullopt : std::optional(std::move(outcome));
}

}  // namespace steplog::cli
