#pragma once

#include "steplog/base/file.hpp"

namespace steplog::detail {

/// A file that a command is asked to write.
struct Output {
  Path path;
  /// Whether it may replace a file that has contents.
  bool force = false;

  /// Throws `Errc::exists` if writing would destroy `input`, or any other file without `force`, and
  /// `Errc::busy` if a recorder is writing it.
  void check(const Path& input = {}) const;
};

/// A name beside an output for a game to write to. The file is removed unless it is kept.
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

}  // namespace steplog::detail
