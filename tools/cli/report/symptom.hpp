#pragma once

#include <array>
#include <string>
#include <tuple>
#include <vector>

namespace steplog::cli {

/// What `triage` finds to be wrong with a recording. It leaves out all that differs between two logs of one
/// bug, such as the step and the values, so recordings with equal symptoms belong together.
struct Symptom {
  enum class Kind {
    crash,
    desync,
    hang,
    early_exit,
    unrepeated,
    incomplete,
    passing,
    other_build,
    damaged,
    error
  };
  static constexpr std::array kind_names{"crash",      "desync",  "hang",        "early-exit", "unrepeated",
                                         "incomplete", "passing", "other-build", "damaged",    "error"};

  Kind kind;
  std::string summary;
  /// More lines to go under the summary.
  std::vector<std::string> details{};
  /// For a desync, the general paths that differ.
  std::vector<std::string> fields{};

  friend bool operator<(const Symptom& a, const Symptom& b) {
    return std::tie(a.kind, a.summary, a.details, a.fields) <
           std::tie(b.kind, b.summary, b.details, b.fields);
  }
};

}  // namespace steplog::cli
