#include <nlohmann/json.hpp>

#include "cli/report/markup.hpp"
#include "cli/report/result_json.hpp"
#include "cli/report/text.hpp"

namespace steplog::cli {
namespace {

std::string escape_command(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text)
    escaped += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  return escaped;
}

// As character references, which Markdown does not look into.
std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += std::ispunct(static_cast<unsigned char>(c)) != 0 && c != ','
                   ? fmt::format("&#{};", static_cast<int>(c))
                   : std::string(1, c);
  return escaped;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    if (at != 0) escaped += '\n';
    for (const char c : printable(text.substr(at, end - at))) {
      escaped += std::string_view("&<>\"'").find(c) == std::string_view::npos
                     ? std::string(1, c)
                     : fmt::format("&#{};", static_cast<int>(c));
    }
    at = end + 1;
  }
  return escaped;
}

std::string junit_report(const Json& report, bool allow_incomplete) {
  std::string cases;
  int failures = 0;
  int errors = 0;
  for (const Json& result : report.at("results")) {
    cases += fmt::format("    <testcase classname=\"steplog\" name=\"{}\" time=\"{}\">\n",
                         escape_markup(subject_of(result)), plain(Json(result.at("seconds").get<double>())));
    const std::string text = escape_markup(result_text(result, {}));
    if (passes(result, allow_incomplete)) {
      cases += fmt::format("      <system-out>{}</system-out>\n", text);
    } else {
      const bool is_error = is_unjudged(verdict_of(result));
      ++(is_error ? errors : failures);
      const char* element = is_error ? "error" : "failure";
      cases += fmt::format("      <{} type=\"{}\" message=\"{}\">{}</{}>\n", element,
                           to_string(verdict_of(result)), escape_markup(headline(result)), text, element);
    }
    cases += "    </testcase>\n";
  }
  const std::string counts = fmt::format(R"(name="steplog" tests="{}" failures="{}" errors="{}")",
                                         report.at("results").size(), failures, errors);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
{1}  </testsuite>
</testsuites>
)",
                     counts, cases);
}

std::string github_annotations(const Json& report, bool allow_incomplete) {
  constexpr std::size_t most_shown = 10;  // GitHub drops any more errors of one step.
  std::vector<const Json*> failures;
  for (const Json& result : report.at("results")) {
    if (!passes(result, allow_incomplete)) failures.push_back(&result);
  }
  const std::size_t shown = failures.size() <= most_shown ? failures.size() : most_shown - 1;
  std::string commands;
  for (const Json* result : std::span(failures).first(shown)) {
    commands += fmt::format("::error file={},title=steplog {}::{}\n",
                            escape_command(plain(result->at("recording")), "%:,"),
                            to_string(verdict_of(*result)), escape_command(result_text(*result, {}), "%\n"));
  }
  if (shown == failures.size()) return commands;
  return commands +
         fmt::format(
             "::error title=steplog::{} more failures are left out here; the step's log has them all\n",
             failures.size() - shown);
}

std::string github_summary(const Json& report, std::uint64_t bytes_used) {
  constexpr std::uint64_t most_bytes =
      mebibyte - 4 * kibibyte;  // GitHub shows nothing of a summary over 1 MiB.
  std::string rows;
  std::size_t left_out = 0;
  for (const Json& result : report.at("results")) {
    if (verdict_of(result) == Verdict::match) continue;
    const std::string field = result.at("fields").empty() ? "" : plain(result.at("fields")[0].at("path"));
    const std::string row =
        fmt::format("| {} | **{}** | {} | {} |\n", escape_markdown(subject_of(result)),
                    to_string(verdict_of(result)), escape_markdown(headline(result)), escape_markdown(field));
    bytes_used + rows.size() + row.size() <= most_bytes ? void(rows += row) : void(++left_out);
  }
  if (!rows.empty())
    rows.insert(0, "| recording | verdict | what happened | first field |\n|---|---|---|---|\n");
  if (left_out != 0)
    rows += fmt::format("\n{} more are left out for lack of room; the step's log has them all.\n", left_out);
  return fmt::format("### steplog: {}\n\n{}\n", tally_text(report), rows);
}

}  // namespace steplog::cli
