#pragma once

#include <cstdint>

namespace steplog {
namespace detail {

/// Time, passed in so that a test can make sleep as bad as it likes.
struct TimeSource {
  std::int64_t (*now_ns)();
  void (*sleep_ns)(std::int64_t duration_ns);

  static TimeSource real();
};

}  // namespace detail

/// Holds a loop to a frame rate. It sleeps for nearly all of each wait, and its deadlines are exact, so the
/// rate does not drift: what a slow frame overruns is taken out of the waits that follow.
class Pacer {
 public:
  /// Takes a few milliseconds, to measure how much this machine oversleeps. A rate of 0 never waits.
  explicit Pacer(std::uint32_t frames_per_second, detail::TimeSource time = detail::TimeSource::real());

  void set_rate(std::uint32_t frames_per_second);

  /// Waits until the next frame is due. Returns the nanoseconds since it last returned, for `offer_elapsed`.
  std::uint64_t wait();

 private:
  void sleep_until(std::int64_t due_ns);

  detail::TimeSource time_;
  std::uint32_t rate_;
  std::int64_t overshoot_ns_;
  std::int64_t last_ns_;
  std::int64_t origin_ns_;
  std::int64_t frames_ = 0;
};

}  // namespace steplog
