#pragma once

#include "steplog/detail/archive/archives.hpp"
#include "steplog/detail/archive/row_reader.hpp"
#include "steplog/random.hpp"

// The game's types stop here. Everything below the Session's templates is compiled once, in the library.
namespace steplog::detail {

using EncodeFunction = void (*)(const void* object, Encoder& encoder, Value& into, Encoder::Fields fields);
using LoadFunction = void (*)(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget);

template <class T>
void encode_erased(const void* object, Encoder& encoder, Value& into, Encoder::Fields fields) {
  encoder.encode(*static_cast<const T*>(object), into, fields);
}

template <class T>
void load_erased(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  loader.load(from, *static_cast<T*>(object), fit, budget);
}

/// A function to call from the game's own stack frame, as the very last thing before its step. `check` uses
/// it to fill the stack, and `debug` to stop.
using LastCall = void (*)();

/// A game's state without its type: a pointer to it, and the functions that work on it. It owns nothing.
struct StateRef {
  const void* object = nullptr;
  /// As `Hasher::hash`.
  std::uint64_t (*hash)(const void* object, Buffer* sink) = nullptr;
  EncodeFunction encode = nullptr;
  /// Null unless the game has opted in, and then `object` is not const.
  LoadFunction load = nullptr;
  const std::type_info* type = nullptr;
  /// False for a temporary, a checksum or a view, which tell nothing once the call is over.
  bool may_last = false;
  /// The game's own object. For a game in C, `object` is only a description of that.
  const void* identity = object;
  bool is_from_c = false;
  /// If this is set, it tells whether an object that may last still exists as the next step begins.
  bool (*is_still_there)(const void* object) = nullptr;

  template <class State>
  static StateRef to(State&& state) {
    using Plain = std::remove_cvref_t<State>;
    const auto hash = [](const void* item, Buffer* sink) {
      return Hasher::hash(*static_cast<const Plain*>(item), Hasher::Mode::fast, sink);
    };
    constexpr bool may_last = std::is_lvalue_reference_v<State> && std::is_class_v<Plain> && !Borrowed<Plain>;
    return {std::addressof(state), hash, encode_erased<Plain>, nullptr, &typeid(Plain), may_last};
  }

  template <class State>
  static StateRef loadable(State& state) {
    StateRef ref = to(state);
    ref.load = load_erased<std::remove_reference_t<State>>;
    return ref;
  }
};

/// An input or a captured value without its type, in the same way.
struct InputRef {
  struct Functions {
    EncodeFunction encode;
    LoadFunction load;
    /// Gives it the default value, if the type has one.
    void (*reset)(void* object);
    /// Null unless the type has a `randomize` of its own.
    void (*randomize)(void* object, Random& random);
    /// `flat_signature`, and `read_flat` after a reset.
    std::uint64_t (*write_flat)(const void* object, Buffer* data);
    std::uint64_t (*read_flat)(void* object, ByteSpan data);
  };

  void* object;
  const Functions* functions;

  template <class T>
  static InputRef to(T& input) {
    static_assert(!std::is_const_v<T>, "steplog: a replay replaces the input, so it cannot be const");
    static constexpr Functions functions{encode_erased<T>, load_erased<T>, reset<T>,
                                         randomizer<T>(),  write_flat<T>,  read_flat<T>};
    return {std::addressof(input), &functions};
  }

 private:
  template <class T>
  static void reset(void* object) {
    // An empty span is no default for one that views the game's buffer.
    if constexpr (requires(T & t) { t = T{}; } && !Borrowed<T>) *static_cast<T*>(object) = T{};
  }

  template <class T>
  static std::uint64_t write_flat(const void* object, Buffer* data) {
    return flat_signature(*static_cast<const T*>(object), data);
  }

  template <class T>
  STEPLOG_FLATTEN static std::uint64_t read_flat(void* object, ByteSpan data) {
    reset<T>(object);
    return detail::read_flat(data, *static_cast<T*>(object));
  }

  template <class T>
  static constexpr auto randomizer() -> void (*)(void*, Random&) {
    if constexpr (requires(T & t, Random & random) { t.randomize(random); }) {
      return [](void* item, Random& random) { static_cast<T*>(item)->randomize(random); };
    } else {
      return nullptr;
    }
  }
};

}  // namespace steplog::detail
