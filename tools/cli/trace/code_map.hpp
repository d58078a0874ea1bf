#pragma once

#include <map>
#include <memory>

#include "cli/machine/tracee.hpp"
#include "cli/symbols/debug_info.hpp"

namespace steplog::cli {

/// What a trace makes of a function.
enum class Role : std::uint8_t {
  /// The game, and the libraries that it calls.
  game,
  /// The rest of steplog and its probe. They are followed, but never blamed.
  tool,
  // A trace does not look into the rest. It only notes what each call has written.
  session,
  /// The hook by which a pool of the game's own has a block filled.
  pool,
  allocator,
  deallocator,
};

constexpr bool is_opaque(Role role) { return role >= Role::session; }
constexpr bool hands_out_blocks(Role role) { return role == Role::pool || role == Role::allocator; }
/// Whether what a function has written counts as no value at all.
constexpr bool leaves_unset(Role role) { return hands_out_blocks(role) || role == Role::deallocator; }

/// One call that is in progress in a stopped thread.
struct StackFrame {
  /// An address within the instruction that it is at.
  std::uint64_t code = 0;
  /// The stack pointer before the call was made, which DWARF calls the CFA.
  std::uint64_t top = ~std::uint64_t{0};
  /// By their numbers in DWARF. Those that a callee has overwritten are not known.
  std::array<std::optional<std::uint64_t>, 16> registers{};

  static constexpr std::size_t stack_pointer = 7;
};

/// Knows which files a game has loaded, and where. It serves the game and all copies of it.
class CodeMap {
 public:
  /// The game must be stopped. Throws TraceProblem.
  explicit CodeMap(const Tracee& game);
  CodeMap(const CodeMap&) = delete;
  CodeMap& operator=(const CodeMap&) = delete;

  /// The module is empty for an address that lies in no file.
  [[nodiscard]] CodeAddress locate(std::uint64_t address) const;
  /// Returns the function or the variable that holds an address, or null.
  [[nodiscard]] const DebugInfo::Symbol* symbol_at(std::uint64_t address) const;
  [[nodiscard]] Role role_at(std::uint64_t address) const;
  /// Returns a number that is the same for this instruction in every run of one build.
  [[nodiscard]] std::uint64_t key_of(std::uint64_t address) const;
  /// These tell of the memory that the game had when the map was made.
  [[nodiscard]] const Mapping* mapping_at(std::uint64_t address) const;
  [[nodiscard]] bool is_address(std::uint64_t value) const { return mapping_at(value) != nullptr; }

  /// Returns the calls in progress, innermost first.
  std::vector<StackFrame> unwind(const Tracee& thread);

 private:
  struct Module {
    std::string path;
    std::uint64_t end;
    std::uint64_t bias;
  };

  [[nodiscard]] const Module* module_at(std::uint64_t address) const;
  void attach_unwinder();

  std::vector<Mapping> mappings_;
  /// By their first addresses.
  std::map<std::uint64_t, Module> modules_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> process_;
  /// The thread that libdw's callbacks read from.
  Tracee unwound_;
};

}  // namespace steplog::cli
