#include "cli/report/line_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/files/source_text.hpp"
#include "cli/report/text.hpp"

namespace steplog::cli {
namespace {

constexpr std::size_t max_blamed_lines = 3;
constexpr std::size_t max_listed_callers = 16;
constexpr std::size_t max_source_bytes = 200;

Json source_json(const SourceLine& place) {
  Json source = Json::array();
  std::uint64_t number = place.line - std::min(place.line - 1, source_reach);
  for (const std::string& text : source_text(place.file, number, place.line + source_reach))
    source.push_back(
        {{"line", number++},
         {"text", text.size() > max_source_bytes ? text.substr(0, max_source_bytes) + "..." : text}});
  return source;
}

std::string with_spaces_for_tabs(std::string text) {
  for (std::size_t at = 0; (at = text.find('\t', at)) != std::string::npos;)
    text.replace(at, 1, 4 - at % 4, ' ');
  return text;
}

}  // namespace

Json stack_json(std::span<const SourceLine> stack) {
  Json frames = Json::array();
  for (const SourceLine& frame : stack)
    frames.push_back({{"file", frame.file}, {"line", frame.line}, {"function", frame.function}});
  return frames;
}

Json lines_json(std::span<const BlamedLine> lines) {
  Json all = Json::array();
  for (const BlamedLine& line : lines.first(std::min(lines.size(), max_blamed_lines))) {
    const std::span stack(line.stack);
    Json& json = all.emplace_back(stack_json(stack.first(1))[0]);
    json.update(Json{{"confirmed", line.is_confirmed},
                     {"label", line.label},
                     {"evidence", line.evidence},
                     {"stack", stack_json(stack.subspan(1, std::min(stack.size() - 1, max_listed_callers)))},
                     {"source", source_json(stack[0])},
                     {"debug", line.debug}});
  }
  return all;
}

Json lines_of_no_cause(const Json& result) {
  Json others = Json::array();
  const Json findings = result.value("findings", Json::array());
  for (const Json& line : result.value("lines", Json::array())) {
    const auto has_it = [&line](const Json& finding) {
      const Json own = finding.value("lines", Json::array());
      return std::find(own.begin(), own.end(), line) != own.end();
    };
    if (std::none_of(findings.begin(), findings.end(), has_it)) others.push_back(line);
  }
  return others;
}

std::string short_place(const Json& frame) {
  const std::string file = plain(frame.at("file"));
  const std::string function = plain(frame.at("function"));
  return cat(file.substr(file.rfind('/') + 1), ':', plain(frame.at("line")), function.empty() ? "" : ", in ",
             function);
}

std::string evidence_to_show(const Json& line, const std::string& proof) {
  const std::string evidence = plain(line.at("evidence"));
  const bool repeats_label = evidence.starts_with("is the last to set ") ||
                             evidence.starts_with("declares ") || evidence.ends_with(" that block");
  const bool is_said = repeats_label || (!proof.empty() && evidence.ends_with(proof));
  return is_said ? "" : evidence + (line.at("confirmed") == true ? "" : " (a hint)");
}

std::string first_debug_command(const Json& lines) {
  for (const Json& line : lines) {
    if (!plain(line.at("debug")).empty()) return plain(line.at("debug"));
  }
  return "";
}

std::vector<SourceRow> source_around(const Json& line, std::uint64_t reach) {
  const std::uint64_t own = whole_number(line.at("line")).value_or(0);
  std::vector<SourceRow> rows;
  std::size_t indent = std::string::npos;
  for (const Json& row : line.at("source")) {
    const std::uint64_t number = whole_number(row.at("line")).value_or(0);
    if (number + reach < own || number > own + reach) continue;
    rows.push_back(
        {number, printable(with_spaces_for_tabs(row.at("text").get<std::string>())), number == own});
    indent = std::min(indent, rows.back().text.find_first_not_of(' '));
  }
  for (SourceRow& row : rows) row.text.erase(0, indent);
  return rows;
}

}  // namespace steplog::cli
