#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "steplog/base/limits.hpp"
#include "steplog/clock/clock.hpp"
#include "steplog/log/header.hpp"

namespace steplog {

struct Options {
  /// Options that let the environment, and so the command line, choose what the Session does.
  /// They are read when the Session is made, and then win over `record` and `replay`.
  static Options from_environment(std::string_view game, ClockConfig clock) {
    Options options;
    options.game = game;
    options.clock = clock;
    options.use_environment = true;
    return options;
  }

  /// A log replays only in a game of the same name and clock rates.
  std::string game{};
  ClockConfig clock{};
  /// Shown in reports, and never a reason to refuse a log.
  std::string game_version{};
  /// For a new run. A replay has the seed of its log.
  std::uint64_t seed = 0;
  /// Above 0 for a recording that starts mid-game, from the state given to `start`.
  std::uint64_t first_index = 0;

  /// Either, both or neither. With both, the replay writes a new log, and goes on past a divergence.
  std::filesystem::path record{};
  std::filesystem::path replay{};
  /// Whether `record` may replace a file that has contents.
  bool overwrite = false;
  bool use_environment = false;

  Detail detail = Detail::fields;
  /// Hashes one step in this many. Reports then give a range of steps.
  std::uint32_t hash_every = 1;
  /// Saves the whole state at the start and after this many steps; 0 for never.
  std::uint32_t keyframe_every = 4096;
  /// Above 0, makes `record` a flight recorder, which keeps the last so many seconds behind a saved state.
  /// A file that is there from the run before is renamed, as "NAME.previous.steplog".
  std::uint32_t keep_last_seconds = 0;
  /// How many field paths get a fingerprint, from 1 to 4096. Each costs 2 bytes on a step that changes it.
  std::uint32_t max_field_paths = 128;
  /// Can be raised to 3.5 GiB.
  std::uint64_t max_snapshot_bytes = detail::default_max_snapshot_bytes;

  /// Above 0, waits for the disk after every so many steps, which bounds what a power cut can cost.
  std::uint32_t sync_every = 0;
  /// Paths such as "ball.x" or "units[3].hp" whose values are logged on every step, for `plot` and `diff`.
  std::vector<std::string> watch{};

  /// With stages: how many steps may be in flight, from 1 to 4096, and how long the Session waits with no
  /// stage moving before it throws `Errc::stalled`. 0 waits for ever.
  std::uint32_t max_lead = 64;
  std::uint32_t stall_ms = 10'000;

  /// Anything worth knowing about the recording, such as the level.
  std::map<std::string, std::string> tags{};
  /// Hashes of the assets that the simulation depends on. A report names those that differ on replay.
  std::map<std::string, std::string> content{};
};

}  // namespace steplog
