#pragma once

#include "cli/system/common.hpp"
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

/// A file that a game writes in place of an output. It is removed when this object is destroyed, unless it
/// was kept.
class Draft {
 public:
  explicit Draft(Path path) : path_(std::move(path)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const Path& path() const { return path_; }
  void keep_as(const Path& output);

 private:
  Path path_;
};

}  // namespace steplog::cli
