

#include "cli/commands/verbs.hpp"
#include "cli/console/reporter.hpp"
#include "cli/frames/manifest.hpp"
#include "cli/frames/png.hpp"
#include "cli/game/command_line.hpp"
#include "cli/system/shell_words.hpp"

namespace steplog::cli {
namespace {

struct FrameOptions {
  Game game;
  /// Writes the goldens, and compares only to say what changed.
  bool record = false;
  /// Where the pictures of a failure go.
  Path failures = "failed-frames";
  /// Written on every frame, so the goldens must have been recorded with the same.
  std::vector<Stamp> stamps;
  /// The options that gave those, each after a space.
  std::string stamp_options;
};

namespace fs = std::filesystem;

// How a picture is past a frame's limits.
struct Mismatch {
  std::string what;
  // This is empty if the sizes differ, since no limit allows that.
  std::string limits;

  [[nodiscard]] std::string describe() const { return what + limits; }
};

// If `actual` is past the frame's limits, this also keeps the pictures that show it.
std::optional<Mismatch> find_mismatch(const GoldenFrame& frame, const Image& expected, const Image& actual,
                                      Pictures& pictures) {
  Mismatch mismatch{fmt::format("it is {}x{}, and the golden is {}x{}", actual.width(), actual.height(),
                                expected.width(), expected.height()),
                    ""};
  if (expected.width() == actual.width() && expected.height() == actual.height()) {
    const PictureDifference difference = compare_pictures(expected, actual, frame.tolerance);
    const double percent =
        100 * static_cast<double>(difference.differing_pixels) / static_cast<double>(actual.pixels().size());
    if (percent <= frame.max_percent) return std::nullopt;
    mismatch = {fmt::format("{} ({:.2f}%) differ", counted(difference.differing_pixels, "pixel"), percent),
                fmt::format(" by more than {}, and {}% may", frame.tolerance, frame.max_percent)};
    pictures["difference"] = encode_png(difference.image);
  }
  pictures["expected"] = encode_png(expected);
  pictures["actual"] = encode_png(actual);
  return mismatch;
}

void record_golden(const GoldenFrame& frame, const Image& actual, Outcome& outcome) {
  std::optional<Image> kept;
  try {
    kept = read_png(frame.golden);
  } catch (const Error&) {  // Missing or unreadable, it is replaced.
  }
  outcome.renewed = kept != actual;
  GoldenFrame exact = frame;
  exact.max_percent = exact.tolerance = 0;
  const std::optional<Mismatch> change =
      kept ? find_mismatch(exact, *kept, actual, outcome.attachments.pictures) : Mismatch{"it is new", ""};
  if (*outcome.renewed) write_file(frame.golden, encode_png(actual));
  outcome.finding.message =
      change ? fmt::format("{}; look at {}", change->what, to_utf8(frame.golden)) : "as before";
}

void judge_frame(const GoldenFrame& frame, const FrameOptions& options, Outcome& outcome) {
  Finding& finding = outcome.finding;
  Shot shot = frame.shot;
  shot.stamps = options.stamps;
  const Replay replay(options.game, frame.recording);
  const Drawn drawn = replay.draw(shot);
  if (drawn.replay.verdict != Verdict::match) {
    finding = drawn.replay;
    finding.message = "the replay does not get to this frame: " + finding.message;
    outcome.next = command_line("verify", options.game, to_utf8(frame.recording));
    return;
  }
  Pictures& pictures = outcome.attachments.pictures;
  if (const auto unstable = find_mismatch(frame, drawn.image, replay.draw(shot, true).image, pictures)) {
    finding.verdict = Verdict::nondeterministic;
    finding.message =
        fmt::format("it is unstable: drawn twice, once after another frame, {}", unstable->describe());
    outcome.next = command_line("check", options.game, to_utf8(frame.recording));
  } else if (options.record) {
    record_golden(frame, drawn.image, outcome);
  } else if (!fs::exists(frame.golden)) {
    finding.verdict = Verdict::error;
    finding.message = fmt::format("its golden is missing: {}", to_utf8(frame.golden));
    pictures["actual"] = encode_png(drawn.image);
  } else if (const auto mismatch = find_mismatch(frame, read_png(frame.golden), drawn.image, pictures)) {
    finding.verdict = Verdict::diverged;
    finding.message = mismatch->describe();
  } else {
    finding.message = fmt::format("{} pixels compared", drawn.image.pixels().size());
  }
}

// Draws a frame twice, in fresh processes, and compares it with itself and with its golden. Any trouble
// becomes the verdict.
Outcome check_frame(const GoldenFrame& frame, const Path& manifest, const FrameOptions& options) {
  Outcome outcome;
  try {
    judge_frame(frame, options, outcome);
    for (const char* role : {"actual", "difference"}) {
      const Path file = options.failures / from_utf8(fmt::format("{}.{}.png", frame.name, role));
      std::error_code ignored;
      fs::remove(file, ignored);  // One from an earlier run would mislead.
      if (outcome.finding.verdict == Verdict::match || !outcome.attachments.pictures.contains(role)) continue;
      fs::create_directories(options.failures, ignored);
      write_file(file, outcome.attachments.pictures.at(role));
      outcome.notes.push_back(fmt::format("wrote {}", to_utf8(file)));
    }
  } catch (const Error& error) {
    outcome = failed_outcome({}, error);
    outcome.next = command_line("verify", options.game, to_utf8(frame.recording));
  }
  outcome.recording = to_utf8(frame.recording);
  outcome.frame = frame.name;
  if (outcome.finding.verdict == Verdict::match) return outcome;
  outcome.notes.insert(outcome.notes.begin(), "it shows: " + frame.shows);
  if (!outcome.next.empty()) return outcome;
  outcome.next = fmt::format("{} {} --record{}", command_line("frames", options.game, to_utf8(manifest)),
                             shell_word(frame.name), options.stamp_options);
  return outcome;
}

}  // namespace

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
  command.output_path("--failures", "The folder for the pictures of a failure (default failed-frames)",
                      given->options.failures, Need::optional, "DIR");
  const auto add_stamps = [&](const std::string& option, bool is_scope, const std::string& help) {
    command.texts(option, "PATH[@X,Y]", help,
                  [&options = given->options, option, is_scope](const std::string& text) {
                    options.stamps.push_back(Stamp::parse(text, is_scope));
                    options.stamp_options += fmt::format(" {} {}", option, shell_word(text));
                  });
  };
  add_stamps("--stamp", false, "Write the step and this field's value on each frame");
  add_stamps("--scope", true, "Do the same, and draw the field's last 120 steps as a waveform");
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
