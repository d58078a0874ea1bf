#include "steplog/session/recording.hpp"

#include "steplog/base/system.hpp"
#include "steplog/base/text.hpp"

namespace steplog::detail {

Recording::Recording(const Options& options, const Header& header, FileSystem& files)
    : name_(to_utf8(options.record)),
      detail_(header.detail),
      hash_every_(header.hash_every),
      keyframe_every_(header.keyframe_every),
      float_mode_(float_mode()),
      fingerprinter_(options.max_field_paths) {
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

std::span<const std::uint16_t> Recording::prints_of(Sample& state) {
  if (detail_ == Detail::hash) return {};
  const std::span<const std::uint16_t> prints = fingerprinter_.take(state.hashed_fields());
  log_->each(&LiveWriter::paths, fingerprinter_.paths());
  return prints;
}

void Recording::note_float_mode(std::uint64_t index) {
  const std::uint32_t mode = float_mode();
  if (std::exchange(float_mode_, mode) != mode) {
    log_->each(&LiveWriter::note, index, Note{NoteKind::float_mode, describe_float_mode(mode), {}});
  }
}

void Recording::start(std::uint64_t index, Sample& state) {
  attempt([&] {
    note_float_mode(index);
    if (index != 0 || keyframe_every_ != 0 || detail_ == Detail::full)
      log_->each(&LiveWriter::note, index, state.snapshot());
    log_->writer().start(index, state.hash(), prints_of(state));
  });
  // A first state that is past a limit is a mistake in setting up, where a full disk is not.
  if (error_ && error_->code() == Errc::limit) throw Error(*error_);
}

void Recording::input(std::uint64_t index, const InputRef& input) {
  attempt([&] {
    input.functions->encode(input.object, encoder_, input_, Encoder::Fields::all);
    log_->each(&LiveWriter::input, index, input_);
  });
}

void Recording::note(std::uint64_t index, const Note& note) {
  attempt([&] { log_->each(&LiveWriter::note, index, note); });
}

void Recording::done(std::uint64_t index, Sample& state, bool must_hash) {
  attempt([&] {
    note_float_mode(index);
    const bool is_keyframe = keyframe_every_ != 0 && (index + 1) % keyframe_every_ == 0;
    const bool turns_over = log_->turns_over_at(index + 1);
    if (!must_hash && !is_keyframe && !turns_over && hash_every_ != 1 && (index + 1) % hash_every_ != 0) {
      return log_->each(&LiveWriter::done, index, std::nullopt, std::span<const std::uint16_t>());
    }
    const bool saves = is_keyframe || detail_ == Detail::full;
    if (saves) state.snapshot();  // First, so that the fingerprints are taken from it.
    const std::size_t paths_before = fingerprinter_.paths().size();
    const std::span<const std::uint16_t> prints = prints_of(state);
    // A field's first appearance is where a build that lays it out differently will diverge. With the
    // state at hand, that is reported as a change of layout and not of behavior.
    const bool shows_new_fields = keyframe_every_ != 0 && fingerprinter_.paths().size() != paths_before &&
                                  state.hashed_fields().size() <= mebibyte;
    if (saves || shows_new_fields) log_->each(&LiveWriter::note, index, state.snapshot());
    log_->each(&LiveWriter::done, index, state.hash(), prints);
    if (!turns_over) return;
    LiveWriter& next = log_->turn_over();
    next.note(index + 1, state.snapshot());
    next.paths(fingerprinter_.paths());
    next.start(index + 1, state.hash(), prints);
  });
}

void Recording::close(bool finished) {
  attempt([&] { log_->close(finished); });
  log_.reset();
}

std::optional<Error> Recording::save(const Path& path) {
  if (!log_) return error_.value_or(Error(Errc::misuse, "save: the recording is closed"));
  try {
    log_->save_as(path);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace steplog::detail
