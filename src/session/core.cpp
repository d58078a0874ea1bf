#include "session/core.hpp"

#include "base/text.hpp"
#include "session/input/log_input.hpp"
#include "session/own_heap.hpp"
#include "session/results.hpp"

namespace steplog::detail {

SessionCore::SessionCore(SessionParts parts)
    : config_(std::move(parts.config)),
      input_(std::move(parts.input)),
      observers_(std::move(parts.observers)),
      clock_(config_.options.clock) {
  start_at(config_.options.first_index);
}

void SessionCore::start_at(std::uint64_t index) {
  clock_.set_index(first_index_ = next_to_complete_ = index);
  if (config_.is_live() || !config_.mode.stop_before) return;
  stop_before_ = *config_.mode.stop_before + (config_.replays_log() ? 0 : index);
}

void SessionCore::start(const StateRef& state, std::optional<std::uint32_t> float_mode) {
  const OwnHeap heap;
  require(Phase::made, "start");
  observers_.notify([&](auto& observer) { observer.set_up_ended(*this); });
  can_load_ = state.load != nullptr;
  state_.reset(state, float_mode);
  try {
    clock_.set_index(input_->start(index(), state_));
    observers_.notify([&](auto& observer) { observer.run_started(*this); });
  } catch (const Error& error) {
    report(error);
    throw;
  }
  phase_ = Phase::between_steps;
  set_next_to_complete(index());
}

Plan SessionCore::offer_elapsed(std::uint64_t elapsed_ns) {
  require(Phase::between_steps, "offer_elapsed");
  // A replay runs as fast as the game's loop turns, and must not be planned past its end.
  Plan plan = config_.is_live() ? clock_.offer_elapsed(elapsed_ns) : Plan{running() ? 1U : 0U, 0};
  observers_.notify([&](auto& observer) { observer.time_offered(*this, plan); });
  return plan;
}

[[gnu::hot]] Step SessionCore::begin_step(const InputRef& input, LastCall& last_call, const StateRef* state) {
  const OwnHeap heap;
  require(Phase::between_steps, "begin_step");
  input_->await_step(*this, input);
  past_end_ = !running();
  observers_.notify([&](auto& observer) { observer.before_step(*this, input); });

  const Step step = clock_.planned_steps() != 0 ? clock_.next() : clock_.command_step();
  phase_ = Phase::in_step;
  replayed_ = nullptr;
  if (past_end_) {
    input_->supply_past_end(input);
    return step;
  }
  const SuppliedInput supplied = input_->supply(step, input);
  replayed_ = supplied.entry;
  past_end_ = supplied.failed;
  if (supplied.failed) {
    observers_.notify([&](auto& observer) { observer.input_failed(*this); });
  } else {
    observers_.notify([&](auto& observer) { observer.step_began(*this, input, replayed_, last_call); });
    if (recorder() != nullptr) recorder()->watch_step(*this, input, state);
  }
  return step;
}

bool SessionCore::load_capture(std::string_view name, const InputRef& into) {
  const bool in_step = phase_ == Phase::in_step;
  if (phase_ == Phase::finished || (in_step ? replayed_ == nullptr : past_end_)) return false;
  return input_->load_capture(name, into, in_step);
}

[[gnu::hot]] void SessionCore::end_step(const StateRef& state) {
  const OwnHeap heap;
  require(Phase::in_step, "end_step");
  phase_ = Phase::between_steps;
  if (!past_end_) complete_step(index() - 1, replayed_, state, std::nullopt);
}

std::optional<Entry> SessionCore::submit_step() {
  phase_ = Phase::between_steps;
  return replayed_ != nullptr && !past_end_ ? std::optional(std::move(*replayed_)) : std::nullopt;
}

[[gnu::hot]] void SessionCore::complete_step(std::uint64_t index, const Entry* replayed,
                                             const StateRef& state, std::optional<std::uint32_t> float_mode) {
  observers_.notify([&](auto& observer) { observer.step_returned(index); });
  state_.reset(state, float_mode);
  observers_.notify([&](auto& observer) { observer.step_completed(*this, index, replayed); });
  set_next_to_complete(index + 1);
}

void SessionCore::set_next_to_complete(std::uint64_t index) {
  next_to_complete_ = index;
  observers_.notify([&](auto& observer) { observer.state_changed(*this); });
}

void SessionCore::discard_steps(std::uint64_t index, std::vector<Value> inputs) {
  const bool had_begun = clock_.index() != index;
  clock_.set_index(index);
  past_end_ = false;
  if (!had_begun || index != next_to_complete_) return;  // If they differ, the run had ended before `index`.
  if (recorder() != nullptr) recorder()->discard(index);
  if (recent() != nullptr) recent()->discard(index);
  input_->take_back(index, std::move(inputs));
}

void SessionCore::rewind(std::uint64_t target, const StateRef& state) {
  const OwnHeap heap;
  require_rewindable(target, "rewind");
  clock_.set_index(target);
  if (target > next_to_complete_) return;  // Only steps past the end are taken back.
  past_end_ = false;
  state_.reset(state);
  observers_.notify([&](auto& observer) { observer.rewound(*this); });
  input_->rewind(target, next_to_complete_);
  set_next_to_complete(target);
}

void SessionCore::seek(std::uint64_t target, const StateRef& state) {
  require(Phase::between_steps, "seek");
  if (log() == nullptr || recorder() != nullptr)
    throw Error(Errc::misuse, "seek: this needs a Session that replays a log, and records none");
  state_.reset(state);
  clock_.set_index(next_to_complete_ = log()->seek(target, next_to_complete_, state_));
  past_end_ = false;
}

void SessionCore::restart() {
  clock_.set_index(log()->restart());
  phase_ = Phase::made;
  past_end_ = false;
}

Result SessionCore::finish(const StateRef* state) {
  // After a step that is past the end, the state is no longer that of the last step in the log.
  if (state != nullptr && recorder() != nullptr && phase_ == Phase::between_steps &&
      index() == next_to_complete_) {
    const OwnHeap heap;
    state_.reset(*state);
    recorder()->note_last_state(*this);
  }
  if (phase_ != Phase::finished) conclude(true);
  return result_;
}

Result SessionCore::abandon(const Error* error) {
  if (phase_ != Phase::finished) conclude(false);
  if (error != nullptr) {
    result_ = {verdict_for(error->code()),
               result_.steps_checked,
               result_.hashes_checked,
               next_to_complete_,
               {},
               error->what()};
  }
  return result_;
}

void SessionCore::conclude(bool by_finish) {
  Conclusion conclusion{.reached_stop = config_.is_driven
                                            ? !input_->has_next()
                                            : stop_before_ && next_to_complete_ >= *stop_before_,
                        .inside_replayed_step = phase_ == Phase::in_step && replayed_ != nullptr,
                        .by_finish = by_finish,
                        .log_is_complete = by_finish && phase_ == Phase::between_steps};
  observers_.notify([&](auto& observer) { observer.run_ending(*this, conclusion); });

  Finding& finding = conclusion.finding;
  if (running() && config_.replays_log()) {
    conclusion.log_is_complete = false;  // A copy of a log is complete only if it got as far as was asked.
  } else if (running() && !config_.is_live() && finding.verdict == Verdict::match) {
    finding.verdict = Verdict::exited_early;
    finding.step = next_to_complete_;
    finding.message = cat("the game stopped before step ", next_to_complete_, ", with inputs still to come");
  }
  if (steps_matched(finding.verdict)) {
    for (std::string& warning : state_.remarks().warnings()) finding.warn(std::move(warning));
  }
  phase_ = Phase::finished;
  observers_.notify([&](auto& observer) { observer.run_ended(*this, conclusion); });
  result_ = final_result(finding, config_.replays_log(),
                         recorder() != nullptr ? recorder()->error() : std::nullopt);
  if (config_.prints_result) print_result(result_);
}

void SessionCore::report(const Error& error) const {
  observers_.notify([&](auto& observer) { observer.run_failed(*this, error); });
}

const Finding* SessionCore::failure() const {
  if (verifier() != nullptr && verifier()->failed()) return &verifier()->finding();
  return recorder() != nullptr && recorder()->mismatch() ? &*recorder()->mismatch() : nullptr;
}

void SessionCore::require_rewindable(std::uint64_t target, std::string_view call) const {
  require(Phase::between_steps, call);
  if (target < first_index_ || target > index()) {
    throw Error(Errc::misuse, cat(call, " to step ", target, ": this run began with step ", first_index_,
                                  ", and step ", index(), " comes next"));
  }
}

void SessionCore::throw_out_of_order(Phase phase, std::string_view call) const {
  const char* problem = phase_ == Phase::finished  ? "the session is finished"
                        : phase_ == Phase::made    ? "call start first"
                        : phase_ == Phase::in_step ? "the last begin_step has had no end_step"
                        : phase == Phase::made     ? "the session has started already"
                                                   : "there was no begin_step";
  throw Error(Errc::misuse, cat(call, " at step ", index(), ": ", problem));
}

}  // namespace steplog::detail
