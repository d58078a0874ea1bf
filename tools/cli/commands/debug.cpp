#include "cli/check/debugged_run.hpp"
#include "cli/commands/verbs.hpp"
#include "cli/console/console.hpp"
#include "cli/console/layout_options.hpp"
#include "cli/game/replay.hpp"
#include "cli/logs/reading.hpp"
#include "cli/system/process_tree.hpp"
#include "cli/system/shell_words.hpp"
#include "cli/verify/verify.hpp"
#include "compare/values.hpp"
#include "os/system.hpp"

namespace steplog::cli {
namespace {

struct DebugOptions {
  VerifyOptions replay;
  /// Else the step that diverges or is fatal.
  std::optional<std::uint64_t> step;
  /// Else those that differ.
  std::vector<std::string> fields;
  /// The debugger, and arguments of its own.
  std::string debugger = "gdb";
  /// The step to load the state before, and the name of the conditions to run under.
  std::optional<std::uint64_t> from;
  std::string under;
  bool early = false;
  /// A line to stop at, as FILE:LINE, and whether to wait for it from the game's start.
  std::string line;
  bool line_from_start = false;
};

// As many as a CPU has debug registers. More would have gdb single-step the whole game.
constexpr std::size_t max_watchpoints = 4;

// A fingerprint names a column. The element at fault is likely among those that the step changes.
std::vector<FieldPath> elements_that_change(const Replay& replay, std::uint64_t step,
                                            const std::vector<FieldPath>& columns) {
  const Value before = replay.state_before(step).state;
  const Value after = replay.state_before(step + 1).state;
  std::vector<FieldPath> paths;
  if (before.empty() || after.empty()) return paths;
  const auto in_columns = [&columns](const FieldPath& path) {
    return std::find(columns.begin(), columns.end(), path.general()) != columns.end();
  };
  for (const Difference& change :
       compare(Tree(before).root(), Tree(after).root(), Nans::fold, in_columns).hashed) {
    if (change.change == Change::value) paths.push_back(change.path);
  }
  return paths;
}

// Takes paths as they are after a step, and returns them as they were before it.
std::vector<FieldPath> paths_before_step(Replay replay, std::uint64_t step, std::vector<FieldPath> paths) {
  const auto has_index = [](const FieldPath& path) { return path != path.general(); };
  if (std::none_of(paths.begin(), paths.end(), has_index)) return paths;
  replay.until(step + 1).request().find_moves_in = step;
  for (const FieldPath& path : paths) replay.request().watch_paths.push_back(path.text());
  const std::vector<std::string> earlier = replay.run().reply.earlier_paths;
  for (std::size_t i = 0; i < paths.size() && i < earlier.size(); ++i) {
    if (earlier[i] == paths[i].text()) continue;
    print_remarks({fmt::format("{} is {} before this step", paths[i].text(), earlier[i])});
    paths[i] = FieldPath(earlier[i]);
  }
  return paths;
}

// A path that was typed may come from a report, or from the state before the step. So both are watched.
std::vector<FieldPath> typed_paths(const std::vector<std::string>& fields, const Replay& replay,
                                   std::uint64_t step) {
  std::vector<FieldPath> paths(fields.begin(), fields.end());
  for (const FieldPath& path : paths_before_step(replay, step, paths)) {
    if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
  }
  return paths;
}

std::vector<FieldPath> differing_paths(const Finding& finding, const Replay& replay, std::uint64_t step) {
  std::vector<FieldPath> paths;
  std::vector<FieldPath> columns;
  for (const Difference& field : finding.fields) {
    if (field.change != Change::value && field.change != Change::fingerprint) continue;
    if (field.path.is_general()) {
      columns.push_back(field.path);
    } else if (paths.size() < max_watchpoints) {
      paths.push_back(field.path);
    }
  }
  paths = paths_before_step(replay, step, paths);
  if (columns.empty()) return paths;
  const std::vector<FieldPath> changing = elements_that_change(replay, step, columns);
  if (changing.size() != 1) {
    print_remarks({fmt::format(
        "the log names only {}, of which this step changes {}; --reference finds the one that differs",
        columns[0].text(), counted(changing.size(), "element"))});
  }
  paths.insert(paths.end(), changing.begin(), changing.end());
  return paths;
}

// gdb cannot load a launcher script. So the launcher is run once, to see what it starts, and gdb is given
// that program with the same arguments, variables and folder. Returns gdb's commands for the last two, and
// sets `program` to the game's file if that is known.
std::vector<std::string> see_through_launcher(const Game& game, const Path& recording, Launch& launch,
                                              std::string& program) {
  Request request = replay_request(recording);
  request.channel = child_channel_descriptor();
  RunningGame running(game, request);
  const std::optional<int> process = running.ask({}) ? running.process_id() : std::nullopt;
  const std::optional<Launch> real = process ? launch_of(*process) : std::nullopt;
  if (!real) return {};
  program = real->words[0];
  // A program that was started directly may have changed its folder itself, and will do so again.
  if (from_utf8(real->words[0]).filename() == without_links(from_utf8(launch.words[0])).filename()) return {};
  launch.words = real->words;
  std::vector<std::string> commands{"set cwd " + to_utf8(working_folder_of(*process))};
  for (const auto& [name, value] : real->environment) {
    if (!name.starts_with("STEPLOG_") && !value->empty() && value != get_environment(name.c_str()))
      commands.push_back(fmt::format("set environment {}={}", name, *value));
  }
  return commands;
}

SourceLine parse_line(const std::string& place) {
  const std::size_t colon = place.rfind(':');
  const std::optional<std::uint64_t> line =
      colon != std::string::npos ? parse_decimal(place.substr(colon + 1)) : std::nullopt;
  if (!line || colon == 0 || place.find_first_of("\"\n") != std::string::npos)
    reject(fmt::format("--line takes a file and a line, as in rules.cpp:56, and not '{}'", printable(place)));
  return {"", place.substr(0, colon), *line};
}

// In optimized code, gdb may move a breakpoint to a later line, which need not run. So it is given addresses,
// unless the line is in a shared library.
std::vector<std::string> break_at(const SourceLine& place, const std::string& program) {
  std::vector<std::string> commands;
  for (const std::int64_t offset : offsets_of_line(program, place.file, place.line))
    commands.push_back(fmt::format("break *((char*)&main + {})", offset));
  if (!commands.empty()) return commands;
  return {"set breakpoint pending on", fmt::format(R"(break -source "{}" -line {})", place.file, place.line)};
}

// Runs the game under gdb up to just before the step, sets watchpoints, and leaves the rest to the person.
int debug(const Path& recording, const DebugOptions& options) {
  const Game& game = options.replay.game;
  if (!options.under.empty() && !options.step) reject("--under needs --step");
  if (options.line_from_start && options.line.empty()) reject("--from-start needs --line");
  const SourceLine line = options.line.empty() ? SourceLine() : parse_line(options.line);
  DebuggedRun run(game, recording, options.from, options.under, options.step.value_or(0));
  Request request = run.request();
  request.break_before = options.step;
  request.break_early = options.early;
  std::vector<FieldPath> watched;
  LogReader log(recording);
  if (!options.under.empty() && options.fields.empty()) {
    const Finding finding = run.replay().until(*options.step + 1).run().reply.finding;
    if (finding.step == options.step) watched = differing_paths(finding, run.replay(), *options.step);
  } else if (!options.step || options.fields.empty()) {
    VerifyOptions plain = options.replay;
    plain.with_stack = false;
    const Outcome outcome = verify(recording, plain);
    Finding finding = outcome.finding;
    if (outcome.recovered.is_confirmed) finding.fields = outcome.recovered.fields;
    if (is_unjudged(finding.verdict) && !finding.step) reject(finding.message);
    if (!options.step && is_failure(finding.verdict))
      request.break_before = finding.step.value_or(log.start().index);
    if (!request.break_before) {
      reject(fmt::format("{}: no step of it diverges or is fatal; choose one with --step", log.name()));
    }
    if (!finding.message.empty())
      print_remarks({fmt::format("{}: {}", to_string(finding.verdict), finding.message)});
    if (options.fields.empty() && finding.step == request.break_before)
      watched = differing_paths(finding, run.replay(), *request.break_before);
  }
  log.seek(*request.break_before);
  if (Entry entry; log.position() != *request.break_before || !log.next(entry))
    throw_no_such_step(log, *request.break_before);
  if (!options.fields.empty()) watched = typed_paths(options.fields, run.replay(), *request.break_before);
  watched.resize(std::min(watched.size(), max_watchpoints));
  for (const FieldPath& path : watched) request.watch_paths.push_back(path.text());

  const TempFolder folder;
  const Exchange exchange{folder.path()};
  Launch launch = prepare_launch(game, request, exchange);
  std::string program;
  std::vector<std::string> commands = see_through_launcher(game, recording, launch, program);
  if (const std::string file = game.debug_files.empty() ? "" : debug_file_of(program); !file.empty())
    commands.insert(commands.end(), {"set confirm off", "symbol-file " + shell_word(file), "set confirm on"});
  // gdb reads the script when it first stops, so it must not stop for a signal that is harmless to games.
  commands.emplace_back(
      "handle SIGPIPE SIGUSR1 SIGUSR2 SIGHUP SIGPWR SIGXCPU SIG34 SIG35 SIG36 SIG37 nostop noprint pass");
  for (std::string& command : run.pin(launch)) commands.push_back(std::move(command));
  commands.emplace_back(options.line_from_start ? "starti" : "run");
  // It is the second run in the process that differs.
  if (run.runs_twice() && !options.line_from_start) commands.emplace_back("continue");
  if (!options.line_from_start) commands.push_back("source " + to_utf8(exchange.debugger_script_path()));
  if (!line.file.empty()) {
    commands.emplace_back("disable");  // No watchpoint is to stop the game on its way to the line.
    for (std::string& command : break_at(line, program)) commands.push_back(std::move(command));
    commands.insert(commands.end(), {"echo steplog: going on to the line\\n", "continue", "enable"});
  }
  commands.insert(commands.end(),
                  {"set breakpoint pending on", "break exit", "break quick_exit", "break _exit"});
  std::vector<std::string> arguments{"-quiet"};
  for (const std::string& command : commands) arguments.insert(arguments.end(), {"-ex", command});
  std::vector<std::string> words = split_command(options.debugger);
  words.insert(words.begin() + 1, arguments.begin(), arguments.end());
  words.emplace_back("--args");
  launch.words.insert(launch.words.begin(), words.begin(), words.end());
  launch.interactive = true;
  return Process(launch).wait_for_exit().clean() ? 0 : exit_code(Verdict::error);
}

}  // namespace

void define_debug(Command& command) {
  const auto recording = std::make_shared<Path>();
  const auto options = std::make_shared<DebugOptions>();
  command.path("recording", "The log", *recording, Need::required);
  command.game(options->replay.game);
  command.reference(options->replay.reference,
                    "A build that matches the log, to find the very element that differs");
  add_layout_options(command, options->replay.game.layout);
  command.number("--step", "Stop before this step, and not the one that diverges or is fatal", options->step);
  command.texts("--field", "PATH", "Watch this field, and not those that differ",
                [&fields = options->fields](const std::string& path) { fields.push_back(path); });
  command.number("--from", "Begin with the last state that is saved up to this step", options->from);
  command.text("--under", "NAME", "Run under the conditions of an experiment, as `why` and `check` name them",
               [&under = options->under](const std::string& name) { under = name; });
  command.flag("--early", "Stop as the step before ends, to see what changes the state between the two",
               options->early);
  command.text("--line", "FILE:LINE", "From there, go on to the next time that the game comes by this line",
               [&line = options->line](const std::string& text) { line = text; });
  command.flag("--from-start", "Stop at --line the first time that the game comes by it at all",
               options->line_from_start);
  command.text("--debugger", "CMD", "gdb, with any arguments of its own",
               [&debugger = options->debugger](const std::string& text) { debugger = text; });
  command.examples(
      "  steplog debug --game ./pong bug.steplog\n"
      "  steplog debug --game ./pong bug.steplog --step 412 --field 'units[17].hp'\n"
      "  steplog debug --game ./pong bug.steplog --line rules.cpp:56\n"
      "  steplog debug --game ./pong bug.steplog --debugger 'gdb -batch -ex continue -ex backtrace'");
  command.action([recording, options] { return debug(*recording, *options); });
}

}  // namespace steplog::cli
