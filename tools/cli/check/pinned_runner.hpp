#pragma once

#include <algorithm>
#include <mutex>

#include "cli/game/game.hpp"
#include "cli/symbols/call_sites.hpp"
#include "cli/trace/step_run.hpp"

namespace steplog::cli {

/// It decides the order of Python's sets of strings.
inline constexpr const char* hash_seed_variable = "PYTHONHASHSEED";

/// Reads a file that the probe or a script has written, as rows of texts between tabs. It may be missing.
std::vector<std::vector<std::string>> read_rows(const Path& path);

/// How one run differs from the pinned one, in which all that can be controlled is fixed.
struct Conditions {
  /// For the evidence: "with fresh memory holding 0x55".
  std::string description{};
  /// Settings of the preloaded probe, such as ",fill=85".
  std::string probe{};
  std::map<std::string, std::optional<std::string>> environment{};
  bool all_cpus = false;
  /// How many bytes lower than usual the stack begins. It is a multiple of 16.
  std::size_t stack_shift = 0;
  /// Leaves it to chance where the program, its libraries and its stack are loaded.
  bool random_addresses = false;
  /// The conditions may themselves kill the game, so only another state counts as a difference.
  bool may_be_fatal = false;
  /// Nothing is pinned: the game runs as it would for anyone.
  bool plain = false;
  std::function<void(Request&)> adjust{};
  std::optional<double> timeout_seconds{};
  /// What `debug --under` knows them by.
  std::string name{};
  /// Whether they are those that the log says the player had.
  bool is_players = false;
  /// A game may rightly depend on what these vary, so they count only if they explain a failure.
  bool only_explains = false;
  /// For those, whether the log shows that the player's was not the same.
  bool is_known_to_differ = false;

  /// Varies what `more` does as well. Where both set one thing, `more` wins.
  void add(const Conditions& more);
};

/// One run, and what the probe saw of it.
struct PinnedRun : GameRun {
  bool probed = false;
  /// Whether `malloc` or `new` goes past the probe, and whether the game's own allocator calls the hooks.
  bool hides_heap = false;
  bool uses_hooks = false;
  /// Where the stack was as `main` began.
  std::string stack_address;
  bool uses_threads = false;
  unsigned passes = 0;
  std::vector<ProbedSite> sites;
  /// What the game opened or looked for, listed, and read from its environment. The paths are absolute.
  std::vector<std::string> files, folders, variables;
  std::vector<std::string> written_files;
  double seconds = 0;

  /// Whether the game writes a file that it also reads. Two runs at once would then see each other's halves.
  [[nodiscard]] bool rewrites_files() const {
    return std::find_first_of(files.begin(), files.end(), written_files.begin(), written_files.end()) !=
           files.end();
  }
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
  /// Why the probe leaves the heap to the game's own allocator, or empty if it does not.
  [[nodiscard]] const std::string& heap_problem() const { return heap_problem_; }
  void give_up_heap(std::string reason) { heap_problem_ = std::move(reason); }
  /// Whether the CPU's cycle counter is pinned in every run, like the other clocks.
  [[nodiscard]] bool pins_cycles() const { return pins_cycles_; }
  void pin_cycles(bool pins) { pins_cycles_ = pins; }

  PinnedRun run(Request request, const Conditions& conditions = {});
  /// Makes a launch pinned, for a caller that starts the game itself. The probe writes to `report`.
  void pin(const Conditions& conditions, unsigned cpu, const Path& report, Launch& launch) const;
  /// Returns a run to trace under some conditions, but without its steps. It refers to this object.
  [[nodiscard]] StepRun step_run(Request request, const Conditions& conditions = {}) const;

 private:
  Game game_;
  TempFolder folder_;
  std::string probe_problem_;
  std::string heap_problem_;
  bool pins_cycles_ = false;
  /// This guards `runs_on_cpu_`.
  std::mutex mutex_;
  std::vector<unsigned> runs_on_cpu_;
};

}  // namespace steplog::cli
