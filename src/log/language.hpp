#pragma once

#include "log/header.hpp"

namespace steplog::detail {

/// What a game is written in, as far as that changes what a log holds and what the command advises.
enum class Language { cpp, c, python, lua };

/// Tells the language from the build fact `standard_library`. A game that reaches the C API through an FFI
/// counts as C.
inline Language language_of_library(std::string_view library) {
  if (library.starts_with("Python ")) return Language::python;
  if (library.starts_with("Lua ")) return Language::lua;
  return library.starts_with("C API") ? Language::c : Language::cpp;
}

inline Language language_of(const Header& game) {
  const auto found = game.build.find("standard_library");
  return found != game.build.end() ? language_of_library(found->second) : Language::cpp;
}

/// Whether the game runs in an interpreter, so that its machine code and a debugger's stops would say nothing
/// about it.
inline bool is_scripted(Language language) { return language >= Language::python; }
inline bool is_scripted(const Header& game) { return is_scripted(language_of(game)); }

}  // namespace steplog::detail
