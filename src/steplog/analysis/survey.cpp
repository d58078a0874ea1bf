#include "steplog/analysis/survey.hpp"

namespace steplog::detail {
namespace {

void take_notes(const std::vector<Note>& notes, std::uint64_t step, Survey& survey) {
  for (const Note& note : notes) {
    const auto mention = [&](std::vector<Survey::Mention>& list, std::uint64_t count) {
      constexpr std::size_t longest_text = 1024;
      if (list.size() < Survey::max_listed) list.push_back({step, note.name.substr(0, longest_text), count});
    };
    if (note.kind == NoteKind::state) {
      ++survey.keyframes;
    } else if (note.kind == NoteKind::capture) {
      if (survey.captures.size() < Survey::max_listed || survey.captures.contains(note.name))
        ++survey.captures[note.name];
    } else if (note.kind == NoteKind::watch) {
      if (survey.watched.size() < Survey::max_listed) survey.watched.insert(note.name);
    } else if (note.kind == NoteKind::marker) {
      ++survey.marker_count;
      mention(survey.markers, 0);
    } else if (note.kind == NoteKind::dropped) {
      survey.dropped_steps += dropped_count(note);
      mention(survey.drops, dropped_count(note));
    } else if (note.kind == NoteKind::float_mode) {
      mention(survey.float_modes, 0);
    }
  }
}

}  // namespace

std::uint64_t dropped_count(const Note& note) {
  return note.value.data.size() == 8 ? load_bytes<std::uint64_t>(note.value.data.data()) : 0;
}

bool next_entry(LogReader& log, Entry& into, const OnProgress& on_progress) {
  constexpr std::uint64_t steps_between_looks = 1024;
  if (log.position() % steps_between_looks == 0) {
    throw_if_interrupted();
    if (on_progress) on_progress(log.progress());
  }
  return log.next(into);
}

std::vector<std::string> Survey::warnings() const {
  std::vector<std::string> found;
  if (hashes > 1 && !hash_changes) found.emplace_back(constant_hash_warning);
  if (!float_modes.empty()) {
    found.push_back(
        cat("the floating-point mode changed to '", float_modes[0].text, "' by step ", float_modes[0].step));
  }
  return found;
}

Survey survey_log(const Path& path, const ReadOptions& options, const OnProgress& on_progress) {
  LogReader log(path, options);
  Survey survey;
  survey.header = log.header();
  survey.layout = log.layout();
  survey.file_bytes = options.files->open(path)->size();
  survey.first_index = log.start().index;
  take_notes(log.start().notes, survey.first_index, survey);
  survey.first_float_mode =
      survey.float_modes.empty() ? Pairs(survey.header.build)["float_mode"] : survey.float_modes.back().text;
  survey.float_modes.clear();
  std::optional<std::uint64_t> last_hash = log.start().hash;
  for (Entry entry; next_entry(log, entry, on_progress);) {
    ++(entry.finished ? survey.finished_steps : survey.unfinished_steps);
    take_notes(entry.notes, entry.step.index, survey);
    if (!entry.hash) continue;
    ++survey.hashes;
    survey.hash_changes = survey.hash_changes || (last_hash && last_hash != entry.hash);
    last_hash = entry.hash;
  }
  take_notes(log.trailer(), log.position(), survey);
  survey.ending = log.ending();
  survey.paths = log.paths();
  return survey;
}

}  // namespace steplog::detail
