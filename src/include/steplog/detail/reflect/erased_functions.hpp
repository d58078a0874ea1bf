#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "steplog/detail/base/bytes.hpp"

// What the library can do with a value whose type it does not know.
namespace steplog::detail {

class Encoder;
class Field;
class FieldHasher;
class Hasher;
class HashStream;
class Loader;
class Locator;
struct Place;
enum class Fit;

enum class Fields { all, hashed };

using EncodeFunction = void (*)(const void* object, Encoder& encoder, Value& into, Fields fields);
using LoadFunction = void (*)(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget);

/// These walk one value within a state, with each archive.
struct ValueFunctions {
  void (*hash)(Hasher& ar, void* object);
  void (*hash_fields)(FieldHasher& ar, void* object);
  void (*locate)(Locator& ar, void* object);
  void (*encode)(Encoder& ar, void* object);
  void (*load)(Loader& ar, const Field& field, void* object);
};

struct ErasedValue {
  void* object;
  const ValueFunctions* functions;

  void save(Hasher& ar) const { functions->hash(ar, object); }
  void save(FieldHasher& ar) const { functions->hash_fields(ar, object); }
  void save(Locator& ar) const { functions->locate(ar, object); }
  void save(Encoder& ar) const { functions->encode(ar, object); }
};

struct StateFunctions {
  /// With a `sink`, it appends the hashed bytes there and gives 0.
  std::uint64_t (*hash)(const void* object, HashStream& stream, Buffer* sink);
  /// Gives the hash, and adds the fingerprints to the places from `root` on. It may be null, or give up.
  std::optional<std::uint64_t> (*hash_fields)(const void* object, HashStream& stream, Place& root);
  EncodeFunction encode;
};

struct InputFunctions {
  EncodeFunction encode;
  LoadFunction load;
  /// `flat_signature`, and `read_flat` after a reset. They give 0 unless the input is only numbers.
  std::uint64_t (*write_flat)(const void* object, Buffer* data);
  std::uint64_t (*read_flat)(void* object, ByteSpan data);
};

/// It refers to memory that it does not own.
template <class T>
inline constexpr bool is_borrowed = false;
template <class T, std::size_t extent>
inline constexpr bool is_borrowed<std::span<T, extent>> = true;
template <class Letter, class Traits>
inline constexpr bool is_borrowed<std::basic_string_view<Letter, Traits>> = true;

template <class T>
void reset_input([[maybe_unused]] void* object) {
  // An empty span is no default for one that views the game's buffer.
  if constexpr (requires(T & t) { t = T{}; } && !is_borrowed<T>) *static_cast<T*>(object) = T{};
}

}  // namespace steplog::detail
