#pragma once

#include <cstddef>

#include <optional>
#include <string>

#include "steplog/base/file.hpp"
#include "steplog/base/finding.hpp"
#include "steplog/image/image.hpp"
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
  /// Takes a log's inputs as a script's, and its captures wherever they fit.
  bool lenient = false;
  /// Asks for the state where the run stops.
  bool want_state = false;

  /// Begins from the last saved state up to this step, if the game can load.
  std::optional<std::uint64_t> start_from;
  /// Commands follow on this descriptor, one for each `Answer`, until it is closed.
  std::optional<std::int32_t> channel;

  // For `check`: frames drawn before each step, steps planned for each offer of time, and whether to look
  // for changes to the state between steps.
  std::uint32_t draws = 0;
  std::uint32_t steps_per_offer = 1;
  bool watch_between_steps = false;
  // For `debug`.
  std::optional<std::uint64_t> break_before;
  std::vector<std::string> watch_paths;

  // These win over the game's own options, and over those of a replayed log.
  std::optional<std::uint64_t> seed;
  std::optional<Detail> detail;
  std::optional<std::uint32_t> hash_every;
  std::optional<std::uint32_t> keyframe_every;
  std::optional<std::uint64_t> max_snapshot_bytes;
  Pairs tags;
  /// These are watched as well.
  std::vector<std::string> watch;
};

/// The game's answer.
struct Reply {
  /// False if it was written on the way, in case the game does not live to finish.
  bool final = false;
  Finding finding;
  /// What the game would put in a log of its own.
  Header header;
  bool can_load = false;
  bool can_draw = false;
  bool owns_loop = true;
  bool offers_time = false;
  /// Whether the state is one object all along, and whether that has static storage.
  bool state_lasts = false;
  bool state_is_global = false;
  /// Has a step if the state changed just before it, outside any step.
  Finding outside_change;
  /// The step that would have come next.
  std::uint64_t next_index = 0;
  Value default_input;
  Value state;
  std::optional<std::uint64_t> state_hash;
  /// Why the requested recording stopped, if it did.
  std::string record_error;
};

/// What a game that has a channel is told to do next.
struct Order {
  enum class Kind : std::uint8_t { look, step, state, frame };

  Kind kind = Kind::look;
  std::uint64_t count = 1;
  /// As in a script. With none, a step takes the log's input, or else the default.
  Value input;
  std::int32_t width = 0;
  std::int32_t height = 0;
  View view;
};

struct Answer {
  /// If there is one, nothing was done.
  std::string error;
  std::uint64_t next_index = 0;
  std::uint64_t hash = 0;
  /// How the replay has gone so far.
  Finding finding;
  Value state;
  std::string pixels;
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
  /// With stages: how many have begun, from `step` on.
  std::uint64_t steps_in_flight = 0;
};

// Released games store these bytes directly, so a member may only be added at the end.
static_assert(std::is_trivially_copyable_v<Progress> && sizeof(Progress) == 48);
static_assert(offsetof(Progress, phase) == 0 && offsetof(Progress, step) == 8 &&
              offsetof(Progress, steps_checked) == 16 && offsetof(Progress, hashes_checked) == 24 &&
              offsetof(Progress, beats) == 32 && offsetof(Progress, steps_in_flight) == 40);

/// The files of one run.
struct Exchange {
  Path folder;

  [[nodiscard]] Path request_path() const { return folder / "request"; }
  [[nodiscard]] Path reply_path() const { return folder / "result"; }
  [[nodiscard]] Path progress_path() const { return folder / "progress"; }
  [[nodiscard]] Path debugger_script_path() const { return folder / "stop.gdb"; }
};

/// For a Request, a Reply, an Order or an Answer.
template <class Message>
Buffer encode_message(const Message& message);
/// Throws `Errc::damaged`, `Errc::unsupported_format`, `Errc::layout_changed` or `Errc::limit`.
template <class Message>
Message decode_message(ByteSpan bytes);

inline constexpr std::uint64_t max_message_bytes = 4000 * std::uint64_t{1024 * 1024};

}  // namespace steplog::detail
