#pragma once

#include <chrono>
#include <cstddef>

namespace steplog::detail {

/// Ends a search when its time is up. It reads the clock only now and then, so that it can be told of every
/// try.
class Deadline {
 public:
  /// This is thrown to leave the search.
  struct Passed {};

  explicit Deadline(double seconds) : end_(Clock::now() + to_duration(seconds)) {}

  /// Counts work on so many bytes. Throws Passed.
  void spend(std::size_t bytes) {
    constexpr std::size_t bytes_between_looks = 1U << 18U;
    if ((unchecked_ += bytes + 16) < bytes_between_looks) return;
    unchecked_ = 0;
    if (Clock::now() >= end_) throw Passed();
  }

  [[nodiscard]] double seconds_left() const {
    return std::chrono::duration<double>(end_ - Clock::now()).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static Clock::duration to_duration(double seconds) {
    return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  }

  Clock::time_point end_;
  std::size_t unchecked_ = 0;
};

}  // namespace steplog::detail
