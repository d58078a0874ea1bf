#pragma once

#include "lua/calls.hpp"
#include "steplog/detail/session/erased.hpp"
#include "steplog/detail/visit/visited_value.hpp"

namespace steplog::detail::lua {

/// Keeps one Lua value from being collected. It uses whichever coroutine `lua` is at the time, and that
/// variable must outlive it.
class Kept {
 public:
  explicit Kept(lua_State* const& lua) : lua_(lua) {}
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() { luaL_unref(lua_, LUA_REGISTRYINDEX, reference_); }

  [[nodiscard]] lua_State* lua() const { return lua_; }
  void push() const {
    reference_ < 0 ? lua_pushnil(lua_) : void(lua_rawgeti(lua_, LUA_REGISTRYINDEX, reference_));
  }
  /// Pops a value, and keeps that instead.
  void pop() {
    luaL_unref(lua_, LUA_REGISTRYINDEX, std::exchange(reference_, luaL_ref(lua_, LUA_REGISTRYINDEX)));
  }
  void set(int index) {
    lua_pushvalue(lua_, index);
    pop();
  }

 private:
  lua_State* const& lua_;
  int reference_ = LUA_NOREF;
};

/// The table that a game has last given as its state.
class State {
 public:
  explicit State(lua_State* const& lua);

  /// Names the game's functions and classes as they are now, for all states and inputs from now on. The state
  /// is at `index`.
  void take_names(int index) const;
  [[nodiscard]] bool has_names() const;

  /// Takes the table at `index`. The result is good for as long as this object lasts.
  StateRef take(int index, bool is_loadable = false);

 private:
  Kept table_;
  VisitedValue visited_;
};

/// An input or a captured value. A replay makes a new table for it, and takes the game's own as an example.
class Input {
 public:
  explicit Input(lua_State* const& lua) : example_(lua), value_(lua) {}

  /// Takes the value at `index`.
  void take(int index);
  /// Replaces a table by what a replay would make of it. Otherwise a state that keeps its inputs could hold
  /// one table twice in the recording, and two in the replay. If a replay could not make it, this returns
  /// why.
  std::optional<Error> copy();
  void push();
  InputRef ref();

 private:
  static void visit(void* object, Visitor& visitor);
  static void encode(const void* object, Encoder& encoder, Value& into, Fields fields);
  static void load(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget);
  /// Calls a function of inputs.lua with the example, after so many other arguments.
  void call_with_example(const char* function, int arguments);

  Kept example_;
  Kept value_;
  /// Every load comes after a reset, so the default is made only if it is asked for.
  bool is_default_ = false;
  Encoder encoder_;
  Value encoded_;
  ShapeCache shapes_;
};

}  // namespace steplog::detail::lua
