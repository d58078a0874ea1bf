#pragma once

#include <bit>

#include "steplog/detail/archive/saver.hpp"
#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/fingerprint/row_plan.hpp"

// The fast path for arrays of plain structs. RowInspector runs each element's `serialize` and only notes what
// it would write. When that does not depend on the data, the compiler removes that pass altogether.
namespace steplog::detail {

template <Number T>
STEPLOG_INLINE auto canonical_bits(const T& number) {
  return canonical_bits_at<T>(&number);
}

struct RowLayout {
  bool flat = true;           ///< Only numbers, so the size is fixed.
  bool packed = true;         ///< The row's memory is exactly what would be written.
  bool scannable = true;      ///< The masks below cover every float.
  bool has_unhashed = false;  ///< Such fields are left out of all the rest.
  bool has_framing = false;   ///< Its encoding holds more than its numbers.
  std::size_t bytes = 0;
  std::uint64_t signature = 0;  ///< Of the names and types met.
  std::uint64_t floats = 0;
  std::uint64_t double_halves = 0;

  /// Whether such rows can be hashed where they lie.
  [[nodiscard]] STEPLOG_INLINE bool is_bulk() const {
    return flat && packed && scannable &&
           ((floats | double_halves) == 0 || (bytes % 4 == 0 && bytes <= 4 * max_row_words));
  }
  [[nodiscard]] bool fits_chunk(std::size_t chunk_bytes) const {
    return flat && bytes != 0 && bytes <= chunk_bytes;
  }
  [[nodiscard]] STEPLOG_INLINE bool is_like(const RowLayout& other) const {
    return other.flat && other.signature == signature && other.bytes == bytes &&
           other.has_unhashed == has_unhashed;
  }
};

/// What the two row archives share: they walk numbers, structures and fixed arrays, and nothing else.
template <class Derived>
class RowArchive : public Saver<Derived> {
 public:
  static constexpr bool rows_only = true;
  static constexpr bool inlines_calls = true;

  void serializeDeferments() { this->self().on_not_a_row(); }
  void on_not_a_row() {}
  void on_size_tag(std::uint64_t /*size*/) { this->self().on_not_a_row(); }

  template <class T>
  STEPLOG_INLINE void on_rows(const T* items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) this->value(items[i]);
  }
};

class RowInspector : public RowArchive<RowInspector> {
 public:
  /// If there is a `plan`, it is told of the bytes that the hash takes in.
  explicit RowInspector(RowPlan* plan = nullptr) : plan_(plan) {}

  template <class T>
  STEPLOG_INLINE RowLayout inspect(const T& row) {
    row_ = reinterpret_cast<std::uintptr_t>(std::addressof(row));
    weight_ = 1;
    depth_ = 0;
    layout_ = {};
    value(row);
    layout_.packed = layout_.packed && layout_.bytes == sizeof(T);
    return layout_;
  }

  STEPLOG_INLINE void on_name(const char* name) {
    sign(reinterpret_cast<std::uintptr_t>(name));
    if (plan_ == nullptr) return;
    plan_->member(name);
    if (!plan_->has_constant_name()) plan_->refuse();
  }
  template <class Walk>
  STEPLOG_INLINE void on_unnamed(const Walk& walk) {
    if (plan_ != nullptr) plan_->member(nullptr);
    walk();
  }
  /// Two types may have the same names, and a pointer may point to only one of them.
  template <class T>
  STEPLOG_INLINE void on_object(const T& /*item*/) {
    sign(key_of_target<T>());
  }
  STEPLOG_INLINE void on_not_a_row() { layout_.flat = false; }
  template <class Walk>
  STEPLOG_INLINE void on_unhashed(const Walk& /*walk*/) {
    layout_.has_unhashed = true;
  }
  template <class Walk>
  STEPLOG_INLINE void on_structure(const Walk& walk) {
    // A `serialize` that follows a raw pointer may nest without end.
    constexpr unsigned max_depth = 32;
    if (depth_ == max_depth) return on_not_a_row();
    const std::size_t before = layout_.bytes;
    sign(static_cast<std::uint64_t>(Tag::structure));
    if (plan_ != nullptr) plan_->begin_structure();
    ++depth_;
    walk();
    --depth_;
    if (plan_ != nullptr) plan_->end_structure();
    sign(static_cast<std::uint64_t>(Tag::end));
    if (layout_.bytes == before) layout_.has_framing = true;
  }
  STEPLOG_INLINE Nothing begin_map_key() {
    if (plan_ != nullptr) plan_->begin_map_key();
    return {};
  }
  STEPLOG_INLINE void begin_map_value(const Nothing& /*entry*/) {
    if (plan_ != nullptr) plan_->begin_map_value();
  }
  STEPLOG_INLINE void end_map_entry(const Nothing& /*entry*/) {}
  template <class T>
  STEPLOG_INLINE void on_rows(const T* items, std::size_t count) {
    layout_.has_framing = true;
    sign(static_cast<std::uint64_t>(Tag::list));
    if (plan_ != nullptr) return plan_->refuse();
    RowArchive::on_rows(items, count);
  }
  template <class T>
  STEPLOG_INLINE void on_number(const T& number) {
    note<T>(&number);
  }
  template <class T>
  STEPLOG_INLINE void on_array(const T* numbers, std::size_t count) {
    sign(static_cast<std::uint64_t>(Tag::array));
    if (plan_ != nullptr) plan_->array(tag_of<T>(), layout_.bytes, count);
    note<T>(numbers, count);
  }
  // An enum or a fixed-point number is saved through a copy, yet its memory is that copy.
  template <class T, class Minimal>
  STEPLOG_INLINE void on_minimal(const T& original, const Minimal& minimal) {
    if constexpr (Number<Minimal> && sizeof(T) == sizeof(Minimal) && std::is_trivially_copyable_v<T>) {
      using Bits = decltype(canonical_bits(minimal));
      const bool in_place = load_bytes<Bits>(std::addressof(original)) == load_bytes<Bits>(&minimal);
      note<Minimal>(in_place ? std::addressof(original) : nullptr);
    } else {
      value(minimal);
    }
  }

