#include "cli/console/reporter.hpp"

#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "cli/corpus/corpus.hpp"
#include "cli/report/groups.hpp"
#include "cli/report/markup.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/result_json.hpp"
#include "os/system.hpp"

namespace steplog::cli {

namespace {

// An old report may be replaced, but not a log or a program.
void check_report_path(const Path& path) {
  Output{path, true}.check();
  const std::string head = head_of(path);
  const bool is_program = head.starts_with("\177ELF") || head.starts_with("#!") || head.starts_with("MZ");
  if (is_program || begins_as_recording(path)) {
    throw Error(Errc::exists, fmt::format("{}: a report would replace this {}", to_utf8(path),
                                          is_program ? "program" : "recording"));
  }
}

bool is_old_report(const Path& path) {
  const std::string head = head_of(path);
  return (head.starts_with("<?xml") || head.starts_with("<!DOCTYPE")) &&
         head.find("steplog") != std::string::npos;
}

// Gives each of `count` recordings its outcome, in parallel. `on_outcome` gets them in order, one at a
// time, and `on_progress` the fraction of the whole.
std::vector<Outcome> run_corpus(std::size_t count, unsigned jobs,
                                const std::function<Outcome(std::size_t, const OnProgress&)>& job,
                                const std::function<void(const Outcome&)>& on_outcome,
                                const OnProgress& on_progress) {
  std::vector<Outcome> outcomes(count);
  std::vector<double> done(count);
  std::vector<bool> ready(count);
  std::size_t given = 0;
  std::mutex mutex;  // It guards the four variables above, and the two callbacks.
  run_parallel(count, jobs, [&](std::size_t i) {
    Outcome outcome = job(i, [&](double fraction) {
      const std::lock_guard lock(mutex);
      done[i] = std::max(fraction, 0.0);
      if (on_progress)
        on_progress(count == 1 ? fraction
                               : std::reduce(done.begin(), done.end()) / static_cast<double>(count));
    });
    const std::lock_guard lock(mutex);
    outcomes[i] = std::move(outcome);
    done[i] = 1;
    ready[i] = true;
    for (; given < count && ready[given]; ++given) {
      if (on_outcome) on_outcome(outcomes[given]);
    }
  });
  return outcomes;
}

}  // namespace

void Reporter::add_options(Command& command) {
  command.flag("--json", "Print only a JSON report", json_);
  command.flag("--allow-incomplete", "Exit with 0 for a log that has no end, if every step in it matches",
               allow_incomplete);
  command.output_path("--junit", "Also write a JUnit report", junit_);
  command.output_path("--html", "Also write an HTML report", html_);
  command.number("-j,--jobs", "How many games to run at once (default: one for each core)", jobs);
  // However this run ends, the reports of an earlier one must not stand for it.
  command.before_action([this] {
    for (const Path& path : {junit_, html_}) {
      if (!path.empty()) check_report_path(path);
    }
    replace_old_reports(Error(Errc::io, "steplog was stopped before it had a result"));
    may_write_reports_ = true;
  });
  command.on_failure([this, &command](const Failed& failure) {
    junit_ = from_utf8(command.given_text("--junit"));
    html_ = from_utf8(command.given_text("--html"));
    try {
      replace_old_reports(failure.error);
    } catch (const Error& error) {
      print_error_text(fmt::format("steplog: {}\n", printable(error.what())));
    }
  });
}

void Reporter::add_shard_option(Command& command) {
  command.text("--shard", "K/N", "Replay only the Kth of N equal parts of the recordings, from 1",
               [this](const std::string& text) { shard = Shard::parse(text); });
}

void Reporter::replace_old_reports(const Error& error) const {
  const Json report = report_json(Json::array({result_json(failed_outcome("steplog", error))}));
  const auto may_write = [this](const Path& path) {
    return !path.empty() && (may_write_reports_ || is_old_report(path));
  };
  if (may_write(junit_)) write_file(junit_, bytes_of(junit_report(report, false)));
  if (may_write(html_)) write_file(html_, bytes_of(html_report(report)));
}

Path Reporter::folder_beside_report(std::string_view suffix) const {
  Path report = html_.empty() ? junit_ : html_;
  return report.empty() ? report : report.replace_extension().concat(suffix);
}

void Reporter::print_text(const std::string& text) const {
  if (json_) return;
  // GitHub's runner obeys commands that it finds in the output, and a recording's text is a stranger's.
  const std::string token =
      in_github_actions() ? hex(std::random_device()(), 8) + hex(std::random_device()(), 8) : "";
  print_verbatim(stdout,
                 token.empty() ? text : fmt::format("::stop-commands::{}\n{}::{}::\n", token, text, token));
  flush_output();
}

int Reporter::conclude(const Json& report) const {
  if (json_) print(json_document(report));
  if (!json_ && report.at("results").size() != 1) print(tally_text(report) + '\n');
  if (!junit_.empty()) write_file(junit_, bytes_of(junit_report(report, allow_incomplete)));
  if (!html_.empty()) write_file(html_, bytes_of(html_report(report)));
  if (in_github_actions()) print_verbatim(stderr, github_annotations(report, allow_incomplete));
  if (const std::optional<std::string> summary = get_environment("GITHUB_STEP_SUMMARY")) {
    std::error_code unknown;
    const std::uintmax_t used = std::filesystem::file_size(from_utf8(*summary), unknown);
    std::ofstream(from_utf8(*summary), std::ios::app | std::ios::binary)
        << github_summary(report, unknown ? 0 : used);
  }
  return exit_code_of(report, allow_incomplete);
}

int Reporter::run(const std::string& label, std::size_t count,
                  const std::function<Outcome(std::size_t, const OnProgress&)>& job) {
  Json results = Json::array();
  ProgressBar bar(label);
  const auto take = [&](const Outcome& outcome) {
    results.push_back(result_json(outcome));
    bar.clear();
    print_text(result_text(results.back(), output_style()));
  };
  run_corpus(count, jobs, job, take, bar.callback());
  Json report = report_json(std::move(results));
  if (shard) add_shard(*shard, report);
  return conclude(report);
}

int Reporter::show(const Json& report) {
  if (report.contains("groups")) {
    print_text(groups_text(report, output_style()));
  } else {
    for (const Json& result : report.at("results")) print_text(result_text(result, output_style()));
  }
  return conclude(report);
}

int print_outcome(const Outcome& outcome) {
  print(result_text(result_json(outcome), output_style()));
  return exit_code(outcome.finding.verdict);
}

void print_error_json(const Error& error) {
  try {
    print(json_document(error_json(verdict_for(error.code()), error.what())));
  } catch (...) {  // The same error goes to standard error too.
  }
}

}  // namespace steplog::cli
