#include "session/input/log_input.hpp"

#include "base/text.hpp"
#include "session/replay/first_state.hpp"
#include "session/restore_state.hpp"

namespace steplog::detail {

LogInput::LogInput(std::unique_ptr<LogCursor> cursor, Verifier& verifier, const RunConfig& config)
    : FileInput(std::move(cursor), verifier, config.mode),
      start_from_(config.mode.start_from),
      max_snapshot_bytes_(config.options.max_snapshot_bytes) {}

std::uint64_t LogInput::start(std::uint64_t index, CurrentState& state) {
  const bool can_load = state.ref().load != nullptr;
  if (start_from_ && can_load) index = jump(*start_from_, index, state);
  cursor_->note_started();
  const Start& first = cursor_->log().start();
  if (index != first.index || !cursor_->starts_mid_game() || !can_load) return index;
  try {
    if (auto how = load_first_state(*first.state(), state, declared_, max_snapshot_bytes_))
      verifier_.warn(std::move(*how));
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    verifier_.give_up(error, "the first state", nullptr);
  }
  return index;
}

std::uint64_t LogInput::seek(std::uint64_t target, std::uint64_t current, CurrentState& state) {
  const std::uint64_t next = jump(target, current, state);
  keep_going_ = true;
  return next;
}

std::uint64_t LogInput::jump(std::uint64_t target, std::uint64_t current, CurrentState& state) {
  const Start saved = cursor_->find_saved_state(target);
  const bool can_restore = state.ref().load != nullptr && saved.state() != nullptr;
  if (current <= target && (saved.index <= current || !can_restore)) {
    cursor_->move_to(current);
    return current;
  }
  try {
    if (!can_restore) {
      throw Error(Errc::not_loadable, cat(cursor_->log().name(),
                                          ": going back needs a saved state, and a game that can load it"));
    }
    restore_state(*saved.state(), state.ref(), max_snapshot_bytes_);
  } catch (const Error&) {
    cursor_->move_to(current);
    throw;
  }
  state.note_change();
  verifier_.check_restored(saved, state);
  cursor_->move_to(saved.index);
  return saved.index;
}

std::uint64_t LogInput::restart() {
  cursor_->restart();
  return cursor_->log().start().index;
}

Start LogInput::starting_point() {
  Start saved = cursor_->find_saved_state(start_from_.value_or(0));
  cursor_->move_to(cursor_->log().start().index);
  return saved;
}

}  // namespace steplog::detail
