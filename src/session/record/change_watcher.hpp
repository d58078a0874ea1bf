#pragma once

#include <optional>
#include <span>

#include "session/current_state.hpp"

namespace steplog::detail {

/// Notices the two kinds of change that no replay can show, because they are not among the inputs: a state
/// that changes between two steps, and an input that changes after it was logged. It only makes the notes.
/// The LogRecorder owns it, and writes them.
///
/// A change is no fault in itself, since the game's loop may make the same one on replay. The command judges
/// that.
class ChangeWatcher {
 public:
  /// Remembers the state that a step, the start or a rewind has left. There is no hash if the step was not
  /// hashed.
  void settle(const StateRef& state, std::optional<std::uint64_t> hash,
              std::span<const std::uint16_t> fingerprints);
  /// Has `begin` say again whether steps are watched. A copy of the log may start at any saved state.
  void repeat_status() { is_status_said_ = false; }
  /// Whether `state` is of the type that was settled. A checksum and a whole world would always differ.
  [[nodiscard]] bool can_compare(const StateRef& state) const { return state.functions == state_type_; }

  /// Begins a step. Returns a note if the log does not yet say whether such a step is watched.
  std::optional<Note> begin(bool is_watched);
  /// Takes the input of a step that is watched, which must last until `changed_input`.
  void watch_input(std::optional<InputRef> input) { input_ = input; }
  /// Whether `state` differs from the one that was settled. It is false if that had no hash.
  bool has_changed(CurrentState& state) const;
  /// Returns the note for a state that has changed, and now has these fingerprints.
  [[nodiscard]] Note changed_state(std::uint64_t hash, std::span<const std::uint16_t> fingerprints,
                                   std::span<const std::string> paths) const;
  /// Ends a step. Returns a note if it was watched, and its input is no longer `logged`, whose flat signature
  /// is given.
  std::optional<Note> changed_input(const Value& logged, std::uint64_t signature, Encoder& encoder);

 private:
  bool has_ever_watched_ = false;
  bool is_watching_ = false;
  bool is_status_said_ = false;
  const StateFunctions* state_type_ = nullptr;
  std::optional<std::uint64_t> hash_;
  std::vector<std::uint16_t> fingerprints_;
  std::optional<InputRef> input_;
  Value input_now_;
};

}  // namespace steplog::detail
