#include "steplog/report/info.hpp"

#include <nlohmann/json.hpp>

#include "console.hpp"
#include "steplog/report/result_json.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_info(Command& command) {
  struct Arguments {
    Path recording;
    bool json = false;
    ReadOptions read;
  };
  const auto given = std::make_shared<Arguments>();
  command.path("recording", "The log", given->recording, Need::required);
  command.flag("--json", "Print JSON", given->json);
  command.read_limits(given->read);
  command.examples("  steplog info bug.steplog");
  command.action([given] {
    const Survey survey = survey_log(given->recording, given->read, ProgressBar("reading").callback());
    const std::string name = to_utf8(given->recording);
    print(given->json ? serialize(info_json(name, survey)) : info_text(name, survey));
    return survey.ending.verdict == Verdict::incomplete ? 0 : exit_code(survey.ending.verdict);
  });
}

}  // namespace steplog::cli
