#pragma once

#include <set>

#include "cli/check/pinned_runner.hpp"
#include "compare/finding.hpp"

// The conditions that vary a game's files and its environment.
namespace steplog::cli {

/// How a plain replay differs from the recording. Experiments that are given one try to explain it, and vary
/// things that no game is wrong to depend on, such as its files.
struct Question {
  /// Its fields have the log's values, if those are known.
  Finding failure;
  /// The names in `Header::files` that are not the same here.
  std::set<std::string> differing_files{};

  /// Whether a run that departs so has gone wrong where the replay did.
  [[nodiscard]] bool is_at_failure(const Finding& departure) const;
  /// Whether it has the log's own hash there, or crashes there just if the player's game did.
  [[nodiscard]] bool is_like_log(const Finding& departure) const;
  /// Whether it departs there, and in no other fields than the replay did.
  [[nodiscard]] bool is_alike(const Finding& departure) const;
};

// In both lists, the player's own comes last, if `recording` knows it. They may write helper files in
// `folder`.
std::vector<Conditions> folder_orders(const Header& recording, const Path& folder);
std::vector<Conditions> environments(const Header& recording);

/// These return the conditions under which one file is missing or holds `text`, or one variable is not set.
Conditions without_file(const std::string& path, const Path& folder);
Conditions with_file(const std::string& path, const std::string& text, const Path& folder);
Conditions without_variable(const std::string& name);

/// Returns the name in `files` that stands for an absolute path, or nothing.
std::optional<std::string> name_among(const Pairs& files, const std::string& path);
/// Returns those of `paths` that are the game's own, and of which the log says nothing.
std::vector<std::string> unlisted_among(const std::vector<std::string>& paths, const Header& recording);
/// Returns an absolute path as a person would write it.
std::string shown_path(const std::string& path);

/// Return conditions for each file or variable that `run` has read, and that the player may have had
/// otherwise.
std::vector<Conditions> file_changes(const PinnedRun& run, const Header& recording, const Question& question,
                                     const Path& folder);
std::vector<Conditions> variable_changes(const PinnedRun& run);
/// Returns the variables that `run` has read, and that a log does not keep.
std::vector<std::string> unlogged_variables(const PinnedRun& run);

}  // namespace steplog::cli
