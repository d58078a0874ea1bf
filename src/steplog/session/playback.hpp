#pragma once

#include "steplog/session/checker.hpp"
#include "steplog/session/input_loader.hpp"
#include "steplog/session/options.hpp"
#include "steplog/session/protocol.hpp"

namespace steplog::detail {

/// The half of a Session that reads: it hands the game a log's inputs and captures, and has each state
/// checked. It reads one entry ahead, so it knows that a step is the last before the step runs.
///
/// Trouble in a step becomes the finding.
class Playback {
 public:
  Playback(const Options& options, const Request& request, FileSystem& files);

  [[nodiscard]] const Header& header() const { return log_.header(); }
  [[nodiscard]] std::uint64_t first_index() const { return log_.start().index; }

  /// Checks the first state, after restoring it if the log starts mid-game.
  void start(const StateRef& state, Sample& sample);
  /// Restores the last saved state up to step `target`, unless going on from step `current` is nearer.
  /// Returns the step that comes next. Throws `Errc::not_loadable`, and has then not moved.
  std::uint64_t seek(std::uint64_t target, std::uint64_t current, const StateRef& state, Sample& sample);
  /// Goes back to the start, for a game that has been made anew.
  void restart();
  void move_to(std::uint64_t index);
  /// Goes back to step `index`, and checks the state that the game has restored by itself.
  void rewind(std::uint64_t index, Sample& sample);
  /// The last saved state up to step `target`, without moving. It is for before the first step.
  Start saved_before(std::uint64_t target);
  [[nodiscard]] bool has_next() const { return has_next_; }
  /// Whether the inputs cannot be delivered, so that going on past the failure makes no sense.
  [[nodiscard]] bool stuck() const { return stuck_; }

  void begin_step(const Step& step, const InputRef& input);
  /// The step that has begun.
  [[nodiscard]] const Entry& entry() const { return *current_; }
  /// For a step that stays in flight while others begin.
  Entry take_entry() {
    in_step_ = false;
    return std::move(*current_);
  }
  void end_step(const Entry& entry, Sample& sample);
  /// Loads the next captured value. False if there is none by that name, and the game must make its own.
  bool capture(std::string_view name, const InputRef& into);

  [[nodiscard]] const Checker& checker() const { return checker_; }
  /// `next_index` is where the run is; `as_asked` says that it was meant to stop there.
  Finding conclude(std::uint64_t next_index, bool as_asked);

 private:
  void read_ahead();
  void check(const Entry& entry, Sample& sample);
  void require_captures_taken(const Checkpoint& moment, std::optional<std::uint64_t> step);
  void give_up(const Error& error, std::string_view what, const Entry* entry);

  bool is_script_;
  bool lenient_;
  std::uint64_t max_snapshot_bytes_;
  LogReader log_;
  Checker checker_;
  InputLoader input_loader_;
  Checkpoint before_start_;
  Checkpoint after_end_;
  std::unique_ptr<Entry> current_ = std::make_unique<Entry>();
  std::unique_ptr<Entry> next_ = std::make_unique<Entry>();
  Entry repeated_;
  std::uint64_t repeats_left_ = 0;
  bool started_ = false;
  bool in_step_ = false;
  bool has_next_ = false;
  bool stuck_ = false;
  std::optional<std::uint64_t> first_unfinished_;
};

}  // namespace steplog::detail
