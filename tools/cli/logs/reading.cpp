#include "cli/logs/reading.hpp"

#include "cli/system/interrupt.hpp"

namespace steplog::cli {

bool next_entry(LogReader& log, Entry& into, const OnProgress& on_progress) {
  constexpr std::uint64_t steps_between_looks = 1024;
  throw_if_interrupted();
  if (on_progress && log.position() % steps_between_looks == 0) on_progress(log.progress());
  return log.next(into);
}

void throw_if_damaged(const LogReader& log) {
  const Ending& ending = log.ending();
  if (ending.verdict == Verdict::damaged) throw Error(Errc::damaged, ending.message);
  if (ending.verdict == Verdict::error) throw Error(Errc::io, ending.message);
}

void throw_no_such_step(LogReader& log, std::uint64_t index) {
  log.seek(all_steps);
  throw_if_damaged(log);
  reject(fmt::format("{}: has no step {}; it holds {}", log.name(), index,
                     steps_between(log.start().index, log.position())));
}

std::optional<std::uint64_t> next_hashed_step(LogReader& log, std::uint64_t index) {
  log.seek(index);
  for (Entry entry; next_entry(log, entry, {});) {
    if (entry.hash) return entry.step.index;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> fatal_step_of(LogReader& log) {
  log.seek(all_steps);
  if (log.position() == log.start().index) return std::nullopt;
  log.seek(log.position() - 1);
  Entry last;
  return log.next(last) && !last.finished ? std::optional(last.step.index) : std::nullopt;
}

std::string steps_between(std::uint64_t first, std::uint64_t end) {
  return first == end ? "no steps" : fmt::format("steps {} to {}", first, end - 1);
}

std::uint64_t dropped_count(const Note& note) {
  return note.value.data.size() == 8 ? load_bytes<std::uint64_t>(note.value.data.data()) : 0;
}

}  // namespace steplog::cli
