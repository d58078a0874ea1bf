#include "cli/logs/repair.hpp"

#include "cli/logs/reading.hpp"
#include "log/compact_writer.hpp"

namespace steplog::cli {

std::vector<std::string> repair(const Path& recording, const Output& output, const ReadOptions& read,
                                const OnProgress& on_progress, const std::vector<Note>& more_last_notes) {
  output.check(recording);
  LogReader log(recording, read);
  AtomicFile file(output.path);
  CompactWriter writer(file, log.header(), log.start(), log.paths());
  for (Entry entry; next_entry(log, entry, on_progress);) writer.add(entry);
  const Ending& ending = log.ending();
  if (ending.verdict == Verdict::error) throw Error(Errc::io, ending.message);
  std::vector<Note> last_notes = log.trailer();
  last_notes.insert(last_notes.end(), more_last_notes.begin(), more_last_notes.end());
  writer.close(ending.verdict == Verdict::match, last_notes);
  file.commit(output.existing());

  const std::string wrote =
      fmt::format("wrote {} to {}", steps_between(log.start().index, log.position()), to_utf8(output.path));
  if (ending.verdict == Verdict::match)
    return {fmt::format("{} is complete and needed no repair", log.name()), wrote};
  return {ending.message, wrote + ", which still says that it was cut short"};
}

}  // namespace steplog::cli
