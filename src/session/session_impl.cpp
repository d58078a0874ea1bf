#include "session/session_impl.hpp"

#include "base/text.hpp"
#include "os/system.hpp"
#include "session/input/log_input.hpp"
#include "session/own_heap.hpp"
#include "session/results.hpp"
#include "session/set_up.hpp"

namespace steplog::detail {

SessionImpl::SessionImpl(Options options, InspectBuild inspect, const RunMode& mode, FileSystem& files)
    : core_(set_up_session(std::move(options), inspect, mode, files)) {}

SessionImpl::~SessionImpl() {
  const auto held = lock();
  try {
    if (scheduler_) scheduler_->halt();
    core_.abandon();
  } catch (const std::exception& error) {
    print_message(error.what());
  }
}

StageScheduler& SessionImpl::stages(std::string_view call) const {
  if (!scheduler_) throw Error(Errc::misuse, cat(call, ": the Session has no stages"));
  return *scheduler_;
}

[[gnu::hot]] void SessionImpl::require_no_stages(std::string_view call) const {
  if (scheduler_) throw Error(Errc::misuse, cat(call, ": this is not for a Session with stages"));
}

template <class Work>
void SessionImpl::keeping_errors(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (!keeps_errors_ || error.code() == Errc::misuse) throw;
    kept_error_ = error;
  }
}

void SessionImpl::start(const StateRef& state) {
  const auto held = lock();
  core_.require(SessionCore::Phase::made, "start");
  require_no_stages("start");
  keeping_errors([&] { core_.start(state); });
}

Plan SessionImpl::offer_elapsed(std::uint64_t elapsed_ns) {
  const auto held = lock();
  return core_.offer_elapsed(elapsed_ns);
}

Step SessionImpl::begin_step(const InputRef& input, LastCall& last_call, const StateRef* state) {
  if (!scheduler_) return core_.begin_step(input, last_call, state);
  if (state != nullptr) require_no_stages("begin_step with a state");
  const auto held = lock();
  return scheduler_->begin_step(input, last_call);
}

void SessionImpl::end_step(const StateRef& state) {
  require_no_stages("end_step");
  core_.end_step(state);
}

Result SessionImpl::finish(const StateRef* state) {
  const auto held = lock();
  if (state != nullptr) require_no_stages("finish with a state");
  if (kept_error_) return core_.abandon(&*kept_error_);
  return scheduler_ ? scheduler_->finish() : core_.finish(state);
}

void SessionImpl::set_can_save(bool can_save) {
  require_no_stages("set_can_save");
  core_.state().set_can_save(can_save);
}

void SessionImpl::capture(std::string_view name, const InputRef& value, const std::function<void()>& read) {
  const auto load = [&] {
    const OwnHeap heap;
    const auto held = lock();
    return core_.load_capture(name, value);
  };
  if (!load()) read();
  const OwnHeap heap;
  const auto held = lock();
  if (core_.recorder() != nullptr) core_.recorder()->capture(core_, name, value);
  if (core_.recent() != nullptr) core_.recent()->capture(core_, name, value);
}

void SessionImpl::mark(std::string_view name) {
  const OwnHeap heap;
  const auto held = lock();
  if (core_.recorder() != nullptr) core_.recorder()->mark(core_, name);
}

std::optional<Error> SessionImpl::save_log(const Path& path) {
  const auto held = lock();
  if (core_.recorder() == nullptr) return Error(Errc::misuse, "save_log: this Session records nothing");
  return core_.recorder()->save(path);
}

void SessionImpl::seek(std::uint64_t target, const StateRef& state) {
  const auto held = lock();
  core_.require(SessionCore::Phase::between_steps, "seek");
  require_no_stages("seek");
  keeping_errors([&] { core_.seek(target, state); });
}

void SessionImpl::rewind(std::uint64_t target, const StateRef& state) {
  if (scheduler_) throw Error(Errc::misuse, "rewind: stages go back by restore");
  core_.rewind(target, state);
}

