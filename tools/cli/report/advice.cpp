#include "cli/report/advice.hpp"

#include <algorithm>

#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

std::string with_reference(std::string_view verb, const Game& game, std::string_view log,
                           const std::optional<Game>& reference) {
  return command_line(verb, game, log) + (reference ? " --reference " + path_word(reference->command) : "");
}

// An output that is taken would be refused.
std::string free_name(std::string_view recording, const std::string& infix) {
  Path path = with_infix(from_utf8(recording), infix);
  std::error_code ignored;
  for (int number = 2; std::filesystem::exists(path, ignored); ++number)
    path = with_infix(from_utf8(recording), infix + std::to_string(number));
  return path_word(to_utf8(path));
}

std::string dump_around(std::string_view recording, std::uint64_t step) {
  constexpr std::uint64_t steps_back = 10;
  return fmt::format("{} --from {} --to {}", command_line("dump", recording),
                     step - std::min(step, steps_back), step);
}

// Renewing a log whose shared fields differ would bless a regression.
std::string advice_on_layout(const Outcome& outcome, const Game& game, const std::optional<Game>& reference) {
  const std::string& log = outcome.recording;
  if (outcome.shared && steps_matched(outcome.shared->verdict))
    return command_line("rerecord", game, log) + " --if-equivalent";
  if (!outcome.shared && !outcome.finding.coverage) return command_line("rerecord", game, log) + " --dry-run";
  Game by_common_fields = game;
  by_common_fields.layout.common_fields = true;
  return with_reference("why", by_common_fields, log, reference);
}

// For the verdicts that are about the file, and not about the run.
std::string advice_on_file(const Outcome& outcome, std::string_view recording) {
  const Verdict verdict = outcome.finding.verdict;
  if (verdict == Verdict::damaged && outcome.log) {
    return fmt::format("{} -o {}", command_line("repair", recording), free_name(recording, "repaired"));
  }
  return command_line("info", recording);
}

}  // namespace

// The order of a keyed collection is no number in the game's memory.
std::string field_option(std::span<const Difference> fields) {
  const auto field = std::find_if(fields.begin(), fields.end(), [](const Difference& each) {
    return each.change == Change::value && !each.path.text().ends_with(".keys.order");
  });
  return field != fields.end() ? " --field " + shell_word(field->path.text()) : "";
}

std::string advice_after_replay(std::string_view verb, const Outcome& outcome, const Game& game,
                                const std::optional<Game>& reference) {
  const Finding& finding = outcome.finding;
  const std::string& log = outcome.recording;
  switch (finding.verdict) {
    case Verdict::match: return "";
    case Verdict::diverged:
    case Verdict::start_differs:
      if (finding.has_other_layout()) return advice_on_layout(outcome, game, reference);
      if (finding.warns_of(Warning::Kind::new_hash))
        return command_line("rerecord", game, log) + " --dry-run";
      [[fallthrough]];
    case Verdict::nondeterministic:
    case Verdict::crashed:
    case Verdict::timed_out:
    case Verdict::exited_early: return with_reference("why", game, log, reference);
    case Verdict::incomplete:
      if (finding.hashes_checked != 0) return command_line("verify", game, log) + " --allow-incomplete";
      [[fallthrough]];
    default:
      return outcome.log || finding.verdict != Verdict::error ? advice_on_file(outcome, log)
                                                              : fmt::format("steplog {} --help", verb);
  }
}

std::string advice_for_script(const Outcome& outcome, const Game& game, std::optional<std::uint64_t> step) {
  return fmt::format("{}{} -o {}", command_line("inspect", game, outcome.recording),
                     step ? cat(" --step ", *step) : "",
                     free_name(to_utf8(from_utf8(outcome.recording).replace_extension(".html")), "state"));
}

std::string advice_after_why(const Outcome& outcome, const Game& game, const std::optional<Game>& reference) {
  const Finding& finding = outcome.finding;
  const std::string& log = outcome.recording;
  if (outcome.shared) return advice_on_layout(outcome, game, reference);
  switch (finding.verdict) {
    case Verdict::diverged:
    case Verdict::start_differs: {
      if (is_scripted(outcome)) return advice_for_script(outcome, game, finding.step);
      const std::vector<Difference>& fields =
          outcome.recovered.is_confirmed ? outcome.recovered.fields : finding.fields;
      if (!finding.step) return command_line("debug", game, log);
      const std::string watched = field_option(fields);
      if (watched.empty()) return with_reference("debug", game, log, reference);
      return fmt::format("{} --step {}{}", command_line("debug", game, log), *finding.step, watched);
    }
    case Verdict::crashed:
    case Verdict::timed_out:
      if (!finding.step) return command_line("info", log);
      return fmt::format("{} -o {}", command_line("minimize", game, log), free_name(log, "small"));
    case Verdict::exited_early:
      return finding.step ? dump_around(log, *finding.step) : command_line("info", log);
    default: return advice_after_replay("why", outcome, game, reference);
  }
}

std::string advice_after_diff(const Outcome& outcome, std::string_view at_fault) {
  const Finding& finding = outcome.finding;
  const DiffFacts& diff = *outcome.diff;
  if (outcome.shared) {
    return fmt::format("{} {} --common-fields{}", command_line("diff", outcome.recording),
                       path_word(diff.other), declaration_options(diff.declared));
  }
  if (!diff.drifts.empty()) {
    return fmt::format("{} {} --field {}", command_line("plot", outcome.recording), path_word(diff.other),
                       shell_word(diff.drifts[0].path.text()));
  }
  switch (finding.verdict) {
    case Verdict::match: return "";
    case Verdict::diverged:
    case Verdict::start_differs:
      return fmt::format("steplog check --game BUILD_OF_A --game BUILD_OF_B {}",
                         path_word(outcome.recording));
    case Verdict::inputs_differ:
      return dump_around(diff.other, finding.step.value_or(outcome.log->first_index));
    default: return advice_on_file(outcome, at_fault);
  }
}

}  // namespace steplog::cli
