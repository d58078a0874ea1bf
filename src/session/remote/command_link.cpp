#include "session/remote/command_link.hpp"

#include <atomic>
#include <new>
#include <utility>

#include "layout/projector.hpp"
#include "os/system.hpp"
#include "session/core.hpp"

namespace steplog::detail {
namespace {

// A wrapper script may start the game again after it has failed. That run must not hide the first.
std::unique_ptr<File> claim(const Exchange& exchange) {
  FileSystem& files = FileSystem::real();
  // `steplog check` runs a game's main twice in one process.
  static std::atomic<bool> has_claimed = false;
  if (has_claimed.exchange(true)) return files.create(exchange.progress_path(), Existing::replace);
  try {
    std::unique_ptr<File> file = files.create(exchange.progress_path(), Existing::keep);
    Progress earlier;
    if (file->read(0, {reinterpret_cast<std::uint8_t*>(&earlier), sizeof earlier}) == 0) return file;
    // A launcher may make a Session that it never starts, and then run the game anew.
    const bool had_started = earlier.beats > (earlier.phase == Progress::Phase::finished ? 1U : 0U);
    if (!had_started) return file;
  } catch (const Error& error) {
    if (error.code() != Errc::busy) throw;
  }
  files.create(exchange.restarted_path(), Existing::keep);
  throw Error(Errc::busy, "this game was started twice for one request of the steplog command");
}

// The file is written first, so that its room on the disk is certain.
Progress* map_progress(File& file, Progress& unmapped) {
  file.write(0, bytes_at(&unmapped, sizeof unmapped));
  std::uint8_t* mapped = file.map(sizeof(Progress));
  return mapped != nullptr ? new (mapped) Progress(unmapped) : &unmapped;
}

}  // namespace

CommandLink::CommandLink(Exchange exchange)
    : exchange_(std::move(exchange)),
      progress_file_(claim(exchange_)),
      progress_(map_progress(*progress_file_, unmapped_progress_)) {}

Request CommandLink::read_request() const {
  return decode_message<Request>(read_file(exchange_.request_path(), max_message_bytes));
}

void CommandLink::prepare(Header header, std::shared_ptr<const CheckHooks> hooks, const Request& request) {
  reply_.header = std::move(header);
  hooks_ = std::move(hooks);
  wants_state_ = request.want_state;
  framed_state_limit_ = request.framed_state_limit;
}

// The type of the game's input is first seen here.
void CommandLink::before_step(const SessionCore& core, const InputRef& input) {
  if (!reply_.default_input.empty() || core.config().is_live()) return;
  input.functions->reset(input.object);
  Encoder encoder;
  input.functions->encode(input.object, encoder, reply_.default_input, Encoder::Fields::all);
  send_early(core);
}

void CommandLink::input_failed(const SessionCore& core) { reply_first_failure(core); }

void CommandLink::step_began(const SessionCore& core, const InputRef& /*input*/, const Entry* /*replayed*/,
                             LastCall& /*last_call*/) {
  publish(core, Progress::Phase::in_step);
}

void CommandLink::state_changed(const SessionCore& core) {
  if (wants_state_ && !core.running()) {
    reply_.state = core.state().fields();
    reply_.state_is_partial = core.state().snapshot() == nullptr;
    reply_.state_hash = core.state().hash();
    if (core.verifier() != nullptr && core.config().mode.layout.common_fields) {
      Value framed = core.verifier()->state_as_logged(core.state());
      reply_.state_as_logged = without_fields(Tree(framed).root(), {});
      if (framed.size() <= framed_state_limit_) reply_.framed_state = std::move(framed);
    } else {
      add_framed_state(core.state());
    }
  }
  if (!wants_state_ && core.failure() != nullptr && !has_sent_failure_) add_framed_state(core.state());
  if (core.failure() != nullptr) reply_first_failure(core);
  publish(core, core.next_to_complete() == core.index() ? Progress::Phase::between_steps
                                                        : Progress::Phase::in_step);
}

void CommandLink::add_framed_state(CurrentState& state) {
  try {
    if (framed_state_limit_ == 0 || state.hashed_fields().size() > framed_state_limit_) return;
    reply_.framed_state = framed_value_of(state.ref());
  } catch (const Error&) {  // A state may be too deep to encode, and still have a hash.
    reply_.framed_state = {};
  }
}

void CommandLink::run_failed(const SessionCore& core, const Error& error) {
  if (error.code() == Errc::stalled) reply_.finding.step = core.next_to_complete();
  if (const Verifier* verifier = core.verifier()) {
    reply_.finding.steps_checked = verifier->finding().steps_checked;
    reply_.finding.hashes_checked = verifier->finding().hashes_checked;
  }
  add_what_game_can_do(core);
  reply_with(error);
}

// Closing a long log takes a while, and the command must not take that for a hang.
void CommandLink::run_ending(const SessionCore& core, Conclusion& /*conclusion*/) {
  publish(core, Progress::Phase::finished);
}

void CommandLink::run_ended(const SessionCore& core, Conclusion& conclusion) {
  if (std::exchange(reply_.final, true)) return;
  reply_.finding = conclusion.finding;
  reply_.next_index = core.next_to_complete();
  if (core.recorder() != nullptr && core.recorder()->error())
    reply_.record_error = core.recorder()->error()->what();
  add_what_game_can_do(core);
  add_what_hooks_saw();
  if (moves_) {
    for (const FieldPath& path : moves_->paths()) reply_.earlier_paths.push_back(path.text());
  }
  send();
}

void CommandLink::reply_with(const Error& error) {
  if (std::exchange(reply_.final, true)) return;
  reply_.finding.verdict = verdict_for(error.code());
  reply_.finding.message = error.what();
  send();
}

void CommandLink::reply_first_failure(const SessionCore& core) {
  if (std::exchange(has_sent_failure_, true)) return;
  reply_.finding = *core.failure();
  add_what_hooks_saw();
  send_early(core);
}

void CommandLink::publish(const SessionCore& core, Progress::Phase phase) {
  if (reply_.final || !progress_file_->opened_by_this_process()) return;
  progress_->step = core.next_to_complete();
  progress_->phase = phase;
  progress_->steps_in_flight = core.clock().index() - core.next_to_complete();
  if (const Verifier* verifier = core.verifier()) {
    progress_->steps_checked = verifier->finding().steps_checked;
    progress_->hashes_checked = verifier->finding().hashes_checked;
  }
  progress_->beats = progress_->beats + 1;
  if (progress_ == &unmapped_progress_)
    progress_file_->write(0, bytes_at(&unmapped_progress_, sizeof(Progress)));
}

void CommandLink::send_early(const SessionCore& core) {
  add_what_game_can_do(core);
  if (!reply_.final) send();
}

void CommandLink::add_what_game_can_do(const SessionCore& core) {
  reply_.can_load = core.can_load();
  reply_.can_draw = static_cast<bool>(core.draw());
  reply_.owns_loop = core.config().mode.owns_loop;
}

void CommandLink::add_what_hooks_saw() {
  reply_.offers_time = hooks_->game_offers_time();
  reply_.state_lasts = hooks_->state().lasts();
  // A visitor in C that is given no data walks globals.
  const void* state = hooks_->state().ref().identity;
  reply_.state_is_global = reply_.state_lasts && (state == nullptr || has_static_storage(state));
  reply_.outside_change = hooks_->outside_change();
}

// If this fails, the command notices that there is no reply.
void CommandLink::send() const {
  try {
    if (!progress_file_->opened_by_this_process()) return;
    // The file is renamed into place so that it is never seen in part. It need not survive a power cut.
    const Path draft = draft_path(exchange_.reply_path());
    FileSystem::real().create(draft, Existing::replace)->write(0, encode_message(reply_));
    FileSystem::real().rename(draft, exchange_.reply_path());
  } catch (const Error& error) {
    print_message(error.what());
  }
}

}  // namespace steplog::detail
