#pragma once

#include "layout/common_fields.hpp"
#include "session/current_state.hpp"
#include "session/run_config.hpp"

namespace steplog::detail {

/// Gives a running game's state to CommonFields, for the Verifier. A replay that is judged by common fields
/// asks it about every step whose hash differs. Any other replay asks once, to tell a change of layout from
/// one of data.
class LayoutCheck {
 public:
  LayoutCheck(const LogReader& log, const RunMode& mode);

  /// Tells it of a checkpoint whose hash the game has matched. `moment` is the step that comes next.
  void note_match(const Checkpoint& expected, CurrentState& state, std::uint64_t moment);
  /// Does what `CommonFields::compare` does.
  Judgment compare(const Checkpoint& expected, CurrentState& state, std::uint64_t moment, Finding& finding);
  /// Returns the state of the latest moment in the log's layout, framed.
  Value state_as_logged(CurrentState& state);

  CommonFields& fields() { return fields_; }

 private:
  const Value& framed(CurrentState& state, bool with_labels);

  const LogReader& log_;
  const bool judges_;
  const bool has_stages_;
  CommonFields fields_;
  std::uint64_t saved_states_ = 0;
  std::uint64_t moment_ = 0;
  std::optional<FieldRanks> ranks_;
  Encoder encoder_;
  Value framed_;
};

}  // namespace steplog::detail
