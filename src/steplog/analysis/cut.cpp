#include "steplog/analysis/cut.hpp"

#include "steplog/analysis/survey.hpp"
#include "steplog/analysis/verify.hpp"
#include "steplog/log/compact_writer.hpp"

namespace steplog::detail {
namespace {

constexpr std::uint64_t all_steps = ~std::uint64_t{0};

std::string steps_between(std::uint64_t first, std::uint64_t end) {
  return first == end ? "no steps" : cat("steps ", first, " to ", end - 1);
}

}  // namespace

void throw_if_damaged(const LogReader& log) {
  const Ending& ending = log.ending();
  if (ending.verdict == Verdict::damaged) throw Error(Errc::damaged, ending.message);
  if (ending.verdict == Verdict::error) throw Error(Errc::io, ending.message);
}

void throw_no_such_step(LogReader& log, std::uint64_t index) {
  log.seek(all_steps);
  throw_if_damaged(log);
  throw Error(Errc::invalid_argument, cat(log.name(), ": has no step ", index, "; it holds ",
                                          steps_between(log.start().index, log.position())));
}

Start state_before(LogReader& log, std::uint64_t index, const std::optional<Game>& game,
                   const OnProgress& on_progress) {
  log.seek(index);
  if (log.position() != index) throw_no_such_step(log, index < log.position() ? index : index - 1);
  Start saved = log.seek_keyframe(index);
  if (!game || (saved.index == index && saved.state() != nullptr)) return saved;

  Request request = replay_request(from_utf8(log.name()));
  request.stop_before = index;
  request.want_state = true;
  Reply reply = run_game(*game, request, progress_hooks(log.start().index, index, on_progress)).reply;
  // The state that the game goes wrong with is worth seeing, but no later one is the recording's.
  const Finding& finding = reply.finding;
  const bool went_wrong_there = finding.verdict == Verdict::diverged && finding.step == index - 1;
  if ((finding.verdict != Verdict::match && !went_wrong_there) || reply.state.empty()) {
    throw Error(Errc::invalid_argument, cat(log.name(), ": the game does not replay up to there: ",
                                            to_string(finding.verdict), ": ", finding.message));
  }
  log.seek(index);
  Start replayed{{went_wrong_there ? std::nullopt : reply.state_hash, {}, {}}, index};
  replayed.notes.push_back({NoteKind::state, {}, std::move(reply.state)});
  return replayed;
}

std::vector<std::string> trim(const Path& recording, const TrimOptions& options,
                              const OnProgress& on_progress) {
  options.output.check(recording);
  LogReader log(recording, options.read);
  const std::uint64_t from = options.from.value_or(log.start().index);
  const std::uint64_t to = options.to.value_or(all_steps);
  if (from > to) throw Error(Errc::invalid_argument, cat("--from ", from, " is after --to ", to));
  Start start = from == log.start().index ? log.start() : state_before(log, from, options.game, on_progress);
  if (!start.hash)
    throw Error(Errc::invalid_argument,
                cat(log.name(), ": has no state that is known to be right before step ", from));

  keep_lasting_notes(log.start(), start);
  CompactWriter writer(options.output.path, log.header(), start, log.paths());
  bool finished = true;
  Entry entry;
  while (log.position() <= to && next_entry(log, entry, on_progress)) {
    writer.add(entry);
    finished = entry.finished;
  }
  const std::uint64_t end = log.position();
  if (end <= from) throw_no_such_step(log, from);
  if (end <= to) {
    throw_if_damaged(log);
    finished = log.ending().verdict == Verdict::match;
  }
  writer.close(finished, end <= to ? log.trailer() : std::span<const Note>());

  std::vector<std::string> lines{
      cat("wrote ", steps_between(start.index, end), " to ", to_utf8(options.output.path))};
  if (start.index != from) {
    lines.push_back(cat("it starts at step ", start.index, ", from the keyframe before step ", from,
                        "; give --game to start exactly there"));
  }
  if (options.to && end <= to) lines.push_back(cat("the log ends before step ", to));
  if (!finished) lines.emplace_back("it is cut short, as the original is");
  return lines;
}

std::vector<std::string> repair(const Path& recording, const Output& output, const ReadOptions& read,
                                const OnProgress& on_progress) {
  output.check(recording);
  LogReader log(recording, read);
  CompactWriter writer(output.path, log.header(), log.start(), log.paths());
  for (Entry entry; next_entry(log, entry, on_progress);) writer.add(entry);
  const Ending& ending = log.ending();
  if (ending.verdict == Verdict::error) throw Error(Errc::io, ending.message);
  writer.close(ending.verdict == Verdict::match, log.trailer());

  const std::string wrote =
      cat("wrote ", steps_between(log.start().index, log.position()), " to ", to_utf8(output.path));
  if (ending.verdict == Verdict::match) return {cat(log.name(), " is complete and needed no repair"), wrote};
  return {ending.message, wrote + ", which still says that it was cut short"};
}

}  // namespace steplog::detail
