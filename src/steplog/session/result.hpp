#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "steplog/base/verdict.hpp"

namespace steplog {

/// How a Session came out. One that did not replay gives `match`, or `error` if its recording stopped.
struct Result {
  Verdict verdict = Verdict::match;
  /// The steps that matched, and the hashes compared to know it.
  std::uint64_t steps_checked = 0;
  std::uint64_t hashes_checked = 0;
  /// The first step that did not match.
  std::optional<std::uint64_t> step;
  /// The paths that differ there, such as `units[].hp`, as far as the log can tell.
  std::vector<std::string> fields;
  /// One line for a person.
  std::string message;

  [[nodiscard]] int exit_code() const { return steplog::exit_code(verdict); }
};

}  // namespace steplog
