#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "steplog/clock.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog {

/// How much a log says about the state after each step.
enum class Detail : std::uint8_t {
  hash,    ///< One 64-bit hash, which finds the step that differs.
  fields,  ///< The hash and a fingerprint for each field, which also finds the field.
  full,    ///< The whole state as well, which also gives the values.
};

/// The tags of a run, such as its level or its mods. In a replay they are the log's, so that one game can set
/// itself up for each log of a corpus. It refers to the Session, and must not outlive that.
class Tags {
 public:
  explicit Tags(const std::map<std::string, std::string>& all) : all_(&all) {}

  /// Returns the value of the tag `key`, or `otherwise` if the run has no such tag.
  [[nodiscard]] std::string get(const std::string& key, std::string_view otherwise = "") const {
    const auto found = all_->find(key);
    return found != all_->end() ? found->second : std::string(otherwise);
  }
  [[nodiscard]] const std::map<std::string, std::string>& all() const { return *all_; }

 private:
  const std::map<std::string, std::string>* all_;
};

/// How a Session is set up. Only `game` and `clock` are required. The Session copies its options, and throws
/// `Errc::invalid_argument` if one is out of range.
struct Options {
  /// Returns options that let the environment choose whether the Session records or replays. The `steplog`
  /// command needs this to run the game. The variables are read when the Session is made, and override
  /// `record` and `replay`.
  static Options from_environment(std::string_view game, ClockConfig clock) {
    Options options;
    options.game = game;
    options.clock = clock;
    options.use_environment = true;
    return options;
  }

  /// The game's name. A log replays only in a game with the same name and the same clock rates.
  std::string game{};
  ClockConfig clock{};
  /// The game's version. Reports show it, but a log is never refused because of it.
  std::string game_version{};
  /// The seed of a new run. A replay uses the seed in its log instead. Read it back with `Session::seed`.
  std::uint64_t seed = 0;
  /// The index of the first step. Set it above 0 to start recording in the middle of a game. The log then
  /// holds the state that is given to `start`.
  std::uint64_t first_index = 0;

  /// The log to write, or empty.
  std::filesystem::path record{};
  /// The log to replay, or empty. If `record` is set too, the replay writes a new log and goes on past a
  /// divergence.
  std::filesystem::path replay{};
  /// Whether `record` may replace a file that is not empty.
  bool overwrite = false;
  /// Whether the Session obeys the `STEPLOG_` variables. `from_environment` sets it.
  bool use_environment = false;

  /// How much each step says about the state.
  Detail detail = Detail::fields;
  /// Hashes only one step in this many, to save time. A report then gives a range of steps. It must be at
  /// least 1. Pass the state to `Session::finish`, so that the log ends on a hash.
  std::uint32_t hash_every = 1;
  /// Saves the whole state at the start and then after every so many steps, so that a replay can begin there.
  /// 0 turns this off.
  std::uint32_t keyframe_every = 4096;
  /// If above 0, makes the recording a flight recorder, which keeps only the last so many seconds and the
  /// state before them. A log that an earlier run left at the same path is renamed to
  /// "NAME.previous.steplog", unless `overwrite` is set. docs/durability.md has the details.
  std::uint32_t keep_last_seconds = 0;
  /// How many field paths get a fingerprint, from 1 to 4096. Each costs 2 bytes on a step that changes it.
  std::uint32_t max_field_paths = 128;
  /// The largest state that is saved or loaded. The default is 1 GiB, and it can be raised to 3.5 GiB.
  std::uint64_t max_snapshot_bytes = detail::default_max_snapshot_bytes;

  /// If above 0, waits for the disk after every so many steps, which limits what a power cut can lose.
  std::uint32_t sync_every = 0;
  /// The paths of fields whose values are logged on every step, for `plot` and `diff`. Examples are "ball.x"
  /// and "units[3].hp".
  std::vector<std::string> watch{};

  /// With stages, how many steps may have begun without being complete, from 1 to 4096.
  std::uint32_t max_lead = 64;
  /// With stages, how long the Session waits while no stage moves before it throws `Errc::stalled`. With 0 it
  /// waits for ever.
  std::uint32_t stall_ms = 10'000;

  /// Notes to keep in the log, such as the name of the level. In a replay, the log's values replace these.
  /// Read them back with `Session::tags`.
  std::map<std::string, std::string> tags{};
  /// Hashes of the assets that the simulation depends on, by name. A report names those that differ on
  /// replay.
  std::map<std::string, std::string> content{};
  /// The files and folders that the simulation reads, such as its mods and settings. The log keeps each
  /// file's hash or absence and the order in which each folder lists its entries, but no contents. All of
  /// them are read once, as a Session that records is made.
  std::vector<std::filesystem::path> files{};

  /// Whether the log notes a state that changes between steps, and an input that changes during one. This
  /// needs the `begin_step` that takes the state, and costs one more hash for each step.
  bool note_changes = true;
  /// Whether the log keeps `LANG`, `LANGUAGE`, `LC_*`, `TZ` and the number of CPUs, and for live play the
  /// date.
  bool note_environment = true;

  /// How many of the latest steps to remember for `Session::hash_of` and for a Peer, up to 65,536. For a
  /// Peer, it must cover the gap between two hashes that are sent, two round trips, and 16 steps more.
  std::uint32_t recent_steps = 0;
};

}  // namespace steplog
