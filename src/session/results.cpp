#include "session/results.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/system.hpp"

namespace steplog::detail {

Result result_of(const Finding& finding) {
  Result result{finding.verdict, finding.steps_checked, finding.hashes_checked, finding.step, {},
                finding.message};
  for (const auto* list : {&finding.fields, &finding.layout}) {
    for (const Difference& field : *list) result.fields.push_back(field.path.shown());
  }
  return result;
}

Result final_result(const Finding& finding, bool replayed_log, const std::optional<Error>& record_error) {
  Result result = result_of(finding);
  if (finding.verdict == Verdict::match && replayed_log) {
    result.message = cat(counted(finding.steps_checked, "step"), ", ",
                         counted(finding.hashes_checked, "hash", "hashes"), " compared");
  }
  const auto add = [&result](const std::string& text) {
    result.message += result.message.empty() ? text : "; " + text;
  };
  for (const Warning& warning : finding.warnings) add("warning: " + warning.text);
  if (record_error) {
    result.verdict = worse(result.verdict, Verdict::error);
    add(record_error->what());
  }
  return result;
}

void print_result(const Result& result) {
  if (result.message.empty()) return;
  constexpr std::size_t max_fields = 8;
  std::string line = cat(to_string(result.verdict), ": ", result.message);
  for (std::size_t i = 0; i < std::min(result.fields.size(), max_fields); ++i) {
    line += cat(i == 0 ? ": " : ", ", result.fields[i]);
  }
  print_message(printable(line) + (result.fields.size() > max_fields ? ", ..." : ""));
}

}  // namespace steplog::detail
