#include "cli/why/values.hpp"

#include "cli/game/driven_game.hpp"
#include "cli/system/interrupt.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {

std::vector<Value> states_around(const Scene& scene) {
  constexpr std::uint64_t steps_before = 64;
  constexpr std::uint64_t steps_after = 4;
  constexpr std::uint64_t room = 256 * mebibyte;
  const std::uint64_t first = scene.first_of(scene.faithful());
  if (scene.end() - first > 4 * long_log_steps) return {};
  std::vector<Value> states;
  try {
    DrivenGame game({scene.game(), scene.write({scene.faithful().start, scene.end() + steps_after})});
    const std::uint64_t affordable = room / (game.state().state.size() + 1);
    const std::uint64_t from = scene.end() - std::min({scene.end() - first, steps_before, affordable});
    game.step(from - first, {});
    for (std::uint64_t step = from; step <= scene.end() + std::min(steps_after, affordable); ++step) {
      states.push_back(game.state().state);
      game.step(1, {});
    }
  } catch (const Error&) {  // The log or the game has ended, and the states so far will do.
  }
  return states;
}

Recovery recover_in_time(const RecoveryClues& clues, const StateDigest& logged) {
  constexpr double usual_seconds = 2;
  try {
    return recover(clues, logged, std::min(usual_seconds, TimeLimit::seconds_left() / 4));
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
