#pragma once

#include <set>

#include "cli/symbols/types.hpp"
#include "cli/trace/code_map.hpp"

namespace steplog::cli {

/// The variable, or the member or element of one, that lies at some address.
struct Variable {
  /// As in "menu_frames", "Dig::menu_open" or "Mods::limits[5]".
  std::string name;
  Region memory;
  /// It is absent if only a symbol is known.
  std::optional<Type> type{};
  /// Where it is declared, and in which function or class. For a member, that is the innermost of the game's
  /// own.
  std::optional<SourceLine> declared{};
  /// The same for the whole variable that it is a part of, unless that was reached through a pointer.
  std::optional<SourceLine> whole_declared{};
  /// If it is a member, how far it lies from the start of each object around it.
  std::vector<std::uint64_t> offsets{};
  /// If it is an element past the end of a `std::vector`, the size of that.
  std::optional<std::uint64_t> past_size{};
};

/// Names some memory that was read in a stopped game, by following pointers from the variables of the calls
/// in progress and from the globals. A pointer counts as the start of an array only if its lower half is
/// among the `bases` that went into the address. Returns nothing if no variable leads there.
std::optional<Variable> variable_at(const Region& read, const std::set<std::uint32_t>& bases,
                                    const Tracee& game, CodeMap& map);

}  // namespace steplog::cli
