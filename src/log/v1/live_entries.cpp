#include "log/v1/live_entries.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "log/v1/payloads.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void out_of_order(const char* what, std::uint64_t index, std::uint64_t due) {
  throw Error(Errc::damaged, cat(what, " step ", index, " comes where step ", due, " is due"));
}

inline void require_index(bool in_order, const char* what, std::uint64_t index, std::uint64_t due) {
  if (!in_order) out_of_order(what, index, due);
}

std::uint64_t weight_of(const Note& note) { return sizeof note + note.name.size() + note.value.size(); }

}  // namespace

LiveEntries::LiveEntries(std::uint64_t first_index, std::uint64_t max_snapshot_bytes)
    : first_index_(first_index),
      max_held_bytes_(max_block_bytes(max_snapshot_bytes)),
      note_budget_(max_snapshot_bytes),
      next_input_(first_index),
      next_done_(first_index),
      head_index_(first_index) {}

void LiveEntries::take(const Record& record, std::uint64_t discarded_from, std::size_t table_size) {
  ByteReader in(record.payload);
  if (record.kind == RecordKind::shape) {
    const auto slot = in.get<std::uint8_t>();
    if (slot >= shape_slots) throw Error(Errc::damaged, "a shape has no valid slot");
    shapes_[slot].assign(in.rest());
    shapes_[slot].share_if_large();
    return;
  }
  const auto index = in.get<std::uint64_t>();
  const bool kept = index < discarded_from;
  switch (record.kind) {
    case RecordKind::input:
      slot_ = in.get<std::uint8_t>();
      last_input_.assign(in.rest());
      last_input_.share_if_large();
      [[fallthrough]];
    case RecordKind::same_input:
      require_index(index == next_input_, "the input of", index, next_input_);
      take_input(kept);
      break;
    case RecordKind::done: {
      require_index(index == next_done_ && index != next_input_, "the end of", index, next_done_);
      const bool held = kept && index - head_index_ < count_;
      get_checkpoint(in, table_size, previous_fingerprints_,
                     held ? pending(index - head_index_) : discarded_);
      if (held) pending(index - head_index_).finished = true;
      ++next_done_;
      break;
    }
    case RecordKind::note:
      require_index(index >= next_done_ && index <= next_input_, "a note on", index, next_done_);
      if (kept) take_note(index, in);
      break;
    case RecordKind::rewind:
      require_index(index >= first_index_ && index <= next_input_, "a rewind to", index, next_input_);
      next_input_ = index;
      next_done_ = std::min(next_done_, index);
      break;
    default:
      throw Error(Errc::damaged, cat("a record of kind ", static_cast<int>(record.kind), " is out of place"));
  }
}

void LiveEntries::hold(std::uint64_t bytes) {
  held_bytes_ += bytes;
  if (held_bytes_ > max_held_bytes_)
    throw Error(Errc::limit, "unfinished steps hold more than the limit allows");
}

void LiveEntries::take_input(bool kept) {
  if (slot_ >= shape_slots || shapes_[slot_].empty()) throw Error(Errc::damaged, "an input has no shape");
  if (next_input_ - next_done_ >= max_leading_inputs ||
      shapes_[slot_].size() + last_input_.size() > max_input_bytes) {
    throw Error(Errc::limit, "an input is too large, or too far ahead of the hashes");
  }
  if (kept) {
    require_index(next_input_ == head_index_ + count_, "the input of", next_input_, head_index_ + count_);
    hold(shapes_[slot_].size() + last_input_.size());
    if (count_ == ring_.size()) {
      std::rotate(ring_.begin(), ring_.begin() + static_cast<std::ptrdiff_t>(std::exchange(head_, 0)),
                  ring_.end());
      ring_.resize(2 * ring_.size());
    }
    Entry& entry = pending(count_++);
    entry.input.shape = shapes_[slot_];
    entry.input.data = last_input_;
    entry.finished = false;
    entry.hash.reset();
    entry.fingerprints.clear();
    entry.notes.clear();
    entry.notes.swap(early_notes_);
  }
  ++next_input_;
}

void LiveEntries::take_note(std::uint64_t index, ByteReader& in) {
  if (std::exchange(last_noted_step_, index) != index) note_budget_.reset();
  Note note = get_note(in, note_budget_);
  hold(weight_of(note));
  std::vector<Note>& notes = index - head_index_ < count_ ? pending(index - head_index_).notes : early_notes_;
  if (notes.size() == max_step_notes) throw Error(Errc::limit, "a step has too many notes");
  notes.push_back(std::move(note));
}

std::optional<LiveEntries> LiveEntries::copy_if_idle() {
  if (count_ != 0 || !early_notes_.empty()) return std::nullopt;
  ring_.assign(1, {});  // Its spare buffers may be large.
  head_ = 0;
  return *this;
}

bool LiveEntries::pop(Entry& into, bool even_unfinished) {
  if (count_ == 0 || !(pending(0).finished || even_unfinished)) return false;
  Entry& oldest = pending(0);
  into.input = std::move(oldest.input);  // Moving a Buffer swaps it, so nothing is freed.
  into.finished = oldest.finished;
  into.hash.reset();
  if (oldest.hash) into.hash = *oldest.hash;  // Copied whole, it would wait for the two stores that made it.
  into.fingerprints.swap(oldest.fingerprints);
  into.notes.swap(oldest.notes);
  head_ = (head_ + 1) & (ring_.size() - 1);
  --count_;
  ++head_index_;
  held_bytes_ -= into.input.size();
  for (const Note& note : into.notes) held_bytes_ -= weight_of(note);
  return true;
}

}  // namespace steplog::detail
