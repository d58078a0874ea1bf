#include <nlohmann/json.hpp>

#include "steplog/report/markup.hpp"
#include "steplog/report/result_json.hpp"
#include "steplog/report/text.hpp"

namespace steplog::detail {
namespace {

std::string escape_command(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text)
    escaped += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                         : cat('%', c == '\n'  ? "0A"
                                                                    : c == '%' ? "25"
                                                                    : c == ':' ? "3A"
                                                                               : "2C");
  return escaped;
}

// As character references, which Markdown does not look into.
std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped += std::ispunct(static_cast<unsigned char>(c)) != 0 && c != ','
                   ? cat("&#", static_cast<int>(c), ';')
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
                     : cat("&#", static_cast<int>(c), ';');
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
    cases += cat(R"(    <testcase classname="steplog" name=")", escape_markup(subject_of(result)),
                 R"(" time=")", plain(Json(result.at("seconds").get<double>())), "\">\n");
    const std::string text = escape_markup(result_text(result, {}));
    if (passes(result, allow_incomplete)) {
      cases += cat("      <system-out>", text, "</system-out>\n");
    } else {
      const bool is_error = exit_code(verdict_of(result)) == exit_code(Verdict::error);
      ++(is_error ? errors : failures);
      const char* element = is_error ? "error" : "failure";
      cases += cat("      <", element, " type=\"", to_string(verdict_of(result)), "\" message=\"",
                   escape_markup(headline(result)), "\">", text, "</", element, ">\n");
    }
    cases += "    </testcase>\n";
  }
  const std::string counts = cat(R"( name="steplog" tests=")", report.at("results").size(), R"(" failures=")",
                                 failures, R"(" errors=")", errors, "\">\n");
  return cat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", counts, "  <testsuite", counts, cases,
             "  </testsuite>\n</testsuites>\n");
}

std::string github_annotations(const Json& report, bool allow_incomplete) {
  std::string commands;
  for (const Json& result : report.at("results")) {
    if (passes(result, allow_incomplete)) continue;
    commands +=
        cat("::error file=", escape_command(plain(result.at("recording")), "%:,"), ",title=steplog ",
            to_string(verdict_of(result)), "::", escape_command(result_text(result, {}), "%\n"), '\n');
  }
  return commands;
}

std::string github_summary(const Json& report) {
  std::string rows;
  for (const Json& result : report.at("results")) {
    if (verdict_of(result) == Verdict::match) continue;
    const std::string field = result.at("fields").empty() ? "" : plain(result.at("fields")[0].at("path"));
    rows += cat("| ", escape_markdown(subject_of(result)), " | **", to_string(verdict_of(result)), "** | ",
                escape_markdown(headline(result)), " | ", escape_markdown(field), " |\n");
  }
  return cat("### steplog: ", tally_text(report), "\n\n",
             rows.empty() ? "" : "| recording | verdict | what happened | first field |\n|---|---|---|---|\n",
             rows, '\n');
}

}  // namespace steplog::detail
