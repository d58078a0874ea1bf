#pragma once

#include "steplog/log/entry.hpp"
#include "steplog/session/erased.hpp"
#include "steplog/state/fingerprint.hpp"

namespace steplog::detail {

/// The state at one moment. A replay that also records asks for the same things twice, so each is
/// worked out once, and only if it is asked for.
class Sample {
 public:
  void reset(const StateRef& state) {
    state_ = state;
    hash_.reset();
    has_snapshot_ = has_hashed_fields_ = false;
  }

  std::uint64_t hash() {
    if (!hash_) hash_ = state_.hash(state_.object, nullptr);
    return *hash_;
  }

  const Note& snapshot() {
    if (!has_snapshot_) state_.encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::all);
    has_snapshot_ = true;
    return snapshot_;
  }

  /// At least the hashed fields.
  const Value& hashed_fields() {
    if (!has_snapshot_ && !has_hashed_fields_) {
      state_.encode(state_.object, encoder_, snapshot_.value, Encoder::Fields::hashed);
    }
    has_hashed_fields_ = true;
    return snapshot_.value;
  }

  std::span<const std::uint16_t> prints(Fingerprinter& fingerprinter) {
    return fingerprinter.take(hashed_fields());
  }

 private:
  StateRef state_;
  std::optional<std::uint64_t> hash_;
  bool has_snapshot_ = false;
  bool has_hashed_fields_ = false;
  Note snapshot_{NoteKind::state, {}, {}};
  Encoder encoder_;
};

}  // namespace steplog::detail
