#include "cli/why/reference.hpp"

#include <nlohmann/json.hpp>

#include "cli/check/catalog.hpp"
#include "cli/report/builds.hpp"
#include "cli/verify/verify.hpp"

namespace steplog::cli {
namespace {

GameRun run_reference(const Scene& scene, const Game& reference, std::uint64_t from) {
  Replay replay = replay_in(reference, from_utf8(scene.recording().name()), {ceiling_snapshot_bytes});
  replay.request().skip_files = true;
  return replay.from(from).until(scene.failure().step ? scene.end() : from).with_state().with_stack().run();
}

void say_whether_cleared(const Scene& scene, const Reply& reply, Outcome& outcome) {
  const std::string name(cause_name(CauseKind::build));
  const Finding& finding = reply.finding;
  const std::string& players_id = outcome.log->header.build_id;
  const bool is_comparable = !players_id.empty() && !reply.header.build_id.empty();
  const bool fails_alike = scene.fails_alike(finding) && finding.actual_hash == scene.failure().actual_hash;
  std::string& obstacle = outcome.check->not_tried[name];
  if (is_unjudged(finding.verdict)) {
    obstacle = "the reference cannot replay the log: " + finding.message;
  } else if (is_comparable && players_id != reply.header.build_id) {
    obstacle =
        "the reference does not match the log either, but by its build id it is not the player's build";
  } else if (!fails_alike && (!is_comparable || finding.step > scene.failure().step)) {
    obstacle = fmt::format("the reference does not match the log either, but fails in another way ({})",
                           finding.message);
  } else {
    outcome.check->not_tried.erase(name);
    outcome.check->ruled_out.push_back(name);
    outcome.notes.push_back(fmt::format("the build is cleared: {} fails here too{}",
                                        is_comparable ? "the player's own build" : "the reference",
                                        fails_alike ? ", in the same way" : ""));
  }
}

}  // namespace

std::vector<std::string> differences_that_matter(const Header& expected, const Header& actual) {
  const Json builds = builds_json(expected, actual);
  std::vector<std::string> phrases;
  for (const Json& difference : builds.at("differences")) {
    const auto text = [&difference](const char* key) { return difference.at(key).get<std::string>(); };
    const std::string key = text("key");
    if (text("hint").empty() && key != "game_version" && key != "optimized" && key != "compiler") continue;
    phrases.push_back(fmt::format("{} is {} there and {} here{}", key, text("expected"), text("actual"),
                                  text("hint").empty() ? "" : fmt::format(" ({})", text("hint"))));
  }
  return phrases;
}

std::optional<Cause> ask_reference(const Scene& scene, Game reference, const Value& state, Outcome& outcome) {
  reference.layout.common_fields = scene.failure().coverage.has_value();
  const std::uint64_t first = scene.recording().start().index;
  const bool player_crashed = scene.failure().verdict == Verdict::incomplete;
  const auto is_like_log = [&](const GameRun& run) {
    return player_crashed ? run.death && run.death->step == scene.failure().step
                          : Scene::passes(run.reply.finding);
  };
  GameRun run = run_reference(scene, reference, scene.own_first());
  // It may not be able to go on from a saved state.
  if (!is_like_log(run) && !scene.fails_alike(run.reply.finding) && scene.own_first() != first &&
      run.reply.can_load)
    run = run_reference(scene, reference, first);
  if (!is_like_log(run)) {
    say_whether_cleared(scene, run.reply, outcome);
    return std::nullopt;
  }

  if (!run.reply.state.empty() && !state.empty() && outcome.finding.actual_hash)
    take_reference_values(run.reply, state, outcome.finding);
  Cause cause;
  cause.finding = outcome.finding;
  cause.finding.step = scene.failure().step;
  cause.reproduces_log = true;
  const std::vector<std::string> differences =
      differences_that_matter(run.reply.header, outcome.actual.value_or(run.reply.header));
  cause.evidence =
      fmt::format("the reference {} on this machine, and this build does not; {}",
                  player_crashed ? "dies in that step as the player's game did" : "matches the log",
                  differences.empty() ? "no setting that is known to matter differs, so compare their code, "
                                        "their data and their arguments"
                                      : fmt::format("{}", fmt::join(differences, "; ")));
  if (player_crashed) outcome.death = std::move(run.death);
  return cause;
}

}  // namespace steplog::cli
