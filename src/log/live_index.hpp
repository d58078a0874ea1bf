#pragma once

#include <functional>
#include <vector>

#include "log/entry.hpp"
#include "os/file.hpp"

namespace steplog::detail {

/// Knows where the steps of a live log lie in its file, so that its writer can read some of them back without
/// reading the whole log. It divides the steps that still count into stretches. The records of a stretch
/// depend on no earlier ones, and none of its rewinds goes back before its first step.
class LiveIndex {
 public:
  /// Notes that the records of step `index` and those after it begin at `offset`, and depend on no earlier
  /// ones.
  void begin_stretch(std::uint64_t index, std::uint64_t offset);
  /// Notes that a rewind to step `index` is written at `offset`. Returns true if a new stretch must begin
  /// after it.
  bool rewind(std::uint64_t index, std::uint64_t offset);

  /// Passes the finished steps from `first` on to `visit`, until that returns false. `path_count` is the size
  /// of the log's path table. Throws if the file cannot be read.
  void read(File& file, std::uint64_t first, std::size_t path_count, std::uint64_t max_snapshot_bytes,
            const std::function<bool(const Entry&)>& visit) const;

 private:
  static constexpr std::uint64_t still_open = ~std::uint64_t{0};

  struct Stretch {
    std::uint64_t first_index;
    std::uint64_t offset;
    std::uint64_t end_offset = still_open;
  };

  void close_last(std::uint64_t offset);

  std::vector<Stretch> stretches_;
};

}  // namespace steplog::detail
