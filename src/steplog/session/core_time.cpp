// How a SessionCore deals with more than one "now": stages that run ahead, and rewinds.

#include "steplog/base/text.hpp"
#include "steplog/session/core.hpp"
#include "steplog/session/own_heap.hpp"

namespace steplog::detail {

Pipeline& SessionCore::pipeline(std::string_view call) const {
  if (!pipeline_) throw Error(Errc::misuse, cat(call, ": the Session has no stages"));
  return *pipeline_;
}

std::shared_ptr<Worker> SessionCore::add_stage(std::string_view name, const StateRef& state) {
  const OwnHeap heap;
  if (!pipeline_) {
    require(Phase::made, "the first add_stage");
    pipeline_ = std::make_shared<Pipeline>(options_, [this](Flight& flight) { land(flight); });
  }
  std::shared_ptr<Worker> worker = pipeline_->add(name, state);
  if (recording_) recording_->add_stage(next_index_, name);
  return worker;
}

void SessionCore::remove_stage(std::string_view name) {
  pipeline("remove_stage").remove(name);
  if (recording_) recording_->forget_after(next_index_);
}

std::vector<std::string> SessionCore::stages_to_load() {
  require(Phase::made, "stages_to_load");
  if (!playback_ || request_.source != Source::log) return {};
  const Start saved = playback_->saved_before(request_.start_from.value_or(0));
  return saved.index != 0 && saved.state() != nullptr ? StagedState{saved.index, *saved.state()}.stages()
                                                      : std::vector<std::string>();
}

void SessionCore::start_stages() {
  require(Phase::made, "start_stages");
  pipeline("start_stages").settle(index());
  start(pipeline_->state());
  pipeline_->settle(index());
}

bool SessionCore::can_begin_step() const {
  return running() &&
         (!pipeline_ || (remote_ ? pipeline_->next_complete() == index() : pipeline_->has_room()));
}

// The command line may not live to see what the game does with the exception.
template <class Wait>
void SessionCore::waiting(const Wait& wait) {
  try {
    wait();
  } catch (const Error& error) {
    reply_error(error);
    throw;
  }
}

void SessionCore::wait_for_stages(std::uint64_t index) {
  Pipeline& stages = pipeline("wait_for_stages");
  waiting([&] { stages.wait_until(index); });
}

// A driven game shows its state between steps, so its stages take turns.
void SessionCore::wait_for_room() {
  waiting([&] { remote_ ? pipeline_->wait_until(index()) : pipeline_->wait_for_room(); });
}

void SessionCore::take_off(const Step& step, const InputRef& input) {
  Flight flight{step, {}, {}, step_is_extra_};
  input.functions->encode(input.object, input_encoder_, flight.input, Encoder::Fields::all);
  if (step_is_logged_ && !step_is_extra_) flight.logged = playback_->take_entry();
  pipeline_->begin(std::move(flight));
  phase_ = Phase::between_steps;
}

// Steps that were in flight when the run went wrong would not have begun in a game with no stages.
void SessionCore::land(Flight& flight) {
  if (flight.is_extra || (playback_ && playback_->checker().failed() && !request_.keep_going)) return;
  complete_step(flight.step.index, flight.logged ? &*flight.logged : nullptr, pipeline_->state());
}

void SessionCore::discard_flights() {
  const OwnHeap heap;
  require(Phase::between_steps, "stop_stages");
  std::deque<Flight> flights = pipeline_->discard();
  clock_.set_index(pipeline_->next_complete());
  step_is_extra_ = false;
  // If the indexes differ, the run is over and has gone on with steps that do not count.
  if (flights.empty() || index() != next_index_) return;
  if (recording_) recording_->discard(index());
  if (playback_ && request_.source == Source::log) return playback_->move_to(index());
  // So that a script gives the same log however many steps were in flight.
  for (auto flight = flights.rbegin(); driven() && flight != flights.rend(); ++flight) {
    if (!flight->is_extra) returned_.push_front(std::move(*flight));
  }
}

StagedState SessionCore::snapshot() {
  if (phase_ == Phase::made) require(Phase::between_steps, "snapshot");
  Sample sample;
  sample.reset(pipeline("snapshot").state());
  return {pipeline_->next_complete(), sample.snapshot().value};
}

void SessionCore::restore(const StagedState& saved) {
  const std::uint64_t target = saved.index;
  pipeline("restore").require_idle("restore");
  if (phase_ == Phase::made && request_.source == Source::log) return;
  if (phase_ != Phase::made) require_rewindable(target, "restore");
  restore_state(saved.value, pipeline_->state(), options_.max_snapshot_bytes);
  pipeline_->settle(target);
  if (phase_ != Phase::made) return rewind(target, pipeline_->state());
  if (driven() && request_.stop_before)
    *request_.stop_before += target - index();  // It was given as a count.
  clock_.set_index(next_index_ = options_.first_index = target);
}

void SessionCore::require_rewindable(std::uint64_t target, std::string_view call) const {
  require(Phase::between_steps, call);
  if (target < options_.first_index || target > index()) {
    throw Error(Errc::misuse, cat(call, " to step ", target, ": this run began with step ",
                                  options_.first_index, ", and step ", index(), " comes next"));
  }
}

void SessionCore::rewind(std::uint64_t target, const StateRef& state) {
  const OwnHeap heap;
  if (pipeline_ && state.object != pipeline_.get())
    throw Error(Errc::misuse, "rewind: stages go back by restore");
  require_rewindable(target, "rewind");
  clock_.set_index(target);
  if (target > next_index_) return;  // Only steps that do not count are taken back.
  step_is_extra_ = false;
  if (target != next_index_) returned_.clear();
  sample_.reset(state);
  if (playback_ && request_.source == Source::log) playback_->rewind(target, sample_);
  if (recording_) recording_->rewind(target, sample_);
  after_state(target, state);
}

}  // namespace steplog::detail
