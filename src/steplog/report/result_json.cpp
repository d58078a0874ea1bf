#include "steplog/report/result_json.hpp"

#include <nlohmann/json.hpp>

#include "steplog/report/builds.hpp"
#include "steplog/report/difference_json.hpp"
#include "steplog/report/plots.hpp"
#include "steplog/report/time_json.hpp"
#include "steplog/session/describe_input.hpp"

namespace steplog::detail {
namespace {

Json or_null(const std::optional<std::uint64_t>& number) { return number ? to_json(*number) : Json(); }

Json fields_json(const Finding& finding) {
  Json fields = Json::array();
  for (const auto* list : {&finding.layout, &finding.fields}) {
    for (const Difference& difference : *list) fields.push_back(difference_json(difference));
  }
  return fields;
}

Json unhashed_json(const Finding& finding) {
  Json fields = Json::array();
  for (const EarlyDifference& early : finding.unhashed) {
    fields.push_back(difference_json(early.difference));
    fields.back()["step"] = or_null(early.step);
  }
  return fields;
}

Json inputs_json(const std::vector<InputRun>& runs) {
  Json inputs = Json::array();
  for (const InputRun& run : runs) {
    const Tree input(run.input);
    inputs.push_back({{"from", to_json(run.first)},
                      {"to", to_json(run.last)},
                      {"input", to_json(input.root())},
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
          {"sites", sites},
          {"fix", cause.fix},
          {"command", cause.command}};
}

void add_check(const Outcome& outcome, Json& result) {
  result["findings"] = Json::array();
  for (const Cause& cause : outcome.causes) {
    result["causes"].push_back(cause.name);
    result["findings"].push_back(cause_json(cause));
  }
  result["ruled_out"] = outcome.ruled_out;
  result["not_tried"] = outcome.not_tried;
}

std::string base64(ByteSpan bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < count; ++i) group |= std::uint32_t{bytes[at + i]} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[(group >> (18 - 6 * i)) & 63U] : '=';
  }
  return text;
}

Json death_json(const Death& death) {
  const bool signalled = death.exit && death.exit->signal != 0;
  return {{"signal", signalled ? Json(death.exit->signal) : Json()},
          {"exit_code", death.exit && !signalled ? Json(death.exit->code) : Json()},
          {"inside_step", death.inside_step},
          {"error_output", death.error_output}};
}

}  // namespace

Json result_json(const Outcome& outcome) {
  const Finding& finding = outcome.finding;
  Json result{{"recording", outcome.recording}};
  if (!outcome.other.empty()) result["other"] = outcome.other;
  result.update(Json{{"verdict", to_string(finding.verdict)},
                     {"message", finding.message},
                     {"steps_checked", to_json(finding.steps_checked)},
                     {"hashes_checked", to_json(finding.hashes_checked)},
                     {"step", or_null(finding.step)},
                     {"shift", outcome.slips.empty() ? Json() : Json(outcome.slips[0].shift)},
                     {"causes", Json::array()},
                     {"fields", fields_json(finding)}});
  if (finding.unlisted_fields != 0) result["unlisted_fields"] = to_json(finding.unlisted_fields);
  if (finding.earliest_step && finding.step)
    result["step_range"] = {to_json(*finding.earliest_step), to_json(*finding.step)};
  if (!finding.stages.empty()) result["stages"] = finding.stages;
  for (const Slip& slip : outcome.slips) result["slips"].push_back(slip_json(slip));
  for (const Drift& drift : outcome.drifts) result["drifts"].push_back(drift_json(drift));
  if (finding.expected_hash) result["expected_hash"] = hex(*finding.expected_hash);
  if (finding.actual_hash) result["actual_hash"] = hex(*finding.actual_hash);
  if (!finding.unhashed.empty()) result["unhashed"] = unhashed_json(finding);
  if (!outcome.inputs.empty()) result["inputs"] = inputs_json(outcome.inputs);
  if (outcome.death) result["process"] = death_json(*outcome.death);
  if (!outcome.other.empty()) result["rejoins"] = or_null(outcome.rejoins);
  if (outcome.expected) {
    result["game"] = outcome.expected->game;
    result["tags"] = outcome.expected->tags;
    result["first_step"] = to_json(outcome.first_index);
    result["end_step"] = or_null(outcome.end_index);
    if (outcome.actual) result["builds"] = builds_json(*outcome.expected, *outcome.actual);
  }
  if (!outcome.causes.empty() || !outcome.ruled_out.empty() || !outcome.not_tried.empty())
    add_check(outcome, result);
  if (!outcome.build.empty()) result["build"] = outcome.build;
  if (!outcome.build.empty() || !outcome.other.empty()) result["odd_one_out"] = outcome.odd_one_out;
  if (!outcome.frame.empty()) result["frame"] = outcome.frame;
  if (!outcome.run_log.empty()) result["run_log"] = outcome.run_log;
  for (const auto& [role, png] : outcome.pictures) result["pictures"][role] = base64(png);
  for (const Plot& plot : outcome.plots) result["plots"].push_back(plot_json(plot));
  if (outcome.renewed) result["changed"] = *outcome.renewed;
  result["notes"] = outcome.notes;
  result["warnings"] = finding.warnings;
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

std::string serialize(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace steplog::detail
