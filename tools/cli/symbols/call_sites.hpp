#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/symbols/source_lines.hpp"

namespace steplog::cli {

/// A call that the probe saw, with the raw addresses of its stack.
struct ProbedSite {
  std::string kind;
  std::string function;
  std::string id;
  std::vector<CodeAddress> frames;
  /// If a script has made the call, its own lines stand here, and `frames` is empty.
  std::vector<SourceLine> script{};
};

/// Reads a stack that a binding has reported, as a file, a line and a function for each call. It leaves out
/// the calls within the interpreter's own library, NumPy, pygame and steplog.
std::vector<SourceLine> script_frames(std::span<const std::string> parts);

/// A place in the game's source from which it called a function that the probe watches.
struct CallSite {
  /// The function that was called.
  std::string call;
  std::string function;
  std::string file;
  std::uint64_t line;
  /// As `game_lines` gives it.
  std::vector<SourceLine> stack{};

  /// "rand in spawn() at game.cpp:12".
  [[nodiscard]] std::string describe() const;
};

/// Finds the innermost frame of each site that is in the game's own code. Sites that
/// come out alike are given once. Without debug information, a site has at most the name of a function.
std::vector<CallSite> locate(const std::vector<ProbedSite>& sites);

/// Returns the frames of a stack that are in the game's own code, with inlined calls as frames of their own.
/// Their functions have no parameters. A frame that has no symbol is called by its file and offset.
std::vector<SourceLine> own_frames(const std::vector<CodeAddress>& stack);

/// These are stricter. They return only frames that have a line, and none that is steplog's.
std::vector<SourceLine> game_lines(const std::vector<CodeAddress>& stack);
std::vector<SourceLine> game_lines(std::vector<SourceLine> stack);
std::vector<SourceLine> game_lines(const ProbedSite& site);

/// "(anonymous namespace)::Unit" gives "Unit".
std::string without_unnamed_namespaces(std::string name);
/// "void std::__1::sort<int*>(int*, int*)" gives "std::__1::sort".
std::string bare_name(std::string_view function);

/// Whether a file is one of the system's libraries, or one that a tool has preloaded.
bool is_system_module(std::string_view module);
bool is_libm(std::string_view module);
bool is_probe(std::string_view module);

}  // namespace steplog::cli
