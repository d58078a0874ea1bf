#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/game/replay.hpp"
#include "cli/json/writer.hpp"
#include "cli/logs/changes.hpp"
#include "cli/logs/script.hpp"
#include "run/describe_input.hpp"
#include "value/describe.hpp"

namespace steplog::cli {
namespace {

struct DumpOptions {
  bool json = false;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  /// Prints the state after this step, and no steps.
  std::optional<std::uint64_t> state;
  std::optional<Game> game;
  ReadOptions read;
};

void print_step(const Entry& entry, ShapeCache& shapes) {
  const std::string hash = entry.hash ? hex(*entry.hash) : entry.finished ? "-" : "never finished";
  print(fmt::format("{:>8}  {:>8}.{:<2} {:<16}  {}\n", entry.step.index, entry.step.source_frame,
                    entry.step.phase, hash, describe_input(shapes.open(entry.input))));
  for (const Note& note : entry.notes) {
    const std::string name = printable(note.name);
    const auto line = [](const std::string& text) { print(fmt::format("{:40}{}\n", "", text)); };
    if (note.kind == NoteKind::capture)
      line(fmt::format("capture {} = {}", name, describe(shapes.open(note.value))));
    if (note.kind == NoteKind::watch) line(fmt::format("{} = {}", name, describe(shapes.open(note.value))));
    if (note.kind == NoteKind::marker) line(fmt::format("marker {}", name));
    if (note.kind == NoteKind::dropped) line(fmt::format("{} dropped", counted(dropped_count(note), "step")));
    if (note.kind == NoteKind::float_mode) line(fmt::format("float mode {}", name));
    if (note.kind == NoteKind::changed_state)
      line(printable(describe_state_change(entry.step.index, changes_of(entry))));
    if (note.kind == NoteKind::changed_input)
      line(fmt::format("the input became {}", describe_input(shapes.open(note.value))));
  }
}

// One line for each value, with its whole path, which suits grep and diff.
void print_leaves(const Field& field, const FieldPath& path) {
  const bool is_short_array = field.tag() == Tag::array && field.size() <= 16;
  if (field.size() == 0 || is_short_array) {
    return print(fmt::format("{} = {}\n", printable(path.shown()), describe(field, std::string::npos)));
  }
  if (field.tag() == Tag::choice)
    print(fmt::format("{} holds {}\n", printable(path.shown()), printable(field.node().label)));
  std::size_t index = 0;
  for (const Field& child : field.children()) {
    const FieldPath below = is_sequence(field.tag())     ? path.element(field, child, index++)
                            : field.tag() == Tag::choice ? path
                                                         : path.member(child.node().name);
    print_leaves(field.tag() == Tag::map ? child.second() : child, below);
  }
}

std::vector<std::string> dump_state(LogReader& log, const DumpOptions& options) {
  const std::uint64_t step = *options.state;
  if (step < log.start().index || step + 1 == 0) throw_no_such_step(log, step);
  const Moment moment = moment_before(log, step + 1, options.game);
  if (moment.state() == nullptr) {
    reject(
        fmt::format("{}: holds no saved state up to step {}; give --game to replay to it", log.name(), step));
  }
  const Tree state(*moment.state());
  if (options.json) {
    JsonWriter json(print);
    json.field(state.root());
    json.end_line();
  } else {
    print_leaves(state.root(), {});
  }
  if (moment.index == step + 1) return moment.doubts;
  const bool is_start = moment.index == log.start().index;
  return {fmt::format(
      "this is the keyframe {}{}, the last saved state up to step {}; give --game to reach that step exactly",
      is_start ? "from before step " : "after step ", moment.index - (is_start ? 0 : 1), step)};
}

std::vector<std::string> dump_steps(LogReader& log, const DumpOptions& options) {
  const std::uint64_t from = options.from.value_or(0);
  const std::uint64_t to = options.to.value_or(all_steps);
  if (from > to) reject(fmt::format("--from {} is after --to {}", from, to));
  log.seek(from);
  ShapeCache shapes;
  JsonWriter json(print);
  bool any = false;
  for (Entry entry; log.position() <= to && next_entry(log, entry, {}); any = true) {
    if (!any && !options.json) print("    step     frame    hash              input\n");
    try {
      const Start* start = entry.step.index == log.start().index ? &log.start() : nullptr;
      options.json ? write_script_line(json, entry, start, shapes) : print_step(entry, shapes);
    } catch (const Error& error) {
      if (error.code() == Errc::io) throw;
      throw Error(Errc::damaged,
                  fmt::format("{}: damaged at step {}: {}", log.name(), entry.step.index, error.what()));
    }
  }
  if (!any && (options.from || options.to)) throw_no_such_step(log, options.from.value_or(to));
  if (log.position() > to) return {};
  throw_if_damaged(log);
  return log.ending().message.empty() ? std::vector<std::string>() : std::vector{log.ending().message};
}

// Returns remarks for standard error. If the log is damaged, it prints all that comes before the damage and
// then throws.
std::vector<std::string> dump(const Path& recording, const DumpOptions& options) {
  if (options.state && (options.from || options.to)) reject("--state does not go with --from or --to");
  LogReader log(recording, options.read);
  return options.state ? dump_state(log, options) : dump_steps(log, options);
}

}  // namespace

void define_dump(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<DumpOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.flag("--json", "Print a JSON line for each step, which is also a valid input script",
               options->json);
  command.number("--from", "The first step to print", options->from);
  command.number("--to", "The last step to print", options->to);
  command.number("--state", "Print the state after this step; without --game, the keyframe before",
                 options->state);
  command.game(options->game, "The game, to replay up to --state");
  command.read_limits(options->read);
  command.examples(
      "  steplog dump bug.steplog --from 400 --to 412\n"
      "  steplog dump bug.steplog --state 412 --game ./pong\n"
      "  steplog dump bug.steplog --json > inputs.jsonl");
  command.action([recording, options] {
    print_remarks(dump(*recording, *options));
    return 0;
  });
}

}  // namespace steplog::cli
