#include "steplog/analysis/pictures.hpp"

#include "steplog/analysis/png.hpp"
#include "steplog/analysis/puppet.hpp"

namespace steplog::detail {

Drawn draw_shot(const Game& game, const Shot& shot, bool after_another) {
  Puppet puppet({game, shot.recording});
  const std::uint64_t first = puppet.ask({}).next_index;
  if (shot.step && *shot.step < first)
    throw Error(Errc::invalid_argument, cat("the log starts at step ", first));
  if (shot.step) puppet.step(*shot.step - first, {});
  if (after_another) puppet.frame(shot.width, shot.height, shot.view);
  Finding replay = puppet.step(shot.step ? 1 : 0, {}).finding;
  Order ask_state;
  ask_state.kind = Order::Kind::state;
  const Value state = shot.stamps.empty() ? Value() : puppet.ask(ask_state).state;
  Image image = puppet.frame(shot.width, shot.height, shot.view);
  if (state.empty()) return {std::move(image), std::move(replay)};
  const std::vector<std::string> missing = draw_stamps(shot.stamps, shot.step, Tree(state).root(), image);
  if (!missing.empty())
    throw Error(Errc::invalid_argument, cat("there is no field '", missing[0], "' to stamp on this frame"));
  return {std::move(image), std::move(replay)};
}

PictureDifference compare_pictures(const Image& expected, const Image& actual, int tolerance) {
  PictureDifference difference{0, expected};
  for (std::size_t i = 0; i < expected.pixels().size(); ++i) {
    const Color a = expected.pixels()[i];
    const Color b = actual.pixels()[i];
    const bool differs = std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b),
                                   std::abs(a.a - b.a)}) > tolerance;
    const auto dim = static_cast<std::uint8_t>((a.r + a.g + a.b) / 8);
    difference.image.pixels()[i] = differs ? Color{255, 40, 40} : Color{dim, dim, dim};
    difference.differing_pixels += differs ? 1 : 0;
  }
  return difference;
}

void add_pictures(const Game& game, const std::optional<Game>& reference, Outcome& outcome) {
  const Finding& finding = outcome.finding;
  if (exit_code(finding.verdict) != exit_code(Verdict::diverged)) return;
  // A step that is fatal has no picture after it.
  Shot shot{from_utf8(outcome.recording), finding.step};
  if (finding.verdict != Verdict::diverged && shot.step) {
    shot.step = *shot.step > outcome.first_index ? std::optional(*shot.step - 1) : std::nullopt;
  }
  try {
    const Image actual = draw_shot(game, shot, false).image;
    outcome.pictures["actual"] = encode_png(actual);
    if (!reference) return;
    const Image expected = draw_shot(*reference, shot, false).image;
    outcome.pictures["expected"] = encode_png(expected);
    outcome.pictures["difference"] = encode_png(compare_pictures(expected, actual, 0).image);
  } catch (const Error&) {  // Many games cannot draw, and the report is whole without.
  }
}

}  // namespace steplog::detail
