#include "cli/logs/excerpt.hpp"

#include "log/compact_writer.hpp"

namespace steplog::cli {

Start as_first_moment(const LogReader& log, Start later) {
  keep_lasting_notes(log.start(), later);
  // The game sets itself up before it loads, and may capture values as it does.
  std::copy_if(log.start().notes.begin(), log.start().notes.end(), std::back_inserter(later.notes),
               [](const Note& note) { return note.kind == NoteKind::capture; });
  return later;
}

void write_excerpt(LogReader& log, const Excerpt& excerpt, const Path& path) {
  const Start start = excerpt.start ? as_first_moment(log, *excerpt.start) : log.start();
  log.seek(start.index);
  AtomicFile file(path);
  CompactWriter writer(file, log.header(), start, log.paths());
  bool finished = true;
  for (Entry entry; log.position() < excerpt.end && next_entry(log, entry, {}); finished = entry.finished) {
    if (excerpt.edit) excerpt.edit(entry);
    writer.add(entry);
  }
  writer.close(finished);
  file.commit_unsynced();
}

Start start_with(std::uint64_t index, Value state, std::optional<std::uint64_t> hash) {
  Start start{{hash, {}, {}}, index};
  start.notes.push_back({NoteKind::state, {}, std::move(state)});
  return start;
}

}  // namespace steplog::cli
