#include "cli/check/conclusions.hpp"

#include <algorithm>

#include "cli/game/command_line.hpp"
#include "cli/report/advice.hpp"
#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

// Whether the cause that `root` found would by itself have made `other` show a difference.
bool explains(const Experiment& root, const Experiment& other, bool is_script) {
  if (!root.cause || &root == &other) return false;
  if (root.found == other.found) return &root < &other;
  // What gives the log's own hash is what happened to the player, but so is any cause that it is a part of.
  // A script's few objects have few orders, so any change that moves them may give that hash by chance.
  const bool is_players = other.cause->reproduces_log && !root.cause->reproduces_log &&
                          !(is_script && root.found == CauseKind::address_order);
  if (is_players && (other.found == CauseKind::environment || other.found == CauseKind::files)) return false;
  if (!has_side_effect(root.found, other.found, is_script)) return false;
  const Finding& seen = root.cause->finding;
  if (root.found == CauseKind::float_mode) return other.cause->restored_at > seen.step;
  // A state is saved before it is changed between steps, so a restored game lacks that change, in whichever
  // field.
  if (root.found == CauseKind::draw_changes_state && other.cause->restored_at >= seen.step.value_or(0))
    return true;
  return may_be_one_bug(seen, other.cause->finding);
}

// Returns the experiment whose cause explains this one's, or null. It prefers one that nothing explains in
// turn.
const Experiment* root_of(const Experiment& experiment, const std::vector<Experiment>& all, bool is_script) {
  const Experiment* root = nullptr;
  for (const Experiment& other : all) {
    if (!experiment.cause || !explains(other, experiment, is_script)) continue;
    const auto explains_other = [&](const Experiment& each) { return explains(each, other, is_script); };
    if (std::none_of(all.begin(), all.end(), explains_other)) return &other;
    if (root == nullptr) root = &other;
  }
  return root;
}

// A cause that no experiment brings about here is seen in the plain replay, at the failing step.
std::string debug_command(CauseKind kind, const Cause& cause, const Game& game, const Outcome& outcome) {
  if (is_scripted(outcome)) return advice_for_script(outcome, game, cause.finding.step);
  if (cause.conditions.empty() && !cause.is_between_steps && outcome.finding.actual_hash)
    return advice_after_why(outcome, game, std::nullopt);
  std::string command =
      fmt::format("{} --step {}", command_line("debug", game, outcome.recording),
                  cause.finding.step.value_or(cause.from.value_or(outcome.log->first_index)));
  command += field_option(cause.finding.fields);
  if (cause.from) command += fmt::format(" --from {}", *cause.from);
  if (!cause.conditions.empty()) command += " --under " + shell_word(cause.conditions);
  return cause.is_between_steps || kind == CauseKind::draw_changes_state ? command + " --early" : command;
}

void give_name(CauseKind kind, Cause& cause, Outcome& outcome) {
  cause.name = cause_name(kind);
  cause.fix = usual_fix(kind, outcome.actual.value_or(outcome.log->header));
  std::erase(outcome.check->ruled_out, cause.name);
  outcome.check->not_tried.erase(cause.name);
}

}  // namespace

bool may_be_one_bug(const Finding& a, const Finding& b) {
  const auto shares = [&b](const Difference& x) {
    return std::any_of(b.fields.begin(), b.fields.end(),
                       [&x](const Difference& y) { return x.path.general().overlaps(y.path.general()); });
  };
  return a.fields.empty() || b.fields.empty() || std::any_of(a.fields.begin(), a.fields.end(), shares);
}

bool is_of(const Cause& cause, CauseKind kind) { return cause.name == cause_name(kind); }

CauseKind kind_of(const Cause& cause) {
  auto kind = CauseKind{};
  while (!is_of(cause, kind)) kind = static_cast<CauseKind>(static_cast<int>(kind) + 1);
  return kind;
}

void drop_causes_of_other_languages(Outcome& outcome) {
  for (std::size_t i = 0; i < cause_kinds && outcome.log; ++i) {
    const auto kind = static_cast<CauseKind>(i);
    if (!can_have(kind, outcome.actual.value_or(outcome.log->header)))
      outcome.check->not_tried.erase(std::string(cause_name(kind)));
  }
}

bool has_cause(const CheckFacts& check, CauseKind kind) {
  return std::any_of(check.causes.begin(), check.causes.end(),
                     [kind](const Cause& cause) { return is_of(cause, kind); });
}

bool is_ruled_out(const CheckFacts& check, CauseKind kind) {
  return std::find(check.ruled_out.begin(), check.ruled_out.end(), cause_name(kind)) != check.ruled_out.end();
}

std::string hidden_by(CauseKind root) {
  return fmt::format("it cannot be told from a side effect of {}; fix that first", cause_name(root));
}

void add_cause(CauseKind kind, Cause cause, const Game& game, Outcome& outcome) {
  give_name(kind, cause, outcome);
  cause.debug = debug_command(kind, cause, game, outcome);
  if (cause.command.empty()) cause.command = cause.debug;
  outcome.check->causes.push_back(std::move(cause));
}

