#pragma once

#include <memory>
#include <optional>

#include "log/reader.hpp"
#include "session/replay/capture_queue.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

/// A game's place in the log or the script that it replays. It reads one entry ahead, so that a step is known
/// to be the last before it runs. It compares nothing: a FileInput moves it, and the Verifier looks at it.
class LogCursor {
 public:
  /// The captures that the game may ask for at some moment.
  struct Captures {
    CaptureQueue& queue;
    /// The step that they belong to. It is null before the first step and after the last.
    const Entry* entry;
    /// Whether the log may lack some, because it was cut short there or starts in the middle of a game.
    bool may_be_partial;
  };

  /// Opens `options.replay`. Throws what LogReader throws, or `Errc::wrong_game` for a log of another game or
  /// clock.
  LogCursor(const Options& options, bool is_script, FileSystem& files);

  [[nodiscard]] const LogReader& log() const { return log_; }
  [[nodiscard]] bool is_script() const { return is_script_; }
  [[nodiscard]] bool starts_mid_game() const {
    return log_.start().index != 0 && log_.start().state() != nullptr;
  }

  /// The entry of the step that begins next, or null at the end.
  [[nodiscard]] const Entry* next() const { return has_next_ ? next_.get() : nullptr; }
  /// Makes the next entry the current one, and returns it. There must be a next entry.
  Entry& advance();
  [[nodiscard]] const Entry& current() const { return *current_; }
  /// The first step given out that never finished when it was recorded.
  [[nodiscard]] std::optional<std::uint64_t> first_unfinished() const { return first_unfinished_; }

  /// Until this is called, captures come from the game's set-up and not from a step.
  void note_started() { started_ = true; }
  [[nodiscard]] bool started() const { return started_; }
  /// Returns those of the current step if `in_step`, and otherwise those of the next.
  Captures captures(bool in_step);
  /// What is left of the captures that come before the start.
  [[nodiscard]] const Checkpoint& set_up_captures() const { return before_start_; }

  /// Makes step `index` the next, or goes to the end if the log is shorter.
  void move_to(std::uint64_t index);
  /// Goes back to before the start.
  void restart();
  /// Returns the last saved state up to step `target`. It loses the place in the log, so call `move_to` next.
  Start find_saved_state(std::uint64_t target) { return log_.seek_keyframe(target); }

 private:
  void read_ahead();

  const bool is_script_;
  LogReader log_;
  std::unique_ptr<Entry> current_ = std::make_unique<Entry>();
  std::unique_ptr<Entry> next_ = std::make_unique<Entry>();
  bool has_next_ = false;
  bool started_ = false;
  Checkpoint before_start_;
  Checkpoint after_end_;
  CaptureQueue captures_;
  std::optional<std::uint64_t> first_unfinished_;
  /// One line of a script can stand for many steps.
  Entry repeated_;
  std::uint64_t repeats_left_ = 0;
};

}  // namespace steplog::detail
