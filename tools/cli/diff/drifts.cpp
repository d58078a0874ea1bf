#include "cli/diff/drifts.hpp"

#include <algorithm>
#include <cmath>

#include "cli/diff/step_values.hpp"

namespace steplog::cli {
namespace {

// The gap between two runs of one number, summed up in bounded memory.
class Gap {
 public:
  explicit Gap(const FieldPath& path) { drift_.path = path; }

  void add(std::uint64_t step, double gap) {
    if (!std::isfinite(gap) || (seen_ == 0 && gap == 0)) return;
    if (seen_ == 0) drift_.began = step;
    if (std::abs(gap) > std::abs(spike_.gap)) spike_ = {step, gap};
    // An angle that wraps a step earlier in one run is far off for that step, so the median of five is taken.
    recent_[seen_++ % recent_.size()] = gap;
    std::array<double, 5> sorted = recent_;
    std::sort(sorted.begin(), sorted.end());
    if (seen_ > 2) follow({step - 2, sorted[2]});
  }

  std::optional<Drift> conclude() {
    if (seen_ == 0) return std::nullopt;
    if (drift_.gap == 0) {
      drift_.jump = drift_.gap = spike_.gap;
      drift_.jump_step = drift_.gap_step = spike_.step;
    }
    if (2 * std::abs(drift_.jump) >= std::abs(drift_.gap)) return drift_;
    drift_.jump_step.reset();
    drift_.rate = drift_.gap / static_cast<double>(drift_.gap_step - drift_.began + 1);
    drift_.doubling_steps = doubling_steps();
    return drift_;
  }

 private:
  struct Point {
    std::uint64_t step = 0;
    double gap = 0;
  };

  void follow(Point now) {
    if (std::abs(now.gap - last_) > std::abs(drift_.jump)) {
      drift_.jump = now.gap - last_;
      drift_.jump_step = now.step;
    }
    last_ = now.gap;
    if (std::abs(now.gap) <= std::abs(drift_.gap)) return;
    drift_.gap = now.gap;
    drift_.gap_step = now.step;
    if (doublings_.empty() || std::abs(now.gap) >= 2 * std::abs(doublings_.back().gap))
      doublings_.push_back(now);
  }

  // Steady growth takes twice as long for each doubling as for the one before, and feedback takes as long.
  [[nodiscard]] std::optional<double> doubling_steps() const {
    constexpr std::size_t least_doublings = 8;
    if (doublings_.size() < least_doublings) return std::nullopt;
    const auto pace = [](const Point& from, const Point& to) {
      return static_cast<double>(to.step - from.step) / std::log2(std::abs(to.gap / from.gap));
    };
    const Point& middle = doublings_[doublings_.size() / 2];
    const Point& last = doublings_[doublings_.size() - 2];  // The last may have met a ceiling.
    if (pace(middle, last) > 2 * pace(doublings_.front(), middle)) return std::nullopt;
    return pace(doublings_.front(), last);
  }

  Drift drift_;
  std::size_t seen_ = 0;
  std::array<double, 5> recent_{};
  double last_ = 0;
  Point spike_;
  std::vector<Point> doublings_;
};

}  // namespace

std::vector<Drift> find_drifts(LogReader& a, LogReader& b, std::uint64_t step,
                               const std::vector<FieldPath>& paths, const std::function<void()>& on_step) {
  std::vector<Gap> gaps(paths.begin(), paths.end());
  StepValues in_a(a.header());
  StepValues in_b(b.header());
  a.seek(step);
  b.seek(step);
  for (Entry x, y; !paths.empty() && a.next(x) && b.next(y); on_step()) {
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::optional<double> expected = in_a.number_at(x, paths[i]);
      const std::optional<double> actual = in_b.number_at(y, paths[i]);
      if (expected && actual) gaps[i].add(x.step.index, *actual - *expected);
    }
  }
  std::vector<Drift> drifts;
  for (Gap& gap : gaps) {
    if (std::optional<Drift> drift = gap.conclude()) drifts.push_back(std::move(*drift));
  }
  return drifts;
}

}  // namespace steplog::cli