void rename_cause(CauseKind kind, Cause& cause, Outcome& outcome) {
  if (has_cause(*outcome.check, kind)) return;
  outcome.check->not_tried[cause.name] = hidden_by(kind);
  give_name(kind, cause, outcome);
}

void take_experiments(const std::vector<Experiment>& experiments, const Game& game,
                      std::optional<std::uint64_t> from, Outcome& outcome) {
  CheckFacts& check = *outcome.check;
  std::vector<const Experiment*> causes;
  for (const Experiment& experiment : experiments) {
    const std::string name(cause_name(experiment.kind));
    if (!experiment.obstacle.empty()) check.not_tried[name] = experiment.obstacle;
    if (const Experiment* root = root_of(experiment, experiments, is_scripted(outcome))) {
      check.not_tried[name] = hidden_by(root->found);
    } else if (experiment.cause) {
      causes.push_back(&experiment);
    } else if (experiment.obstacle.empty() && experiment.kind != CauseKind::unknown) {
      check.ruled_out.push_back(name);
    }
  }
  std::stable_sort(causes.begin(), causes.end(), [](const Experiment* a, const Experiment* b) {
    return std::pair(!a->cause->reproduces_log, position_of(a->cause->finding)) <
           std::pair(!b->cause->reproduces_log, position_of(b->cause->finding));
  });
  for (const Experiment* experiment : causes) {
    Cause cause = *experiment->cause;
    if (!cause.from) cause.from = from;
    cause.command = fmt::format("{} --only {}", command_line("check", game, outcome.recording),
                                cause_name(experiment->kind));
    add_cause(experiment->found, std::move(cause), game, outcome);
  }
}

bool is_excluded_by_log(std::string_view cause, const Outcome& outcome) {
  if (!outcome.actual) return false;
  const Header& logged = outcome.log->header;
  const auto agree_on = [&](const char* key) {
    return logged.build.contains(key) && logged.build.at(key) == Pairs(outcome.actual->build)[key];
  };
  if (cause == cause_name(CauseKind::cpu_math))
    return agree_on("libm_fingerprint") && agree_on("cpu_features");
  const auto is_about_locale = [](const Evidence& each) {
    return each.kind == "environment" && each.name.starts_with('L');
  };
  return cause == cause_name(CauseKind::locale) && agree_on("locale") && !logged.environment.empty() &&
         !outcome.actual->environment.empty() &&
         std::none_of(outcome.evidence.begin(), outcome.evidence.end(), is_about_locale);
}

void leave_room_for_player(Outcome& outcome) {
  CheckFacts& check = *outcome.check;
  std::erase_if(check.ruled_out, [&](const std::string& name) {
    if (is_excluded_by_log(name, outcome)) return false;
    check.not_tried[name] = "nothing showed here, but the log cannot rule it out for the player";
    return true;
  });
}

Question question_of(const Outcome& outcome) {
  Question question{outcome.finding};
  if (outcome.recovered.is_confirmed) question.failure.fields = outcome.recovered.fields;
  for (const Evidence& evidence : outcome.evidence) {
    if (evidence.kind == "files") question.differing_files.insert(evidence.name);
  }
  return question;
}

void add_unlogged_reads(const PinnedRun& run, Outcome& outcome) {
  std::vector<std::string> files = unlisted_among(run.files, outcome.log->header);
  std::erase_if(files, [](const std::string& file) {
    std::error_code ignored;
    return std::filesystem::is_directory(from_utf8(file), ignored);
  });
  for (std::string& file : files) file = shown_path(file);
  std::vector<std::string>& hints = outcome.check->hints;
  if (!files.empty()) {
    hints.push_back(
        fmt::format("the game opens or looks for {}, of which the log has no hash; name in {} those that "
                    "can change the simulation",
                    listed(files), is_scripted(outcome) ? "the option files" : "Options::files"));
  }
  const std::vector<std::string> variables = unlogged_variables(run);
  // A script's own reads cannot be told from the many of its interpreter and its libraries.
  if (!variables.empty() && !is_scripted(outcome) && is_failure(outcome.finding.verdict))
    hints.push_back(
        fmt::format("the game reads {} from the environment, which the player may have set otherwise",
                    listed(variables)));
}

std::string libm_setting(std::uint64_t step) { return fmt::format(",libm_step={}", step + 1); }

std::vector<CallSite> libm_calls_in(PinnedRunner& runner, const Path& log, std::uint64_t step) {
  Request request = replay_request(log);
  request.keep_going = true;
  request.start_from = step - std::min(step, long_log_steps);
  request.stop_before = step + 1;
  return locate(runner.run(request, {.probe = libm_setting(step)}).sites);
}

void name_libm_calls(const std::vector<CallSite>& calls, std::uint64_t step,
                     std::vector<std::string>& hints) {
  for (const CallSite& site : calls)
    hints.push_back(fmt::format("libm is a suspect: step {} calls {}", step, site.describe()));
}

}  // namespace steplog::cli
