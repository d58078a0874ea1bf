#pragma once

#include <typeinfo>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/random.hpp"

#if STEPLOG_HAS_CEREAL
#include "steplog/detail/archive/typed_functions.hpp"
#else
#include "steplog/detail/visit/visited_functions.hpp"
#endif

// The game's types stop here. Everything below the Session's templates is compiled once, in the library.
namespace steplog::detail {

inline constexpr std::size_t max_view_bytes = 32;

/// A small object that only refers to the game's state, so that a temporary one can be kept.
template <class T>
concept IsView = std::is_trivially_copyable_v<T> && sizeof(T) <= max_view_bytes&& requires(const T& view) {
  view.steplog_viewed();
};

/// A function to call from the game's own stack frame, as the very last thing before its step. `check` uses
/// it to fill the stack, and `debug` to stop.
using LastCall = void (*)();

/// A game's state without its type: a pointer to it, and the functions that work on it. It owns nothing.
struct StateRef {
  const void* object = nullptr;
  const StateFunctions* functions = nullptr;
  /// Null unless the game has opted in, and then `object` is not const.
  LoadFunction load = nullptr;
  /// Null if the game has no RTTI.
  const std::type_info* type = nullptr;
  /// False for a temporary, a checksum or a view, which tell nothing once the call is over.
  bool may_last = false;
  /// The game's own object. For a game in C, `object` is only a description of that.
  const void* identity = object;
  bool is_from_c = false;
  /// If this is set, it tells whether an object that may last still exists as the next step begins.
  bool (*is_still_there)(const void* object) = nullptr;

  /// If this is not 0, the object is a view of so many bytes. A copy of it is as good as the original.
  std::size_t view_bytes = 0;

  template <class State>
  static StateRef to(State&& state) {
    using Plain = std::remove_cvref_t<State>;
    StateRef ref{std::addressof(state), &state_functions<Plain>, nullptr, type_of<Plain>(),
                 std::is_lvalue_reference_v<State> && std::is_class_v<Plain> && !is_borrowed<Plain>};
    if constexpr (IsView<Plain>) {
      ref.may_last = true;
      ref.identity = state.steplog_viewed();
      ref.view_bytes = sizeof state;
    }
    return ref;
  }

  template <class State>
  static StateRef loadable(State& state) {
    StateRef ref = to(state);
    ref.load = load_state<State>;
    return ref;
  }
};

/// An input or a captured value without its type, in the same way.
struct InputRef {
  struct Functions : InputFunctions {
    /// Gives it the default value, if the type has one.
    void (*reset)(void* object);
    /// Null unless the type has a `randomize` of its own.
    void (*randomize)(void* object, Random& random);
  };

  void* object;
  const Functions* functions;

  template <class T>
  static InputRef to(T& input) {
    static_assert(!std::is_const_v<T>, "steplog: a replay replaces the input, so it cannot be const");
    static constexpr Functions functions{input_functions<T>, reset_input<T>, randomizer<T>()};
    return {std::addressof(input), &functions};
  }

 private:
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
