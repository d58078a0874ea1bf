#pragma once

#include "cli/system/common.hpp"

namespace steplog::cli {

/// A private folder that is removed with all in it.
class TempFolder {
 public:
  /// Makes it among the system's temporary files.
  TempFolder();
  /// Makes it in `parent`, under a hidden name.
  explicit TempFolder(const Path& parent);
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  /// Creates a folder whose path begins with `stem`, and returns that path. Throws `Errc::io`.
  static Path create(const Path& stem);

  Path path_;
};

}  // namespace steplog::cli
