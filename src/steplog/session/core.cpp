#include "steplog/session/core.hpp"

#include "steplog/base/system.hpp"
#include "steplog/base/text.hpp"
#include "steplog/session/own_heap.hpp"

namespace steplog::detail {

void SessionCore::throw_out_of_order(Phase phase, std::string_view call) const {
  const char* problem = phase_ == Phase::finished  ? "the session is finished"
                        : phase_ == Phase::made    ? "call start first"
                        : phase_ == Phase::in_step ? "the last begin_step has had no end_step"
                        : phase == Phase::made     ? "the session has started already"
                                                   : "there was no begin_step";
  throw Error(Errc::misuse, cat(call, " at step ", index(), ": ", problem));
}

void SessionCore::require_no_stages(std::string_view call) const {
  if (pipeline_) throw Error(Errc::misuse, cat(call, ": this is not for a Session with stages"));
}

std::uint32_t SessionCore::state_float_mode() const {
  return pipeline_ ? pipeline_->float_mode() : float_mode();
}

void SessionCore::start(const StateRef& state) {
  const OwnHeap heap;
  require(Phase::made, "start");
  if (state.object != pipeline_.get()) require_no_stages("start");
  sample_.reset(state);
  reply_.can_load = state.load != nullptr;

  try {
    if (playback_ && request_.start_from && state.load != nullptr) {
      clock_.set_index(playback_->seek(*request_.start_from, index(), state, sample_));
    }
    if (playback_ && index() == playback_->first_index()) playback_->start(state, sample_);
    if (recording_) recording_->start(clock_.index(), sample_, state_float_mode());
  } catch (const Error& error) {
    reply_error(error);
    throw;
  }
  phase_ = Phase::between_steps;
  after_state(index(), state);
}

void SessionCore::seek(std::uint64_t target, const StateRef& state) {
  require(Phase::between_steps, "seek");
  require_no_stages("seek");
  if (request_.source != Source::log || !playback_ || recording_) {
    throw Error(Errc::misuse, "seek: this needs a Session that replays a log, and records none");
  }
  clock_.set_index(playback_->seek(target, next_index_, state, sample_));
  request_.keep_going = true;
  step_is_extra_ = false;
  next_index_ = index();
}

void SessionCore::restart() {
  playback_->restart();
  clock_.set_index(playback_->first_index());
  phase_ = Phase::made;
  step_is_extra_ = false;
}

bool SessionCore::has_inputs() const {
  if (remote_) return !remote_->ended();
  if (!playback_) return true;
  if (playback_->stuck() || (playback_->checker().failed() && !request_.keep_going)) return false;
  return playback_->has_next() || !returned_.empty() ||
         (request_.source == Source::script && request_.stop_before);
}

bool SessionCore::running() const {
  return phase_ != Phase::finished && (!driven() || (has_inputs() && !at_stop()));
}

Plan SessionCore::offer_elapsed(std::uint64_t elapsed_ns) {
  require(Phase::between_steps, "offer_elapsed");
  // A replay runs as fast as the game's loop turns, and must not be planned past its end.
  if (driven())
    return {!running() ? 0 : examiner_ ? examiner_->steps_for_offer(static_cast<bool>(draw_)) : 1, 0};
  const Plan plan = clock_.offer_elapsed(elapsed_ns);
  if (plan.dropped_steps != 0 && recording_) {
    recording_->note(index(), {NoteKind::dropped, {}, encode(plan.dropped_steps)});
  }
  return plan;
}

Step SessionCore::begin_step(const InputRef& input, LastCall& last_call) {
  const OwnHeap heap;
  require(Phase::between_steps, "begin_step");
  if (pipeline_) wait_for_room();
  if (remote_) {
    remote_->await_step(input, playback(), draw_);
    // A step with an input of its own leaves the log's timeline for good.
    if (remote_->has_input()) playback_.reset();
  }
  // A loop that runs several steps between two looks at `running` does no harm.
  step_is_extra_ = driven() && !running();
  if (examiner_ && !step_is_extra_) examiner_->before_step(index(), draw_);
  const Step step = clock_.planned_steps() != 0 ? clock_.next() : clock_.command_step();
  phase_ = Phase::in_step;
  if (driven()) supply_input(step, input);
  if (!step_is_extra_ && recording_) recording_->input(step.index, input);
  if (!step_is_extra_ && claim_.link) {
    publish(Progress::Phase::in_step);
    last_call = examiner_->step_begins(step.index);
  }
  if (pipeline_) take_off(step, input);
  return step;
}

void SessionCore::supply_input(const Step& step, const InputRef& input) {
  if (claim_.link && reply_.default_input.empty()) {
    input.functions->reset(input.object);
    Encoder encoder;
    input.functions->encode(input.object, encoder, reply_.default_input, Encoder::Fields::all);
    claim_.link->reply(reply_);
  }
  if (!returned_.empty() && !step_is_extra_) {
    step_is_logged_ = false;
    InputLoader().load(returned_.front().input, input, false);
    return returned_.pop_front();
  }
  step_is_logged_ = !step_is_extra_ && playback_ && playback_->has_next();
  if (remote_ && remote_->has_input()) return remote_->load_input(input);
  if (!step_is_logged_) return random_ ? random_->next(input) : input.functions->reset(input.object);

  playback_->begin_step(step, input);
  if (playback_->stuck()) {
    step_is_extra_ = true;
    return reply_early();
  }
  if (!recording_) return;
  // These came from the host, so the game will not make them again.
  for (const Note& note : playback_->entry().notes) {
    const bool from_host =
        note.kind == NoteKind::dropped || (note.kind == NoteKind::marker && !note.value.empty());
    if (from_host) recording_->note(step.index, note);
  }
}

void SessionCore::end_step(const StateRef& state) {
  const OwnHeap heap;
  if (phase_ != Phase::in_step) require_no_stages("end_step");
  require(Phase::in_step, "end_step");
  phase_ = Phase::between_steps;
  if (!step_is_extra_) complete_step(index() - 1, step_is_logged_ ? &playback_->entry() : nullptr, state);
}

void SessionCore::complete_step(std::uint64_t index, const Entry* logged, const StateRef& state) {
  if (examiner_) examiner_->step_ends(index);
  sample_.reset(state);
  if (logged != nullptr && playback_) playback_->end_step(*logged, sample_);
  if (recording_) {
    const bool must_hash = driven() && (remote_ || (!running() && index + 1 == clock_.index()) ||
                                        (logged != nullptr && logged->hash));
    recording_->done(index, sample_, state_float_mode(), must_hash);
  }
  after_state(index + 1, state);
}

void SessionCore::after_state(std::uint64_t next_index, const StateRef& state) {
  next_index_ = next_index;
  if (recording_ && recording_->mismatch() && !std::exchange(told_of_mismatch_, true))
    print_result(result_of(*recording_->mismatch()));
  if (!claim_.link) return;
  if (remote_) remote_->note_state(next_index_, sample_);
  examiner_->after_state(state, sample_);
  if (request_.want_state && !running()) {
    reply_.state = sample_.snapshot().value;
    reply_.state_hash = sample_.hash();
  }
  if (failure() != nullptr) reply_early();
  publish(next_index_ == index() ? Progress::Phase::between_steps : Progress::Phase::in_step);
}

bool SessionCore::load_capture(std::string_view name, const InputRef& into) {
  const OwnHeap heap;
  if (!playback_ || phase_ == Phase::finished) return false;
  if (phase_ == Phase::in_step ? !step_is_logged_ : step_is_extra_) return false;
  return playback_->capture(name, into);
}

void SessionCore::log_capture(std::string_view name, const InputRef& value) {
  const OwnHeap heap;
  if (!recording() || step_is_extra_) return;
  Note note{NoteKind::capture, std::string(name), {}};
  Encoder encoder;
  value.functions->encode(value.object, encoder, note.value, Encoder::Fields::all);
  recording_->note(index(), note);
}

void SessionCore::mark(std::string_view name) {
  const OwnHeap heap;
  const bool from_host = phase_ == Phase::between_steps;
  if (!recording() || step_is_extra_ || (from_host && request_.source == Source::log)) return;
  recording_->note(index(), {NoteKind::marker, std::string(name), from_host ? encode(true) : Value()});
}

std::optional<Error> SessionCore::save(const Path& path) {
  return recording_ ? recording_->save(path) : Error(Errc::misuse, "save_log: this Session records nothing");
}

const std::optional<Error>& SessionCore::error() const {
  static const std::optional<Error> none;
  return recording_ ? recording_->error() : none;
}

}  // namespace steplog::detail
