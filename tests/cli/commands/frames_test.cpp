#include "cli/frames/png.hpp"
#include "cli/system/shell_words.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Goldens : Shell {
  Goldens() { must(cat("cp -r ", shell_word(source_path("recordings").string()), "/. .")); }
};

}  // namespace

TEST_CASE_METHOD(Goldens, "arena draws its golden frames") {
  CHECK_HAS(must("steplog frames --game arena frames/manifest.json"), "5 frames: 5 match");
  CHECK_HAS(must("steplog frames --game arena frames/manifest.json swarm"), "2 frames: 2 match");
  CHECK(!std::filesystem::exists(*this / "failed-frames"));
}

TEST_CASE_METHOD(Goldens, "each golden frame catches a break of the drawing") {
  const auto [fault, frame] = GENERATE(table<std::string, std::string>({{"one-pixel", "start"},
                                                                        {"no-health-bar", "start"},
                                                                        {"pale-brutes", "swarm"},
                                                                        {"no-blend", "swarm-blended"},
                                                                        {"no-viewpoint", "close-up"},
                                                                        {"no-letterbox", "wide"}}));
  const Ran ran = run(cat("steplog frames --game 'smudged_arena ", fault, "' frames/manifest.json"));
  CHECK(ran.code == 1);
  CHECK_HAS(ran.out, cat("diverged  ", frame, ": "));
  const Image golden = read_png(*this / "frames" / (frame + ".png"));
  CHECK(read_png(*this / "failed-frames" / (frame + ".actual.png")) != golden);
  CHECK(read_png(*this / "failed-frames" / (frame + ".difference.png")).width() == golden.width());
  if (fault == "one-pixel") CHECK_HAS(ran.out, "4 match, 1 diverged");
}

TEST_CASE_METHOD(Goldens,
                 "a frame that reads a buffer left from the one before is unstable, and is not recorded") {
  const std::string before = read_text(*this / "frames/wide.png");
  CHECK_HAS(verdict("frames --game 'smudged_arena stale-glow' frames/manifest.json wide --record",
                    "nondeterministic")
                .at("message")
                .dump(),
            "unstable");
  CHECK(read_text(*this / "frames/wide.png") == before);
}

TEST_CASE_METHOD(Goldens, "a missing golden fails, and recording lists what changed") {
  must("rm frames/wide.png");
  CHECK_HAS(verdict("frames --game arena frames/manifest.json wide", "error").at("message").dump(),
            "its golden is missing");
  const std::string said =
      must("steplog frames --game 'smudged_arena no-viewpoint' frames/manifest.json --record");
  CHECK_HAS(said, "changed  wide: it is new; look at frames/wide.png");
  CHECK_HAS(said, "\nchanged  close-up: ");
  CHECK_HAS(said, "unchanged  start");
  must("steplog frames --game 'smudged_arena no-viewpoint' frames/manifest.json");
  CHECK_HAS(verdict("frames --game 'arena --bug' frames/manifest.json wide", "diverged").at("message").dump(),
            "does not get to this frame");
}

TEST_CASE_METHOD(Goldens, "a bad manifest is refused, with the frame and the cause") {
  const auto [edit, message] = GENERATE(table<std::string, std::string>(
      {{R"(s|"name": "wide"|"name": "../wide"|)", "frame 5: name must be"},
       {R"(s|"name": "wide"|"name": "start"|)", "frame 5: another frame is called"},
       {"s|blend|blnd|g", "frame 3: unknown key 'blnd'"},
       {"s|400, 160|0, 160|", "frame 5: size must be"},
       {"s|1650|-1|", "frame 5: step must be"},
       {"$d", "not JSON"}}));
  const Ran ran =
      run(cat("sed -i '", edit, "' frames/manifest.json; steplog frames --game arena frames/manifest.json"));
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "frames/manifest.json: " + message);
}

}  // namespace steplog::test
