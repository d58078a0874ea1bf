#pragma once

#include <algorithm>
#include <array>
#include <vector>

// More of steplog/visitor.hpp, which includes this.
//
// In a game that cannot use Cereal, this lets an array of structs that hold only numbers take vector code.
namespace steplog::detail {

template <class T>
inline constexpr bool is_fixed_array = std::is_array_v<T>;
template <class T, std::size_t count>
inline constexpr bool is_fixed_array<std::array<T, count>> = true;

template <class T>
concept MayBeFlatStruct = std::is_trivially_copy_constructible_v<T> && TellsItsMembers<T> && !IsVisited<T> &&
                          !IsLibraryType<T> && !is_fixed_array<T>;

template <class T>
concept IsNumberArray = is_fixed_array<T> && Number<std::remove_cvref_t<decltype(std::declval<T&>()[0])>>;

/// Tells `walker` of the structs and numbers in `value`.
template <class T, class Walker>
STEPLOG_INLINE void walk_flat(const char* name, T& value, Walker& walker) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_volatile_v<T>) {
    walker.refuse();
  } else if constexpr (Number<Plain>) {
    walker.template numbers<Plain>(name, &value, 0);
  } else if constexpr (IsVisitedAsEnum<Plain>) {
    walker.template numbers<std::underlying_type_t<Plain>>(name, &value, 0);
  } else if constexpr (IsNumberArray<Plain>) {
    using Element = std::remove_cvref_t<decltype(value[0])>;
    walker.note_type(target_type<Plain>);
    std::size(value) == 0 ? walker.refuse()
                          : walker.template numbers<Element>(name, std::data(value), std::size(value));
  } else if constexpr (MayBeFlatStruct<Plain>) {
    walker.note_type(target_type<Plain>);
    walker.begin_struct(name);
    for_each_field(const_cast<Plain&>(value), [&walker](const char* member_name, auto& member)
                                                  STEPLOG_INLINE { walk_flat(member_name, member, walker); });
    walker.end_struct();
  } else {
    walker.refuse();
  }
}

/// Lists the parts of the first row. All rows have the same, since no function of the game chooses them.
struct FlatDescriber {
  FlatRows& rows;
  std::size_t bytes = 0;
  bool is_flat = true;

  template <class T>
  void numbers(const char* name, const void* first, std::size_t count) {
    rows.parts.push_back({tag_of<T>(), name, count});
    const auto offset =
        reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(rows.first);
    rows.is_packed = rows.is_packed && offset == bytes;
    bytes += (std::max)(count, std::size_t{1}) * sizeof(T);
  }
  void begin_struct(const char* name) { rows.parts.push_back({Tag::structure, name, 0}); }
  void note_type(const TargetType& type) {
    rows.has_targets = rows.has_targets || type.is_wanted.load(std::memory_order_relaxed);
  }
  void end_struct() { rows.parts.push_back({Tag::end, nullptr, 0}); }
  void refuse() { is_flat = false; }
};

/// Writes the bytes that the hash takes in.
struct FlatWriter {
  std::uint8_t* to;

  template <class T>
  STEPLOG_INLINE void numbers(const char* /*name*/, const void* first, std::size_t count) {
    for (std::size_t i = 0; i == 0 || i < count; ++i, to += sizeof(T))
      store_bytes(to, canonical_bits_at<T>(static_cast<const std::uint8_t*>(first) + i * sizeof(T)));
  }
  void begin_struct(const char* /*name*/) {}
  void note_type(const TargetType& /*type*/) {}
  void end_struct() {}
  void refuse() {}

  template <class T>
  STEPLOG_FLATTEN static std::uint8_t* write_rows(const void* rows, std::size_t first, std::size_t count,
                                                  std::uint8_t* to) {
    FlatWriter writer{to};
    for (const T& row : std::span(static_cast<const T*>(rows) + first, count))
      walk_flat(nullptr, row, writer);
    return writer.to;
  }
};

template <class T>
bool visit_flat_rows(Visitor& visitor, T* first, std::size_t count) {
  if constexpr (MayBeFlatStruct<T>) {
    if (count < min_bulk_rows) return false;
    FlatRows rows{first, count, FlatWriter::write_rows<T>};
    FlatDescriber describer{rows};
    walk_flat(nullptr, *first, describer);
    rows.is_packed = rows.is_packed && describer.bytes == sizeof(T);
    return describer.is_flat && engine_of(visitor).flat_rows(rows);
  }
  return false;
}

}  // namespace steplog::detail
