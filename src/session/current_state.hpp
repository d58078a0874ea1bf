#pragma once

#include <optional>
#include <span>

#include "archive/fingerprint.hpp"
#include "log/entry.hpp"
#include "os/system.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// The game's state at one moment, with its hash, its snapshot and its fingerprints. Several observers may
/// ask for the same thing, so the hash and the snapshot are worked out at most once, and only if they are
/// asked for.
///
/// It refers to the game's own object, which may be a temporary. So it can be asked only during the call that
/// gave it.
class CurrentState {
 public:
  /// `float_mode` is the mode that the state was computed in, if that was on another thread.
  void reset(const StateRef& state, std::optional<std::uint32_t> float_mode = std::nullopt) {
    state_ = state;
    float_mode_ = float_mode;
    note_change();
  }

  /// Forgets all that was worked out. Call it after writing to the state.
  void note_change() {
    hash_.reset();
    has_snapshot_ = has_hashed_fields_ = false;
  }

  [[nodiscard]] const StateRef& ref() const { return state_; }
  [[nodiscard]] std::uint32_t float_mode() const { return float_mode_ ? *float_mode_ : detail::float_mode(); }

  std::uint64_t hash() {
    if (!hash_) hash_ = state_.hash(state_.object, nullptr);
    return *hash_;
  }

  /// Returns the whole state, as the note that a log would keep.
  const Note& snapshot() {
    if (!has_snapshot_) state_.encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::all);
    has_snapshot_ = true;
    return snapshot_;
  }

  /// Returns a value that has at least the hashed fields.
  const Value& hashed_fields() {
    if (!has_snapshot_ && !has_hashed_fields_) {
      state_.encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::hashed);
    }
    has_hashed_fields_ = true;
    return snapshot_.value;
  }

  std::span<const std::uint16_t> fingerprints(Fingerprinter& fingerprinter) {
    return fingerprinter.take(hashed_fields());
  }

 private:
  StateRef state_;
  std::optional<std::uint32_t> float_mode_;
  std::optional<std::uint64_t> hash_;
  bool has_snapshot_ = false;
  bool has_hashed_fields_ = false;
  Note snapshot_{NoteKind::state, {}, {}};
  Encoder encoder_;
};

}  // namespace steplog::detail
