#include "steplog/session/session.hpp"

#include "steplog/session/core.hpp"

namespace steplog {

void Context::mark(std::string_view name) { core_->mark(name); }
bool Context::load_capture(std::string_view name, const detail::InputRef& into) {
  return core_->load_capture(name, into);
}
void Context::log_capture(std::string_view name, const detail::InputRef& value) {
  core_->log_capture(name, value);
}

Session::Session(Options options, detail::BuildProbe probe)
    : Session(std::make_unique<detail::SessionCore>(std::move(options), probe)) {}
Session::Session(std::unique_ptr<detail::SessionCore> core) : Context(*core), owned_(std::move(core)) {}
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

std::uint64_t Session::seed() const { return core().options().seed; }
void Session::start_erased(const detail::StateRef& state) { core().start(state); }
bool Session::running() const { return core().running(); }
Plan Session::offer_elapsed(std::uint64_t elapsed_ns) { return core().offer_elapsed(elapsed_ns); }
Step Session::begin_step_erased(const detail::InputRef& input, detail::LastCall& last_call) {
  return core().begin_step(input, last_call);
}
void Session::end_step_erased(const detail::StateRef& state) { core().end_step(state); }
Result Session::finish() { return core().finish(); }
std::optional<Error> Session::save(const std::filesystem::path& path) { return core().save(path); }
void Session::seek_erased(std::uint64_t index, const detail::StateRef& state) { core().seek(index, state); }
void Session::on_draw(std::function<void(Image&, const View&)> draw) { core().on_draw(std::move(draw)); }
const Clock& Session::clock() const { return core().clock(); }
bool Session::replaying() const { return core().driven(); }
bool Session::recording() const { return core().recording(); }
const std::optional<Error>& Session::error() const { return core().error(); }

}  // namespace steplog
