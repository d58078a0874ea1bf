#pragma once

#include <string>
#include <vector>

#include "cli/system/common.hpp"

namespace steplog::cli {

/// A call that the probe saw, with the raw addresses of its stack.
struct ProbedSite {
  struct Frame {
    std::string module;
    std::string offset;
  };

  std::string kind;
  std::string function;
  std::string id;
  std::vector<Frame> frames;
};

/// A place in the game's source from which it called a function that the probe watches.
struct CallSite {
  /// The function that was called.
  std::string call;
  std::string function;
  std::string file;
  std::uint64_t line;

  /// "rand in spawn() at game.cpp:12".
  [[nodiscard]] std::string describe() const;
  friend bool operator==(const CallSite&, const CallSite&) = default;
};

/// Finds the innermost frame of each site that is in the game's own code, by running `addr2line`. Sites that
/// come out alike are given once. Without debug information, a site has at most the name of a function.
std::vector<CallSite> locate(const std::vector<ProbedSite>& sites);

}  // namespace steplog::cli
