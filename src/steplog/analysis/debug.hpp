#pragma once

#include "steplog/analysis/verify.hpp"

namespace steplog::detail {

struct DebugOptions {
  VerifyOptions replay;
  /// Else the step that diverges or is fatal.
  std::optional<std::uint64_t> step;
  /// Else those that differ.
  std::vector<std::string> fields;
  /// The debugger, and arguments of its own.
  std::string debugger = "gdb";
};

/// Runs the game under gdb up to just before the step, sets watchpoints, and leaves the rest to the person.
/// Returns gdb's exit code. `tell` gets lines for the person first.
int debug(const Path& recording, const DebugOptions& options,
          const std::function<void(const std::string&)>& tell);

}  // namespace steplog::detail
