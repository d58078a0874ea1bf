#include "steplog/analysis/frames.hpp"

#include <fmt/format.h>

#include "steplog/analysis/png.hpp"
#include "steplog/driver/command.hpp"

namespace steplog::detail {
namespace {

namespace fs = std::filesystem;

// Says how `actual` is past the frame's limits, and keeps the pictures that show it. Empty if it is not.
std::string mismatch(const GoldenFrame& frame, const Image& expected, const Image& actual, Outcome& outcome) {
  std::string problem = fmt::format("it is {}x{}, and the golden is {}x{}", actual.width(), actual.height(),
                                    expected.width(), expected.height());
  if (expected.width() == actual.width() && expected.height() == actual.height()) {
    const PictureDifference difference = compare_pictures(expected, actual, frame.tolerance);
    const double percent =
        100 * static_cast<double>(difference.differing_pixels) / static_cast<double>(actual.pixels().size());
    if (percent <= frame.max_percent) return "";
    problem = fmt::format("{} ({:.2f}%) differ by more than {}, and {}% may",
                          counted(difference.differing_pixels, "pixel"), percent, frame.tolerance,
                          frame.max_percent);
    outcome.pictures["difference"] = encode_png(difference.image);
  }
  outcome.pictures["expected"] = encode_png(expected);
  outcome.pictures["actual"] = encode_png(actual);
  return problem;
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
  const std::string change = kept ? mismatch(exact, *kept, actual, outcome) : "it is new";
  if (*outcome.renewed) write_file(frame.golden, encode_png(actual));
  outcome.finding.message = change.empty() ? "as before"
                                           : cat(change.substr(0, change.find(" by more than")), "; look at ",
                                                 to_utf8(frame.golden));
}

void judge_frame(const GoldenFrame& frame, const FrameOptions& options, Outcome& outcome) {
  Finding& finding = outcome.finding;
  Shot shot = frame.shot;
  for (const std::string& stamp : options.stamps) shot.stamps.push_back(Stamp::parse(stamp));
  const Drawn drawn = draw_shot(options.game, shot, false);
  if (drawn.replay.verdict != Verdict::match) {
    finding = drawn.replay;
    finding.message = "the replay does not get to this frame: " + finding.message;
    outcome.next = command_line("verify", options.game, to_utf8(frame.shot.recording));
    return;
  }
  if (const std::string problem =
          mismatch(frame, drawn.image, draw_shot(options.game, shot, true).image, outcome);
      !problem.empty()) {
    finding.verdict = Verdict::nondeterministic;
    finding.message = cat("it is unstable: drawn twice, once after another frame, ", problem);
    outcome.next = command_line("check", options.game, to_utf8(frame.shot.recording));
  } else if (options.record) {
    record_golden(frame, drawn.image, outcome);
  } else if (!fs::exists(frame.golden)) {
    finding.verdict = Verdict::error;
    finding.message = cat("its golden is missing: ", to_utf8(frame.golden));
    outcome.pictures["actual"] = encode_png(drawn.image);
  } else {
    finding.message = mismatch(frame, read_png(frame.golden), drawn.image, outcome);
    finding.verdict = finding.message.empty() ? Verdict::match : Verdict::diverged;
    if (finding.message.empty()) finding.message = cat(drawn.image.pixels().size(), " pixels compared");
  }
}

}  // namespace

Outcome check_frame(const GoldenFrame& frame, const Path& manifest, const FrameOptions& options) {
  Outcome outcome;
  try {
    judge_frame(frame, options, outcome);
    for (const char* role : {"actual", "difference"}) {
      const Path file = options.failures / from_utf8(cat(frame.name, '.', role, ".png"));
      std::error_code ignored;
      fs::remove(file, ignored);  // One from an earlier run would mislead.
      if (outcome.finding.verdict == Verdict::match || !outcome.pictures.contains(role)) continue;
      fs::create_directories(options.failures, ignored);
      write_file(file, outcome.pictures.at(role));
      outcome.notes.push_back(cat("wrote ", to_utf8(file)));
    }
  } catch (const Error& error) {
    outcome = failed_outcome({}, error);
    outcome.next = command_line("verify", options.game, to_utf8(frame.shot.recording));
  }
  outcome.recording = to_utf8(frame.shot.recording);
  outcome.frame = frame.name;
  if (outcome.finding.verdict == Verdict::match) return outcome;
  outcome.notes.insert(outcome.notes.begin(), "it shows: " + frame.shows);
  if (!outcome.next.empty()) return outcome;
  outcome.next =
      cat(command_line("frames", options.game, to_utf8(manifest)), ' ', shell_word(frame.name), " --record");
  for (const std::string& stamp : options.stamps) outcome.next += " --stamp " + shell_word(stamp);
  return outcome;
}

}  // namespace steplog::detail
