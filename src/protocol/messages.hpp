#pragma once

#include <optional>
#include <string>

#include "compare/finding.hpp"
#include "log/header.hpp"
#include "steplog/image.hpp"

// The messages that the command and a game send to each other. docs/protocol.md describes them, and says what
// may change. Their names on the wire are in messages.cpp.
namespace steplog::detail {

inline constexpr std::uint32_t protocol_version = 1;

/// Where the inputs of a run come from.
enum class Source : std::uint8_t {
  game,      ///< Its own.
  log,       ///< A recording, whose hashes are checked.
  script,    ///< A log made from a script: loosely typed inputs and no hashes.
  defaults,  ///< The input type's default value.
  random,
};

/// What the command asks a game to do.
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
  /// Asks for the framed state where the run fails, or with `want_state` where it stops, unless that takes
  /// more bytes than this.
  std::uint64_t framed_state_limit = 0;
  /// Spares the game from reading `Options::files`.
  bool skip_files = false;
  LayoutOptions layout;

  /// Begins from the last saved state up to this step, if the game can load.
  std::optional<std::uint64_t> start_from;
  /// Drive commands follow on this descriptor, until it is closed.
  std::optional<std::int32_t> channel;

  // For `check`: frames drawn before each step, steps planned for each offer of time, and whether to look
  // for changes to the state between steps.
  std::uint32_t draws = 0;
  std::uint32_t steps_per_offer = 1;
  bool watch_between_steps = false;
  // For `debug`.
  std::optional<std::uint64_t> break_before;
  /// Stops as the step before that one ends, so that what the game does between the two can be seen.
  bool break_early = false;
  std::vector<std::string> watch_paths;
  /// Asks what the `watch_paths`, as they are after this step, were called before it.
  std::optional<std::uint64_t> find_moves_in;
  /// For `why`: stops for a tracer around the set-up, and from the state before this step on.
  std::optional<std::uint64_t> trace_from;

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

/// How the run went, and what the game is able to do.
struct Reply {
  /// False for a reply that was written during the run, in case the game does not live to finish.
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
  /// Whether `state` has only the hashed fields, because the game could not save.
  bool state_is_partial = false;
  /// If the run is judged by common fields: the hashed fields of `state` in the log's layout.
  Value state_as_logged;
  /// The hashed fields with their framing, from which the hash can be worked out.
  Value framed_state;
  /// Why the requested recording stopped, if it did.
  std::string record_error;
  /// The answer to `find_moves_in`. A game of release 1 leaves it empty.
  std::vector<std::string> earlier_paths;
};

/// What a game that has a channel is told to do next.
struct DriveCommand {
  enum class Kind : std::uint8_t { look, step, state, frame };

  Kind kind = Kind::look;
  std::uint64_t count = 1;
  /// As in a script. With none, a step takes the log's input, or else the default.
  Value input;
  std::int32_t width = 0;
  std::int32_t height = 0;
  View view;
};

/// What the game answers to each DriveCommand.
struct DriveResponse {
  /// If this is not empty, the command was refused and nothing has changed.
  std::string error;
  std::uint64_t next_index = 0;
  std::uint64_t hash = 0;
  /// How the replay has gone so far.
  Finding finding;
  Value state;
  std::string pixels;
};

/// `Message` is Request, Reply, DriveCommand or DriveResponse.
template <class Message>
Buffer encode_message(const Message& message);
/// Throws `Errc::damaged`, `Errc::unsupported_format`, `Errc::layout_changed` or `Errc::limit`.
template <class Message>
Message decode_message(ByteSpan bytes);

inline constexpr std::uint64_t max_message_bytes = 4000 * std::uint64_t{1024 * 1024};

}  // namespace steplog::detail
