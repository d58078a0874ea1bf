#include "cli/report/result_json.hpp"

#include <cereal/external/base64.hpp>
#include <nlohmann/json.hpp>

#include "cli/report/builds.hpp"
#include "cli/report/difference_json.hpp"
#include "cli/report/layout_json.hpp"
#include "cli/report/line_json.hpp"
#include "cli/report/plots.hpp"
#include "cli/report/time_json.hpp"
#include "run/describe_input.hpp"
#include "value/describe.hpp"

namespace steplog::cli {
namespace {

Json or_null(const std::optional<std::uint64_t>& number) { return number ? to_json(*number) : Json(); }

Json fields_json(const Finding& finding) {
  Json fields = Json::array();
  for (const Difference& difference : finding.layout) fields.push_back(difference_json(difference));
  for (const LayoutChange& change : finding.layout_changes) {
    const auto has_its_path = [&change](const Difference& field) { return field.path == change.path; };
    if (!finding.coverage && !change.is_of_input && change.kind <= LayoutChange::Kind::type &&
        std::none_of(finding.layout.begin(), finding.layout.end(), has_its_path))
      fields.push_back(layout_change_json(change));
  }
  for (const Difference& difference : finding.fields) fields.push_back(difference_json(difference));
  return fields;
}

void add_layout(const Outcome& outcome, Json& result) {
  for (const LayoutChange& change : outcome.finding.layout_changes)
    result["layout"].push_back(layout_change_json(change));
  const Finding& shared = outcome.shared ? *outcome.shared : outcome.finding;
  if (!shared.coverage) return;
  result["common_fields"] = coverage_json(shared);
  result["common_fields"]["fields"] = fields_json(shared);
}

Json unhashed_json(const Finding& finding) {
  Json fields = Json::array();
  for (const EarlyDifference& early : finding.unhashed) {
    fields.push_back(difference_json(early.difference));
    fields.back()["step"] = or_null(early.step);
  }
  return fields;
}

Json differences_json(const std::vector<Difference>& differences) {
  Json fields = Json::array();
  for (const Difference& difference : differences) fields.push_back(difference_json(difference));
  return fields;
}

void add_recovered(const Outcome& outcome, Json& result) {
  const Recovery& recovered = outcome.recovered;
  if (recovered.fields.empty()) return;
  for (const Difference& difference : recovered.fields) {
    Json& field = result["recovered"].emplace_back(difference_json(difference));
    if (const auto remark = recovered.remarks.find(difference.path); remark != recovered.remarks.end())
      field["summary"] =
          difference.change == Change::inserted
              ? fmt::format("{}, which here is {}", remark->second, describe(Tree(difference.actual).root()))
              : fmt::format("{}: {}", remark->second, field["summary"].get<std::string>());
  }
  if (outcome.shows_recovered_as_fields) result["fields"] = result["recovered"];
  for (Json& field : result["recovered"]) field["confirmed"] = recovered.is_confirmed;
}

Json evidence_json(const Evidence& evidence) {
  Json json{{"kind", evidence.kind}, {"summary", evidence.summary}};
  if (!evidence.name.empty()) json["name"] = evidence.name;
  if (evidence.step)
    json.update(Json{{"step", to_json(*evidence.step)}, {"fields", differences_json(evidence.fields)}});
  return json;
}

Json inputs_json(const std::vector<InputRun>& runs) {
  Json inputs = Json::array();
  for (const InputRun& run : runs) {
    const Tree input(run.input);
    inputs.push_back({{"from", to_json(run.first)},
                      {"to", to_json(run.last)},
                      {"input", json_or_summary(input.root())},
                      {"summary", describe_input(input.root())}});
  }
  return inputs;
}

Json cause_json(const Cause& cause) {
  Json sites = Json::array();
  for (const CallSite& site : cause.sites) {
    sites.push_back({{"call", site.call},
                     {"function", site.function},
                     {"file", site.file},
                     {"line", site.line},
                     {"summary", site.describe()}});
  }
  return {{"cause", cause.name},
          {"step", or_null(cause.finding.step)},
          {"restored_at", or_null(cause.restored_at)},
          {"fields", fields_json(cause.finding)},
          {"evidence", cause.evidence},
          {"proof", cause.proof},
          {"sites", sites},
          {"lines", lines_json(cause.lines)},
          {"fix", cause.fix},
          {"command", cause.command},
          {"debug", cause.debug},
          {"confirmed", cause.is_confirmed},
          {"reproduces_log", cause.reproduces_log}};
}

void add_check(const CheckFacts& check, Json& result) {
  if (const std::vector<BlamedLine> lines = best_lines(check); !lines.empty())
    result["lines"] = lines_json(lines);
  if (check.causes.empty() && check.ruled_out.empty() && check.not_tried.empty()) return;
  result["findings"] = Json::array();
  for (const Cause& cause : check.causes) {
    result["causes"].push_back(cause.name);
    result["findings"].push_back(cause_json(cause));
  }
  result["ruled_out"] = check.ruled_out;
  result["not_tried"] = check.not_tried;
  result["hints"] = check.hints;
}

void add_slips_and_drifts(const DiffFacts& diff, Json& result) {
  for (const Slip& slip : diff.slips) result["slips"].push_back(slip_json(slip));
  for (const Drift& drift : diff.drifts) result["drifts"].push_back(drift_json(drift));
}

void add_log(const LogFacts& log, const std::optional<Header>& actual, Json& result) {
  result["game"] = log.header.game;
  result["tags"] = log.header.tags;
  result["first_step"] = to_json(log.first_index);
  result["end_step"] = or_null(log.end_index);
  if (actual) result["builds"] = builds_json(log.header, *actual);
}

void add_attachments(const Attachments& attachments, Json& result) {
  if (!attachments.run_log.empty()) result["run_log"] = attachments.run_log;
  for (const auto& [role, png] : attachments.pictures)
    result["pictures"][role] = cereal::base64::encode(png.data(), png.size());
  for (const Plot& plot : attachments.plots) result["plots"].push_back(plot_json(plot));
}

Json symptom_json(const Symptom& symptom) {
  return {{"kind", Symptom::kind_names.at(static_cast<std::size_t>(symptom.kind))},
          {"summary", symptom.summary},
          {"details", symptom.details},
          {"fields", symptom.fields}};
}

Json death_json(const Death& death) {
  const bool signalled = death.exit && death.exit->signal != 0;
  constexpr std::size_t max_frames = 64;
  const Json stack = stack_json(std::span(death.stack).first(std::min(death.stack.size(), max_frames)));
  return {{"signal", signalled ? Json(death.exit->signal) : Json()},
          {"exit_code", death.exit && !signalled ? Json(death.exit->code) : Json()},
          {"inside_step", death.inside_step},
          {"stack", stack},
          {"output", death.output},
          {"error_output", death.error_output}};
}

}  // namespace

Json result_json(const Outcome& outcome) {
  const Finding& finding = outcome.finding;
  const std::optional<DiffFacts>& diff = outcome.diff;
  Json result{{"recording", outcome.recording}};
  if (diff) result["other"] = diff->other;
  result.update(Json{{"verdict", to_string(finding.verdict)},
                     {"message", finding.message},
                     {"steps_checked", to_json(finding.steps_checked)},
                     {"hashes_checked", to_json(finding.hashes_checked)},
                     {"step", or_null(finding.step)},
                     {"shift", diff && !diff->slips.empty() ? Json(diff->slips[0].shift) : Json()},
                     {"causes", Json::array()},
                     {"fields", fields_json(finding)}});
  add_recovered(outcome, result);
  if (finding.unlisted_fields != 0) result["unlisted_fields"] = to_json(finding.unlisted_fields);
  if (finding.earliest_step && finding.step)
    result["step_range"] = {to_json(*finding.earliest_step), to_json(*finding.step)};
  if (!finding.stages.empty()) result["stages"] = finding.stages;
  add_layout(outcome, result);
  if (diff) add_slips_and_drifts(*diff, result);
  if (finding.expected_hash) result["expected_hash"] = hex(*finding.expected_hash);
  if (finding.actual_hash) result["actual_hash"] = hex(*finding.actual_hash);
  if (!finding.unhashed.empty()) result["unhashed"] = unhashed_json(finding);
  for (const Evidence& evidence : outcome.evidence) result["evidence"].push_back(evidence_json(evidence));
  if (outcome.log && !outcome.log->inputs.empty()) result["inputs"] = inputs_json(outcome.log->inputs);
  if (outcome.death) result["process"] = death_json(*outcome.death);
  if (diff) result["rejoins"] = or_null(diff->rejoins);
  if (outcome.log) add_log(*outcome.log, outcome.actual, result);
  if (outcome.check) add_check(*outcome.check, result);
  if (outcome.check && !outcome.check->build.empty()) {
    result["build"] = outcome.check->build;
    result["odd_one_out"] = outcome.check->odd_one_out;
    if (!outcome.check->compared_with.empty()) result["compared_with"] = outcome.check->compared_with;
  }
  if (diff) result["odd_one_out"] = diff->odd_one_out;
  if (outcome.symptom) result["symptom"] = symptom_json(*outcome.symptom);
  if (!outcome.frame.empty()) result["frame"] = outcome.frame;
  add_attachments(outcome.attachments, result);
  if (outcome.renewed) result["changed"] = *outcome.renewed;
  result["notes"] = outcome.notes;
  result["warnings"] = Json::array();
  for (const Warning& warning : finding.warnings) result["warnings"].push_back(warning.text);
  if (!outcome.next.empty()) result["next"] = outcome.next;
  result["seconds"] = std::round(outcome.seconds * 1000) / 1000;
  return result;
}

Json report_json(Json results) {
  Verdict worst = results.empty() ? Verdict::error : Verdict::match;
  for (const Json& result : results) worst = worse(worst, verdict_of(result));
  return {{"verdict", to_string(worst)}, {"results", std::move(results)}};
}

Json error_json(Verdict verdict, std::string_view message) {
  return {{"verdict", to_string(verdict)}, {"results", Json::array()}, {"message", message}};
}

Verdict verdict_of(const Json& result) {
  return parse_verdict(result.at("verdict").get<std::string>()).value_or(Verdict::error);
}

bool passes(const Json& result, bool allow_incomplete) {
  const Verdict verdict = verdict_of(result);
  return verdict == Verdict::match || (verdict == Verdict::incomplete && allow_incomplete &&
                                       whole_number(result.at("hashes_checked")).value_or(0) != 0);
}

int exit_code_of(const Json& report, bool allow_incomplete) {
  const Json& results = report.at("results");
  const bool all_pass = std::all_of(results.begin(), results.end(),
                                    [&](const Json& result) { return passes(result, allow_incomplete); });
  return all_pass && !results.empty() ? 0 : exit_code(verdict_of(report));
}

std::string json_document(const Json& json) { return json_text(json, 2) + '\n'; }

}  // namespace steplog::cli
