#pragma once

#include "cli/system/common.hpp"

namespace steplog::cli {

/// A helper process that waits for the command to end, and then removes the folders and ends the games that
/// the command has not. So nothing is left even if the command crashes or is killed. `main` holds one.
/// Without one, and on Windows, the calls below do nothing.
class Janitor {
 public:
  /// Create it before any thread is started.
  Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  /// Waits until the helper has done its work.
  ~Janitor();

  /// A folder to remove. A process that has locked a file in it is taken for a game, and is killed first.
  static void add_folder(const Path& folder);
  static void forget_folder(const Path& folder);
  /// A process group to kill.
  static void add_group(int leader);
  static void forget_group(int leader);
};

}  // namespace steplog::cli
