#include "session/record/log_recorder.hpp"

#include "base/file_error.hpp"
#include "base/text.hpp"
#include "compare/checkpoints.hpp"
#include "os/system.hpp"
#include "session/core.hpp"
#include "session/results.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

// Whether a step must have a hash whatever `hash_every` says: it may be the last, or the replayed log has one
// for it.
bool needs_hash(const SessionCore& core, std::uint64_t index, const Entry* replayed) {
  const bool is_last = !core.running() && index + 1 == core.clock().index();
  return core.config().is_driven || is_last || (replayed != nullptr && replayed->hash);
}

[[noreturn]] void throw_cannot_begin(std::uint64_t index) {
  throw Error(Errc::io,
              cat("a log that begins with step ", index, " needs the state, and the game cannot save now"));
}

}  // namespace

LogRecorder::LogRecorder(const Options& options, const Header& header, FileSystem& files)
    : name_(to_utf8(options.record)),
      detail_(header.detail),
      hash_every_(header.hash_every),
      keyframe_every_(header.keyframe_every),
      float_mode_(float_mode()),
      watched_(options.watch.begin(), options.watch.end()),
      never_seen_(watched_),
      is_flight_recorder_(options.keep_last_seconds != 0),
      notes_changes_(options.note_changes),
      fingerprinter_(detail_ == Detail::hash ? 0 : options.max_field_paths) {
  try {
    log_.emplace(options, header, files);
  } catch (const NoRoom& error) {
    stop(error);
  } catch (const Error& error) {
    if (!is_flight_recorder_ || error.code() != Errc::io) throw;
    stop(error);
  }
}

// This is inlined so that its code lies among the hot functions that call it.
template <class Write>
[[gnu::always_inline]] inline void LogRecorder::attempt(const Write& write) {
  if (!log_) return;
  try {
    write();
  } catch (const std::exception& error) {
    stop(error);
  } catch (...) {
    if (!std::current_exception()) throw;  // It is no C++ exception, but the thread being cancelled.
    stop(std::runtime_error("it is not a std::exception"));
  }
}

Error LogRecorder::error_from(const std::exception& cause) const {
  if (dynamic_cast<const std::bad_alloc*>(&cause) != nullptr)
    return {Errc::io, cat(name_, ": memory ran out")};
  const auto* own = dynamic_cast<const Error*>(&cause);
  if (own == nullptr) return {Errc::io, cat(name_, ": saving the state threw an exception: ", cause.what())};
  const auto* of_file = dynamic_cast<const FileError*>(own);
  return {own->code(), of_file != nullptr && of_file->file().starts_with(name_)
                           ? own->what()
                           : cat(name_, ": ", own->what())};
}

// Memory is freed first, since the lack of it may be the cause.
void LogRecorder::stop(const std::exception& cause) {
  log_.reset();
  if (state_ != nullptr) state_->release_memory();
  auditor_.clear();
  in_flight_.clear();
  const Error error = error_from(cause);
  error_.emplace(error.code(), cat(error.what(), "; recording stopped"));
}

// A keyframe that the game cannot save now is taken at the first step at which it can.
const Note* LogRecorder::state_to_save(CurrentState& state, bool is_due) {
  if (!is_due && !keyframe_is_late_) return nullptr;
  const Note* saved = state.snapshot();
  keyframe_is_late_ = saved == nullptr;
  has_saved_ = has_saved_ || saved != nullptr;
  return saved;
}

void LogRecorder::add_stage(std::uint64_t index, std::string_view name) {
  has_stages_ = true;
  fingerprinter_.require(std::string(name));
  forget_after(index);
}

[[gnu::hot]] std::span<const std::uint16_t> LogRecorder::fingerprints_of(CurrentState& state) {
  if (detail_ == Detail::hash && !has_stages_) return {};
  const std::span<const std::uint16_t> fingerprints = state.fingerprints(fingerprinter_);
  log_->each(&LiveWriter::paths, fingerprinter_.paths());
  return fingerprints;
}

