#pragma once

#include <vector>

#include "log/v1/record.hpp"

namespace steplog::detail {

/// Tells which records of a live log a later rewind discards. A rollback game may rewind on every step,
/// so only a summary of each stretch of rewinds is kept, and a stretch is read again when it is reached.
class Rewinds {
 public:
  /// Scans from the reader's offset up to `end_offset`.
  explicit Rewinds(RecordReader scanner, std::uint64_t end_offset = ~std::uint64_t{0});

  /// Where the scan stopped. Records from here on were written since, and may have been rewound unseen.
  [[nodiscard]] std::uint64_t end_offset() const { return end_offset_; }

  /// The lowest index that a rewind after `offset` goes to. Offsets must rise, but for a call of
  /// `go_back_to`.
  std::uint64_t lowest_after(std::uint64_t offset);
  void go_back_to(std::uint64_t offset);

 private:
  struct Rewind {
    std::uint64_t offset;
    std::uint64_t lowest;  // Of this one and all that follow.
  };

  std::optional<Rewind> scan();
  static void keep_lowest(std::vector<Rewind>& rewinds, std::uint64_t lowest);

  RecordReader scanner_;
  std::uint64_t end_offset_;
  std::vector<Rewind> stretches_;
  std::size_t next_stretch_ = 0;
  std::vector<Rewind> current_;
  std::size_t next_ = 0;
};

}  // namespace steplog::detail
