#include "steplog/analysis/script.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "steplog/analysis/lines.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/log/compact_writer.hpp"
#include "steplog/state/encoder.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void refuse(const std::string& cause) { throw Error(Errc::invalid_argument, cause); }

Value checked_value(const Json& json) {
  Value value = from_json(json);
  if (value.size() > max_input_bytes) refuse("the value is larger than 16 MiB");
  return value;
}

void read_captures(const Json& captures, std::vector<Note>& into) {
  const char* form = R"(captures must be a list of {"name": ..., "value": ...})";
  if (!captures.is_array() || captures.size() >= max_step_notes) refuse(form);
  for (const Json& capture : captures) {
    if (capture.size() != 2 || !capture.contains("value") || !capture.value("name", Json()).is_string())
      refuse(form);
    into.push_back({NoteKind::capture, capture["name"].get<std::string>(), checked_value(capture["value"])});
  }
}

// Returns how many steps the line gives.
std::uint64_t read_line(const Json& line, Entry& entry, Start& start) {
  // What a dump says about a step is worked out anew by the run.
  static const std::set<std::string> results{"index",    "source_frame", "phase",        "hash",
                                             "finished", "markers",      "dropped_steps"};
  if (!line.is_object()) refuse(R"(expected an object such as {"input": {"left": true}, "repeat": 30})");
  std::uint64_t repeat = 1;
  entry.input = from_json(nullptr);
  entry.notes.clear();
  for (const auto& [key, value] : line.items()) {
    if (key == "input") {
      entry.input = checked_value(value);
    } else if (key == "repeat") {
      repeat = whole_number(value).value_or(0);
      if (repeat == 0) refuse("repeat must be a whole number from 1 up");
    } else if (key == "captures" || key == "start_captures") {
      read_captures(value, key == "captures" ? entry.notes : start.notes);
    } else if (!results.contains(key)) {
      refuse(cat("unknown key '", printable(key.substr(0, 80)),
                 "'; a line has input, and may have repeat and captures"));
    }
  }
  return repeat;
}

// Appends `,"key":[...]` if any note is of the kind.
template <class AppendOne>
void append_notes(std::string& out, std::string_view key, const Checkpoint& moment, NoteKind kind,
                  const AppendOne& append_one) {
  if (moment.find(kind) == nullptr) return;
  out += cat(",\"", key, "\":[");
  for (const Note& note : moment.notes) {
    if (note.kind != kind) continue;
    append_one(note);
    out += ',';
  }
  out.back() = ']';
}

}  // namespace

std::uint64_t compile_script(const Path& script, const Path& log) {
  LineReader lines(script);
  Header header;
  header.clock = {1, 1};
  Clock clock(header.clock);
  const std::vector<std::string> no_paths;
  std::optional<CompactWriter> writer;
  std::uint64_t steps = 0;
  Entry entry;
  entry.finished = true;
  for (std::string line; lines.next(line);) {
    throw_if_interrupted();
    if (line.find_first_not_of(" \t\x1a") == std::string::npos) continue;
    Start start;
    std::uint64_t repeat = 0;
    try {
      if (line == "[" || line == "{")
        refuse("a script has one whole JSON object on each line, and nothing around them");
      repeat = read_line(parse_json(line), entry, start);
      if (writer && !start.notes.empty()) refuse("only the first line may have start_captures");
      if (repeat > ~steps) refuse("there are more steps than a log can number");
    } catch (const Error& error) {
      throw Error(error.code(), cat(lines.where(), ": ", error.what()));
    }
    if (!writer) writer.emplace(log, header, start, no_paths);
    entry.step = clock.command_step();
    entry.notes.push_back({NoteKind::script_line, lines.where(), encode(repeat)});
    writer->add(entry);
    steps += repeat;
  }
  if (!writer) refuse(cat(lines.name(), ": holds no inputs"));
  writer->close(true);
  return steps;
}

void append_script_line(std::string& out, const Entry& entry, const Start* start, ShapeCache& shapes) {
  const auto number = [](std::uint64_t n) {
    return n > (std::uint64_t{1} << 53U) ? cat('"', n, '"') : cat(n);
  };
  out += cat(R"({"index":)", number(entry.step.index), R"(,"source_frame":)", number(entry.step.source_frame),
             R"(,"phase":)", entry.step.phase, R"(,"input":)");
  append_json(out, shapes.open(entry.input));
  out += entry.hash ? cat(R"(,"hash":")", hex(*entry.hash), '"') : R"(,"hash":null)";
  if (!entry.finished) out += R"(,"finished":false)";

  const auto capture = [&](const Note& note) {
    out += R"({"name":)";
    append_json_string(out, note.name);
    out += R"(,"value":)";
    append_json(out, shapes.open(note.value));
    out += '}';
  };
  if (start != nullptr) append_notes(out, "start_captures", *start, NoteKind::capture, capture);
  append_notes(out, "captures", entry, NoteKind::capture, capture);
  append_notes(out, "markers", entry, NoteKind::marker,
               [&](const Note& note) { append_json_string(out, note.name); });
  std::uint64_t dropped = 0;
  for (const Note& note : entry.notes) dropped += note.kind == NoteKind::dropped ? dropped_count(note) : 0;
  if (dropped != 0) out += cat(R"(,"dropped_steps":)", number(dropped));
  out += "}\n";
}

}  // namespace steplog::detail
