#pragma once

#include "steplog/analysis/outcome.hpp"
#include "steplog/analysis/output.hpp"

namespace steplog::detail {

struct RerecordOptions {
  Game game;
  bool dry_run = false;
};

/// Runs the inputs of `recording` again, and puts the new log in `output`, or with no path there, in place
/// of the old. The verdict is `match` if that was done, and the message and fields say what changed.
Outcome rerecord(const Path& recording, const Output& output, const RerecordOptions& options,
                 const OnProgress& on_progress = {});

}  // namespace steplog::detail
