#pragma once

#include "steplog/detail/session/erased.hpp"

namespace steplog::detail {

/// Finds out whether the game hands in one and the same object on every step. Only then can that object be
/// looked at between steps, because any other state may have been a temporary.
class LastingState {
 public:
  void note(const StateRef& state) {
    lasts_ = lasts_ && state.may_last && (state_.object == nullptr || state_.identity == state.identity);
    state_ = state;
    if (state.view_bytes != 0) state_.object = std::memcpy(view_.data(), state.object, state.view_bytes);
  }
  /// Call this as a step begins, before looking at the state.
  void check_still_there() {
    lasts_ = lasts_ && (state_.is_still_there == nullptr || state_.is_still_there(state_.object));
  }

  [[nodiscard]] bool lasts() const { return lasts_; }
  /// The latest state. Use it only if it `lasts`.
  [[nodiscard]] const StateRef& ref() const { return state_; }

 private:
  StateRef state_;
  alignas(std::max_align_t) std::array<std::byte, max_view_bytes> view_{};
  bool lasts_ = true;
};

}  // namespace steplog::detail
