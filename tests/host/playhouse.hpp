#pragma once

#include "support/shell.hpp"

namespace steplog::test {

/// Runs shell scripts that play a game. `await COMMAND` waits until a command succeeds, and
/// `await_input PATTERN` until the log that is being written to a.steplog has such an input.
struct Playhouse : Shell {
  void play(const std::string& setup, const std::string& script) const {
    must(R"sh(set -e
      await() { for i in $(seq 600); do if eval "$1" >/dev/null 2>&1; then return; fi; sleep 0.05; done; echo "never: $1"; false; }
      await_input() { await "steplog dump --json a.steplog | grep '$1'"; }
    )sh" +
         setup + '\n' + script);
  }

  /// The inputs of a.steplog.
  [[nodiscard]] std::vector<Json> inputs() const {
    std::vector<Json> all;
    for (const std::string& line : lines_of(must("steplog dump --json a.steplog")))
      all.push_back(Json::parse(line).at("input"));
    return all;
  }
};

}  // namespace steplog::test
