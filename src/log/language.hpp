#pragma once

#include "log/header.hpp"

namespace steplog::detail {

/// What a game is written in, as far as that changes what a log holds and what the command advises.
enum class Language { cpp, c, python, lua };

/// Tells the language from a header that the game has written. A game that reaches the C API through an FFI
/// counts as C.
inline Language language_of(const Header& game) {
  const auto found = game.build.find("standard_library");
  const std::string_view library = found != game.build.end() ? std::string_view(found->second) : "";
  if (library.starts_with("Python ")) return Language::python;
  if (library.starts_with("Lua ")) return Language::lua;
  return library.starts_with("C API") ? Language::c : Language::cpp;
}

/// Whether the game runs in an interpreter, so that its machine code and a debugger's stops would say nothing
/// about it.
inline bool is_scripted(const Header& game) { return language_of(game) >= Language::python; }

}  // namespace steplog::detail
