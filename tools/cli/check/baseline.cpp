#include "cli/check/baseline.hpp"

#include <algorithm>

namespace steplog::cli {
namespace {

constexpr std::uint64_t short_recording_steps = 336;

// As many saved states as there is time and room to restore, at a prime distance, so that they fall on every
// phase of whatever the game does every so many steps. A short recording has one after every step, so that
// `restore_points` can choose freely.
std::uint32_t keyframe_spacing(const Path& recording, const LogSummary& summary,
                               Baseline::Restores restores) {
  const std::uint64_t steps = summary.end_index() - summary.first_index;
  const LogReader log(recording);
  const std::uint64_t state_bytes = log.start().state() != nullptr ? log.start().state()->size() : 1;
  if (steps <= short_recording_steps && steps * state_bytes <= 256 * mebibyte) return 1;
  const std::uint64_t affordable = restores == Baseline::Restores::sparing ? 48 : 2'000'000 / (steps + 1);
  const std::uint64_t points =
      std::clamp<std::uint64_t>(std::min(affordable, 256 * mebibyte / state_bytes), 8, 48);
  auto spacing = static_cast<std::uint32_t>(std::min<std::uint64_t>(steps / points + 1, 1U << 30U));
  const auto is_composite = [](std::uint32_t n) {
    for (std::uint32_t divisor = 2; divisor * divisor <= n; ++divisor) {
      if (n % divisor == 0) return true;
    }
    return false;
  };
  while (spacing > 1 && (spacing < 7 || is_composite(spacing))) ++spacing;
  return spacing;
}

bool has_crashed(const GameRun& run) { return run.death && run.death->is_crash(); }

}  // namespace

Baseline::Baseline(PinnedRunner& runner, const Path& recording, const LogSummary& summary, Restores restores)
    : log_(runner.folder() / "pinned.steplog"),
      restores_(restores),
      spacing_(keyframe_spacing(recording, summary, restores)) {
  Request request = replay_request(recording);
  request.record = path_for_game(log_);
  request.keep_going = true;
  request.detail = Detail::fields;
  request.hash_every = 1;
  request.keyframe_every = spacing_;
  std::filesystem::remove(log_);
  run_ = runner.run(request);
  if (runner.probe_problem().empty() && !run_.probed && !run_.stack_address.empty() &&
      runner.heap_problem().empty() && run_.death && run_.death->is_crash()) {
    return;  // The probe was loaded, and the game died before it made its Session.
  }
  if (runner.probe_problem().empty() && !run_.probed) {
    runner.give_up_probe(
        "the probe cannot be preloaded into this game, which may be static, emulated or built with a "
        "sanitizer");
    run_ = runner.run(request);
  }
  throw_if_recording_failed(run_);
  if (is_unjudged(run_.reply.finding.verdict) || !std::filesystem::exists(log_)) return;
  if (LogReader(log_).start().hash) summary_ = summarize_log(log_);
}

Baseline Baseline::narrowed(std::uint64_t end, bool may_load) const {
  constexpr std::uint64_t least_steps = 16;
  Baseline narrow = *this;
  narrow.until_ = end;
  for (const std::uint64_t point : saved_points()) {
    if (may_load && run_.reply.can_load && point + least_steps <= end) narrow.from_ = point;
  }
  return narrow;
}

std::vector<std::uint64_t> Baseline::restore_points() const {
  std::vector<std::uint64_t> points = saved_points();
  std::erase_if(points,
                [this](std::uint64_t point) { return point <= from_ || (until_ && point >= *until_); });
  return points;
}

std::vector<std::uint64_t> Baseline::saved_points() const {
  std::vector<std::uint64_t> points;
  const std::uint64_t first = summary_->first_index;
  const std::uint64_t end = first + summary_->finished_steps;
  if (spacing_ != 1) {
    for (std::uint64_t step = (first / spacing_ + 1) * spacing_; step < end; step += spacing_)
      points.push_back(step);
    return points;
  }
  // They go back from the last step by 7, 8 and 8 in turn. Any one small distance may be a cycle of the
  // game's, but these add up to a prime.
  const auto gap = [&]() -> std::uint64_t {
    return end - first < 16 ? 1U : points.size() % 3 == 1 ? 7U : 8U;
  };
  for (std::uint64_t back = 1; back < end - first; back += gap()) points.insert(points.begin(), end - back);
  return points;
}

Request Baseline::request() const {
  Request request = replay_request(log_);
  // Waiting out a hang in every run would tell nothing.
  if (run_.death && run_.death->is_hang())
    request.stop_before = summary_->first_index + summary_->finished_steps;
  if (until_) request.stop_before = std::min(*until_, request.stop_before.value_or(*until_));
  request.start_from = from_;
  return request;
}

Replay Baseline::replay(PinnedRunner& runner, const Conditions& conditions) const {
  Replay replay(runner.game(), log_);
  replay.request() = request();
  return replay.launched_by(
      [&runner, conditions](const Request& request) -> GameRun { return runner.run(request, conditions); });
}

std::optional<Finding> Baseline::departure(const PinnedRun& replay) const {
  Finding finding = replay.reply.finding;
  const std::uint64_t end = summary_->first_index + summary_->finished_steps;
  const bool got_as_far = finding.step.value_or(end) >= end && finding.verdict != Verdict::start_differs;
  if (is_unjudged(finding.verdict)) return std::nullopt;
  if (has_crashed(run_) && got_as_far) {
    if (has_crashed(replay) || (finding.verdict == Verdict::match && replay.reply.next_index <= end))
      return std::nullopt;
    finding.step = end;
    finding.message = no_crash_message;
    return finding;
  }
  const bool left_alike = run_.death && finding.verdict == Verdict::exited_early && got_as_far;
  return is_failure(finding.verdict) && !left_alike ? std::optional(finding) : std::nullopt;
}

}  // namespace steplog::cli