[[gnu::hot]] void LogRecorder::note_float_mode(std::uint64_t index, std::uint32_t mode) {
  if (std::exchange(float_mode_, mode) != mode) {
    log_->each(&LiveWriter::note, index, Note{NoteKind::float_mode, describe_float_mode(mode), {}});
  }
}

// A path that is not there on a step, such as an element past the end of its list, has no note on it.
void LogRecorder::note_watched(std::uint64_t index, CurrentState& state) {
  const Field root = shapes_.open(state.fields());
  for (const FieldPath& path : watched_) {
    std::optional<Value> value = value_at(root, path);
    if (!value) continue;
    log_->each(&LiveWriter::note, index, Note{NoteKind::watch, path.text(), std::move(*value)});
    std::erase(never_seen_, path);
  }
}

// The mark is on the step that is due, and is made again whenever a rewind or a turnover takes it away.
void LogRecorder::note_mismatch(std::uint64_t index, std::optional<Finding> found) {
  if (!mismatch_ && found) {
    mismatch_ = std::move(found);
    if (has_stages_) name_stages(*mismatch_);
  }
  if (!mismatch_ || mismatch_marked_at_) return;
  log_->each(&LiveWriter::note, index, Note{NoteKind::marker, cat("steplog: ", mismatch_->message), {}});
  mismatch_marked_at_ = index;
}

void LogRecorder::run_started(const SessionCore& core) {
  const std::uint64_t index = core.index();
  CurrentState& state = core.state();
  state_ = &state;
  attempt([&] {
    note_float_mode(index, state.float_mode());
    if (has_stages_) log_->writer().note(index, {NoteKind::stages, {}, {}});
    const Note* saved = state_to_save(state, index != 0 || keyframe_every_ != 0 || detail_ == Detail::full);
    if (saved == nullptr && index != 0) throw_cannot_begin(index);
    if (saved != nullptr) log_->writer().note(index, *saved);
    const std::span<const std::uint16_t> fingerprints = fingerprints_of(state);
    log_->writer().start(index, state.hash(), fingerprints);
    watcher_.settle(state.ref(), state.hash(), fingerprints);
    log_->sync_if_asked();
  });
  // These are mistakes in the game's set-up, which its first run shows. So they throw, but a full disk does
  // not.
  if (error_ && (error_->code() == Errc::limit || error_->code() == Errc::misuse)) throw Error(*error_);
}

// Starts the next file of a flight recorder, which begins with step `index`. The game must be able to save.
void LogRecorder::start_anew(LiveWriter& writer, std::uint64_t index, CurrentState& state) {
  if (has_stages_) writer.note(index, {NoteKind::stages, {}, {}});
  writer.note(index, *state.snapshot());
  const std::span<const std::uint16_t> fingerprints = fingerprints_of(state);
  writer.start(index, state.hash(), fingerprints);
  watcher_.settle(state.ref(), state.hash(), fingerprints);
  watcher_.repeat_status();
  for (const auto& [step, item] : in_flight_) {
    std::holds_alternative<Value>(item) ? writer.input(step, std::get<Value>(item))
                                        : writer.note(step, std::get<Note>(item));
  }
}

void LogRecorder::time_offered(const SessionCore& core, Plan& plan) {
  if (plan.dropped_steps != 0) note(core.index(), {NoteKind::dropped, {}, encode(plan.dropped_steps)});
}

[[gnu::hot]] void LogRecorder::step_began(const SessionCore& core, const InputRef& input,
                                          const Entry* replayed, LastCall& /*last_call*/) {
  const std::uint64_t index = core.index();
  if (replayed != nullptr) {
    for (const Note& replayed_note : replayed->notes) {
      if (is_from_between_steps(replayed_note)) note(index, replayed_note);
    }
  }
  attempt([&] {
    const std::uint64_t signature = input.functions->write_flat(input.object, &input_.data);
    if (signature == 0 || signature != input_signature_ || input.functions != input_type_)
      input.functions->encode(input.object, encoder_, input_, Encoder::Fields::all);
    input_signature_ = signature;
    input_type_ = input.functions;
    log_->each(&LiveWriter::input, index, input_);
    if (has_stages_ && is_flight_recorder_) in_flight_.emplace(index, input_);
    if (auditor_.active()) auditor_.add_input(index, input_);
  });
}

