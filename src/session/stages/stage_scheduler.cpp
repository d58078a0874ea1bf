#include "session/stages/stage_scheduler.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "session/own_heap.hpp"
#include "session/restore_state.hpp"

namespace steplog::detail {

void StageScheduler::require_idle(std::string_view call) const {
  if (pending_.empty()) return;
  throw Error(Errc::misuse, cat(call, ": step ", stages_.next_to_complete(),
                                " is in flight; call wait_for_stages or stop_stages first"));
}

std::shared_ptr<StageWorker> StageScheduler::add(std::string_view name, const StateRef& state) {
  require_idle("add_stage");
  const RunMode& mode = core_.config().mode;
  std::shared_ptr<StageWorker> worker =
      stages_.add(name, state, mode.layout.common_fields || mode.frames_state);
  if (core_.recorder() != nullptr) core_.recorder()->add_stage(core_.next_to_complete(), name);
  return worker;
}

void StageScheduler::remove(std::string_view name) {
  require_idle("remove_stage");
  stages_.remove(name);
  changed_.notify_all();
  if (core_.recorder() != nullptr) core_.recorder()->forget_after(core_.next_to_complete());
}

void StageScheduler::start() {
  stages_.settle(core_.index());
  core_.start(stages_.state(), stages_.float_mode());
  stages_.settle(core_.index());  // A replay may have loaded a later state.
}

// A driven game shows its state between steps, so each step must be complete before the next begins.
std::size_t StageScheduler::max_pending() const {
  return core_.config().is_driven ? 1 : core_.config().options.max_lead;
}

bool StageScheduler::can_begin_step() const { return core_.running() && pending_.size() < max_pending(); }

Step StageScheduler::begin_step(const InputRef& input, LastCall& last_call) {
  const OwnHeap heap;
  core_.require(SessionCore::Phase::between_steps, "begin_step");
  wait_for_fewer_than(max_pending());
  const Step step = core_.begin_step(input, last_call);
  submit_step(step, input);
  return step;
}

void StageScheduler::submit_step(const Step& step, const InputRef& input) {
  Value encoded;
  input.functions->encode(input.object, input_encoder_, encoded, Encoder::Fields::all);
  pending_.push_back({step, std::move(encoded), core_.submit_step(), core_.past_end(),
                      StageCopies(stages_.workers().size())});
  changed_.notify_all();
}

PendingStep& StageScheduler::pending_step(std::uint64_t index) {
  return pending_[static_cast<std::size_t>(index - stages_.next_to_complete())];
}

std::optional<Step> StageScheduler::fetch(StageWorker& worker, std::uint64_t index, const InputRef& input) {
  std::unique_lock held(mutex_);
  // A stage that fetches again in the middle of a step may write over the input that is watched.
  const bool begins = !std::exchange(worker.is_in_step, true);
  worker.watched.reset();
  const auto is_over = [&] { return halted_ || failure_ || worker.is_removed; };
  changed_.wait(mutex_, [&] { return is_over() || index < stages_.next_to_complete() + pending_.size(); });
  if (is_over()) return std::nullopt;
  if (index < worker.next)
    fail_misuse(cat(stage_called(worker.name), " begins step ", index, ", which it has ended"));
  const PendingStep& pending = pending_step(index);
  worker.input_loader.load(pending.input, input, false);
  const Step step = pending.step;
  const bool is_watched = worker.notes_changes && begins && index == worker.next &&
                          core_.recorder() != nullptr && core_.recorder()->notes_changes();
  held.unlock();
  if (is_watched) {
    const OwnHeap heap;
    worker.watched = {worker.copy_state(), input, worker.copy_input(input)};
  }
  return step;
}

void StageScheduler::hand_in(StageWorker& worker, std::uint64_t index) {
  const OwnHeap heap;
  // The state of a stage that was removed may be gone.
  std::shared_ptr<const StageCopy> copy = worker.is_removed ? nullptr : worker.copy_state();
  std::optional<WatchedStep> watched = std::exchange(worker.watched, std::nullopt);
  worker.is_in_step = false;
  Value last_input = watched ? worker.copy_input(watched->input) : Value();
  const std::lock_guard held(mutex_);
  if (halted_ || failure_) return;

  const auto& workers = stages_.workers();
  const auto place =
      std::find_if(workers.begin(), workers.end(), [&](const auto& w) { return w.get() == &worker; });
  const auto refuse = [&](std::string_view problem) {
    fail_misuse(cat(stage_called(worker.name), " ends step ", index, problem));
  };
  if (place == workers.end()) refuse(", and was removed");
  if (index != worker.next)
    refuse(index > worker.next ? cat(", and has skipped step ", worker.next) : " again");
  if (index - stages_.next_to_complete() >= pending_.size()) refuse(", which the Session has not begun");

  PendingStep& pending = pending_step(index);
  const auto number = static_cast<std::size_t>(place - workers.begin());
  pending.copies[number] = std::move(copy);
  if (watched) pending.as_begun.push_back(std::move(watched->state));
  if (watched && last_input != watched->first_input) pending.changed_inputs[number] = std::move(last_input);
  ++worker.next;
  ++hand_ins_;
  if (std::none_of(workers.begin(), workers.end(),
                   [&](const auto& w) { return w->next == stages_.next_to_complete(); }))
    complete_step();
}

void StageScheduler::complete_step() {
  PendingStep done = std::move(pending_.front());
  pending_.pop_front();
  // In a game with no stages, a step that was in flight when the replay went wrong would never have begun.
  const bool went_wrong =
      core_.verifier() != nullptr && core_.verifier()->failed() && !core_.config().mode.keep_going;
  const bool counts = !done.past_end && !went_wrong;
  if (counts && core_.recorder() != nullptr) {
    stages_.show(done.as_begun);
    const StateRef as_begun = stages_.state();
    core_.recorder()->watch_stages(
        core_, done.step.index, done.as_begun.size() == done.copies.size() ? &as_begun : nullptr,
        done.changed_inputs.empty() ? nullptr : &done.changed_inputs.begin()->second);
  }
  stages_.complete(std::move(done.copies));
  changed_.notify_all();
  if (!counts) return;
  core_.complete_step(done.step.index, done.replayed ? &*done.replayed : nullptr, stages_.state(),
                      stages_.float_mode());
}

void StageScheduler::wait_until(std::uint64_t index) {
  const std::uint64_t end = stages_.next_to_complete() + pending_.size();
  wait_for_fewer_than(static_cast<std::size_t>(end - std::clamp(index, stages_.next_to_complete(), end)) + 1);
}

// Time is counted in short waits that run out, so that a pause in a debugger or a suspend counts as only one.
void StageScheduler::wait_for_fewer_than(std::size_t steps) {
  constexpr std::uint32_t slice_ms = 50;
  const std::uint32_t stall_ms = core_.config().options.stall_ms;
  for (std::uint64_t idle_ms = 0; !failure_ && pending_.size() >= steps;) {
    if (stall_ms != 0 && idle_ms >= stall_ms) {
      set_failure(stall_error());
      break;
    }
    const std::uint64_t before = hand_ins_;
    const bool ran_out =
        changed_.wait_for(mutex_, std::chrono::milliseconds(slice_ms)) == std::cv_status::timeout;
    idle_ms = hand_ins_ != before ? 0 : idle_ms + (ran_out ? slice_ms : 0);
  }
  if (!failure_) return;
  core_.report(*failure_);  // The game may well die of the exception, so the command is told first.
  throw Error(*failure_);
}

Error StageScheduler::stall_error() const {
  std::string late;
  for (const auto& worker : stages_.workers()) {
    if (worker->next == stages_.next_to_complete())
      late += late.empty() ? stage_called(worker->name) : cat(", like '", worker->name, "' after it,");
  }
  return {Errc::stalled, cat(late, " has not ended step ", stages_.next_to_complete(),
                             ", and no stage has moved for ", core_.config().options.stall_ms, " ms")};
}

void StageScheduler::set_failure(const Error& error) {
  failure_ = error;
  changed_.notify_all();
}

void StageScheduler::fail_misuse(const std::string& message) {
  set_failure({Errc::misuse, message});
  throw Error(*failure_);
}

void StageScheduler::halt() {
  halted_ = true;
  changed_.notify_all();
}

void StageScheduler::discard_pending() {
  const OwnHeap heap;
  core_.require(SessionCore::Phase::between_steps, "stop_stages");
  for (const auto& worker : stages_.workers()) {
    // With nothing pending the stages are left alone, so a game that always waits for them need not be able
    // to load.
    if (!pending_.empty())
      restore_state(worker->settled->whole().value, worker->state, core_.config().options.max_snapshot_bytes);
    worker->next = stages_.next_to_complete();
    worker->is_in_step = false;
    worker->watched.reset();
  }
  std::vector<Value> inputs;
  for (PendingStep& pending : pending_) {
    if (!pending.past_end) inputs.push_back(std::move(pending.input));
  }
  pending_.clear();
  halted_ = false;
  failure_.reset();
  core_.discard_steps(stages_.next_to_complete(), std::move(inputs));
}

StagedState StageScheduler::snapshot() {
  CurrentState state;
  state.reset(stages_.state());
  return {stages_.next_to_complete(), state.fields()};
}

void StageScheduler::restore(const StagedState& saved) {
  require_idle("restore");
  const bool has_started = core_.phase() != SessionCore::Phase::made;
  if (!has_started && core_.config().replays_log()) return;
  if (has_started) core_.require_rewindable(saved.index, "restore");
  restore_state(saved.value, stages_.state(), core_.config().options.max_snapshot_bytes);
  stages_.settle(saved.index);
  has_started ? core_.rewind(saved.index, stages_.state()) : core_.start_at(saved.index);
}

Result StageScheduler::finish() {
  try {
    if (core_.phase() != SessionCore::Phase::finished) wait_until(core_.index());
  } catch (const Error& error) {
    halt();
    return core_.abandon(&error);
  }
  halt();
  const StateRef last = stages_.state();
  return core_.finish(&last);
}

}  // namespace steplog::detail
