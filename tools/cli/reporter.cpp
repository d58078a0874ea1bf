#include "reporter.hpp"

#include <nlohmann/json.hpp>

#include "steplog/analysis/corpus.hpp"
#include "steplog/report/result_json.hpp"

namespace steplog::cli {

void Reporter::add_options(Command& command) {
  command.flag("--json", "Print only a JSON report", json_);
  command.flag("--allow-incomplete", "Exit with 0 for a log that has no end, if every step in it matches",
               allow_incomplete);
  command.number("-j,--jobs", "How many games to run at once (default: one for each core)", jobs);
}

int Reporter::run(const std::string& label, std::size_t count,
                  const std::function<Outcome(std::size_t, const OnProgress&)>& job) {
  Json results = Json::array();
  ProgressBar bar(label);
  const auto take = [&](const Outcome& outcome) {
    results.push_back(result_json(outcome));
    bar.clear();
    if (!json_) print(result_text(results.back(), output_style()));
    flush_output();
  };
  run_corpus(count, jobs, job, take, bar.callback());
  const Json report = report_json(std::move(results));
  if (json_) print(serialize(report));
  if (!json_ && count > 1) print(tally_text(report) + '\n');
  return exit_code_of(report, allow_incomplete);
}

int print_outcome(const Outcome& outcome) {
  print(result_text(result_json(outcome), output_style()));
  return exit_code(outcome.finding.verdict);
}

void print_error_json(const Error& error) {
  std::fputs(serialize(error_json(verdict_for(error.code()), error.what())).c_str(), stdout);
}

}  // namespace steplog::cli
