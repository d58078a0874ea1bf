#pragma once

#include "steplog/detail/archive/deferments.hpp"
#include "steplog/detail/archive/rows.hpp"

namespace steplog::detail {

/// The archive that feeds a value's canonical bytes to XXH3. docs/format.md defines those bytes.
class Hasher : public Saver<Hasher> {
 public:
  static constexpr bool rows_only = false;

  /// `plain` takes no fast path, and is what they are tested against. `rank` is for `rank_of`.
  enum class Mode { fast, plain, rank };

  /// With a `sink`, it appends the bytes there instead, and gives 0. Throws `Errc::limit` if `item` nests so
  /// deeply that the stack would overflow.
  template <class T>
  static std::uint64_t hash(const T& item, Mode mode = Mode::fast, Buffer* sink = nullptr) {
    if constexpr (MayBeRow<T> && sizeof(T) <= small_bytes) {
      std::array<std::uint8_t, small_bytes> bytes;
      const std::size_t size = mode == Mode::fast && sink == nullptr ? write_if_flat(item, bytes) : 0;
      if (size != 0) return xxh3(bytes.data(), size);
    }
    Hasher hasher(mode, sink);
    hasher.value(item);
    if (!hasher.deferments_.empty()) hasher.serializeDeferments();
    return hasher.digest();
  }

  // Names, versions and nesting are not hashed, so that a refactoring keeps its recordings.
  template <class T>
  void on_number(const T& number) {
    store_bytes(room_for(sizeof number), canonical_bits(number));
  }
  void on_size_tag(std::uint64_t size) { on_number(size); }
  void on_text(std::string_view text) {
    on_size_tag(text.size());
    feed(text.data(), text.size());
  }
  template <class T>
  void on_array(const T* numbers, std::size_t count) {
    on_rows(numbers, count, Length::fixed);
  }
  template <class Walk>
  void on_sequence(Tag /*tag*/, Length length, std::size_t count, const Walk& walk) {
    if (length == Length::varying) on_size_tag(count);
    walk();
  }
  template <class T>
  void on_rows(const T* rows, std::size_t count, Length length) {
    if (length == Length::varying) on_size_tag(count);
    if constexpr (MayBeRow<T>) {
      if (count >= min_rows && mode_ != Mode::plain && flat_rows(rows, count)) return;
    }
    for (std::size_t i = 0; i < count; ++i) value(rows[i]);
  }

  template <class T, class Walk>
  void on_members(const T& /*item*/, const Walk& walk) {
    if (reinterpret_cast<std::uintptr_t>(STEPLOG_FRAME_ADDRESS()) < stack_floor_) throw_too_deep();
    walk();
  }
  Deferments& deferments() { return deferments_; }
  void serializeDeferments();

  void on_null() { on_number(std::uint8_t{0}); }
  void on_present() { on_number(std::uint8_t{1}); }
  void on_same_as(std::uint32_t number) {
    on_number(std::uint8_t{2});
    on_number(number);
  }
  template <class Walk>
  void on_derived(std::string_view name, const Walk& walk) {
    on_number(std::uint8_t{3});
    on_text(name);
    walk();
  }
  template <class Walk>
  void on_alternative(std::uint32_t index, const Walk& walk) {
    on_number(index);
    walk();
  }
  template <class Walk>
  void on_shared(const Walk& walk) {
    ++shared_depth_;
    walk();
    --shared_depth_;
  }
  // A shared object may lead back to the container being ranked, which would then be ranked for ever.
  [[nodiscard]] bool walks_unordered() const { return mode_ != Mode::rank || shared_depth_ == 0; }

  std::optional<std::uint32_t> meet_shared(std::shared_ptr<const void> object, const std::type_info& type) {
    return shared_objects_.meet(std::move(object), type);
  }
  std::optional<std::uint32_t> find_shared(const void* object, const std::type_info& type) {
    return shared_objects_.find(object, type);
  }

  VirtualBases virtual_bases;

 private:
  static constexpr std::size_t min_rows = 4;
  static constexpr std::size_t small_bytes = 512;
  // Small enough to stay in the first-level cache between being scanned or written and being hashed.
  static constexpr std::size_t chunk_bytes = 16 * std::size_t{1024};

  Hasher(Mode mode, Buffer* sink);
  [[noreturn]] static void throw_too_deep();

  std::uint8_t* room_for(std::size_t size) {
    if (size > chunk_bytes - used_) flush();
    used_ += size;
    return chunk_.data() + (used_ - size);
  }

  template <class T>
  bool flat_rows(const T* rows, std::size_t count) {
    const RowLayout layout = inspect_rows(rows, count);
    if (!layout.flat || layout.bytes == 0 || layout.bytes > chunk_bytes) return false;
    if (layout.packed && layout.scannable && (layout.floats | layout.double_halves) == 0) {
      feed(rows, count * sizeof(T));
      return true;
    }
    const std::size_t chunk_rows = chunk_bytes / layout.bytes;
    for (std::size_t first = 0; first < count; first += chunk_rows) {
      const std::size_t length = (std::min)(chunk_rows, count - first);
      if (!layout.packed || !feed_unless_nan(rows + first, length, layout)) {
        write_rows<true>(rows + first, length, room_for(length * layout.bytes));
      }
    }
    return true;
  }

  void feed(const void* bytes, std::size_t size);
  bool feed_unless_nan(const void* rows, std::size_t count, const RowLayout& layout);
  void flush();
  void take(const void* bytes, std::size_t size);
  std::uint64_t digest();

  Mode mode_;
  Buffer* sink_;
  std::uintptr_t stack_floor_;
  SharedObjects shared_objects_;
  Deferments deferments_;
  bool streaming_ = false;
  unsigned shared_depth_ = 0;
  std::size_t used_ = 0;
  HashState stream_;
  std::array<std::uint8_t, chunk_bytes> chunk_;
};

template <class T>
std::uint64_t rank_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return rank_of(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, char>) {
    return static_cast<unsigned char>(value);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? std::uint64_t{1} << 63U : 0);
  } else if constexpr (kind_of<T, Hasher>() == Kind::text) {
    return xxh3(value.data(), value.size());
  } else {
    return Hasher::hash(value, Hasher::Mode::rank);
  }
}

}  // namespace steplog::detail
