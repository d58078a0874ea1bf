#include "cli/logs/script.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "cli/files/text_file.hpp"
#include "cli/json/writer.hpp"
#include "cli/logs/reading.hpp"
#include "cli/system/interrupt.hpp"
#include "log/compact_writer.hpp"
#include "steplog/detail/archive/encoder.hpp"

namespace steplog::cli {
namespace {

Value checked_value(const Json& json) {
  Value value = from_json(json);
  if (value.size() > max_input_bytes) reject("the value is larger than 16 MiB");
  return value;
}

void read_captures(const Json& captures, std::vector<Note>& into) {
  const char* form = R"(captures must be a list of {"name": ..., "value": ...})";
  if (!captures.is_array() || captures.size() >= max_step_notes) reject(form);
  for (const Json& capture : captures) {
    if (capture.size() != 2 || !capture.contains("value") || !capture.value("name", Json()).is_string())
      reject(form);
    into.push_back({NoteKind::capture, capture["name"].get<std::string>(), checked_value(capture["value"])});
  }
}

// Returns how many steps the line gives.
std::uint64_t read_line(const Json& line, Entry& entry, Start& start) {
  // What a dump says about a step is worked out anew by the run.
  static const std::set<std::string> results{"index",    "source_frame", "phase",        "hash",
                                             "finished", "markers",      "dropped_steps"};
  if (!line.is_object()) reject(R"(expected an object such as {"input": {"left": true}, "repeat": 30})");
  std::uint64_t repeat = 1;
  entry.input = from_json(nullptr);
  entry.notes.clear();
  for (const auto& [key, value] : line.items()) {
    if (key == "input") {
      entry.input = checked_value(value);
    } else if (key == "repeat") {
      repeat = whole_number(value).value_or(0);
      if (repeat == 0) reject("repeat must be a whole number from 1 up");
    } else if (key == "captures" || key == "start_captures") {
      read_captures(value, key == "captures" ? entry.notes : start.notes);
    } else if (!results.contains(key)) {
      reject(fmt::format("unknown key '{}'; a line has input, and may have repeat and captures",
                         printable(key.substr(0, 80))));
    }
  }
  return repeat;
}

// Writes a list under `key`, unless no note is of that kind.
template <class WriteOne>
void write_notes(JsonWriter& json, std::string_view key, const Checkpoint& moment, NoteKind kind,
                 const WriteOne& write_one) {
  if (moment.find(kind) == nullptr) return;
  json.key(key).list([&] {
    for (const Note& note : moment.notes) {
      if (note.kind == kind) write_one(note);
    }
  });
}

}  // namespace

std::uint64_t compile_script(const Path& script, const Path& log) {
  LineReader lines(script);
  Header header;
  header.clock = {1, 1};
  Clock clock(header.clock);
  const std::vector<std::string> no_paths;
  AtomicFile file(log);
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
        reject("a script has one whole JSON object on each line, and nothing around them");
      repeat = read_line(parse_json(line), entry, start);
      if (writer && !start.notes.empty()) reject("only the first line may have start_captures");
      if (repeat > ~steps) reject("there are more steps than a log can number");
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{}: {}", lines.where(), error.what()));
    }
    if (!writer) writer.emplace(file, header, start, no_paths);
    entry.step = clock.command_step();
    entry.notes.push_back({NoteKind::script_line, lines.where(), encode(repeat)});
    writer->add(entry);
    steps += repeat;
  }
  if (!writer) reject(fmt::format("{}: holds no inputs", lines.name()));
  writer->close(true);
  file.commit_unsynced();
  return steps;
}

void write_script_line(JsonWriter& json, const Entry& entry, const Start* start, ShapeCache& shapes) {
  const auto write_capture = [&](const Note& note) {
    json.object([&] {
      json.key("name").value(note.name);
      json.key("value").field(shapes.open(note.value));
    });
  };
  json.object([&] {
    json.key("index").value(to_json(entry.step.index));
    json.key("source_frame").value(to_json(entry.step.source_frame));
    json.key("phase").value(entry.step.phase);
    json.key("input").field(shapes.open(entry.input));
    json.key("hash").value(entry.hash ? Json(hex(*entry.hash)) : Json());
    if (!entry.finished) json.key("finished").value(false);
    if (start != nullptr) write_notes(json, "start_captures", *start, NoteKind::capture, write_capture);
    write_notes(json, "captures", entry, NoteKind::capture, write_capture);
    write_notes(json, "markers", entry, NoteKind::marker, [&](const Note& note) { json.value(note.name); });
    std::uint64_t dropped = 0;
    for (const Note& note : entry.notes) dropped += note.kind == NoteKind::dropped ? dropped_count(note) : 0;
    if (dropped != 0) json.key("dropped_steps").value(to_json(dropped));
  });
  json.end_line();
}

}  // namespace steplog::cli
