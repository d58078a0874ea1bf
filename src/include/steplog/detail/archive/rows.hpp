#pragma once

#include <bit>

#include "steplog/detail/archive/saver.hpp"
#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/base/kernels.hpp"

// The fast path for arrays of plain structs. RowInspector runs each element's `serialize` and only notes what
// it would write. When that does not depend on the data, the compiler removes that pass altogether.
namespace steplog::detail {

/// What the hash takes in for a number.
template <Number T>
auto canonical_bits(const T& number) {
  if constexpr (std::is_floating_point_v<T>) {
    return fold_nan(load_bytes<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(&number));
  } else {
    return load_bytes<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(&number);
  }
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
};

/// What the two row archives share: they walk numbers, structures and fixed arrays, and nothing else.
template <class Derived>
class RowArchive : public Saver<Derived> {
 public:
  static constexpr bool rows_only = true;

  void serializeDeferments() { this->self().on_not_a_row(); }
  void on_not_a_row() {}
  void on_size_tag(std::uint64_t /*size*/) { this->self().on_not_a_row(); }

  template <class T>
  void on_rows(const T* items, std::size_t count, Length /*length*/) {
    for (std::size_t i = 0; i < count; ++i) this->value(items[i]);
  }
};

class RowInspector : public RowArchive<RowInspector> {
 public:
  template <class T>
  static RowLayout inspect(const T& row) {
    RowInspector inspector(std::addressof(row));
    inspector.value(row);
    inspector.layout_.packed = inspector.layout_.packed && inspector.layout_.bytes == sizeof(T);
    return inspector.layout_;
  }

  void on_name(const char* name) { sign(reinterpret_cast<std::uintptr_t>(name)); }
  void on_not_a_row() { layout_.flat = false; }
  template <class Walk>
  void on_unhashed(const Walk& /*walk*/) {
    layout_.has_unhashed = true;
  }
  template <class Walk>
  void on_structure(const Walk& walk) {
    // A `serialize` that follows a raw pointer may nest without end.
    constexpr unsigned max_depth = 32;
    if (depth_ == max_depth) return on_not_a_row();
    const std::size_t before = layout_.bytes;
    sign(static_cast<std::uint64_t>(Tag::structure));
    ++depth_;
    walk();
    --depth_;
    sign(static_cast<std::uint64_t>(Tag::end));
    if (layout_.bytes == before) layout_.has_framing = true;
  }
  template <class T>
  void on_rows(const T* items, std::size_t count, Length length) {
    layout_.has_framing = true;
    RowArchive::on_rows(items, count, length);
  }
  template <class T>
  void on_number(const T& number) {
    note<T>(&number, 1);
  }
  template <class T>
  void on_array(const T* numbers, std::size_t count) {
    note<T>(numbers, count);
  }
  // An enum or a fixed-point number is saved through a copy, yet its memory is that copy.
  template <class T, class Minimal>
  void on_minimal(const T& original, const Minimal& minimal) {
    if constexpr (Number<Minimal> && sizeof(T) == sizeof(Minimal) && std::is_trivially_copyable_v<T>) {
      using Bits = decltype(canonical_bits(minimal));
      const bool in_place = load_bytes<Bits>(std::addressof(original)) == load_bytes<Bits>(&minimal);
      note<Minimal>(in_place ? std::addressof(original) : nullptr, 1);
    } else {
      value(minimal);
    }
  }

 private:
  explicit RowInspector(const void* row) : row_(reinterpret_cast<std::uintptr_t>(row)) {}

  // The weights are constants, so no product waits for another.
  void sign(std::uint64_t item) { layout_.signature += (item + 1) * (weight_ *= 0x9e3779b97f4a7c15U); }

  template <class T>
  void note(const void* address, std::size_t count) {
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

  std::uintptr_t row_;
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

/// Whether an array of T is worth inspecting for the fast path.
template <class T>
concept MayBeRow = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// The layout that all `count` rows share; not flat if they share none. Every row is asked, since
/// `serialize` may branch.
template <class T>
STEPLOG_FLATTEN RowLayout inspect_rows(const T* rows, std::size_t count) {
  RowLayout layout = RowInspector::inspect(rows[0]);
  if (!layout.flat) return layout;
  for (std::size_t i = 1; i < count; ++i) {
    const RowLayout other = RowInspector::inspect(rows[i]);
    if (!other.flat || other.signature != layout.signature || other.bytes != layout.bytes)
      layout.flat = false;
    if (!other.packed) layout.packed = false;
    if (other.has_unhashed) layout.has_unhashed = true;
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
  const RowLayout layout = RowInspector::inspect(row);
  if (!layout.flat || layout.bytes > to.size()) return 0;
  write_rows<true>(std::addressof(row), 1, to.data());
  return layout.bytes;
}

}  // namespace steplog::detail
