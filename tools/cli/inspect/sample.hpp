#pragma once

#include <map>
#include <memory>

#include "cli/system/common.hpp"
#include "log/entry.hpp"
#include "steplog/detail/base/limits.hpp"

// A moment lies between two steps, and is numbered as the step that comes next.
namespace steplog::cli {

/// The moments that a page is to hold. Both ends are included.
struct Moments {
  std::uint64_t first;
  std::uint64_t center;
  std::uint64_t last;
};

/// What is known of one run at one moment. Any part of it may be missing.
struct Sample {
  /// Two runs may share a state.
  std::shared_ptr<const Value> state;
  /// Whether only the hashed fields of `state` are this run's own.
  bool is_hashed_only = false;
  /// Whether `state` is a replay's, of which it is known only that it leads to the log's next hash.
  bool is_assumed = false;
  /// The input and the watched fields of the step before.
  Value input;
  std::vector<Note> watched;
  /// A PNG.
  Buffer frame;
};

/// One of the runs on a page.
struct SampledRun {
  std::string name;
  std::map<std::uint64_t, Sample> samples{};
};

/// Keeps the states of one run within a fixed amount of memory, half on each side of the center.
class StateAllowance {
 public:
  explicit StateAllowance(std::uint64_t center) : center_(center) {}

  /// Counts the sample of the newest moment, and erases the oldest to make room for it. Returns false once
  /// there is no room for later ones.
  template <class Samples>
  bool make_room(Samples& samples) {
    constexpr std::uint64_t bytes_a_side = 128 * mebibyte;
    const auto& [moment, newest] = *samples.rbegin();
    const auto size_of = [](const auto& sample) { return sample.state ? sample.state->size() : 0; };
    if (moment > center_) return (after_ += size_of(newest)) < bytes_a_side;
    for (before_ += size_of(newest); before_ > bytes_a_side && samples.size() > 2;
         samples.erase(samples.begin()))
      before_ -= size_of(samples.begin()->second);
    return true;
  }

 private:
  std::uint64_t center_;
  std::uint64_t before_ = 0;
  std::uint64_t after_ = 0;
};

}  // namespace steplog::cli
