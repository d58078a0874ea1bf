#include "steplog/report/text.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "steplog/report/result_json.hpp"
#include "steplog/report/time_json.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t max_rows = 20;

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string table(std::string_view title, const Rows& rows, Style style) {
  if (rows.empty()) return "";
  constexpr std::size_t widest_aligned = 40;
  std::size_t width = 0;
  for (const auto& row : rows)
    width = std::max(width, row.second.empty() ? 0 : std::min(row.first.size(), widest_aligned));
  std::string text = cat("  ", style.dim(title), '\n');
  for (const auto& [left, right] : rows) {
    text += right.empty() ? cat("    ", left, '\n') : fmt::format("    {:<{}}  {}\n", left, width, right);
  }
  return text;
}

std::string fields_text(const Json& result, Style style) {
  const Json& fields = result.at("fields");
  Rows rows;
  for (std::size_t i = 0; i < std::min(fields.size(), max_rows); ++i) {
    rows.emplace_back(plain(fields[i].at("path")), plain(fields[i].at("summary")));
  }
  const std::uint64_t more =
      fields.size() - rows.size() + whole_number(result.value("unlisted_fields", Json(0U))).value_or(0);
  if (more != 0) rows.emplace_back(cat("and ", more, " more"), "");
  const bool by_fingerprint = !fields.empty() && fields[0].at("change") == "fingerprint";
  if (by_fingerprint && rows.size() > 1 && rows[0].first.ends_with("size")) {
    rows[0].second = "a list of another size changes all its fields too";
  }
  if (fields.empty() && result.contains("actual_hash")) {
    return cat("  expected hash ", plain(result.value("expected_hash", Json(""))), ", actual ",
               plain(result.at("actual_hash")), "; the log has nothing finer to name the field by\n");
  }
  return table(by_fingerprint ? "fields that differ, by their fingerprints:" : "fields that differ:", rows,
               style);
}

std::string unhashed_text(const Json& result, Style style) {
  Rows rows;
  for (const Json& field : result.value("unhashed", Json::array())) {
    const std::string when =
        field.at("step").is_null() ? "from the start" : "by step " + plain(field.at("step"));
    rows.emplace_back(plain(field.at("path")), cat(when, ": ", plain(field.at("summary"))));
  }
  return table("saved but unhashed fields that differ, and may be the cause:", rows, style);
}

std::string inputs_text(const Json& result, Style style) {
  Rows rows;
  for (const Json& run : result.value("inputs", Json::array())) {
    const bool single = run.at("from") == run.at("to");
    rows.emplace_back(single ? plain(run.at("to")) : cat(plain(run.at("from")), '-', plain(run.at("to"))),
                      plain(run.at("summary")));
  }
  return table("inputs leading up to it:", rows, style);
}

std::string builds_text(const Json& result, Style style) {
  if (!result.contains("builds")) return "";
  const Json& builds = result.at("builds");
  const bool is_diff = result.contains("other");
  const bool passed = verdict_of(result) == Verdict::match;
  Rows rows;
  for (const Json& difference : builds.at("differences")) {
    rows.emplace_back(plain(difference.at("key")),
                      cat(plain(difference.at("expected")), is_diff ? " in A, " : " recorded, ",
                          plain(difference.at("actual")), is_diff ? " in B" : " now"));
    if (!passed && !plain(difference.at("hint")).empty())
      rows.emplace_back("", style.dim(plain(difference.at("hint"))));
  }
  if (!rows.empty() || passed)
    return table(passed ? "note: the builds differ:" : "the builds differ:", rows, style);
  const auto fact = [&](const char* key) { return plain(builds.at("expected").value(key, Json("unknown"))); };
  return cat("  both builds: ", fact("compiler"), ", ", fact("standard_library"), ", ", fact("cpu"),
             ", the same float fingerprints\n");
}

std::string finding_text(const Json& finding, Style style) {
  constexpr std::size_t max_fields = 6;
  std::string text =
      cat("  ", style.paint("1;31", plain(finding.at("cause"))), ": ", plain(finding.at("evidence")), '\n');
  const Json& fields = finding.at("fields");
  for (std::size_t i = 0; i < std::min(fields.size(), max_fields); ++i) {
    text += cat("    ", plain(fields[i].at("path")), "  ", plain(fields[i].at("summary")), '\n');
  }
  if (fields.size() > max_fields) text += cat("    and ", fields.size() - max_fields, " more fields\n");
  for (const Json& site : finding.at("sites"))
    text += cat("    ", style.dim("from:  "), plain(site.at("summary")), '\n');
  return cat(text, "    ", style.dim("fix:   "), plain(finding.at("fix")), "\n    ", style.dim("again: "),
             plain(finding.at("command")), '\n');
}

