#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/changes.hpp"
#include "log/compact_writer.hpp"

namespace steplog::cli {
namespace {

struct TrimOptions {
  Output output;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  std::optional<Game> game;
  ReadOptions read;
};

// Returns what it did, as lines for a person.
std::vector<std::string> trim(const Path& recording, const TrimOptions& options,
                              const OnProgress& on_progress) {
  options.output.check(recording);
  LogReader log(recording, options.read);
  const std::uint64_t from = options.from.value_or(log.start().index);
  const std::uint64_t to = options.to.value_or(all_steps);
  if (from > to) reject(fmt::format("--from {} is after --to {}", from, to));
  Moment start =
      from == log.start().index ? Moment{log.start()} : moment_before(log, from, options.game, on_progress);
  if (!start.hash) {
    reject(fmt::format("{}: has no state that is known to be right before step {}{}", log.name(), from,
                       start.doubts.empty() ? "" : "; " + start.doubts[0]));
  }
  if (start.is_partial)
    reject(fmt::format("{}: the game cannot save before step {}; choose another step", log.name(), from));

  keep_lasting_notes(log.start(), start);
  const bool starts_watched = is_watched(log, start.index);
  log.seek(start.index);
  AtomicFile file(options.output.path);
  CompactWriter writer(file, log.header(), start, log.paths());
  bool finished = true;
  Entry entry;
  while (log.position() <= to && next_entry(log, entry, on_progress)) {
    if (entry.step.index == start.index && starts_watched && !watching_in(entry))
      entry.notes.push_back(watching_note(true));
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
  file.commit(options.output.existing());

  std::vector<std::string> lines{
      fmt::format("wrote {} to {}", steps_between(start.index, end), to_utf8(options.output.path))};
  if (start.index != from) {
    lines.push_back(fmt::format(
        "it starts at step {}, from the keyframe before step {}; give --game to start exactly there",
        start.index, from));
  }
  lines.insert(lines.end(), start.doubts.begin(), start.doubts.end());
  if (options.to && end <= to) lines.push_back(fmt::format("the log ends before step {}", to));
  if (!finished) lines.emplace_back("it is cut short, as the original is");
  return lines;
}

}  // namespace

void define_trim(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<TrimOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.output(options->output);
  command.number("--from", "The first step to keep; without --game, the copy starts at the keyframe before",
                 options->from);
  command.number("--to", "The last step to keep", options->to);
  command.game(options->game, "The game, to start exactly at --from");
  command.read_limits(options->read);
  command.examples("  steplog trim hour.steplog --from 90000 --to 90600 --game ./pong -o short.steplog");
  command.action([recording, options] {
    const auto lines = trim(*recording, *options, ProgressBar("trimming").callback());
    print_lines(lines);
    return 0;
  });
}

}  // namespace steplog::cli