[[gnu::hot]] bool LogRecorder::note_changed_state(const SessionCore& core, std::uint64_t index,
                                                  const StateRef* state) {
  const bool is_watched = state != nullptr && notes_changes_ && watcher_.can_compare(*state);
  if (const std::optional<Note> status = watcher_.begin(is_watched))
    log_->each(&LiveWriter::note, index, *status);
  if (!is_watched) return false;
  CurrentState& now = core.state();
  now.reset(*state);
  if (watcher_.has_changed(now)) {
    const std::span<const std::uint16_t> fingerprints = fingerprints_of(now);
    log_->each(&LiveWriter::note, index,
               watcher_.changed_state(now.hash(), fingerprints, fingerprinter_.paths()));
  }
  return true;
}

[[gnu::hot]] void LogRecorder::watch_step(const SessionCore& core, const InputRef& input,
                                          const StateRef* state) {
  if (has_stages_) return;
  attempt([&] {
    watcher_.watch_input(note_changed_state(core, core.index(), state) ? std::optional(input) : std::nullopt);
  });
}

void LogRecorder::watch_stages(const SessionCore& core, std::uint64_t index, const StateRef* state,
                               const Value* changed_input) {
  attempt([&] {
    if (note_changed_state(core, index, state) && changed_input != nullptr)
      log_->each(&LiveWriter::note, index, Note{NoteKind::changed_input, {}, *changed_input});
  });
}

void LogRecorder::note(std::uint64_t index, const Note& note) {
  attempt([&] {
    log_->each(&LiveWriter::note, index, note);
    if (has_stages_ && is_flight_recorder_) in_flight_.emplace(index, note);
    if (note.kind == NoteKind::capture) auditor_.add_capture(index, note.value);
  });
}

void LogRecorder::capture(const SessionCore& core, std::string_view name, const InputRef& value) {
  if (!active() || core.past_end()) return;
  attempt([&] {
    Note captured{NoteKind::capture, std::string(name), {}};
    value.functions->encode(value.object, encoder_, captured.value, Encoder::Fields::all);
    note(core.index(), captured);
  });
}

void LogRecorder::mark(const SessionCore& core, std::string_view name) {
  const bool between_steps = core.phase() == SessionCore::Phase::between_steps;
  // A replay copies the markers from between steps out of its log, so it must not add them again.
  if (!active() || core.past_end() || (between_steps && core.config().replays_log())) return;
  note(core.index(), {NoteKind::marker, std::string(name), between_steps ? encode(true) : Value()});
}

[[gnu::hot]] void LogRecorder::step_completed(const SessionCore& core, std::uint64_t index,
                                              const Entry* replayed) {
  CurrentState& state = core.state();
  attempt([&] {
    note_float_mode(index, state.float_mode());
    if (const std::optional<Note> changed = watcher_.changed_input(input_, input_signature_, encoder_))
      log_->each(&LiveWriter::note, index, *changed);
    if (!watched_.empty()) note_watched(index, state);
    const bool is_keyframe = keyframe_every_ != 0 && (index + 1) % keyframe_every_ == 0;
    const bool turns_over = log_->turns_over_at(index + 1) && state.snapshot() != nullptr;
    const bool must_hash = hash_every_ == 1 || is_keyframe || turns_over || (index + 1) % hash_every_ == 0 ||
                           needs_hash(core, index, replayed);
    const Note* saved = state_to_save(state, is_keyframe || (must_hash && detail_ == Detail::full));
    std::optional<std::uint64_t> hash;
    std::span<const std::uint16_t> fingerprints;
    if (must_hash || saved != nullptr) {
      const std::size_t paths_before = fingerprinter_.paths().size();
      fingerprints = fingerprints_of(state);
      hash = state.hash();
      // A field's first appearance is where a build that lays it out differently will diverge. With the
      // state at hand, that is reported as a change of layout and not of behavior.
      const bool shows_new_fields = keyframe_every_ != 0 && fingerprinter_.paths().size() != paths_before &&
                                    state.hashed_fields().size() <= mebibyte;
      if (shows_new_fields) saved = state.snapshot();
      if (saved != nullptr) log_->each(&LiveWriter::note, index, *saved);
    }
    watcher_.settle(state.ref(), hash, fingerprints);
    if (saved != nullptr) watcher_.repeat_status();
    if (auditor_.active()) {
      note_mismatch(index, auditor_.add_step(index, {hash, {fingerprints.begin(), fingerprints.end()}, {}},
                                             fingerprinter_.paths()));
    }
    log_->each(&LiveWriter::done, index, hash, fingerprints);
    if (!in_flight_.empty()) in_flight_.erase(index);
    if (turns_over) {
      start_anew(log_->turn_over(), index + 1, state);
      mismatch_marked_at_.reset();
    }
    log_->count_step();
  });
}

