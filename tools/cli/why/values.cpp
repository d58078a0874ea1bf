#include "cli/why/values.hpp"

#include "cli/game/driven_game.hpp"
#include "cli/system/interrupt.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {

// There is none if that would take a long replay.
void ValueSearch::gather_history() {
  constexpr std::uint64_t steps_before = 64;
  constexpr std::uint64_t steps_after = 4;
  constexpr std::uint64_t room = 256 * mebibyte;
  const std::uint64_t start = scene_.first_of(scene_.faithful());
  const std::uint64_t end = scene_.end();
  first_ = end;
  if (!Scene::is_quick(start, end)) return;
  try {
    DrivenGame game({scene_.game(), scene_.write({scene_.faithful().start, end + steps_after})});
    const std::uint64_t affordable = room / (game.state().state.size() + 1);
    first_ = end - std::min({end - start, steps_before, affordable});
    game.step(*first_ - start, {});
    for (std::uint64_t step = *first_; step <= end + std::min(steps_after, affordable); ++step) {
      clues_.history.push_back(game.state().state);
      game.step(1, {});
    }
  } catch (const Error&) {  // The log or the game has ended, and the states so far will do.
  }
}

std::vector<Value> ValueSearch::play(std::uint64_t index, const Value& first, std::size_t steps) const {
  const Path log = scene_.write({start_with(index, first, 0), index + steps});
  Game impatient = scene_.game();
  if (impatient.timeout_seconds == 0 || impatient.timeout_seconds > 10) impatient.timeout_seconds = 10;
  std::vector<Value> states;
  try {
    for (DrivenGame game({impatient, log}); states.size() < steps; states.push_back(game.state().state))
      game.step(1, {});
  } catch (const Error&) {  // The game may not bear a state that it never had.
  }
  std::filesystem::remove(log);
  return states;
}

Recovery ValueSearch::run(const Value& framed, std::uint64_t index, const StateDigest& logged) {
  constexpr double usual_seconds = 2;
  if (!first_) gather_history();
  clues_.state = framed;
  clues_.place = index >= *first_ ? static_cast<std::size_t>(index - *first_) : clues_.history.size();
  if (scene_.can_load())
    clues_.play = [this](std::size_t place, const Value& first, std::size_t steps) {
      return play(*first_ + place, first, steps);
    };
  try {
    return recover(clues_, logged, std::min(usual_seconds, TimeLimit::seconds_left() / 4));
  } catch (const Error&) {
    return {};
  }
}

std::optional<Value> with_expected_values(const Value& state, std::span<const Difference> fields) {
  const Tree tree(state);
  Value changed{state.shape, Buffer(state.data.span())};
  for (const Difference& difference : fields) {
    const std::optional<Field> field =
        difference.change == Change::value ? field_at(tree.root(), difference.path) : std::nullopt;
    const ByteSpan bytes = difference.expected.data;
    if (!field || !is_scalar(through_choices(*field).tag()) || field->bytes().size() != bytes.size())
      return std::nullopt;
    std::memcpy(changed.data.data() + (field->data() - tree.root().data()), bytes.data(), bytes.size());
  }
  return changed;
}

}  // namespace steplog::cli
