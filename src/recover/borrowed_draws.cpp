#include "recover/borrowed_draws.hpp"

#include <algorithm>
#include <set>

namespace steplog::detail {
namespace {

// A position in fixed point is large too, but it moves by little.
bool jumps_about(std::span<const std::uint64_t> values) {
  std::size_t jumps = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const auto [low, high] = std::minmax(values[i - 1], values[i]);
    jumps += high - low > high / 8 ? 1 : 0;
  }
  return 2 * jumps >= values.size() && jumps != 0;
}

// The fingerprints that differ and have a generator's word under them.
std::set<std::uint32_t> random_slots(const FlatState& state) {
  std::set<std::uint32_t> slots;
  for (const FlatState::Number& number : state.numbers()) {
    if (state.columns().at(number.slot).gap && looks_random(state, number) && number.history != nullptr &&
        jumps_about(*number.history))
      slots.insert(number.slot);
  }
  return slots;
}

// A checksum looks random too, so not all the slots need fit.
std::optional<GeneratorGuess> guess_from(FlatState& state, const std::set<std::uint32_t>& slots,
                                         std::span<const Value> others) {
  for (const Value& other : others) {
    Edits edits = state.values_in(other);
    std::set<std::uint32_t> fitting;
    for (const std::uint32_t slot : slots) {
      if (state.change_of(slot, edits) == state.columns().at(slot).gap) fitting.insert(slot);
    }
    std::erase_if(edits, [&](const Edit& edit) {
      const FlatState::Number& number = state.numbers()[edit.number];
      return !fitting.contains(number.slot) || edit.bits == number.bits;
    });
    if (!edits.empty()) return GeneratorGuess{std::move(edits)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<GeneratorGuess> borrow_draws(FlatState& state, const RecoveryClues& clues, double seconds) {
  constexpr std::size_t most_steps_back = 2;
  const std::set<std::uint32_t> slots = random_slots(state);
  if (slots.empty()) return std::nullopt;
  const std::vector<Value>& history = clues.history;
  std::optional<GeneratorGuess> guess = guess_from(state, slots, history);
  if (!clues.play || clues.place >= history.size()) return guess;

  const Deadline deadline(seconds);
  for (std::size_t place = history.size(); place-- > 0;) {
    for (std::size_t back = 0; back <= std::min(most_steps_back, clues.place); ++back) {
      if (guess || deadline.seconds_left() <= 0) return guess;
      // All that differs is moved, since a generator may have a small counter or an index beside its words.
      const Value first = state.put_into(history[place], state.values_in(history[clues.place - back]));
      guess = guess_from(state, slots, clues.play(place, first, back + 2));
    }
  }
  return guess;
}

}  // namespace steplog::detail
