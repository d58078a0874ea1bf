#pragma once

#include "steplog/run.hpp"

namespace steplog::detail {

/// Replays a whole log while the viewer shows it, so that the timeline can mark a divergence before the
/// viewer comes to it. It is another process, since two games in one might share globals.
class BackgroundVerifier {
 public:
  struct Report {
    Verdict verdict;
    bool has_step;
    std::uint64_t step;
  };

  BackgroundVerifier(const GameType& type, const Options& options);
  BackgroundVerifier(const BackgroundVerifier&) = delete;
  BackgroundVerifier& operator=(const BackgroundVerifier&) = delete;
  ~BackgroundVerifier();

  /// Returns the verdict, or nothing while the replay is still running.
  std::optional<Report> report();

 private:
  struct Shared;

  Shared* shared_ = nullptr;
  int process_ = -1;
};

}  // namespace steplog::detail
