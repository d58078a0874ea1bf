#include "cli/minimize/failure_oracle.hpp"

#include <algorithm>
#include <cctype>

#include "cli/game/replay.hpp"
#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

// What an assertion said, less the numbers, which change with the inputs.
std::string last_words(std::string_view output) {
  output = output.substr(0, output.find_last_not_of("\r\n ") + 1);
  std::string line(output.substr(output.find_last_of('\n') + 1));
  std::erase_if(line, [](unsigned char c) { return std::isxdigit(c) != 0 || c == '-' || c == '.'; });
  return line;
}

std::optional<Failure> death_of(const GameRun& run) {
  if (run.death && run.death->is_hang())
    return Failure{Failure::Kind::hang, "", {}, run.death->step, "the game hangs"};
  if (!run.death || !run.death->is_crash()) return std::nullopt;
  const Exit& exit = *run.death->exit;
  const bool spoke_last = exit.signal == 0 || exit.is_abort();
  return Failure{Failure::Kind::crash,
                 exit.describe() + (spoke_last ? last_words(run.death->error_output) : ""),
                 {},
                 run.death->step,
                 "the game dies with " + exit.describe()};
}

}  // namespace

bool Failure::is_like(const Failure& other) const {
  const bool shares_field = std::find_first_of(fields.begin(), fields.end(), other.fields.begin(),
                                               other.fields.end()) != fields.end();
  return kind == other.kind && signature == other.signature && (fields.empty() || shares_field);
}

std::optional<Failure> FailureOracle::run(Request request, bool keep_log) {
  const bool judges_log = reference_ || !command_.empty();
  request.keep_going = true;
  if (keep_log || judges_log) request.record = path_for_game(log());
  if (reference_) request.hash_every = 1;
  last_ = run_game(reference_.value_or(game_), request);
  throw_if_recording_failed(last_);
  if (is_unjudged(last_.reply.finding.verdict) && !last_.death) return std::nullopt;
  return reference_ ? divergence() : judges_log ? command_failure() : death_of(last_);
}

std::optional<Failure> FailureOracle::divergence() const {
  const Finding finding = Replay(game_, log()).run().reply.finding;
  if (!is_failure(finding.verdict) || last_.death) return std::nullopt;
  Failure failure{Failure::Kind::divergence,
                  std::string(to_string(finding.verdict)),
                  {},
                  finding.step.value_or(0),
                  "the two builds differ"};
  for (const Difference& field : finding.fields) failure.fields.push_back(field.path.general());
  return failure;
}

std::optional<Failure> FailureOracle::command_failure() const {
  Launch launch{split_command(command_)};
  bool named = false;
  for (std::string& word : launch.words) {
    for (std::size_t at = word.find("{}"); at != std::string::npos; at = word.find("{}", at)) {
      word.replace(at, 2, to_utf8(log()));
      named = true;
    }
  }
  if (!named) launch.words.push_back(to_utf8(log()));
  const Exit exit = Process(launch).wait_for_exit();
  if (exit.clean()) return std::nullopt;
  return Failure{
      Failure::Kind::command, exit.describe(), {}, std::nullopt, "the command fails with " + exit.describe()};
}

}  // namespace steplog::cli
