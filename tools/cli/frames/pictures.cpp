#include "cli/frames/pictures.hpp"

#include "cli/frames/png.hpp"

namespace steplog::cli {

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

Pictures pictures_of_failure(const Path& recording, std::uint64_t first_index, const Finding& finding,
                             const Game& game, const std::optional<Game>& reference) {
  Pictures pictures;
  if (!is_failure(finding.verdict)) return pictures;
  // A step that is fatal has no picture after it.
  Shot shot{finding.step};
  if (finding.verdict != Verdict::diverged && shot.step)
    shot.step = *shot.step > first_index ? std::optional(*shot.step - 1) : std::nullopt;
  try {
    const Image actual = Replay(game, recording).draw(shot).image;
    pictures["actual"] = encode_png(actual);
    if (!reference) return pictures;
    const Image expected = Replay(*reference, recording).draw(shot).image;
    pictures["expected"] = encode_png(expected);
    pictures["difference"] = encode_png(compare_pictures(expected, actual, 0).image);
  } catch (const Error&) {  // Many games cannot draw, and the report is complete without pictures.
  }
  return pictures;
}

}  // namespace steplog::cli
