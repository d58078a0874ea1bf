#include "steplog/analysis/frames.hpp"

#include "reporter.hpp"
#include "verbs.hpp"

namespace steplog::cli {

void define_frames(Command& command) {
  struct Arguments {
    Path manifest;
    std::string word;
    FrameOptions options;
    Reporter reporter;
  };
  const auto given = std::make_shared<Arguments>();
  command.path("manifest", "A JSON file that lists the frames; their PNGs lie beside it", given->manifest,
               Need::required);
  command.text("name", "WORD", "Only the frames whose names contain this",
               [&word = given->word](const std::string& text) { word = text; });
  command.game(given->options.game);
  command.flag("--record", "Write the PNGs, and list those that changed", given->options.record);
  command.path("--failures", "The folder for the pictures of a failure (default failed-frames)",
               given->options.failures);
  command.texts("--stamp", "PATH[@X,Y]", "Write the step and this field's value on each frame",
                [&stamps = given->options.stamps](const std::string& text) {
                  Stamp::parse(text);
                  stamps.push_back(text);
                });
  given->reporter.add_options(command);
  command.examples(
      "  steplog frames --game ./pong frames/manifest.json\n"
      "  steplog frames --game ./pong frames/manifest.json menu --record");
  command.action([given] {
    const std::vector<GoldenFrame> frames = read_manifest(given->manifest, given->word);
    return given->reporter.run("drawing", frames.size(), [&](std::size_t i, const OnProgress& /*unused*/) {
      return check_frame(frames[i], given->manifest, given->options);
    });
  });
}

}  // namespace steplog::cli
