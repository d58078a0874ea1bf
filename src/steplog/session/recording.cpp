#include "steplog/session/recording.hpp"

#include "steplog/base/system.hpp"
#include "steplog/base/text.hpp"
#include "steplog/state/compare.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {

Recording::Recording(const Options& options, const Header& header, FileSystem& files)
    : name_(to_utf8(options.record)),
      detail_(header.detail),
      hash_every_(header.hash_every),
      keyframe_every_(header.keyframe_every),
      float_mode_(float_mode()),
      watched_(options.watch),
      never_seen_(options.watch),
      is_flight_recorder_(options.keep_last_seconds != 0),
      fingerprinter_(detail_ == Detail::hash ? 0 : options.max_field_paths) {
  log_.emplace(options, header, files);
}

template <class Write>
void Recording::attempt(const Write& write) {
  if (!log_) return;
  try {
    write();
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    const bool names_file = std::string_view(error.what()).starts_with(name_);
    error_.emplace(error.code(), cat(names_file ? "" : name_ + ": ", error.what(), "; recording stopped"));
    log_.reset();
  }
}

void Recording::add_stage(std::uint64_t index, std::string_view name) {
  has_stages_ = true;
  fingerprinter_.require(std::string(name));
  forget_after(index);
}

std::span<const std::uint16_t> Recording::prints_of(Sample& state) {
  if (detail_ == Detail::hash && !has_stages_) return {};
  const std::span<const std::uint16_t> prints = state.prints(fingerprinter_);
  log_->each(&LiveWriter::paths, fingerprinter_.paths());
  return prints;
}

void Recording::note_float_mode(std::uint64_t index, std::uint32_t mode) {
  if (std::exchange(float_mode_, mode) != mode) {
    log_->each(&LiveWriter::note, index, Note{NoteKind::float_mode, describe_float_mode(mode), {}});
  }
}

// A path that is not there on a step, such as an element past the end of its list, has no note on it.
void Recording::note_watched(std::uint64_t index, Sample& state) {
  const Field root = shapes_.open(state.snapshot().value);
  for (const std::string& path : watched_) {
    std::optional<Value> value = value_at(root, path);
    if (!value) continue;
    log_->each(&LiveWriter::note, index, Note{NoteKind::watch, path, std::move(*value)});
    std::erase(never_seen_, path);
  }
}

// The mark is on the step that is due, and is made again whenever a rewind or a turnover takes it away.
void Recording::note_mismatch(std::uint64_t index, std::optional<Finding> found) {
  if (!mismatch_ && found) {
    mismatch_ = std::move(found);
    if (has_stages_) name_stages(*mismatch_);
  }
  if (!mismatch_ || mismatch_marked_at_) return;
  log_->each(&LiveWriter::note, index, Note{NoteKind::marker, cat("steplog: ", mismatch_->message), {}});
  mismatch_marked_at_ = index;
}

void Recording::start(std::uint64_t index, Sample& state, std::uint32_t mode) {
  attempt([&] {
    note_float_mode(index, mode);
    if (has_stages_) log_->writer().note(index, {NoteKind::stages, {}, {}});
    if (index != 0 || keyframe_every_ != 0 || detail_ == Detail::full)
      log_->writer().note(index, state.snapshot());
    log_->writer().start(index, state.hash(), prints_of(state));
    log_->sync_if_asked();
  });
  // A first state that is past a limit is a mistake in setting up, where a full disk is not.
  if (error_ && error_->code() == Errc::limit) throw Error(*error_);
}

// The file of a flight recorder that begins with step `index`.
void Recording::start_anew(LiveWriter& writer, std::uint64_t index, Sample& state) {
  if (has_stages_) writer.note(index, {NoteKind::stages, {}, {}});
  writer.note(index, state.snapshot());
  writer.start(index, state.hash(), prints_of(state));
  for (const auto& [step, item] : in_flight_) {
    std::holds_alternative<Value>(item) ? writer.input(step, std::get<Value>(item))
                                        : writer.note(step, std::get<Note>(item));
  }
}

