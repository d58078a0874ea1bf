#include "session/replay/layout_check.hpp"

#include <bit>

namespace steplog::detail {
namespace {

// An ordinary divergence must not wait long for a search that is bound to fail.
constexpr std::size_t tries_to_explain = 256;

}  // namespace

LayoutCheck::LayoutCheck(const LogReader& log, const RunMode& mode)
    : log_(log),
      judges_(mode.layout.common_fields),
      has_stages_(log.start().find(NoteKind::stages) != nullptr),
      fields_(log, mode.layout.declared, judges_ ? CommonFields::usual_tries : tries_to_explain) {
  if (!has_stages_) fields_.expect_old_identities();
}

// A log may have a state for every step, so those are looked at ever more rarely.
void LayoutCheck::note_match(const Checkpoint& expected, CurrentState& state, std::uint64_t moment) {
  moment_ = moment;
  const Value* saved = expected.state();
  if (!judges_ && (saved == nullptr || saved->size() > max_input_bytes)) return;
  const bool is_due =
      moment == log_.start().index || (saved != nullptr && std::has_single_bit(++saved_states_));
  if (!fields_.shows_new_fields(expected) && !is_due) return;
  try {
    fields_.look_at(state.hashed_fields(), moment);
  } catch (const Error&) {  // A state may be too deep to encode, and still have a hash.
  }
}

const Value& LayoutCheck::framed(CurrentState& state, bool with_labels) {
  encoder_.note_framing(with_labels);
  encoder_.memory().targets.number_by(ranks_ ? &*ranks_ : nullptr);
  state.ref().functions->encode(state.ref().object, encoder_, framed_, Encoder::Fields::hashed);
  return framed_;
}

// Stages keep framed copies only if the run is judged by them.
Judgment LayoutCheck::compare(const Checkpoint& expected, CurrentState& state, std::uint64_t moment,
                              Finding& finding) {
  moment_ = moment;
  const CheckpointView view = CheckpointView::of(expected, log_.paths());
  const bool with_labels = view.state != nullptr;
  ranks_.reset();
  const RunState actual{state.hash(), &framed(state, with_labels), judges_ || !has_stages_};
  if (!has_stages_ && (ranks_ = fields_.ranks(view, actual, moment))) framed(state, with_labels);
  return fields_.compare(view, actual, moment, finding);
}

Value LayoutCheck::state_as_logged(CurrentState& state) {
  return fields_.in_log_layout(framed(state, true), moment_);
}

}  // namespace steplog::detail