std::string check_text(const Json& result, Style style) {
  if (!result.contains("findings")) return "";
  std::string text;
  for (const Json& finding : result.at("findings")) text += finding_text(finding, style);
  std::string_view lead = "  no sign of: ";
  for (const Json& name : result.at("ruled_out")) text += cat(std::exchange(lead, ", "), plain(name));
  if (!result.at("ruled_out").empty()) text += '\n';
  Rows rows;
  for (const auto& untried : result.at("not_tried").items())
    rows.emplace_back(printable(untried.key()), plain(untried.value()));
  return text + table("not tried:", rows, style);
}

std::string error_output_text(const Json& result, Style style) {
  constexpr std::size_t max_lines = 15;
  const std::string output =
      result.contains("process") ? result.at("process").at("error_output").get<std::string>() : "";
  Rows rows;
  for (std::size_t at = 0; at < output.size();) {
    const std::size_t end = std::min(output.find('\n', at), output.size());
    rows.emplace_back("| " + printable(output.substr(at, end - at)), "");
    if (rows.size() > max_lines) rows.erase(rows.begin());
    at = end + 1;
  }
  return table("the end of its error output:", rows, style);
}

}  // namespace

std::string Style::paint(std::string_view code, std::string_view text) const {
  return color ? cat("\x1b[", code, 'm', text, "\x1b[0m") : std::string(text);
}

std::string plain(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : value.dump());
}

std::string subject_of(const Json& result) {
  if (result.contains("frame")) return plain(result.at("frame"));
  const std::string recording = plain(result.at("recording"));
  if (result.contains("other")) return cat("A ", recording, ", B ", plain(result.at("other")));
  return result.contains("build") ? cat(recording, " in ", plain(result.at("build"))) : recording;
}

std::string headline(const Json& result) {
  const auto count = [&](const char* key) { return whole_number(result.at(key)).value_or(0); };
  const std::string compared = cat(counted(count("steps_checked"), "step"), ", ",
                                   counted(count("hashes_checked"), "hash", "hashes"), " compared");
  std::string message = plain(result.at("message"));
  if (const std::string name = plain(result.at("recording")) + ": ";
      message.starts_with(name) && !result.contains("other")) {
    message.erase(0, name.size());
  }
  if (verdict_of(result) == Verdict::incomplete)
    return cat(compared, ", but ", result.contains("other") ? "" : "it is ", message);
  return message.empty() ? compared : message;
}

std::string result_text(const Json& result, Style style) {
  const Verdict verdict = verdict_of(result);
  const char* color = verdict == Verdict::match ? "1;32" : verdict == Verdict::incomplete ? "1;33" : "1;31";
  const std::string_view label = !result.contains("changed")    ? to_string(verdict)
                                 : result.at("changed") == true ? "changed"
                                                                : "unchanged";
  std::string text = cat(style.paint(color, label), "  ", subject_of(result), ": ", headline(result), '\n');
  if (result.at("causes").empty()) {
    text += fields_text(result, style);
    for (const std::string& line : time_summaries(result)) text += cat("  ", style.bold(line), '\n');
    if (verdict != Verdict::match) text += unhashed_text(result, style) + inputs_text(result, style);
    if (verdict == Verdict::match || exit_code(verdict) == exit_code(Verdict::diverged))
      text += builds_text(result, style);
  }
  text += check_text(result, style);
  text += error_output_text(result, style);
  for (const Json& note : result.at("notes")) text += cat("  ", plain(note), '\n');
  for (const Json& warning : result.at("warnings"))
    text += cat("  ", style.paint("33", "warning: "), plain(warning), '\n');
  if (result.contains("next")) text += cat("  next: ", style.bold(plain(result.at("next"))), '\n');
  return text;
}

std::string tally_text(const Json& report) {
  std::map<Verdict, std::uint64_t> counts;
  for (const Json& result : report.at("results")) ++counts[verdict_of(result)];
  const Json first = report.at("results").empty() ? Json() : report.at("results")[0];
  std::string text = counted(report.at("results").size(), first.contains("build")   ? "build"
                                                          : first.contains("frame") ? "frame"
                                                                                    : "recording");
  std::string_view separator = ": ";
  for (const auto& [verdict, count] : counts)
    text += cat(std::exchange(separator, ", "), count, ' ', to_string(verdict));
  return text;
}

}  // namespace steplog::detail
