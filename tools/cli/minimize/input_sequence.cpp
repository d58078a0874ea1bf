#include "cli/minimize/input_sequence.hpp"

#include <algorithm>

#include "cli/logs/reading.hpp"
#include "log/compact_writer.hpp"
#include "steplog/detail/archive/encoder.hpp"

namespace steplog::cli {

InputSequence::InputSequence(const Path& log, Value default_input)
    : default_input_(std::move(default_input)) {
  LogReader reader(log);
  header_ = reader.header();
  start_ = reader.start();
  steps_ = read(reader, all_steps);
  throw_if_damaged(reader);
}

InputSteps InputSequence::read(LogReader& log, std::uint64_t end) {
  InputSteps steps;
  for (Entry entry; log.position() < end && next_entry(log, entry, {});) {
    std::erase_if(entry.notes, [this](const Note& note) {
      if (note.kind == NoteKind::watch) watched_.insert(note.name);
      return note.kind != NoteKind::capture && note.kind != NoteKind::marker;
    });
    steps.push_back({entry.input == default_input_ ? nullptr : keep(entry.input),
                     entry.notes.empty() ? nullptr : &notes_.emplace_back(entry.notes)});
  }
  return steps;
}

const Value* InputSequence::keep(const Value& input) {
  const std::uint64_t hash = xxh3(input.data.data(), input.data.size()) + input.shape.size();
  const auto [first, last] = inputs_.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& kept) { return kept.second == input; });
  return &(found != last ? found : inputs_.emplace(hash, input))->second;
}

Request InputSequence::write(const InputSteps& steps, const Path& log) const {
  static const Value default_input = encode(std::optional<bool>());
  AtomicFile file(log);
  const std::vector<std::string> no_paths;
  Start start = start_;
  start.fingerprints.clear();
  CompactWriter writer(file, header_, start, no_paths);
  Clock clock(header_.clock, start.index);
  Entry entry;
  entry.finished = true;
  for (const InputStep& step : steps) {
    entry.step = clock.command_step();
    entry.input = step.input != nullptr ? *step.input : default_input;
    entry.notes = step.notes != nullptr ? *step.notes : std::vector<Note>();
    writer.add(entry);
  }
  writer.close(true);
  file.commit_unsynced();

  Request request = replay_request(log);
  request.lenient = request.keep_going = true;
  request.stop_before = clock.index();
  request.watch.assign(watched_.begin(), watched_.end());
  return request;
}

std::size_t count_inputs(const InputSteps& steps) {
  return static_cast<std::size_t>(
      std::count_if(steps.begin(), steps.end(), [](const InputStep& step) { return step.input != nullptr; }));
}

}  // namespace steplog::cli
