#pragma once

#include <functional>

#include "steplog/base/channel.hpp"
#include "steplog/session/playback.hpp"
#include "steplog/session/protocol.hpp"

namespace steplog::detail {

using DrawFunction = std::function<void(Image&, const View&)>;

/// The game's side of `steplog drive`. It holds the game at the beginning of a step, where the input's
/// type is known and the clock has not moved, and serves orders there. So it works in any game's loop.
class Remote {
 public:
  explicit Remote(int descriptor) : channel_(descriptor) {}

  /// Told of the state before each step.
  void note_state(std::uint64_t next_index, Sample& state);
  /// Returns when a step is to be run, or when there will be no more.
  void await_step(const InputRef& input, const Playback* playback, const DrawFunction& draw);

  [[nodiscard]] bool ended() const { return ended_; }
  /// Whether the step in hand was ordered with an input.
  [[nodiscard]] bool has_input() const { return !ended_ && !input_.empty(); }
  void load_input(const InputRef& into) { loader_.load(input_, into, true); }

 private:
  void obey(const Order& order, const InputRef& input, const DrawFunction& draw, Answer& answer);

  Channel channel_;
  InputLoader loader_;
  Value input_;
  std::uint64_t steps_left_ = 0;
  bool owes_answer_ = false;
  bool ended_ = false;
  std::uint64_t next_index_ = 0;
  std::uint64_t hash_ = 0;
  Value state_;
};

}  // namespace steplog::detail
