#include "session/remote/field_moves.hpp"

#include "session/core.hpp"

namespace steplog::detail {

void FieldMoves::state_changed(const SessionCore& core) { state_.note(core.state().ref()); }

void FieldMoves::step_began(const SessionCore& core, const InputRef& /*input*/, const Entry* /*replayed*/,
                            LastCall& /*last_call*/) {
  state_.check_still_there();
  if (core.index() == step_ && state_.lasts()) before_.emplace(state_.ref());
}

void FieldMoves::step_completed(const SessionCore& core, std::uint64_t index, const Entry* /*replayed*/) {
  if (index != step_ || !before_) return;
  const LocatedState after(core.state().ref());
  for (FieldPath& path : paths_) {
    const void* address = after.address_of(path);
    const std::optional<FieldPath> earlier = address != nullptr ? before_->path_of(address) : std::nullopt;
    // Memory that the step has freed and used again may have held some other field.
    if (earlier && earlier->general() == path.general()) path = *earlier;
  }
  before_.reset();
}

}  // namespace steplog::detail
