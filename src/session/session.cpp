#include "steplog/session.hpp"

#include "session/session_impl.hpp"

namespace steplog {
namespace {

std::unique_ptr<detail::SessionImpl> open_session(Options options, detail::InspectBuild inspect,
                                                  detail::OnError on_error) {
  using detail::SessionImpl;
  if (on_error == detail::OnError::throw_it)
    return std::make_unique<SessionImpl>(std::move(options), inspect);
  std::unique_ptr<SessionImpl> session;
  try {
    session = std::make_unique<SessionImpl>(options, inspect);
    session->keep_errors(std::nullopt);
  } catch (const Error& error) {
    // It stands in with no logs, so that the game's other calls still work.
    session = std::make_unique<SessionImpl>(Options{.game = "none",
                                                    .clock = {1, 1},
                                                    .seed = options.seed,
                                                    .recent_steps = options.recent_steps != 0 ? 1U : 0U},
                                            inspect);
    session->keep_errors(error);
  }
  return session;
}

}  // namespace

void Context::mark(std::string_view name) { impl_->mark(name); }

void Context::set_can_save(bool can_save) { impl_->set_can_save(can_save); }

void Context::capture_erased(std::string_view name, const detail::InputRef& value,
                             const std::function<void()>& read) {
  impl_->capture(name, value, read);
}

Session::Session(Options options, detail::InspectBuild inspect, detail::OnError on_error)
    : Session(open_session(std::move(options), inspect, on_error)) {}
Session::Session(std::unique_ptr<detail::SessionImpl> impl) : Context(*impl), owned_(std::move(impl)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::uint64_t Session::seed() const { return impl().options().seed; }
Tags Session::tags() const { return Tags(impl().options().tags); }
void Session::start_erased(const detail::StateRef& state) { impl().start(state); }
bool Session::running() const { return impl().running(); }
Plan Session::offer_elapsed(std::uint64_t elapsed_ns) { return impl().offer_elapsed(elapsed_ns); }

[[gnu::hot]] Step Session::begin_step_erased(const detail::InputRef& input, const detail::StateRef* state,
                                             detail::LastCall& last_call) {
  return impl().begin_step(input, last_call, state);
}

[[gnu::hot]] void Session::end_step_erased(const detail::StateRef& state) { impl().end_step(state); }
Result Session::finish() { return impl().finish(); }
Result Session::finish_erased(const detail::StateRef& state) { return impl().finish(&state); }
std::optional<Error> Session::save_log(const std::filesystem::path& path) { return impl().save_log(path); }
void Session::seek_erased(std::uint64_t index, const detail::StateRef& state) { impl().seek(index, state); }
void Session::rewind_erased(std::uint64_t index, const detail::StateRef& state) {
  impl().rewind(index, state);
}
void Session::on_draw(std::function<void(Image&, const View&)> draw) { impl().on_draw(std::move(draw)); }
const Clock& Session::clock() const { return impl().clock(); }
bool Session::replaying() const { return impl().replaying(); }
bool Session::recording() const { return impl().recording(); }
std::optional<Error> Session::error() const { return impl().error(); }
std::optional<Result> Session::divergence() const { return impl().divergence(); }
std::optional<std::uint64_t> Session::hash_of(std::uint64_t step) const { return impl().hash_of(step); }
std::optional<StepHash> Session::last_hash(std::uint64_t first_unconfirmed) const {
  return impl().last_hash(first_unconfirmed);
}

Stage Session::add_stage_erased(std::string_view name, const detail::StateRef& state) {
  std::shared_ptr<detail::StageWorker> worker = impl().add_stage(name, state);
  return {impl().scheduler(), std::move(worker)};
}

void Session::remove_stage(std::string_view name) { impl().remove_stage(name); }
std::vector<std::string> Session::stages_to_load() { return impl().stages_to_load(); }
void Session::start_stages() { impl().start_stages(); }
bool Session::can_begin_step() const { return impl().can_begin_step(); }
void Session::wait_for_stages(std::uint64_t index) { impl().wait_for_stages(index); }

void Session::stop_stages(const std::function<void()>& join_threads) { impl().stop_stages(join_threads); }

Snapshot Session::snapshot() const { return Snapshot(impl().snapshot()); }
void Session::restore(const Snapshot& snapshot) { impl().restore(snapshot.state_); }

}  // namespace steplog
