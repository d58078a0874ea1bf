#include "cli/report/text.hpp"

#include <nlohmann/json.hpp>

#include "cli/report/cause_json.hpp"
#include "cli/report/layout_json.hpp"
#include "cli/report/line_json.hpp"
#include "cli/report/result_json.hpp"
#include "cli/report/time_json.hpp"
#include "log/language.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t max_rows = 20;

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string table(std::string_view title, const Rows& rows, Style style) {
  if (rows.empty()) return "";
  constexpr std::size_t widest_aligned = 40;
  std::size_t width = 0;
  for (const auto& row : rows)
    width = std::max(width, row.second.empty() ? 0 : std::min(row.first.size(), widest_aligned));
  std::string text = fmt::format("  {}\n", style.dim(title));
  for (const auto& [left, right] : rows) {
    text +=
        right.empty() ? fmt::format("    {}\n", left) : fmt::format("    {:<{}}  {}\n", left, width, right);
  }
  return text;
}

Rows field_rows(const Json& fields, std::uint64_t unlisted = 0) {
  Rows rows;
  for (std::size_t i = 0; i < std::min(fields.size(), max_rows); ++i) {
    rows.emplace_back(plain(fields[i].at("path")), plain(fields[i].at("summary")));
  }
  const std::uint64_t more = fields.size() - rows.size() + unlisted;
  if (more != 0) rows.emplace_back(fmt::format("and {} more", more), "");
  return rows;
}

std::string layout_text(const Json& result, Style style) {
  if (!result.contains("layout")) return "";
  std::string text = table("changes of layout:", field_rows(result.at("layout")), style);
  if (const std::string compared = compared_fields(result); !compared.empty())
    text += fmt::format("  {}{}\n", style.dim("compared: "), compared);
  return text + table("not compared:", field_rows(uncompared_fields(result)), style);
}

std::string fields_text(const Json& result, Style style) {
  const Json fields = differing_fields(result);
  Rows rows = field_rows(fields, whole_number(result.value("unlisted_fields", Json(0U))).value_or(0));
  const bool by_fingerprint = !fields.empty() && fields[0].at("change") == "fingerprint";
  if (by_fingerprint && rows.size() > 1 && FieldPath(rows[0].first).is_size()) {
    rows[0].second = "a list of another size changes all its fields too";
  }
  if (fields.empty() && result.contains("actual_hash") && !result.contains("layout")) {
    return fmt::format("  expected hash {}, actual {}; the log has nothing finer to name the field by\n",
                       plain(result.value("expected_hash", Json(""))), plain(result.at("actual_hash")));
  }
  return table(fmt::format("{}fields that differ{}:", result.contains("layout") ? "shared " : "",
                           by_fingerprint ? ", by their fingerprints" : ""),
               rows, style);
}

// Values that are confirmed are all that differs, so they take the place of the bare paths.
std::string differences_text(const Json& result, Style style) {
  const Json recovered = result.value("recovered", Json::array());
  return (has_confirmed_values(result) ? "" : fields_text(result, style)) +
         table(fmt::format("{}:", recovered_title(result)), field_rows(recovered), style);
}

std::string evidence_text(const Json& result, Style style) {
  const Json all = result.value("evidence", Json::array());
  Rows rows;
  for (std::size_t i = 0; i < std::min(all.size(), max_rows); ++i)
    rows.emplace_back(plain(all[i].at("summary")), "");
  if (all.size() > max_rows) rows.emplace_back(fmt::format("and {} more", all.size() - max_rows), "");
  return table(result.contains("other") ? "evidence in the logs:" : "evidence in the log:", rows, style);
}

std::string unhashed_text(const Json& result, Style style) {
  Rows rows;
  for (const Json& field : result.value("unhashed", Json::array())) {
    const std::string when =
        field.at("step").is_null() ? "from the start" : "by step " + plain(field.at("step"));
    rows.emplace_back(plain(field.at("path")), fmt::format("{}: {}", when, plain(field.at("summary"))));
  }
  return table("saved but unhashed fields that differ, and may be the cause:", rows, style);
}

