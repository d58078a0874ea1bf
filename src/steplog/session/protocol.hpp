#pragma once

#include <optional>
#include <string>

#include "steplog/base/file.hpp"
#include "steplog/base/finding.hpp"
#include "steplog/log/header.hpp"

// What the command line and a game say to each other, through files in a folder that the environment names.
//
// Old builds are driven by new command lines, so fields go by name, and either side ignores those that it
// does not know. A request that an old game must not half obey carries a higher version.
namespace steplog::detail {

inline constexpr const char* request_variable = "STEPLOG_REQUEST";
inline constexpr std::uint32_t protocol_version = 1;

/// Where the inputs of a run come from.
enum class Source : std::uint8_t {
  game,      ///< Its own.
  log,       ///< A recording, whose hashes are checked.
  script,    ///< A log made from a script: loosely typed inputs and no hashes.
  defaults,  ///< The input type's default value.
  random,
};

struct Request {
  Source source = Source::game;
  std::string replay;
  std::string record;
  /// Ends the replay of a log before this step, and any other run after so many steps.
  /// A script that is shorter is followed by default inputs.
  std::optional<std::uint64_t> stop_before;
  /// Goes on past a divergence.
  bool keep_going = false;
  /// Asks for the state where the run stops.
  bool want_state = false;

  // These win over the game's own options, and over those of a replayed log.
  std::optional<std::uint64_t> seed;
  std::optional<Detail> detail;
  std::optional<std::uint32_t> hash_every;
  std::optional<std::uint32_t> keyframe_every;
  std::optional<std::uint64_t> max_snapshot_bytes;
  Pairs tags;
};

/// The game's answer.
struct Reply {
  /// False if it was written on the way, in case the game does not live to finish.
  bool final = false;
  Finding finding;
  /// What the game would put in a log of its own.
  Header header;
  bool can_load = false;
  /// The step that would have come next.
  std::uint64_t next_index = 0;
  Value default_input;
  Value state;
  std::optional<std::uint64_t> state_hash;
  /// Why the requested recording stopped, if it did.
  std::string record_error;
};

/// Where a game is. It lives in a mapped file, so a crash cannot lose it.
struct Progress {
  enum class Phase : std::uint64_t { unclaimed, claimed, between_steps, in_step, finished };

  Phase phase = Phase::unclaimed;
  /// The step that is running, or comes next.
  std::uint64_t step = 0;
  std::uint64_t steps_checked = 0;
  std::uint64_t hashes_checked = 0;
  /// Goes up whenever the game gets anywhere.
  std::uint64_t beats = 0;
};

/// The files of one run.
struct Exchange {
  Path folder;

  [[nodiscard]] Path request_path() const { return folder / "request"; }
  [[nodiscard]] Path reply_path() const { return folder / "result"; }
  [[nodiscard]] Path progress_path() const { return folder / "progress"; }
};

Buffer encode_message(const Request& request);
Buffer encode_message(const Reply& reply);
/// Throws `Errc::damaged`, `Errc::unsupported_format`, `Errc::layout_changed` or `Errc::limit`.
void decode_message(ByteSpan bytes, Request& into);
void decode_message(ByteSpan bytes, Reply& into);

inline constexpr std::uint64_t max_message_bytes = 4000 * std::uint64_t{1024 * 1024};

}  // namespace steplog::detail