void Recording::input(std::uint64_t index, const InputRef& input) {
  attempt([&] {
    const std::uint64_t signature = input.functions->write_flat(input.object, &input_.data);
    if (signature == 0 || signature != input_signature_ || input.functions != input_type_)
      input.functions->encode(input.object, encoder_, input_, Encoder::Fields::all);
    input_signature_ = signature;
    input_type_ = input.functions;
    log_->each(&LiveWriter::input, index, input_);
    if (has_stages_ && is_flight_recorder_) in_flight_.emplace(index, input_);
    if (history_.active()) history_.add_input(index, input_);
  });
}

void Recording::note(std::uint64_t index, const Note& note) {
  attempt([&] {
    log_->each(&LiveWriter::note, index, note);
    if (has_stages_ && is_flight_recorder_) in_flight_.emplace(index, note);
    if (note.kind == NoteKind::capture) history_.add_capture(index, note.value);
  });
}

void Recording::done(std::uint64_t index, Sample& state, std::uint32_t mode, bool must_hash) {
  attempt([&] {
    note_float_mode(index, mode);
    if (!watched_.empty()) note_watched(index, state);
    const bool is_keyframe = keyframe_every_ != 0 && (index + 1) % keyframe_every_ == 0;
    const bool turns_over = log_->turns_over_at(index + 1);
    std::optional<std::uint64_t> hash;
    std::span<const std::uint16_t> prints;
    if (hash_every_ == 1 || must_hash || is_keyframe || turns_over || (index + 1) % hash_every_ == 0) {
      const bool saves = is_keyframe || detail_ == Detail::full;
      if (saves) state.snapshot();  // First, so that the fingerprints are taken from it.
      const std::size_t paths_before = fingerprinter_.paths().size();
      prints = prints_of(state);
      hash = state.hash();
      // A field's first appearance is where a build that lays it out differently will diverge. With the
      // state at hand, that is reported as a change of layout and not of behavior.
      const bool shows_new_fields = keyframe_every_ != 0 && fingerprinter_.paths().size() != paths_before &&
                                    state.hashed_fields().size() <= mebibyte;
      if (saves || shows_new_fields) log_->each(&LiveWriter::note, index, state.snapshot());
    }
    if (history_.active()) {
      note_mismatch(index, history_.add_step(index, {hash, {prints.begin(), prints.end()}, {}},
                                             fingerprinter_.paths()));
    }
    log_->each(&LiveWriter::done, index, hash, prints);
    if (!in_flight_.empty()) in_flight_.erase(index);
    if (turns_over) {
      start_anew(log_->turn_over(), index + 1, state);
      mismatch_marked_at_.reset();
    }
    log_->count_step();
  });
}

void Recording::rewind(std::uint64_t index, Sample& state) {
  attempt([&] {
    if (index < log_->writer().first_index()) {
      // A flight recorder has let go of that step, so it begins again there.
      history_.clear();
      in_flight_.clear();
      log_->drop_successor();
      start_anew(log_->turn_over(), index, state);
      return log_->promote_successor();
    }
    if (!history_.reaches(index)) history_.read(*log_->writer().reader(), index);
    discard(index);
    if (!log_) return;
    const std::span<const std::uint16_t> prints = prints_of(state);
    note_mismatch(index, history_.check_restored(index, {state.hash(), {prints.begin(), prints.end()}, {}},
                                                 fingerprinter_.paths()));
  });
}

void Recording::discard(std::uint64_t index) {
  attempt([&] { log_->rewind(index); });
  history_.drop_causes();
  in_flight_.clear();
  if (mismatch_marked_at_ >= index) mismatch_marked_at_.reset();
}

void Recording::close(bool finished) {
  attempt([&] { log_->close(finished); });
  log_.reset();
}

std::optional<Error> Recording::save(const Path& path) {
  if (!log_) return error_.value_or(Error(Errc::misuse, "save_log: the recording is closed"));
  try {
    log_->save_as(path);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace steplog::detail