std::string inputs_text(const Json& result, Style style) {
  Rows rows;
  for (const Json& run : result.value("inputs", Json::array())) {
    const bool single = run.at("from") == run.at("to");
    rows.emplace_back(
        single ? plain(run.at("to")) : fmt::format("{}-{}", plain(run.at("from")), plain(run.at("to"))),
        plain(run.at("summary")));
  }
  return table("inputs leading up to it:", rows, style);
}

std::string builds_text(const Json& result, Style style) {
  if (!result.contains("builds")) return "";
  const Json& builds = result.at("builds");
  const bool is_diff = result.contains("other");
  const bool has_two_builds = result.contains("compared_with");
  const std::string expected_side = is_diff          ? "in A"
                                    : has_two_builds ? "in " + plain(result.at("compared_with"))
                                                     : "recorded";
  const std::string actual_side = is_diff          ? "in B"
                                  : has_two_builds ? "in " + plain(result.at("build"))
                                                   : "now";
  const bool passed = verdict_of(result) == Verdict::match;
  Rows rows;
  for (const Json& difference : builds.at("differences")) {
    rows.emplace_back(plain(difference.at("key")),
                      fmt::format("{} {}, {} {}", plain(difference.at("expected")), expected_side,
                                  plain(difference.at("actual")), actual_side));
    if (!passed && !plain(difference.at("hint")).empty())
      rows.emplace_back("", style.dim(plain(difference.at("hint"))));
  }
  if (!rows.empty() || passed)
    return table(passed ? "note: the builds differ:" : "the builds differ:", rows, style);
  const auto fact = [&](const char* key) { return plain(builds.at("expected").value(key, Json("unknown"))); };
  // An interpreter's own name gives its language and version already.
  const std::string library = fact("standard_library");
  const bool is_interpreter = detail::is_scripted(detail::language_of_library(library));
  return fmt::format("  both builds: {}, {}{}, the same float fingerprints\n", fact("compiler"),
                     is_interpreter ? "" : library + ", ", fact("cpu"));
}

std::string source_rows(const Json& line, Style style) {
  std::string text;
  const std::vector<SourceRow> rows = source_around(line, 1);
  for (const SourceRow& row : rows) {
    const std::string shown = fmt::format("{} {:>{}} | {}", row.is_blamed ? '>' : ' ', row.number,
                                          std::to_string(rows.back().number).size(), row.text);
    const std::string_view trimmed = std::string_view(shown).substr(0, shown.find_last_not_of(' ') + 1);
    text += fmt::format("      {}\n", row.is_blamed ? std::string(trimmed) : style.dim(trimmed));
  }
  return text;
}

// The callers of the first line are shown too, since that may be in a helper that all the game uses.
std::string lines_text(const Json& lines, const std::string& proof, Style style) {
  constexpr std::size_t max_callers = 3;
  std::string text;
  for (const Json& line : lines) {
    text += fmt::format("    {} {}\n", style.dim(fmt::format("{:<9}", plain(line.at("label")))),
                        style.bold(short_place(line)));
    if (const std::string evidence = evidence_to_show(line, proof); !evidence.empty())
      text += fmt::format("      {}\n", evidence);
    text += source_rows(line, style);
    const Json& stack = line.at("stack");
    for (std::size_t i = 0; i < std::min(stack.size(), &line == &lines.front() ? max_callers : 0); ++i)
      text += fmt::format("      {}\n", style.dim("called from " + short_place(stack[i])));
  }
  if (const std::string debug = first_debug_command(lines); !debug.empty())
    text += fmt::format("    {}{}\n", style.dim("stop:  "), debug);
  return text;
}

