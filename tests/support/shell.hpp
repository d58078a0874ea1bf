#pragma once

#include "support/common.hpp"

namespace steplog::test {

struct Ran {
  /// 128 plus the signal, if one ended it.
  int code;
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
  /// The one result of a report.
  [[nodiscard]] Json result() const;
  [[nodiscard]] std::string all() const { return out + err; }
};

/// A scratch folder in which to run real commands. The built programs are on their PATH.
class Shell {
 public:
  [[nodiscard]] Ran run(const std::string& command) const;
  /// Fails the test unless the command succeeds, and gives its output.
  std::string must(const std::string& command) const;
  /// Runs a verb with --json, requires the verdict and its exit code, and gives the one result.
  Json verdict(const std::string& verb_and_arguments, std::string_view expected) const;

  Path operator/(const Path& name) const { return folder_ / name; }
  [[nodiscard]] const Path& path() const { return folder_.path(); }
  /// The names in the folder, sorted.
  [[nodiscard]] Strings files() const;

 private:
  TempFolder folder_;
};

/// The paths in a result's `fields`.
Strings paths_of(const Json& result);

}  // namespace steplog::test
