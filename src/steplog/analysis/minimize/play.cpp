#include "steplog/analysis/minimize/play.hpp"

#include <algorithm>

#include "steplog/analysis/cut.hpp"
#include "steplog/analysis/survey.hpp"
#include "steplog/log/live_writer.hpp"
#include "steplog/state/encoder.hpp"

namespace steplog::detail {

Play::Play(const Path& log, const Value& default_input) {
  LogReader reader(log);
  header_ = reader.header();
  start_ = reader.start();
  for (Entry entry; next_entry(reader, entry, {});) {
    std::erase_if(entry.notes, [](const Note& note) {
      return note.kind != NoteKind::capture && note.kind != NoteKind::marker;
    });
    moves_.push_back({entry.input == default_input ? nullptr : keep(entry.input),
                      entry.notes.empty() ? nullptr : &notes_.emplace_back(entry.notes)});
  }
  throw_if_damaged(reader);
}

const Value* Play::keep(const Value& input) {
  const std::uint64_t hash = xxh3(input.data.data(), input.data.size()) + input.shape.size();
  const auto [first, last] = inputs_.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& kept) { return kept.second == input; });
  return &(found != last ? found : inputs_.emplace(hash, input))->second;
}

Request Play::write(const Moves& moves, const Path& log) const {
  static const Value default_input = encode(std::optional<bool>());
  LiveWriter writer(log, header_, Existing::replace);
  std::uint64_t index = start_.index;
  for (const Note& note : start_.notes) writer.note(index, note);
  writer.start(index, start_.hash, {});
  for (const Move& move : moves) {
    writer.input(index, move.input != nullptr ? *move.input : default_input);
    for (std::size_t i = 0; move.notes != nullptr && i < move.notes->size(); ++i)
      writer.note(index, (*move.notes)[i]);
    writer.done(index++, std::nullopt, {});
  }
  writer.end(true);

  Request request = replay_request(log);
  request.lenient = request.keep_going = true;
  request.stop_before = index;
  return request;
}

std::size_t count_inputs(const Moves& moves) {
  return static_cast<std::size_t>(
      std::count_if(moves.begin(), moves.end(), [](const Move& move) { return move.input != nullptr; }));
}

}  // namespace steplog::detail
