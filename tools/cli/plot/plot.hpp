#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace steplog::cli {

/// One number over a range of steps, in one run or two.
struct Plot {
  /// A NaN is a break in the line.
  struct Point {
    std::uint64_t step;
    double value;
  };
  struct Trace {
    std::string name;
    std::vector<Point> points;
  };

  std::string path;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::optional<std::uint64_t> divergence;
  std::vector<Trace> traces;
};

}  // namespace steplog::cli
