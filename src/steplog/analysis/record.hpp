#pragma once

#include "steplog/analysis/outcome.hpp"
#include "steplog/analysis/output.hpp"

namespace steplog::detail {

struct RecordOptions {
  Game game;
  Output output;
  Path script;
  bool random = false;
  /// The steps, the seed and the detail are set here; the rest is filled in.
  Request request;
};

/// Records the game with no player. The log is kept if the game finished, crashed, hung or quit.
/// Throws for bad options and a bad script.
Outcome record(RecordOptions options, const OnProgress& on_progress = {});

}  // namespace steplog::detail
