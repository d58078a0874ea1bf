#include "steplog/session/session.hpp"

#include "steplog/session/core.hpp"

namespace steplog {

using detail::Locked;

void Context::mark(std::string_view name) { Locked(*core_)->mark(name); }

bool Context::load_capture(std::string_view name, const detail::InputRef& into) {
  return Locked(*core_)->load_capture(name, into);
}

void Context::log_capture(std::string_view name, const detail::InputRef& value) {
  Locked(*core_)->log_capture(name, value);
}

Session::Session(Options options, detail::BuildProbe probe)
    : Session(std::make_unique<detail::SessionCore>(std::move(options), probe)) {}
Session::Session(std::unique_ptr<detail::SessionCore> core) : Context(*core), owned_(std::move(core)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::uint64_t Session::seed() const { return core().options().seed; }
void Session::start_erased(const detail::StateRef& state) { core().start(state); }
bool Session::running() const { return Locked(core())->running(); }
Plan Session::offer_elapsed(std::uint64_t elapsed_ns) { return Locked(core())->offer_elapsed(elapsed_ns); }

Step Session::begin_step_erased(const detail::InputRef& input, detail::LastCall& last_call) {
  return Locked(core())->begin_step(input, last_call);
}

void Session::end_step_erased(const detail::StateRef& state) { Locked(core())->end_step(state); }
Result Session::finish() { return Locked(core())->finish(); }
std::optional<Error> Session::save_log(const std::filesystem::path& path) {
  return Locked(core())->save(path);
}
void Session::seek_erased(std::uint64_t index, const detail::StateRef& state) {
  Locked(core())->seek(index, state);
}
void Session::rewind_erased(std::uint64_t index, const detail::StateRef& state) {
  Locked(core())->rewind(index, state);
}
void Session::on_draw(std::function<void(Image&, const View&)> draw) {
  Locked(core())->on_draw(std::move(draw));
}
const Clock& Session::clock() const { return core().clock(); }
bool Session::replaying() const { return core().driven(); }
bool Session::recording() const { return Locked(core())->recording(); }
std::optional<Error> Session::error() const { return Locked(core())->error(); }
std::optional<Result> Session::divergence() const { return Locked(core())->divergence(); }

Stage Session::add_stage_erased(std::string_view name, const detail::StateRef& state) {
  std::shared_ptr<detail::Worker> worker = Locked(core())->add_stage(name, state);
  return {core().pipeline("add_stage").shared_from_this(), std::move(worker)};
}

void Session::remove_stage(std::string_view name) { Locked(core())->remove_stage(name); }
std::vector<std::string> Session::stages_to_load() { return Locked(core())->stages_to_load(); }
void Session::start_stages() { Locked(core())->start_stages(); }
bool Session::can_begin_step() const { return Locked(core())->can_begin_step(); }
void Session::wait_for_stages(std::uint64_t index) { Locked(core())->wait_for_stages(index); }

void Session::stop_stages(const std::function<void()>& join_threads) {
  Locked(core())->pipeline("stop_stages").halt();
  join_threads();
  Locked(core())->discard_flights();
}

Snapshot Session::snapshot() const { return Snapshot(Locked(core())->snapshot()); }
void Session::restore(const Snapshot& snapshot) { Locked(core())->restore(snapshot.state_); }

}  // namespace steplog
