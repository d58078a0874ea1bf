#pragma once

#include <optional>
#include <span>

#include "fingerprint/fingerprint.hpp"
#include "log/entry.hpp"
#include "os/system.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// The `save` callback of a C game has declined.
struct CannotSaveNow : Error {
  CannotSaveNow() : Error(Errc::io, "the game's save has failed") {}
};

/// Returns the hashed fields of a state, with their framing.
inline Value framed_value_of(const StateRef& state) {
  Encoder encoder;
  encoder.note_framing(true);
  Value framed;
  state.functions->encode(state.object, encoder, framed, Encoder::Fields::hashed);
  return framed;
}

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
    has_snapshot_ = has_hashed_fields_ = declined_to_save_ = false;
  }

  /// Whether the game allows its state to be saved. It holds for later states too.
  void set_can_save(bool can_save) { can_save_ = can_save; }
  [[nodiscard]] bool can_save() const { return can_save_; }

  /// Frees the memory that was kept for the next snapshot.
  void release_memory() {
    has_snapshot_ = has_hashed_fields_ = false;
    snapshot_.value = {};
    encoder_ = Encoder();
  }

  [[nodiscard]] const StateRef& ref() const { return state_; }
  [[nodiscard]] std::uint32_t float_mode() const { return float_mode_ ? *float_mode_ : detail::float_mode(); }

  std::uint64_t hash() {
    if (!hash_) hash_ = state_.functions->hash(state_.object, *stream_, nullptr);
    return *hash_;
  }

  /// Returns the whole state, as the note that a log would keep, or null if the game cannot save now.
  const Note* snapshot() {
    if (!has_snapshot_ && can_save_ && !declined_to_save_) {
      has_hashed_fields_ = false;
      try {
        state_.functions->encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::all);
        has_snapshot_ = true;
      } catch (const CannotSaveNow&) {
        declined_to_save_ = true;
      }
    }
    return has_snapshot_ ? &snapshot_ : nullptr;
  }

  /// Returns the whole state, or only its hashed fields if the game cannot save now.
  const Value& fields() { return snapshot() != nullptr ? snapshot_.value : hashed_fields(); }

  /// Returns a value that has at least the hashed fields.
  const Value& hashed_fields() {
    if (!has_snapshot_ && !has_hashed_fields_) {
      state_.functions->encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::hashed);
    }
    has_hashed_fields_ = true;
    return snapshot_.value;
  }

  /// It also works out the hash, so ask for that afterwards.
  std::span<const std::uint16_t> fingerprints(Fingerprinter& fingerprinter) {
    const auto hash_fields = state_.functions->hash_fields;
    const std::optional<std::uint64_t> hash =
        hash_fields != nullptr ? hash_fields(state_.object, *stream_, fingerprinter.begin_walk())
                               : std::nullopt;
    if (!hash) return fingerprinter.take(hashed_fields());
    hash_ = hash;
    if (fingerprinter.end_walk()) show_shape(fingerprinter);
    return fingerprinter.take_from_walk();
  }

  /// What has been noticed about the game's types in all that was encoded so far.
  [[nodiscard]] const TypeRemarks& remarks() const { return encoder_.remarks; }

 private:
  // An unhashed member would change what the unnamed ones after it are called.
  void show_shape(Fingerprinter& fingerprinter) {
    const Buffer& shape = hashed_fields().shape;
    if (!has_snapshot_ || std::memchr(shape.data(), static_cast<int>(Tag::unhashed), shape.size()) == nullptr)
      return fingerprinter.grow(shape);
    Value hashed;
    state_.functions->encode(state_.object, encoder_, hashed, Encoder::Fields::hashed);
    fingerprinter.grow(hashed.shape);
  }

  StateRef state_;
  std::optional<std::uint32_t> float_mode_;
  std::optional<std::uint64_t> hash_;
  bool can_save_ = true;
  bool declined_to_save_ = false;
  bool has_snapshot_ = false;
  bool has_hashed_fields_ = false;
  Note snapshot_{NoteKind::state, {}, {}};
  Encoder encoder_;
  std::unique_ptr<HashStream> stream_ = std::make_unique<HashStream>();
};

}  // namespace steplog::detail
