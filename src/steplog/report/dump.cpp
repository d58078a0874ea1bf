#include "steplog/report/dump.hpp"

#include <fmt/format.h>

#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/script.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/session/describe_input.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {
namespace {

using Write = std::function<void(std::string_view)>;

void append_step_text(std::string& out, const Entry& entry, ShapeCache& shapes) {
  const std::string hash = entry.hash ? hex(*entry.hash) : entry.finished ? "-" : "never finished";
  out += fmt::format("{:>8}  {:>8}.{:<2} {:<16}  {}\n", entry.step.index, entry.step.source_frame,
                     entry.step.phase, hash, describe_input(shapes.open(entry.input)));
  for (const Note& note : entry.notes) {
    const std::string name = printable(note.name);
    const auto line = [&out](const std::string& text) { out += fmt::format("{:40}{}\n", "", text); };
    if (note.kind == NoteKind::capture) line(cat("capture ", name, " = ", describe(shapes.open(note.value))));
    if (note.kind == NoteKind::watch) line(cat(name, " = ", describe(shapes.open(note.value))));
    if (note.kind == NoteKind::marker) line(cat("marker ", name));
    if (note.kind == NoteKind::dropped) line(cat(counted(dropped_count(note), "step"), " dropped"));
    if (note.kind == NoteKind::float_mode) line(cat("float mode ", name));
  }
}

// One line for each value, with its whole path, which suits grep and diff.
void write_leaves(const Field& field, const std::string& path, const Write& write) {
  const bool is_short_array = field.tag() == Tag::array && field.size() <= 16;
  if (field.size() == 0 || is_short_array) {
    return write(cat(printable(shown_path(path)), " = ", describe(field, std::string::npos), '\n'));
  }
  if (field.tag() == Tag::choice)
    write(cat(printable(shown_path(path)), " holds ", printable(field.node().label), '\n'));
  std::size_t index = 0;
  for (const Field& child : field.children()) {
    const std::string below = is_sequence(field.tag())     ? element_path(path, field, child, index++)
                              : field.tag() == Tag::choice ? path
                                                           : member_path(path, child.node().name);
    write_leaves(field.tag() == Tag::map ? child.second() : child, below, write);
  }
}

std::vector<std::string> dump_state(LogReader& log, const DumpOptions& options, const Write& write) {
  const std::uint64_t step = *options.state;
  if (step < log.start().index || step + 1 == 0) throw_no_such_step(log, step);
  const Start moment = state_before(log, step + 1, options.game);
  if (moment.state() == nullptr) {
    throw Error(Errc::invalid_argument,
                cat(log.name(), ": holds no saved state up to step ", step, "; give --game to replay to it"));
  }
  const Tree state(*moment.state());
  if (options.json) {
    std::string text;
    append_json(text, state.root());
    write(text + '\n');
  } else {
    write_leaves(state.root(), "", write);
  }
  if (!moment.hash)
    return {cat("the game diverges at step ", step, ": this is its state, and not the recorded one")};
  if (moment.index == step + 1) return {};
  const bool is_start = moment.index == log.start().index;
  return {cat("this is the keyframe ", is_start ? "from before step " : "after step ",
              moment.index - (is_start ? 0 : 1), ", the last saved state up to step ", step,
              "; give --game to reach that step exactly")};
}

std::vector<std::string> dump_steps(LogReader& log, const DumpOptions& options, const Write& write) {
  const std::uint64_t from = options.from.value_or(0);
  const std::uint64_t to = options.to.value_or(~std::uint64_t{0});
  if (from > to) throw Error(Errc::invalid_argument, cat("--from ", from, " is after --to ", to));
  log.seek(from);
  ShapeCache shapes;
  std::string line;
  bool any = false;
  for (Entry entry; log.position() <= to && next_entry(log, entry, {}); any = true) {
    line = any || options.json ? "" : "    step     frame    hash              input\n";
    try {
      const Start* start = entry.step.index == log.start().index ? &log.start() : nullptr;
      options.json ? append_script_line(line, entry, start, shapes) : append_step_text(line, entry, shapes);
    } catch (const Error& error) {
      throw Error(Errc::damaged, cat(log.name(), ": damaged at step ", entry.step.index, ": ", error.what()));
    }
    write(line);
  }
  if (!any && (options.from || options.to)) throw_no_such_step(log, options.from.value_or(to));
  if (log.position() > to) return {};
  throw_if_damaged(log);
  return log.ending().message.empty() ? std::vector<std::string>() : std::vector{log.ending().message};
}

}  // namespace

std::vector<std::string> dump(const Path& recording, const DumpOptions& options, const Write& write) {
  if (options.state && (options.from || options.to)) {
    throw Error(Errc::invalid_argument, "--state does not go with --from or --to");
  }
  LogReader log(recording, options.read);
  return options.state ? dump_state(log, options, write) : dump_steps(log, options, write);
}

}  // namespace steplog::detail
