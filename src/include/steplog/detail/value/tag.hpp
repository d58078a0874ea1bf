#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {

/// The tokens of a shape. docs/format.md gives the grammar; the numbers are frozen with it.
enum class Tag : std::uint8_t {
  end = 0,
  boolean = 1,
  character,
  u8,
  i8,
  u16,
  i16,
  u32,
  i32,
  u64,
  i64,
  f32,
  f64,
  text = 16,
  structure,
  array,
  list,
  map,
  choice,
  null,
  same_as,
  // These say something about the node that follows.
  name = 32,
  unhashed,
  enumeration,
  minimal_version,
  // This stands among the members of a structure.
  version,
};

/// Says more about a node than its tag does. A mark is written as the class version of a minimal form, which
/// release 1 reads and ignores.
enum class Mark : std::uint32_t {
  none = 0,
  /// A map of entities. Each key is a structure of an id and a place in the order of iteration.
  keyed = 0xfe000001,
  /// A script's table. Its members and their types are data, at any depth.
  dynamic,
  /// A field that changes whenever the keyed collections beside it gain or lose an id.
  follows_ids,
  /// The marks from here to `last_python` are as `dynamic` is. Their low bytes tell the Python type.
  first_python = 0xfe010000,
  last_python = 0xfe01ffff,
  /// The identity of the object that a pointer points to. The marks up to the next mean the same, each for
  /// pointers to one type.
  reference = 0xff000000,
  /// This and all above it are the marks of enums. The values of pointers and of enums may have labels.
  first_enum = 0xff000100,
};
inline constexpr std::uint32_t reference_marks = 0x100;

/// What the hash takes in for a node besides its data, which a saved value does not tell. A framed value has
/// these as marks, so that its hash can be worked out after its fields were rearranged. No log holds one.
enum class Framing : std::uint8_t {
  counted = 1,     ///< Its size comes first.
  terminated = 2,  ///< A 1 comes before each element, and a 0 after the last.
  derived = 4,     ///< A 3 and the name of its type come first.
  shared = 8,      ///< It is a shared object, and takes the next number.
  ranked = 16,     ///< It is an unordered container, whose elements are sorted by `rank_of` their keys.
};
/// The low byte of such a mark is a byte that the hash takes in first, or a Framing.
inline constexpr std::uint32_t hashed_byte_mark = 0xfd000000;
inline constexpr std::uint32_t framing_mark = 0xfd000100;

/// The identities that stand for no object.
inline constexpr std::uint64_t null_identity = 0;
inline constexpr std::uint64_t outside_identity = 1;

constexpr bool is_scalar(Tag tag) { return tag >= Tag::boolean && tag <= Tag::f64; }
constexpr bool is_float(Tag tag) { return tag == Tag::f32 || tag == Tag::f64; }
constexpr bool is_integer(Tag tag) { return tag >= Tag::character && tag <= Tag::i64; }
constexpr bool is_signed_integer(Tag tag) {
  return tag == Tag::i8 || tag == Tag::i16 || tag == Tag::i32 || tag == Tag::i64;
}
constexpr bool is_sequence(Tag tag) { return tag == Tag::array || tag == Tag::list || tag == Tag::map; }

/// The bytes that a scalar takes.
constexpr std::size_t width_of(Tag tag) {
  if (tag <= Tag::i8) return 1;
  if (tag <= Tag::i16) return 2;
  return tag <= Tag::i32 || tag == Tag::f32 ? 4 : 8;
}

/// All NaNs are one value to the hash, since CPUs disagree on their sign and payload. These look at the
/// bits of a float or a double, because -ffast-math makes `std::isnan` false.
constexpr std::uint32_t fold_nan(std::uint32_t bits) {
  return (bits << 1U) > 0xff000000U ? canonical_nan32 : bits;
}
constexpr std::uint64_t fold_nan(std::uint64_t bits) {
  return (bits << 1U) > 0xffe0000000000000U ? canonical_nan64 : bits;
}

/// The arithmetic types whose bytes mean the same everywhere.
template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= 8 &&
                 !std::is_same_v<std::remove_cv_t<T>, long double>;

/// What the hash takes in for the T at `number`, as an unsigned integer of the same width.
template <Number T>
STEPLOG_INLINE auto canonical_bits_at(const void* number) {
  using Bits =
      std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
  if constexpr (std::is_floating_point_v<T>) {
    return fold_nan(load_bytes<Bits>(number));
  } else {
    return load_bytes<Bits>(number);
  }
}

template <Number T>
constexpr Tag tag_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Tag::boolean;
  } else if constexpr (std::is_same_v<T, char>) {
    return Tag::character;  // Its sign is the compiler's choice, so it is kept as a byte.
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Tag::f32 : Tag::f64;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? Tag::i8 : sizeof(T) == 2 ? Tag::i16 : sizeof(T) == 4 ? Tag::i32 : Tag::i64;
  } else {
    return sizeof(T) == 1 ? Tag::u8 : sizeof(T) == 2 ? Tag::u16 : sizeof(T) == 4 ? Tag::u32 : Tag::u64;
  }
}

}  // namespace steplog::detail
