#include "cli/minimize/failure_oracle.hpp"

#include <algorithm>
#include <cctype>

#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

// What an assertion said, less the numbers, which change with the inputs.
std::string last_words(std::string_view output) {
  output = output.substr(0, output.find_last_not_of("\r\n ") + 1);
  std::string words;
  bool in_number = false;
  for (const char c : output.substr(output.find_last_of('\n') + 1)) {
    const auto byte = static_cast<unsigned char>(c);
    in_number = std::isdigit(byte) != 0 || c == '-' || (in_number && (std::isalnum(byte) != 0 || c == '.'));
    if (!in_number) words += c;
  }
  return words;
}

// Where an endless recursion runs out of stack is a matter of chance, and so is the depth of any other.
std::vector<SourceLine> identity_of(const std::vector<SourceLine>& stack) {
  constexpr std::size_t overflow_frames = 200;
  const bool has_overflowed = stack.size() >= overflow_frames;
  std::vector<SourceLine> distinct;
  for (const SourceLine& frame : std::span(stack).subspan(has_overflowed ? overflow_frames / 2 : 0)) {
    if (std::find(distinct.begin(), distinct.end(), frame) == distinct.end()) distinct.push_back(frame);
  }
  if (has_overflowed) {
    std::sort(distinct.begin(), distinct.end(), [](const SourceLine& a, const SourceLine& b) {
      return std::tie(a.function, a.file, a.line) < std::tie(b.function, b.file, b.line);
    });
  }
  return distinct;
}

std::optional<Failure> death_of(const GameRun& run) {
  if (run.death && run.death->is_hang())
    return Failure{Failure::Kind::hang, "", {}, run.death->step, "the game hangs"};
  if (!run.death || !run.death->is_crash()) return std::nullopt;
  const Death& death = *run.death;
  // Two assertions may share one call to abort, so the words count beside the stack.
  const bool spoke_last = death.exit->signal == 0 || death.exit->is_abort();
  const std::string& said =
      death.error_output.empty() && !death.is_by_signal() ? death.output : death.error_output;
  return Failure{Failure::Kind::crash,
                 death.exit->describe() + (spoke_last ? last_words(said) : ""),
                 {},
                 death.step,
                 fmt::format("the game dies with {}{}", death.exit->describe(),
                             death.stack.empty() ? "" : " in " + death.stack[0].function),
                 identity_of(death.stack)};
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
  if (finding.verdict == Verdict::crashed && run.death) failure.stack = identity_of(run.death->stack);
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
