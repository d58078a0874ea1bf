#pragma once

#include <mutex>

#include "cli/game/game.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {

/// How one run differs from the pinned one, in which all that can be controlled is fixed.
struct Conditions {
  /// For the evidence: "with fresh memory holding 0x55".
  std::string description{};
  /// Settings of the preloaded probe, such as ",fill=85".
  std::string probe{};
  std::map<std::string, std::optional<std::string>> environment{};
  bool all_cpus = false;
  /// Nothing is pinned: the game runs as it would for anyone.
  bool plain = false;
  std::function<void(Request&)> adjust{};
  std::optional<double> timeout_seconds{};
};

/// One run, and what the probe saw of it.
struct PinnedRun : GameRun {
  bool probed = false;
  bool uses_threads = false;
  unsigned passes = 0;
  std::vector<ProbedSite> sites;
  double seconds = 0;
};

/// Runs a game with its surroundings pinned: its addresses, its CPU, its locale, and through the probe its
/// clocks, entropy and fresh memory. Each run can vary some of those. `check` and `rerecord` use it, from
/// many threads at once.
class PinnedRunner {
 public:
  explicit PinnedRunner(Game game);

  [[nodiscard]] const Game& game() const { return game_; }
  [[nodiscard]] const TempFolder& folder() const { return folder_; }
  /// Why there is no probe, or empty if there is one.
  [[nodiscard]] const std::string& probe_problem() const { return probe_problem_; }
  void give_up_probe(std::string reason) { probe_problem_ = std::move(reason); }

  PinnedRun run(Request request, const Conditions& conditions = {});

 private:
  void pin(const Conditions& conditions, unsigned cpu, const Path& report, Launch& launch) const;

  Game game_;
  TempFolder folder_;
  std::string probe_problem_;
  /// This guards `runs_on_cpu_`.
  std::mutex mutex_;
  std::vector<unsigned> runs_on_cpu_;
};

}  // namespace steplog::cli
