#include "session/record/change_watcher.hpp"

#include "compare/change_notes.hpp"

namespace steplog::detail {

[[gnu::hot]] void ChangeWatcher::settle(const StateRef& state, std::optional<std::uint64_t> hash,
                                        std::span<const std::uint16_t> fingerprints) {
  state_type_ = state.functions;
  hash_ = hash;
  fingerprints_.assign(fingerprints.begin(), fingerprints.end());
}

[[gnu::hot]] std::optional<Note> ChangeWatcher::begin(bool is_watched) {
  const bool is_news = std::exchange(is_watching_, is_watched) != is_watched;
  has_ever_watched_ = has_ever_watched_ || is_watching_;
  // A log that says nothing is not watched.
  if (!has_ever_watched_ || (std::exchange(is_status_said_, true) && !is_news)) return std::nullopt;
  return watching_note(is_watching_);
}

[[gnu::hot]] bool ChangeWatcher::has_changed(CurrentState& state) const {
  return hash_ && state.hash() != *hash_;
}

Note ChangeWatcher::changed_state(std::uint64_t hash, std::span<const std::uint16_t> fingerprints,
                                  std::span<const std::string> paths) const {
  ChangedState changed{hash, {}};
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    if (fingerprints[i] != (i < fingerprints_.size() ? fingerprints_[i] : 0))
      changed.fingerprints[paths[i]] = fingerprints[i];
  }
  return note_of(changed);
}

[[gnu::hot]] std::optional<Note> ChangeWatcher::changed_input(const Value& logged, std::uint64_t signature,
                                                              Encoder& encoder) {
  if (!input_) return std::nullopt;
  const InputRef input = *std::exchange(input_, std::nullopt);
  if (signature != 0 && input.functions->write_flat(input.object, &input_now_.data) == signature &&
      input_now_.data == logged.data)
    return std::nullopt;
  input.functions->encode(input.object, encoder, input_now_, Encoder::Fields::all);
  return input_now_ == logged ? std::nullopt : std::optional(Note{NoteKind::changed_input, {}, input_now_});
}

}  // namespace steplog::detail
