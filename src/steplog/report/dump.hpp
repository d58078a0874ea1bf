#pragma once

#include "steplog/analysis/outcome.hpp"

namespace steplog::detail {

struct DumpOptions {
  bool json = false;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  /// Prints the state after this step, and no steps.
  std::optional<std::uint64_t> state;
  std::optional<Game> game;
  ReadOptions read;
};

/// Passes the text to `write` piece by piece, and returns remarks for standard error.
/// Throws once it has written all that comes before any damage.
std::vector<std::string> dump(const Path& recording, const DumpOptions& options,
                              const std::function<void(std::string_view)>& write);

}  // namespace steplog::detail
