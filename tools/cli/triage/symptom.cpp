#include "cli/triage/symptom.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "cli/game/crash_identity.hpp"
#include "cli/logs/reading.hpp"

namespace steplog::cli {
namespace {

using SymptomKind = Symptom::Kind;

std::string describe_frame(const SourceLine& frame) {
  if (frame.line == 0) return frame.function;
  return fmt::format("{} at {}:{}", frame.function, to_utf8(from_utf8(frame.file).filename()), frame.line);
}

bool tells_of_failure(const std::string& line) {
  static const std::regex words("assert|error|fail|fatal|panic", std::regex::icase);
  return std::regex_search(line, words);
}

// The innermost frame may be a helper that all the game uses, and the outer ones tell only how the game got
// there. So three count, and a function that calls itself counts once.
Symptom crash_symptom(const Death& death) {
  constexpr std::size_t frames_compared = 3;
  const CrashIdentity crash = identify_crash(death);
  Symptom symptom{SymptomKind::crash, crash.ending};
  std::set<std::string> functions;
  for (const SourceLine& frame : crash.stack) {
    if (functions.size() == frames_compared || !functions.insert(frame.function).second) continue;
    if (functions.size() == 1) {
      symptom.summary += fmt::format(
          "{} in {}", crash.is_endless_recursion ? " from an endless recursion" : "", describe_frame(frame));
    } else {
      symptom.details.push_back((crash.is_endless_recursion ? "through " : "called from ") +
                                describe_frame(frame));
    }
  }
  if (crash.stack.empty()) symptom.summary += ", with no stack known";
  // Before an abort, the last line may be anything that the game happened to print.
  const bool do_words_count =
      crash.stack.empty() || !death.exit->is_abort() || tells_of_failure(crash.last_words);
  if (!crash.last_words.empty() && do_words_count)
    symptom.details.push_back("it printed: " + crash.last_words);
  return symptom;
}

std::vector<std::string> general_paths(std::span<const Difference> fields) {
  std::set<std::string> paths;
  for (const Difference& field : fields) paths.insert(field.path.general().shown());
  return {paths.begin(), paths.end()};
}

Symptom desync_symptom(const Outcome& outcome) {
  const Finding& finding = outcome.finding;
  const std::vector<std::string> paths = general_paths(finding.fields);
  Symptom symptom{
      SymptomKind::desync,
      fmt::format("{} differs{}", finding.verdict == Verdict::diverged ? "a step" : "the first state",
                  paths.empty() ? ", and the log cannot name the field" : " in " + listed(paths)),
      {},
      paths};
  std::set<std::string> details;
  for (const Evidence& evidence : outcome.evidence) {
    if (evidence.kind == "files") details.insert(evidence.summary);
    if (evidence.step)
      details.insert(
          fmt::format("the log notes {} in {}", evidence.kind, listed(general_paths(evidence.fields))));
  }
  const std::string& id = outcome.log->header.build_id;
  if (outcome.actual && !id.empty() && id != outcome.actual->build_id)
    details.insert("recorded by another program, with the build id " + id);
  symptom.details.assign(details.begin(), details.end());
  return symptom;
}

// Another build id alone says little, since a developer's build has one too.
std::optional<std::string> other_build(const Outcome& outcome) {
  const Header& logged = outcome.log->header;
  if (outcome.finding.verdict == Verdict::wrong_game)
    return fmt::format("recorded by the game '{}', at {}", logged.game, describe_clock(logged.clock));
  if (!outcome.actual) return std::nullopt;
  const std::string result =
      steps_matched(outcome.finding.verdict) ? "their steps match" : "they do not replay";
  if (logged.game_version != outcome.actual->game_version)
    return fmt::format("recorded by version '{}' and not '{}'; {}", logged.game_version,
                       outcome.actual->game_version, result);
  if (logged.content != outcome.actual->content) return "recorded with other content; " + result;
  if (outcome.finding.has_other_layout()) return "recorded with another layout of the state; " + result;
  return std::nullopt;
}

Symptom damaged_symptom() {
  return {SymptomKind::damaged, "the file is damaged, is no log, or ends before its first hash"};
}

Symptom incomplete_symptom(const Outcome& outcome, const ReadOptions& read) {
  LogReader log(from_utf8(outcome.recording), read);
  if (fatal_step_of(log))
    return {SymptomKind::unrepeated,
            "the player's game ended inside a step, and the replay does not fail there"};
  if (outcome.finding.hashes_checked == 0) return damaged_symptom();
  return {SymptomKind::incomplete, "the log was cut short, and its steps match"};
}

Symptom error_symptom(const Outcome& outcome) {
  std::string message = outcome.finding.message;
  if (const std::string name = outcome.recording + ": "; message.starts_with(name))
    message.erase(0, name.size());
  return {SymptomKind::error, std::move(message)};
}

}  // namespace

Symptom symptom_of(const Outcome& outcome, const ReadOptions& read) {
  const Verdict verdict = outcome.finding.verdict;
  if (verdict == Verdict::damaged) return damaged_symptom();
  if (verdict == Verdict::error || !outcome.log) return error_symptom(outcome);
  // This build crashes or hangs on those inputs, whichever build recorded them.
  if (verdict == Verdict::crashed && outcome.death && outcome.death->is_crash())
    return crash_symptom(*outcome.death);
  if (verdict == Verdict::timed_out) return {SymptomKind::hang, "the game stops making progress"};
  if (std::optional<std::string> build = other_build(outcome))
    return {SymptomKind::other_build, std::move(*build)};
  switch (verdict) {
    case Verdict::match: return {SymptomKind::passing, "every step matches"};
    case Verdict::incomplete: return incomplete_symptom(outcome, read);
    case Verdict::diverged:
    case Verdict::start_differs: return desync_symptom(outcome);
    default: return {SymptomKind::early_exit, "the game stops with steps still to come"};
  }
}

}  // namespace steplog::cli
