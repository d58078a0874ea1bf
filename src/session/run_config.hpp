#pragma once

#include <optional>

#include "compare/layout_change.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// Where the inputs of a run come from.
enum class InputKind { live, log, script, defaults, random };

/// What a run is asked to do, beyond what Options can say. It comes from the game's arguments or from the
/// command.
struct RunMode {
  InputKind input = InputKind::live;
  /// With a log, the step to stop before. With other inputs, the number of steps to run.
  std::optional<std::uint64_t> stop_before{};
  /// Whether a replay goes on past a divergence.
  bool keep_going = false;
  /// Whether a log's inputs are loaded by the rules of a script, and its captures are taken wherever they
  /// fit.
  bool lenient = false;
  /// A replay begins from the last saved state up to this step, if the game can load.
  std::optional<std::uint64_t> start_from{};
  /// False for a game that has handed its loop to `run` or to a host.
  bool owns_loop = true;
  LayoutOptions layout{};
  /// Whether the command is sure to want a framed state, for which stages must then keep copies.
  bool frames_state = false;
};

/// All that is decided before a run begins. `set_up_session` resolves it once, from the game's options, the
/// environment, the command's request and the header of a replayed log. It never changes after that.
struct RunConfig {
  Options options;
  RunMode mode;
  /// Whether the command started the game, and reads its result.
  bool has_link = false;
  /// Whether the command also orders each step, as `steplog drive` does.
  bool is_driven = false;
  /// Whether the Session prints its result, because a person set STEPLOG_RECORD or STEPLOG_REPLAY.
  bool prints_result = false;

  [[nodiscard]] bool is_live() const { return mode.input == InputKind::live; }
  [[nodiscard]] bool replays_log() const { return mode.input == InputKind::log; }
};

}  // namespace steplog::detail
