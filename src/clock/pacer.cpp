#include "steplog/pacer.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

namespace steplog {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;
// After a longer stall, racing to catch up would be worse than the lost frames.
constexpr std::int64_t max_debt_ns = second_ns / 4;
// The part of a frame that may be spent spinning. If sleep is less exact than this, frames come early.
constexpr std::int64_t spin_share = 40;

std::int64_t measure_overshoot(const detail::TimeSource& time) {
  constexpr std::int64_t nap_ns = 500'000;
  std::array<std::int64_t, 7> overshoots{};
  for (std::int64_t& overshoot : overshoots) {
    const std::int64_t before = time.now_ns();
    time.sleep_ns(nap_ns);
    overshoot = std::max<std::int64_t>(time.now_ns() - before - nap_ns, 0);
  }
  std::sort(overshoots.begin(), overshoots.end());
  return overshoots[5];
}

}  // namespace

detail::TimeSource detail::TimeSource::real() {
  using std::chrono::nanoseconds;
  return {[]() -> std::int64_t {
            return nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
          },
          [](std::int64_t duration_ns) { std::this_thread::sleep_for(nanoseconds(duration_ns)); }};
}

Pacer::Pacer(std::uint32_t frames_per_second, detail::TimeSource time)
    : time_(time),
      rate_(frames_per_second),
      overshoot_ns_(measure_overshoot(time)),
      last_ns_(time.now_ns()),
      origin_ns_(last_ns_) {}

void Pacer::set_rate(std::uint32_t frames_per_second) {
  if (frames_per_second == rate_) return;
  rate_ = frames_per_second;
  origin_ns_ = last_ns_;
  frames_ = 0;
}

std::uint64_t Pacer::wait() {
  if (rate_ != 0) {
    if (frames_ == rate_) {
      origin_ns_ += second_ns;
      frames_ = 0;
    }
    const std::int64_t due_ns = origin_ns_ + ++frames_ * second_ns / rate_;
    origin_ns_ += std::max<std::int64_t>(time_.now_ns() - due_ns - max_debt_ns, 0);
    sleep_until(due_ns);
  }
  const std::int64_t before_ns = std::exchange(last_ns_, time_.now_ns());
  return static_cast<std::uint64_t>(last_ns_ - before_ns);
}

void Pacer::sleep_until(std::int64_t due_ns) {
  const std::int64_t frame_ns = second_ns / rate_;
  const std::int64_t wake_ns = due_ns - overshoot_ns_;
  if (const std::int64_t nap_ns = wake_ns - time_.now_ns(); nap_ns > 0) {
    time_.sleep_ns(nap_ns);
    // Steps up eight times as far as down, which settles where about one sleep in nine ends late.
    const bool late = time_.now_ns() > due_ns;
    overshoot_ns_ =
        std::min(overshoot_ns_ + (late ? overshoot_ns_ / 8 + 4000 : -overshoot_ns_ / 64), frame_ns / 2);
  }
  const std::int64_t spin_until_ns = std::min(due_ns, time_.now_ns() + frame_ns / spin_share);
  while (time_.now_ns() < spin_until_ns) {
  }
}

}  // namespace steplog
