#include "cli/minimize/input_sequence.hpp"

#include <algorithm>

#include "cli/logs/reading.hpp"
#include "log/live_writer.hpp"
#include "steplog/detail/archive/encoder.hpp"

namespace steplog::cli {

InputSequence::InputSequence(const Path& log, const Value& default_input) {
  LogReader reader(log);
  header_ = reader.header();
  start_ = reader.start();
  for (Entry entry; next_entry(reader, entry, {});) {
    std::erase_if(entry.notes, [](const Note& note) {
      return note.kind != NoteKind::capture && note.kind != NoteKind::marker;
    });
    steps_.push_back({entry.input == default_input ? nullptr : keep(entry.input),
                      entry.notes.empty() ? nullptr : &notes_.emplace_back(entry.notes)});
  }
  throw_if_damaged(reader);
}

const Value* InputSequence::keep(const Value& input) {
  const std::uint64_t hash = xxh3(input.data.data(), input.data.size()) + input.shape.size();
  const auto [first, last] = inputs_.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& kept) { return kept.second == input; });
  return &(found != last ? found : inputs_.emplace(hash, input))->second;
}

Request InputSequence::write(const InputSteps& steps, const Path& log) const {
  static const Value default_input = encode(std::optional<bool>());
  LiveWriter writer(log, header_, Existing::replace);
  std::uint64_t index = start_.index;
  for (const Note& note : start_.notes) writer.note(index, note);
  writer.start(index, start_.hash, {});
  for (const InputStep& step : steps) {
    writer.input(index, step.input != nullptr ? *step.input : default_input);
    for (std::size_t i = 0; step.notes != nullptr && i < step.notes->size(); ++i)
      writer.note(index, (*step.notes)[i]);
    writer.done(index++, std::nullopt, {});
  }
  writer.end(true);

  Request request = replay_request(log);
  request.lenient = request.keep_going = true;
  request.stop_before = index;
  return request;
}

std::size_t count_inputs(const InputSteps& steps) {
  return static_cast<std::size_t>(
      std::count_if(steps.begin(), steps.end(), [](const InputStep& step) { return step.input != nullptr; }));
}

}  // namespace steplog::cli
