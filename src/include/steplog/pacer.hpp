#pragma once

#include <cstdint>

namespace steplog {
namespace detail {

/// The clock and the sleep that a Pacer uses. A test replaces them with inaccurate ones.
struct TimeSource {
  std::int64_t (*now_ns)();
  void (*sleep_ns)(std::int64_t duration_ns);

  static TimeSource real();
};

}  // namespace detail

/// Holds a game's own loop to a frame rate. It sleeps for nearly all of each wait. Its deadlines are exact,
/// so the rate does not drift: when a frame runs over, the waits that follow are shorter.
class Pacer {
 public:
  /// Makes a pacer for so many frames a second; with 0 it never waits. This takes a few milliseconds, to
  /// measure how much the machine oversleeps. Leave `time` at its default.
  explicit Pacer(std::uint32_t frames_per_second, detail::TimeSource time = detail::TimeSource::real());

  /// Changes the frame rate from the next `wait` on. It is cheap to call on every frame.
  void set_rate(std::uint32_t frames_per_second);

  /// Waits until the next frame is due. Returns the nanoseconds since it last returned, to pass to
  /// `offer_elapsed`.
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
