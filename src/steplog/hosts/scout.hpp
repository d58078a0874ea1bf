#pragma once

#include "steplog/session/run.hpp"

namespace steplog::detail {

/// Replays a whole log while the viewer shows it, so that the timeline can mark a divergence before the
/// viewer comes to it. It is another process, since two games in one might share globals.
class Scout {
 public:
  struct Report {
    Verdict verdict;
    bool has_step;
    std::uint64_t step;
  };

  Scout(const GameType& type, const Options& options);
  Scout(const Scout&) = delete;
  Scout& operator=(const Scout&) = delete;
  ~Scout();

  /// Nothing while it is still at work.
  std::optional<Report> report();

 private:
  struct Shared;

  Shared* shared_ = nullptr;
  int process_ = -1;
};

}  // namespace steplog::detail