void LogRecorder::rewound(const SessionCore& core) {
  const std::uint64_t index = core.index();
  CurrentState& state = core.state();
  attempt([&] {
    if (index < log_->writer().first_index()) {
      // A flight recorder has let go of that step, so it begins again there.
      if (state.snapshot() == nullptr) throw_cannot_begin(index);
      auditor_.clear();
      in_flight_.clear();
      log_->drop_successor();
      start_anew(log_->turn_over(), index, state);
      return log_->promote_successor();
    }
    if (!auditor_.reaches(index)) auditor_.read(log_->writer(), index);
    discard(index);
    if (!log_) return;
    const std::span<const std::uint16_t> fingerprints = fingerprints_of(state);
    watcher_.settle(state.ref(), state.hash(), fingerprints);
    watcher_.repeat_status();
    note_mismatch(
        index, auditor_.check_restored(index, {state.hash(), {fingerprints.begin(), fingerprints.end()}, {}},
                                       fingerprinter_.paths()));
  });
}

void LogRecorder::discard(std::uint64_t index) {
  attempt([&] { log_->rewind(index); });
  auditor_.drop_causes();
  in_flight_.clear();
  if (mismatch_marked_at_ >= index) mismatch_marked_at_.reset();
}

[[gnu::hot]] void LogRecorder::state_changed(const SessionCore& /*core*/) {
  if (mismatch_ && !std::exchange(mismatch_is_printed_, true)) print_result(result_of(*mismatch_));
}

void LogRecorder::run_ending(const SessionCore& /*core*/, Conclusion& conclusion) {
  if (mismatch_ && conclusion.finding.verdict == Verdict::match) conclusion.finding = *mismatch_;
}

void LogRecorder::note_last_state(const SessionCore& core) {
  if (hash_every_ == 1) return;
  attempt([&] {
    const std::span<const std::uint16_t> fingerprints = fingerprints_of(core.state());
    last_state_ = {core.state().hash(), {fingerprints.begin(), fingerprints.end()}, {}};
  });
}

void LogRecorder::run_ended(const SessionCore& /*core*/, Conclusion& conclusion) {
  attempt([&] {
    const std::string obstacle = log_->close(conclusion.log_is_complete, last_state_);
    if (!obstacle.empty())
      conclusion.finding.warn(cat(name_, " is whole, but could not be compacted: ", obstacle));
    if (keyframe_is_late_ && !has_saved_)
      conclusion.finding.warn("the game was never able to save, so the log has no keyframes");
  });
  log_.reset();
  for (const FieldPath& path : never_seen_)
    conclusion.finding.warn(cat("no step had the watched field '", path.text(), "'"));
}

std::optional<Error> LogRecorder::save(const Path& path) {
  if (!log_) return error_.value_or(Error(Errc::misuse, "save_log: the recording is closed"));
  try {
    log_->save_as(path);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc& error) {
    return error_from(error);
  }
}

}  // namespace steplog::detail