 private:
  // The weights are constants, so no product waits for another.
  STEPLOG_INLINE void sign(std::uint64_t item) {
    layout_.signature += (item + 1) * (weight_ *= 0x9e3779b97f4a7c15U);
  }

  template <class T>
  STEPLOG_INLINE void note(const void* address) {
    if (plan_ != nullptr) plan_->number(tag_of<T>(), layout_.bytes);
    note<T>(address, 1);
  }
  template <class T>
  STEPLOG_INLINE void note(const void* address, std::size_t count) {
    sign(static_cast<std::uint64_t>(tag_of<T>()) + (std::uint64_t{count} << 8U));
    if (reinterpret_cast<std::uintptr_t>(address) - row_ != layout_.bytes) layout_.packed = false;
    const std::size_t word = layout_.bytes / 4;
    const bool aligned = layout_.bytes % 4 == 0;
    layout_.bytes += count * sizeof(T);
    if constexpr (std::is_floating_point_v<T>) {
      if (aligned && layout_.bytes <= 4 * max_row_words) {
        const std::uint64_t words = (~std::uint64_t{0} >> (64 - count * sizeof(T) / 4));
        if (sizeof(T) == 4) layout_.floats |= words << word;
        if (sizeof(T) == 8) layout_.double_halves |= (words & 0xaaaaaaaaaaaaaaaaU) << word;
      } else {
        layout_.scannable = false;
      }
    }
  }

  std::uintptr_t row_ = 0;
  RowPlan* plan_;
  std::uint64_t weight_ = 1;
  unsigned depth_ = 0;
  RowLayout layout_;
};

template <bool fold_nans>
class RowWriter : public RowArchive<RowWriter<fold_nans>> {
 public:
  explicit RowWriter(std::uint8_t* to) : to_(to) {}

  template <class T>
  void on_number(const T& number) {
    if constexpr (fold_nans) {
      store_bytes(to_, canonical_bits(number));
    } else {
      std::memcpy(to_, &number, sizeof number);
    }
    to_ += sizeof number;
  }
  template <class T>
  void on_array(const T* numbers, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) on_number(numbers[i]);
  }

 private:
  std::uint8_t* to_;
};

/// The layout that all `count` rows share; not flat if they share none. Every row is asked, since
/// `serialize` may branch.
template <class T>
STEPLOG_FLATTEN RowLayout inspect_rows(const T* rows, std::size_t count) {
  // GCC removes the loop only if it makes no inspector, and compares nothing with the first row's `packed`.
  RowInspector inspector;
  RowLayout layout = inspector.inspect(rows[0]);
  if (!layout.flat) return layout;
  bool are_packed = true;
  for (std::size_t i = 0; i < count; ++i) {
    const RowLayout other = inspector.inspect(rows[i]);
    if (!layout.is_like(other)) return {.flat = false};
    are_packed &= other.packed;
  }
  layout.packed = are_packed;
  return layout;
}

/// Does the same for a SortedEntries, whose rows are never packed.
template <class Entries>
STEPLOG_FLATTEN RowLayout inspect_entries(const Entries& entries) {
  RowInspector inspector;
  RowLayout layout = inspector.inspect(entries[0]);
  layout.packed = false;
  for (std::size_t i = 1; i < entries.size() && layout.flat; ++i) {
    if (!layout.is_like(inspector.inspect(entries[i]))) return {.flat = false};
  }
  return layout;
}

/// Writes the numbers of flat rows, one after another.
template <bool fold_nans, class T>
STEPLOG_FLATTEN void write_rows(const T* rows, std::size_t count, std::uint8_t* to) {
  RowWriter<fold_nans> writer(to);
  for (std::size_t i = 0; i < count; ++i) writer.value(rows[i]);
}

/// Writes one row if it is flat and fits, and gives its size; else 0.
template <class T>
STEPLOG_FLATTEN std::size_t write_if_flat(const T& row, std::span<std::uint8_t> to) {
  const RowLayout layout = RowInspector().inspect(row);
  if (!layout.flat || layout.bytes > to.size()) return 0;
  write_rows<true>(std::addressof(row), 1, to.data());
  return layout.bytes;
}

}  // namespace steplog::detail
