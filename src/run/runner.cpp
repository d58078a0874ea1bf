#include "run/runner.hpp"

#include "os/system.hpp"
#include "session/results.hpp"

namespace steplog::detail {
namespace {

RunMode handed_over(RunMode mode) {
  mode.owns_loop = false;
  return mode;
}

}  // namespace

Runner::Runner(const GameType& type, Options options, RunMode mode)
    : type_(type),
      session_(std::make_unique<SessionImpl>(std::move(options), type.inspect, handed_over(std::move(mode)))),
      game_(type.create(session_->options().seed, Tags(session_->options().tags))) {
  start(*session_);
}

void Runner::start(SessionImpl& session) {
  if (type_.can_draw) session.on_draw([this](Image& image, const View& view) { game_->draw(image, view); });
  session.start(game_->state());
}

void Runner::step() {
  Context context(*session_);
  LastCall last_call = nullptr;
  const StateRef before = game_->state();
  const Step step = session_->begin_step(game_->input(), last_call, &before);
  if (last_call != nullptr) last_call();
  if (!session_->core().past_end()) game_->update(step, context);
  session_->end_step(game_->state());
}

void Runner::seek(std::uint64_t target) {
  try {
    session_->seek(target, game_->state());
  } catch (const Error& error) {
    if (error.code() != Errc::not_loadable && error.code() != Errc::layout_changed) throw;
    game_.reset();  // First, since a game may hold what there is only one of.
    game_ = type_.create(session_->options().seed, Tags(session_->options().tags));
    session_->core().restart();
    start(*session_);
  }
  while (session_->running() && index() < target) step();
}

void Runner::show_state(Overlay& overlay, bool is_first) {
  if (overlay.states_needed() == 0) return;
  shown_state_.set_can_save(session_->core().state().can_save());
  shown_state_.reset(game_->state());
  overlay.take(is_first ? std::nullopt : std::optional(index() - 1), shapes_.open(shown_state_.fields()));
}

void Runner::take_over(const Path& log) {
  Options options = session_->options();
  options.use_environment = false;
  options.replay.clear();
  options.record = log;
  options.first_index = index();
  // The replay is kept until the new Session has started, so that a failure leaves the viewer as it was.
  auto live = std::make_unique<SessionImpl>(std::move(options), type_.inspect, handed_over({}));
  if (const std::optional<Error> error = live->error()) throw Error(*error);
  try {
    live->set_can_save(session_->core().state().can_save());
    start(*live);
    if (const std::optional<Error> error = live->error()) throw Error(*error);
  } catch (const Error&) {
    live.reset();
    std::error_code ignored;
    std::filesystem::remove(log, ignored);  // It holds no steps, and would be in the way of the next try.
    throw;
  }
  session_ = std::move(live);
}

int Runner::run_to_end() {
  while (session_->running()) step();
  return finish();
}

int Runner::finish() {
  const StateRef state = game_->state();
  const Result result = session_->finish(&state);
  const RunConfig& config = session_->core().config();
  if (!config.has_link && !config.prints_result) print_result(result);
  return result.exit_code();
}

int print_error(const Error& error) {
  print_message(printable(error.what()));
  return exit_code(verdict_for(error.code()));
}

}  // namespace steplog::detail
