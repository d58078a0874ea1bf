#pragma once

#include "cli/logs/changes.hpp"

// What the logs themselves tell about why two runs may have differed.
namespace steplog::cli {

/// One such fact. It is no cause until something shows that it matters.
struct Evidence {
  /// "changed-between-steps", "input-changed", "files", "environment" or "build".
  std::string kind;
  std::string summary;
  std::optional<std::uint64_t> step{};
  std::vector<Difference> fields{};
  /// For a file, a folder or a variable, its name.
  std::string name{};
  /// Whether it is only the order of a folder, and whether it is a file that the actual side lacks.
  bool is_order = false;
  bool is_missing_here = false;
};

/// How to speak of the two sides, such as "when recorded" and "here".
struct Sides {
  std::string expected = "when recorded";
  std::string actual = "here";
};

/// Returns the files and folders that differ between two headers. A name that only one lists is left out,
/// unless it is in a folder that both list.
std::vector<Evidence> file_evidence(const Header& expected, const Header& actual, const Sides& sides = {});

/// Returns the variables that differ, and the number of CPUs if that does.
std::vector<Evidence> environment_evidence(const Header& expected, const Header& actual,
                                           const Sides& sides = {});

/// Returns all that the headers and `log` say about a failure. If the actual side has a log too, a change
/// that both logs have is left out. For a run that has not failed, it returns only the files.
std::vector<Evidence> gather_evidence(const Finding& finding, LogReader& log, const Header& actual,
                                      LogReader* actual_log = nullptr);

/// Returns the names in a value of `Header::files`, in their order, or nothing if it is no folder's.
std::optional<std::vector<std::string>> names_in_folder(std::string_view listing);

}  // namespace steplog::cli
