#include "cli/check/conclusions.hpp"

namespace steplog::test {
namespace {

// Each of four experiments has changed the run, and the one on files has given the log's own hash.
cli::CheckFacts conclude_for(const char* standard_library) {
  std::vector<cli::Experiment> experiments;
  for (const cli::CauseKind kind : {cli::CauseKind::uninitialized_memory, cli::CauseKind::address_order,
                                    cli::CauseKind::locale, cli::CauseKind::files}) {
    experiments.push_back({kind, "", cli::Cause{}});
    experiments.back().cause->reproduces_log = kind == cli::CauseKind::files;
  }
  cli::Outcome outcome;
  outcome.log.emplace();
  outcome.check.emplace();
  outcome.actual.emplace().build["standard_library"] = standard_library;
  cli::take_experiments(experiments, {"game"}, std::nullopt, outcome);
  return *outcome.check;
}

TEST_CASE("check: in a script, the order of addresses explains even a run that has the log's hash") {
  const cli::CheckFacts script = conclude_for("Python 311");
  REQUIRE(script.causes.size() == 1);
  CHECK(script.causes[0].name == "address-order");
  CHECK(script.not_tried.at("files") == cli::hidden_by(cli::CauseKind::address_order));
  CHECK(script.not_tried.at("locale") == cli::hidden_by(cli::CauseKind::address_order));
  CHECK(conclude_for("libstdc++ 12").causes.at(0).name == "files");
}

}  // namespace
}  // namespace steplog::test