std::string finding_text(const Json& finding, const Json& result, Style style) {
  constexpr std::size_t max_fields = 6;
  std::string text = fmt::format("  {}{}: {}\n", style.paint("1;31", plain(finding.at("cause"))),
                                 finding.value("confirmed", true) ? "" : " (likely, but not confirmed)",
                                 plain(finding.at("evidence")));
  const std::string proof = plain(finding.value("proof", Json("")));
  if (!proof.empty()) text += fmt::format("    {}\n", proof);
  std::size_t files_shown = 0;
  for (const Json& evidence : result.value("evidence", Json::array())) {
    const std::string summary = plain(evidence.at("summary"));
    const bool is_about_it = evidence.at("kind") == "files" && finding.at("cause") == "files";
    if (is_about_it && text.find(summary) == std::string::npos && ++files_shown <= max_fields)
      text += fmt::format("    {}{}\n", style.dim("log:   "), summary);
  }
  const Json fields = fields_to_show(finding, result);
  for (std::size_t i = 0; i < std::min(fields.size(), max_fields); ++i) {
    text += fmt::format("    {}  {}\n", plain(fields[i].at("path")), plain(fields[i].at("summary")));
  }
  if (fields.size() > max_fields) text += fmt::format("    and {} more fields\n", fields.size() - max_fields);
  for (const Json& site : finding.at("sites"))
    text += fmt::format("    {}{}\n", style.dim("from:  "), plain(site.at("summary")));
  text += lines_text(finding.value("lines", Json::array()), proof, style);
  text += fmt::format("    {}{}\n", style.dim("fix:   "), plain(finding.at("fix")));
  if (finding.at("command") == result.value("next", Json())) return text;
  return fmt::format("{}    {}{}\n", text, style.dim("again: "), plain(finding.at("command")));
}

std::string check_text(const Json& result, Style style) {
  std::string text;
  for (const Json& finding : result.value("findings", Json::array()))
    text += finding_text(finding, result, style);
  if (const Json lines = lines_of_no_cause(result); !lines.empty())
    text += fmt::format("  {}\n{}", style.dim("lines that have a part in it:"), lines_text(lines, "", style));
  if (!result.contains("findings")) return text;
  for (const Json& hint : result.value("hints", Json::array()))
    text += fmt::format("  {}{}\n", style.bold("hint: "), plain(hint));
  std::vector<std::string> ruled_out;
  for (const Json& name : result.at("ruled_out")) ruled_out.push_back(plain(name));
  if (!ruled_out.empty()) text += fmt::format("  no sign of: {}\n", fmt::join(ruled_out, ", "));
  Rows rows;
  for (const auto& [names, reason] : untried_by_reason(result))
    rows.emplace_back(fmt::format("{}: {}", names, reason), "");
  return text + table("not tried, or not ruled out:", rows, style);
}

std::string stack_text(const Json& result, Style style) {
  constexpr std::size_t max_frames = 12;
  const Json stack = process_part(result, "stack", Json::array());
  Rows rows;
  auto frame = stack.begin();
  while (frame != stack.end() && rows.size() < max_frames) {
    const auto other = std::find_if(frame, stack.end(), [&](const Json& next) { return next != *frame; });
    rows.emplace_back(plain(frame->at("function")),
                      place_of_frame(*frame) + (other - frame > 1 ? " (calling itself)" : ""));
    frame = other;
  }
  if (frame != stack.end()) rows.emplace_back("and more frames", "");
  return table("its stack:", rows, style);
}

std::string output_text(const Json& result, const char* key, std::string_view title, Style style) {
  constexpr std::size_t max_lines = 15;
  const auto output = process_part(result, key, "").get<std::string>();
  Rows rows;
  for (std::size_t at = 0; at < output.size();) {
    const std::size_t end = std::min(output.find('\n', at), output.size());
    rows.emplace_back("| " + printable(output.substr(at, end - at)), "");
    if (rows.size() > max_lines) rows.erase(rows.begin());
    at = end + 1;
  }
  return table(title, rows, style);
}

}  // namespace

std::string Style::paint(std::string_view code, std::string_view text) const {
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string plain(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : json_text(value));
}