void SessionImpl::on_draw(DrawFunction draw) {
  const auto held = lock();
  core_.on_draw(std::move(draw));
}

bool SessionImpl::running() const {
  const auto held = lock();
  return core_.running() && !kept_error_;
}

bool SessionImpl::recording() const {
  const auto held = lock();
  return core_.recorder() != nullptr && core_.recorder()->active();
}

std::optional<Error> SessionImpl::error() const {
  const auto held = lock();
  return kept_error_ || core_.recorder() == nullptr ? kept_error_ : core_.recorder()->error();
}

std::optional<Result> SessionImpl::divergence() const {
  const auto held = lock();
  return core_.failure() != nullptr ? std::optional(result_of(*core_.failure())) : std::nullopt;
}

std::optional<std::uint64_t> SessionImpl::hash_of(std::uint64_t step) const {
  std::optional<std::uint64_t> hash;
  use_recent_steps("hash_of", [step, &hash](const RecentSteps& recent, std::uint64_t next_to_complete) {
    if (const RecentStep* found = step < next_to_complete ? recent.find(step) : nullptr) hash = found->hash;
  });
  return hash;
}

std::optional<StepHash> SessionImpl::last_hash(std::uint64_t first_unconfirmed) const {
  std::optional<StepHash> last;
  use_recent_steps("last_hash",
                   [first_unconfirmed, &last](const RecentSteps& recent, std::uint64_t next_to_complete) {
                     last = recent.last_hash(std::min(first_unconfirmed, next_to_complete));
                   });
  return last;
}

void SessionImpl::use_recent_steps(std::string_view call,
                                   const std::function<void(RecentSteps&, std::uint64_t)>& use) const {
  const auto held = lock();
  if (core_.recent() == nullptr) throw Error(Errc::misuse, cat(call, ": set Options::recent_steps first"));
  use(*core_.recent(), core_.next_to_complete());
}

std::shared_ptr<StageWorker> SessionImpl::add_stage(std::string_view name, const StateRef& state) {
  const OwnHeap heap;
  if (!scheduler_) {
    core_.require(SessionCore::Phase::made, "the first add_stage");
    scheduler_ = std::make_shared<StageScheduler>(core_);
    if (core_.recent() != nullptr) core_.recent()->note_stages();
  }
  const auto held = lock();
  return scheduler_->add(name, state);
}

void SessionImpl::remove_stage(std::string_view name) {
  const auto held = lock();
  stages("remove_stage").remove(name);
}

std::vector<std::string> SessionImpl::stages_to_load() {
  const auto held = lock();
  core_.require(SessionCore::Phase::made, "stages_to_load");
  if (core_.log() == nullptr) return {};
  const Start saved = core_.log()->starting_point();
  if (saved.index == 0 || saved.state() == nullptr) return {};
  return StagedState{saved.index, *saved.state()}.stages();
}

void SessionImpl::start_stages() {
  const auto held = lock();
  core_.require(SessionCore::Phase::made, "start_stages");
  stages("start_stages").start();
}

bool SessionImpl::can_begin_step() const {
  const auto held = lock();
  return scheduler_ ? scheduler_->can_begin_step() : core_.running();
}

void SessionImpl::wait_for_stages(std::uint64_t index) {
  const auto held = lock();
  stages("wait_for_stages").wait_until(index);
}

void SessionImpl::stop_stages(const std::function<void()>& join_threads) {
  auto held = lock();
  stages("stop_stages").halt();
  held.unlock();
  join_threads();
  held.lock();
  scheduler_->discard_pending();
}

StagedState SessionImpl::snapshot() {
  const auto held = lock();
  if (core_.phase() == SessionCore::Phase::made) core_.require(SessionCore::Phase::between_steps, "snapshot");
  return stages("snapshot").snapshot();
}

void SessionImpl::restore(const StagedState& saved) {
  const auto held = lock();
  stages("restore").restore(saved);
}

}  // namespace steplog::detail
