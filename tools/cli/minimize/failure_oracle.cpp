#include "cli/minimize/failure_oracle.hpp"

#include <algorithm>

#include "cli/game/crash_identity.hpp"
#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

std::optional<Failure> death_of(const GameRun& run) {
  if (run.death && run.death->is_hang())
    return Failure{Failure::Kind::hang, "", {}, run.death->step, "the game hangs"};
  if (!run.death || !run.death->is_crash()) return std::nullopt;
  const Death& death = *run.death;
  CrashIdentity crash = identify_crash(death);
  return Failure{Failure::Kind::crash,
                 crash.ending + crash.last_words,
                 {},
                 death.step,
                 fmt::format("the game dies with {}{}", death.exit->describe(),
                             death.stack.empty() ? "" : " in " + death.stack[0].function),
                 std::move(crash.stack)};
}

}  // namespace

bool Failure::is_like(const Failure& other) const {
  const bool shares_field = std::find_first_of(fields.begin(), fields.end(), other.fields.begin(),
                                               other.fields.end()) != fields.end();
  return kind == other.kind && signature == other.signature && stack == other.stack &&
         (fields.empty() || shares_field);
}

Attempt FailureOracle::run(Request request, const Path& log, bool keep_log) const {
  const bool judges_log = reference_ || !command_.empty();
  request.keep_going = true;
  if (keep_log || judges_log) request.record = path_for_game(log);
  if (reference_) request.hash_every = 1;
  GameRun run = run_game(reference_.value_or(game_), request, judges_log ? RunHooks() : hooks());
  throw_if_recording_failed(run);
  std::optional<Failure> failure;
  if (!is_unjudged(run.reply.finding.verdict) || run.death) {
    if (!reference_) failure = judges_log ? command_failure(log) : death_of(run);
    if (reference_ && !run.death) failure = divergence(log);
  }
  const bool stopped = run.death || run.reply.finding.verdict == Verdict::exited_early;
  return {std::move(failure), std::move(run.reply), reference_ && stopped};
}

std::optional<Failure> FailureOracle::divergence(const Path& log) const {
  const GameRun run = run_game(game_, replay_request(log), hooks());
  const Finding& finding = run.reply.finding;
  if (!is_failure(finding.verdict)) return std::nullopt;
  if (finding.has_other_layout() && !game_.layout.common_fields)
    reject(
        "the two builds have states of different layouts, so all their hashes differ; pass --common-fields");
  Failure failure{Failure::Kind::divergence,
                  std::string(to_string(finding.verdict)),
                  {},
                  finding.step.value_or(0),
                  "the two builds differ"};
  if (finding.verdict == Verdict::crashed && run.death && run.death->is_crash())
    failure.stack = identify_crash(*run.death).stack;
  for (const Difference& field : finding.fields) failure.fields.push_back(field.path.general());
  return failure;
}

std::optional<Failure> FailureOracle::command_failure(const Path& log) const {
  Launch launch{split_command(command_)};
  const std::string path = to_utf8(log);
  bool named = false;
  for (std::string& word : launch.words) {
    for (std::size_t at = word.find("{}"); at != std::string::npos; at = word.find("{}", at + path.size())) {
      word.replace(at, 2, path);
      named = true;
    }
  }
  if (!named) launch.words.push_back(path);
  const Exit exit = Process(launch).wait_for_exit();
  if (exit.clean()) return std::nullopt;
  return Failure{
      Failure::Kind::command, exit.describe(), {}, std::nullopt, "the command fails with " + exit.describe()};
}

}  // namespace steplog::cli