Json process_part(const Json& result, const char* key, const Json& otherwise) {
  return result.contains("process") ? result.at("process").value(key, otherwise) : otherwise;
}

std::string place_of_frame(const Json& frame) {
  return frame.at("line") == 0 ? "" : fmt::format("{}:{}", plain(frame.at("file")), plain(frame.at("line")));
}

std::string_view label_of(const Json& result) {
  if (!result.contains("changed")) return to_string(verdict_of(result));
  return result.at("changed") == true ? "changed" : "unchanged";
}

std::string subject_of(const Json& result) {
  if (result.contains("frame")) return plain(result.at("frame"));
  const std::string recording = plain(result.at("recording"));
  if (result.contains("other")) return fmt::format("A {}, B {}", recording, plain(result.at("other")));
  return result.contains("build") ? fmt::format("{} in {}", recording, plain(result.at("build"))) : recording;
}

std::string headline(const Json& result) {
  const auto count = [&](const char* key) { return whole_number(result.at(key)).value_or(0); };
  const std::string compared = fmt::format("{}, {} compared", counted(count("steps_checked"), "step"),
                                           counted(count("hashes_checked"), "hash", "hashes"));
  std::string message = plain(result.at("message"));
  // A report's `message` often begins with the name of the recording, which its reader has just been shown.
  if (const std::string name = plain(result.at("recording")) + ": ";
      message.starts_with(name) && !result.contains("other")) {
    message.erase(0, name.size());
  }
  if (verdict_of(result) == Verdict::incomplete)
    return fmt::format("{}, but {}{}", compared,
                       message.starts_with("incomplete") && !result.contains("other") ? "it is " : "",
                       message);
  if (message.empty() && result.contains("layout") && result.contains("common_fields"))
    return plain(result.at("common_fields").at("summary"));
  return message.empty() ? compared : message;
}

std::string result_text(const Json& result, Style style) {
  const Verdict verdict = verdict_of(result);
  const char* color = verdict == Verdict::match ? "1;32" : verdict == Verdict::incomplete ? "1;33" : "1;31";
  std::string text =
      fmt::format("{}  {}: {}\n", style.paint(color, label_of(result)), subject_of(result), headline(result));
  if (has_own_fields(result)) text += layout_text(result, style) + differences_text(result, style);
  if (result.at("causes").empty()) {
    for (const std::string& line : time_summaries(result)) text += fmt::format("  {}\n", style.bold(line));
    if (verdict != Verdict::match) text += unhashed_text(result, style);
    text += evidence_text(result, style);
    if (verdict != Verdict::match) text += inputs_text(result, style);
    if (verdict == Verdict::match || is_failure(verdict)) text += builds_text(result, style);
  } else if (verdict == Verdict::crashed || verdict == Verdict::timed_out) {
    text += inputs_text(result, style);
  }
  text += check_text(result, style);
  text += stack_text(result, style) + output_text(result, "output", "the end of its output:", style) +
          output_text(result, "error_output", "the end of its error output:", style);
  for (const Json& note : result.at("notes")) text += fmt::format("  {}\n", plain(note));
  for (const Json& warning : result.at("warnings"))
    text += fmt::format("  {}{}\n", style.paint("33", "warning: "), plain(warning));
  if (result.contains("next")) text += fmt::format("  next: {}\n", style.bold(plain(result.at("next"))));
  return text;
}

std::string tally_text(const Json& report) {
  std::map<std::pair<Verdict, std::string_view>, std::uint64_t> counts;
  for (const Json& result : report.at("results")) ++counts[{verdict_of(result), label_of(result)}];
  const Json first = report.at("results").empty() ? Json() : report.at("results")[0];
  const char* noun = first.contains("build") ? "build" : first.contains("frame") ? "frame" : "recording";
  const std::string total = counted(report.at("results").size(), noun);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", count, kind.second));
  return parts.empty() ? total : fmt::format("{}: {}", total, fmt::join(parts, ", "));
}

}  // namespace steplog::cli
