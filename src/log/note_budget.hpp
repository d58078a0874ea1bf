#pragma once

#include "log/entry.hpp"

namespace steplog::detail {

/// Holds the notes of one step to the limits in docs/format.md. The writer and the reader both count with it,
/// so they agree on what a log may hold.
class NoteBudget {
 public:
  explicit NoteBudget(std::uint64_t max_snapshot_bytes) : max_snapshot_bytes_(max_snapshot_bytes) {}

  /// Returns the most that the name and the value of one note may take.
  [[nodiscard]] std::uint64_t limit_of(NoteKind kind) const;
  /// Counts a note whose name and value take `bytes`. Throws `Errc::limit`.
  void add(NoteKind kind, std::uint64_t bytes);
  /// Begins the next step.
  void reset() { notes_ = bytes_ = 0; }

 private:
  std::uint64_t max_snapshot_bytes_;
  std::uint64_t notes_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace steplog::detail
