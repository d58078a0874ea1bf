#include <cctype>
#include <nlohmann/json.hpp>

#include "cli/report/cause_json.hpp"
#include "cli/report/groups.hpp"
#include "cli/report/layout_json.hpp"
#include "cli/report/line_json.hpp"
#include "cli/report/markup.hpp"
#include "cli/report/plots.hpp"
#include "cli/report/result_json.hpp"
#include "cli/report/text.hpp"
#include "cli/report/time_json.hpp"
#include "cli/report/web_files.hpp"

namespace steplog::cli {
namespace {

std::string text_of_json(const Json& value) { return escape_markup(plain(value)); }
std::string tag(std::string_view name, std::string_view inner) {
  return fmt::format("<{}>{}</{}>", name, inner, name.substr(0, name.find(' ')));
}
std::string part(std::string_view title, std::string_view inner) {
  return inner.empty() ? "" : fmt::format("<h3>{}</h3>{}\n", title, inner);
}
std::string grid(std::string_view rows) { return rows.empty() ? "" : tag("table", rows); }

std::string badge(const Json& result, std::string_view label) {
  return tag(fmt::format(R"(span class="badge exit{}")", exit_code(verdict_of(result))),
             escape_markup(label));
}
std::string badge(const Json& result) { return badge(result, to_string(verdict_of(result))); }

std::string timeline(const Json& result) {
  const auto number = [&](const char* key) { return whole_number(result.value(key, Json())); };
  const std::optional<std::uint64_t> end = number("end_step");
  const std::uint64_t first = number("first_step").value_or(0);
  if (!end || *end <= first) return "";
  const std::uint64_t reached =
      std::clamp(number("step").value_or(first + number("steps_checked").value_or(0)), first, *end);
  const double percent = 100 * static_cast<double>(reached - first) / static_cast<double>(*end - first);
  return fmt::format(fmt::runtime(web::timeline_html), fmt::arg("percent", percent), fmt::arg("first", first),
                     fmt::arg("matched", counted(number("steps_checked").value_or(0), "step")),
                     fmt::arg("last", *end - 1));
}

// Fields come in the order of the state, so those under one branch are neighbors.
std::string field_tree(const Json& fields, bool are_faults = true) {
  std::string html;
  std::vector<std::string> open;
  const auto close_to = [&](std::size_t depth) {
    for (; open.size() > depth; open.pop_back()) html += "</details>";
  };
  for (const Json& field : fields) {
    std::vector<std::string> branch = FieldPath(plain(field.at("path"))).parts();
    if (branch.empty()) branch.emplace_back();
    const std::string leaf = branch.back();
    branch.pop_back();
    close_to(static_cast<std::size_t>(
        std::mismatch(open.begin(), open.end(), branch.begin(), branch.end()).first - open.begin()));
    while (open.size() < branch.size())
      html += "<details open>" + tag("summary", escape_markup(open.emplace_back(branch[open.size()])));
    const std::string summary = plain(field.at("summary"));
    html += tag(fmt::format(R"(div class="leaf" title="{}")", text_of_json(field.at("path"))),
                tag("b", escape_markup(leaf)) +
                    escape_markup(summary.empty() ? "differs, by its fingerprint" : summary));
  }
  close_to(0);
  return html.empty() ? "" : tag(are_faults ? R"(div class="tree")" : R"(div class="tree calm")", html);
}

std::string line_cards(const Json& lines, const std::string& proof) {
  std::string html;
  for (const Json& line : lines) {
    const std::string evidence = evidence_to_show(line, proof);
    std::string card =
        tag("p", fmt::format("{} {}{}{}", tag(R"(span class="dim")", text_of_json(line.at("label"))),
                             tag(fmt::format(R"(b title="{}")", text_of_json(line.at("file"))),
                                 escape_markup(short_place(line))),
                             evidence.empty() ? "" : ": ", escape_markup(evidence)));
    std::string source;
    for (const SourceRow& row : source_around(line, source_reach))
      source += tag(row.is_blamed ? R"(div class="here")" : "div",
                    tag(R"(span class="dim")", std::to_string(row.number)) + escape_markup(row.text));
    if (!source.empty()) card += tag(R"(pre class="source")", source);
    std::string callers;
    for (const Json& caller : line.at("stack")) callers += tag("li", escape_markup(short_place(caller)));
    if (!callers.empty())
      card += tag(R"(details class="dim")", tag("summary", "called from") + tag("ul", callers));
    html += tag(R"(div class="blamed")", card);
  }
  const std::string debug = first_debug_command(lines);
  return debug.empty() ? html : html + tag("pre", escape_markup(debug));
}

std::string cause_cards(const Json& result) {
  std::string html;
  for (const Json& cause : result.value("findings", Json::array())) {
    const std::string proof = plain(cause.value("proof", Json("")));
    std::string card =
        tag("p", fmt::format("{}{}: {}", tag("b", text_of_json(cause.at("cause"))),
                             cause.value("confirmed", true) ? "" : " (likely, but not confirmed)",
                             text_of_json(cause.at("evidence")))) +
        (proof.empty() ? "" : tag("p", escape_markup(proof))) + field_tree(fields_to_show(cause, result));
    for (const Json& site : cause.at("sites"))
      card += tag("p", tag("code", text_of_json(site.at("summary"))));
    card += line_cards(cause.value("lines", Json::array()), proof);
    card += tag("p", text_of_json(cause.at("fix"))) + tag("pre", text_of_json(cause.at("command")));
    html += tag("div class=\"cause\"", card);
  }
  for (const Json& hint : result.value("hints", Json::array()))
    html += tag("p", tag("b", "Hint: ") + text_of_json(hint));
  return html;
}

std::string untried_list(const Json& result) {
  std::string rows;
  const auto add = [&rows](std::string_view names, std::string_view reason) {
    rows += tag(
        "li", fmt::format("{}: {}", escape_markup(names), tag(R"(span class="dim")", escape_markup(reason))));
  };
  for (const Json& name : result.value("ruled_out", Json::array())) add(plain(name), "ruled out");
  for (const auto& [names, reason] : untried_by_reason(result)) add(names, reason);
  return rows.empty() ? "" : tag("ul", rows);
}

std::string evidence_list(const Json& result) {
  std::string items;
  for (const Json& evidence : result.value("evidence", Json::array()))
    items += tag("li", text_of_json(evidence.at("summary")));
  return items.empty() ? "" : tag("ul", items);
}

std::string field_parts(const Json& result) {
  std::string title(recovered_title(result));
  title[0] = static_cast<char>(std::toupper(title[0]));
  return part("Fields that differ",
              has_confirmed_values(result) ? "" : field_tree(differing_fields(result))) +
         part(escape_markup(title), field_tree(result.value("recovered", Json::array()))) +
         part("Changes of layout", field_tree(result.value("layout", Json::array()), false));
}

std::string picture_row(const Json& result) {
  std::string html;
  const Json pictures = result.value("pictures", Json::object());
  for (const char* role : {"expected", "actual", "difference"}) {
    if (!pictures.contains(role)) continue;
    html += tag("figure", fmt::format(R"(<img alt="{}" src="data:image/png;base64,{}">{})", role,
                                      text_of_json(pictures.at(role)), tag("figcaption", role)));
  }
  return html.empty() ? "" : tag("div class=\"pictures\"", html);
}

std::string over_time(const Json& result) {
  std::string html;
  for (const std::string& line : time_summaries(result)) html += tag("p", escape_markup(line));
  std::vector<Plot> plots;
  for (const Json& plot : result.value("plots", Json::array())) plots.push_back(plot_from_json(plot));
  return plots.empty() ? html : html + plots_svg(plots, false);
}

std::string input_rows(const Json& result) {
  std::string rows;
  for (const Json& run : result.value("inputs", Json::array())) {
    const std::string steps = text_of_json(run.at("from")) +
                              (run.at("from") == run.at("to") ? "" : "&ndash;" + text_of_json(run.at("to")));
    rows += tag(run.at("to") == result.at("step") ? "tr class=\"here\"" : "tr",
                tag("th", steps) + tag("td", tag("code", text_of_json(run.at("summary")))));
  }
  return grid(rows);
}

std::string build_rows(const Json& result) {
  if (!result.contains("builds")) return "";
  std::string rows;
  for (const Json& difference : result.at("builds").at("differences")) {
    const auto cell = [&](const char* key) { return text_of_json(difference.at(key)); };
    rows += fmt::format(R"(<tr><th>{}</th><td>{}</td><td>{}</td><td class="dim">{}</td></tr>)", cell("key"),
                        cell("expected"), cell("actual"), cell("hint"));
  }
  if (!rows.empty()) return grid("<tr class=\"dim\"><td><td>expected<td>actual<td></tr>" + rows);
  return tag(
      "p",
      fmt::format("No difference is known. Both are by {}.",
                  text_of_json(result.at("builds").at("expected").value("compiler", Json("one compiler")))));
}

std::string tag_labels(const Json& result) {
  std::string html;
  const Json tags = result.value("tags", Json::object());
  for (const auto& item : tags.items())
    html += tag("span class=\"tag\"",
                fmt::format("{}: {}", text_of_json(item.key()), text_of_json(item.value())));
  return html;
}

std::string stack_rows(const Json& result) {
  std::string rows;
  for (const Json& frame : process_part(result, "stack", Json::array()))
    rows += tag("tr", tag("td", tag("code", text_of_json(frame.at("function")))) +
                          tag("td", escape_markup(place_of_frame(frame))));
  return grid(rows);
}

std::string output_block(const Json& result, const char* key) {
  const auto output = process_part(result, key, "").get<std::string>();
  return output.empty() ? "" : tag("pre", escape_markup(output));
}

std::string result_parts(const Json& result) {
  std::string html = has_own_fields(result) ? field_parts(result) : "";
  html += part("Causes", cause_cards(result)) + part("Lines", line_cards(lines_of_no_cause(result), "")) +
          part("Evidence in the log", evidence_list(result));
  if (const std::string compared = compared_fields(result); result.contains("layout") && !compared.empty())
    html += part("Compared", tag("p", escape_markup(compared))) +
            part("Not compared", field_tree(uncompared_fields(result), false));
  html += part("Unhashed fields that differ", field_tree(result.value("unhashed", Json::array())));
  html += part("Over time", over_time(result)) + part("Frames", picture_row(result)) +
          part("Inputs up to the step", input_rows(result));
  html += part("Stack", stack_rows(result)) +
          part("The end of the game's output", output_block(result, "output")) +
          part("The end of the game's error output", output_block(result, "error_output")) +
          part("Builds", build_rows(result)) + part("Other causes", untried_list(result));
  std::string notes;
  for (const char* list : {"notes", "warnings"}) {
    for (const Json& note : result.at(list)) notes += tag("li", text_of_json(note));
  }
  html += part("Notes", notes.empty() ? "" : tag("ul", notes));
  if (result.contains("next")) html += part("Next", tag("pre", text_of_json(result.at("next"))));
  return html;
}

std::string result_section(const Json& result, std::size_t number) {
  return fmt::format(fmt::runtime(web::result_html), fmt::arg("number", number),
                     fmt::arg("badge", badge(result)), fmt::arg("subject", escape_markup(subject_of(result))),
                     fmt::arg("headline", escape_markup(headline(result))),
                     fmt::arg("tags", tag_labels(result)), fmt::arg("timeline", timeline(result)),
                     fmt::arg("parts", result_parts(result)));
}

// The rows of the table at the top of the page, and the sections that they lead to.
struct PageBody {
  std::string rows;
  std::string sections;
};

std::string group_row(const Json& group, std::size_t section) {
  std::string text = tag("b", text_of_json(group.at("summary")));
  if (section != 0) text = tag(fmt::format(R"(a href="#r{}")", section), text);
  for (const std::string& line : group_details(group)) text += tag(R"(div class="dim")", escape_markup(line));
  if (group.contains("next")) text += tag("pre", text_of_json(group.at("next")));
  std::string names;
  for (const Json& name : group.at("recordings")) names += tag("li", text_of_json(name));
  text += tag("details", tag("summary", "the recordings, shortest first") + tag("ol", names));
  return tag(R"(tr class="group")", tag("td", badge(group, plain(group.at("kind")))) +
                                        tag(R"(td class="count")", text_of_json(group.at("count"))) +
                                        tag("td", text));
}

// A group has the section of just one of its recordings.
PageBody body_by_group(const Json& report) {
  PageBody body;
  std::size_t number = 0;
  for (const Json& group : report.at("groups")) {
    const Json name = group.value("explained", group.at("shortest"));
    const Json& results = report.at("results");
    const Json& result = *std::find_if(results.begin(), results.end(),
                                       [&name](const Json& each) { return each.at("recording") == name; });
    const bool has_section = verdict_of(result) != Verdict::match;
    if (has_section) body.sections += result_section(result, ++number);
    body.rows += group_row(group, has_section ? number : 0);
  }
  return body;
}

PageBody body_by_result(const Json& report) {
  std::string failing_rows;
  std::string passing_rows;
  std::string sections;
  std::size_t number = 0;
  for (const Json& result : report.at("results")) {
    const bool has_section =
        verdict_of(result) != Verdict::match || result.contains("pictures") || result.contains("layout");
    const std::string name = escape_markup(subject_of(result));
    if (has_section) sections += result_section(result, ++number);
    (has_section ? failing_rows : passing_rows) +=
        fmt::format("<tr><td>{}</td><th>{}</th><td>{}</td></tr>\n", badge(result),
                    has_section ? fmt::format(R"(<a href="#r{}">{}</a>)", number, name) : name,
                    escape_markup(headline(result)));
  }
  return {failing_rows + passing_rows, sections};
}

}  // namespace

std::string html_report(const Json& report) {
  const PageBody body = report.contains("groups") ? body_by_group(report) : body_by_result(report);
  return fmt::format(fmt::runtime(web::report_html), fmt::arg("verdict", to_string(verdict_of(report))),
                     fmt::arg("style", web::report_css), fmt::arg("badge", badge(report)),
                     fmt::arg("tally", tally_text(report)), fmt::arg("table", grid(body.rows)),
                     fmt::arg("sections", body.sections));
}

}  // namespace steplog::cli
