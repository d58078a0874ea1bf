#include "cli/why/lucky_match.hpp"

#include "cli/check/check.hpp"
#include "cli/check/variations.hpp"

namespace steplog::cli {

std::optional<Outcome> look_for_luck(const Game& game, const Path& recording, unsigned jobs,
                                     const OnProgress& on_progress) {
  PinnedRunner runner(game);
  if (!runner.probe_problem().empty()) return std::nullopt;
  CheckOptions options{{game}, {}, jobs};
  Conditions varied{.probe = ",real_rand=1"};
  for (const CauseKind kind : {CauseKind::uninitialized_memory, CauseKind::wall_clock,
                               CauseKind::address_order, CauseKind::thread_order}) {
    varied.add(variations(kind, {}, runner.folder().path())[0]);
    options.only.emplace_back(cause_name(kind));
  }
  if (!is_failure(runner.run(replay_request(recording), varied).reply.finding.verdict)) return std::nullopt;
  Outcome outcome = std::move(check(recording, options, on_progress)[0]);
  return outcome.check->causes.empty() ? std::nullopt : std::optional(std::move(outcome));
}

}  // namespace steplog::cli
