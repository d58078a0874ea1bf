#include "support/shell.hpp"

#include <sys/wait.h>

#include "cli/system/shell_words.hpp"

namespace steplog::test {

Json Ran::result() const {
  INFO(all());
  const Json results = json().at("results");
  REQUIRE(results.size() == 1);
  return results[0];
}

Ran Shell::run(const std::string& command) const {
  const TempFolder outputs;
  const std::string built = shell_word(STEPLOG_BINARY_DIR);
  const std::string script = cat("cd ", shell_word(path().string()), "; PATH=", built, "/bin:", built,
                                 "/test-bin:$PATH; unset GITHUB_ACTIONS ",
                                 "GITHUB_STEP_SUMMARY DISPLAY WAYLAND_DISPLAY; exec </dev/null >",
                                 shell_word((outputs / "out").string()), " 2>",
                                 shell_word((outputs / "err").string()), "; ulimit -c 0\n", command);
  const int status = std::system(script.c_str());
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_text(outputs / "out"),
          read_text(outputs / "err")};
}

std::string Shell::must(const std::string& command) const {
  const Ran ran = run(command);
  INFO(command << "\n" << ran.all());
  REQUIRE(ran.code == 0);
  return ran.out;
}

Json Shell::verdict(const std::string& verb_and_arguments, std::string_view expected) const {
  const Ran ran = run(cat("steplog ", verb_and_arguments, " --json"));
  INFO(verb_and_arguments << "\n" << ran.all());
  REQUIRE(ran.json().at("verdict") == expected);
  REQUIRE(ran.code == exit_code(parse_verdict(expected).value()));
  Json result = ran.result();
  CHECK(result.contains("next") == (expected != "match"));
  return result;
}

Strings Shell::files() const {
  Strings names;
  for (const auto& entry : std::filesystem::directory_iterator(path()))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

Strings paths_of(const Json& result) {
  Strings paths;
  for (const Json& field : result.at("fields")) paths.push_back(field.at("path"));
  return paths;
}

}  // namespace steplog::test
