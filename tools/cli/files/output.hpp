#pragma once

#include "cli/files/temp_folder.hpp"
#include "os/file.hpp"

namespace steplog::cli {

/// A file that a command is asked to write.
struct Output {
  Path path;
  /// Whether it may replace a file that has contents.
  bool force = false;

  /// Throws `Errc::exists` if writing would destroy `input`, or any other file without `force`, and
  /// `Errc::busy` if a recorder is writing it.
  void check(const Path& input = {}) const;
  [[nodiscard]] Existing existing() const { return force ? Existing::replace : Existing::refuse; }
};

/// A log that a game writes for an output. A game replaces whatever is at the path that it is given, so it is
/// given one in a private folder, and only this class touches the output.
class Draft {
 public:
  explicit Draft(Output output);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  /// Removes all that the game has written, unless it was kept.
  ~Draft();

  [[nodiscard]] Path path() const { return folder_ / "log"; }
  /// Once the game has begun the log, gives it the output's name too if that is free. The log can then be
  /// read while it is written, and is there even if this process is killed.
  void show();
  /// Makes the log the output. Throws as `publish` does.
  void keep();

 private:
  [[nodiscard]] bool is_shown() const { return shown_ && shown_->is_at(output_.path); }

  Output output_;
  TempFolder folder_;
  std::unique_ptr<File> shown_;
};

}  // namespace steplog::cli
