#pragma once

#include "log/note_budget.hpp"
#include "log/v1/record.hpp"

namespace steplog::detail {

/// Puts the records of a live log together into entries, and checks their order.
class LiveEntries {
 public:
  LiveEntries(std::uint64_t first_index, std::uint64_t max_snapshot_bytes);

  /// Takes in a record. What it says of steps from `discarded_from` on is dropped, since a later rewind
  /// discards them. Throws `Errc::damaged` or `Errc::limit`.
  void take(const Record& record, std::uint64_t discarded_from, std::size_t table_size);

  /// Gives out the oldest entry, except for its Step. Returns false if there is none, or if it is unfinished
  /// and `even_unfinished` is false.
  bool pop(Entry& into, bool even_unfinished);

  /// Returns a copy that can go on from here, or nothing while it holds steps or notes that were not given
  /// out.
  [[nodiscard]] std::optional<LiveEntries> copy_if_idle();

  [[nodiscard]] std::uint64_t next_input() const { return next_input_; }
  [[nodiscard]] bool has_unfinished() const { return next_done_ != next_input_; }
  /// The notes that wait for the next input.
  std::vector<Note>& early_notes() { return early_notes_; }

 private:
  Entry& pending(std::uint64_t position) { return ring_[(head_ + position) & (ring_.size() - 1)]; }
  void take_input(bool kept);
  void take_note(std::uint64_t index, ByteReader& in);
  void hold(std::uint64_t bytes);

  std::uint64_t first_index_;
  std::uint64_t max_held_bytes_;
  NoteBudget note_budget_;
  std::uint64_t last_noted_step_ = 0;
  // These two follow the records as they were written, discarded ones too.
  std::uint64_t next_input_;
  std::uint64_t next_done_;
  // The entries not yet given out, in a ring so that their buffers are used again.
  std::vector<Entry> ring_ = std::vector<Entry>(1);
  std::size_t head_ = 0;
  std::size_t count_ = 0;
  std::uint64_t head_index_;
  std::uint64_t held_bytes_ = 0;
  std::vector<Note> early_notes_;
  std::array<Buffer, shape_slots> shapes_;
  std::size_t slot_ = shape_slots;
  Buffer last_input_;
  std::vector<std::uint16_t> previous_fingerprints_;
  Checkpoint discarded_;
};

}  // namespace steplog::detail
