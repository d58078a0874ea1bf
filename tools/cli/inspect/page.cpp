#include "cli/inspect/page.hpp"

#include <nlohmann/json.hpp>

#include "cli/inspect/packing.hpp"
#include "cli/inspect/web_files.hpp"
#include "cli/report/markup.hpp"
#include "cli/report/result_json.hpp"
#include "cli/report/text.hpp"

namespace steplog::cli {
namespace {

// The events of the timeline. Each stands at the moment after its step.
class TimelineEvents {
 public:
  explicit TimelineEvents(const Inspection& inspection) : origin_(inspection.origin), end_(inspection.end) {
    for (const LogSummary& log : inspection.logs) add_log(log);
    if (!inspection.outcome || !is_failure(inspection.outcome->finding.verdict)) return;
    const Outcome& outcome = *inspection.outcome;
    for (const Evidence& evidence : outcome.evidence) {
      if (evidence.step) add("evidence", evidence.step, evidence.summary);
    }
    const Finding& finding = outcome.finding;
    if (finding.step || finding.verdict == Verdict::start_differs)
      add("failure", finding.step, finding.message);
  }

  [[nodiscard]] const Json& json() const { return events_; }

 private:
  void add(const char* kind, std::optional<std::uint64_t> step, std::string_view text) {
    constexpr std::size_t longest = 200;
    Json event{{"kind", kind},
               {"at", step ? std::clamp(*step + 1, origin_, end_) - origin_ : 0},
               {"text", printable(text.substr(0, longest))}};
    if (seen_.insert(json_text(event)).second) events_.push_back(std::move(event));
  }

  void add_log(const LogSummary& log) {
    for (const LogSummary::Mention& marker : log.markers) add("marker", marker.step, marker.text);
    for (const LogSummary::Mention& change : log.state_changes) add("evidence", change.step, change.text);
    for (const LogSummary::Mention& change : log.input_changes) add("evidence", change.step, change.text);
    for (const LogSummary::Mention& mode : log.float_modes)
      add("evidence", mode.step, "the floating-point mode changed to " + mode.text);
    for (const LogSummary::Mention& drop : log.drops)
      add("evidence", drop.step, "the clock dropped " + counted(drop.count, "step"));
    if (log.unfinished_steps != 0)
      add("evidence", log.end_index() - 1, "the recorded game never finished this step");
  }

  std::uint64_t origin_;
  std::uint64_t end_;
  Json events_ = Json::array();
  std::set<std::string> seen_;
};

Json page_facts(const Inspection& inspection) {
  const LogSummary& log = inspection.logs[0];
  Json facts{{"origin", std::to_string(inspection.origin)},
             {"length", inspection.end - inspection.origin},
             {"events", TimelineEvents(inspection).json()},
             {"command", printable(inspection.command)},
             {"label", "not replayed"},
             {"headline", fmt::format("{} of {}", counted(log.end_index() - log.first_index, "step"),
                                      printable(log.header.game))},
             {"runs", Json::array()},
             {"notes", Json::array()},
             {"fingerprints", Json::array()}};
  for (const SampledRun& run : inspection.runs) facts["runs"].push_back(printable(run.name));
  for (const std::string& note : inspection.notes) facts["notes"].push_back(printable(note));
  if (!inspection.outcome) return facts;
  const Finding& finding = inspection.outcome->finding;
  const Json result = result_json(*inspection.outcome);
  facts.update(Json{{"label", to_string(finding.verdict)},
                    {"exit_code", exit_code(finding.verdict)},
                    {"headline", headline(result)},
                    {"report", result_text(result, {})}});
  for (const Difference& field : finding.fields) {
    if (field.change == Change::fingerprint)
      facts["fingerprints"].push_back(
          printable((field.path.is_size() ? field.path.parent() : field.path).text()));
  }
  return facts;
}

// Without a "<", no text can end the element that holds it.
std::string json_for_script(const Json& json) {
  std::string text;
  for (const char letter : json_text(json)) letter == '<' ? void(text += "\\u003c") : text.push_back(letter);
  return text;
}

std::string page_html(const Inspection& inspection, const Json& data) {
  const std::array scripts{web::cells_js, web::samples_js, web::elements_js, web::timeline_js,
                           web::tree_js,  web::details_js, web::page_js};
  return fmt::format(fmt::runtime(web::inspect_html),
                     fmt::arg("title", escape_markup(inspection.runs[0].name)),
                     fmt::arg("style", web::inspect_css), fmt::arg("data", json_for_script(data)),
                     fmt::arg("script", fmt::format("{}", fmt::join(scripts, "\n"))));
}

}  // namespace

// The size of the table of fields is known only afterwards, so the first try may be too large.
Page make_page(const Inspection& inspection, std::uint64_t max_bytes) {
  Json data = page_facts(inspection);
  for (std::uint64_t room = max_bytes;; room /= 2) {
    const Json& samples = data["samples"] =
        pack_samples(inspection.runs, inspection.wanted, inspection.origin, room);
    const auto moment = [&](const char* key) {
      return inspection.origin + samples.at(key).get<std::uint64_t>();
    };
    Page page{page_html(inspection, data), {moment("first"), moment("center"), moment("last")}};
    if (page.html.size() <= max_bytes) return page;
    if (page.held.first == page.held.last)
      throw Error(
          Errc::limit,
          fmt::format(
              "{}: a page of just one step would take {} MiB, and the limit is {}; raise it with --max-mib",
              inspection.runs[0].name, page.html.size() / mebibyte + 1, max_bytes / mebibyte));
  }
}

}  // namespace steplog::cli
