#pragma once

#ifdef STEPLOG_HAS_LIBDW

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <list>
#include <map>
#include <mutex>
#include <unordered_map>

#include "cli/symbols/source_lines.hpp"

namespace steplog::cli {

/// These return an attribute of an entry, or of the declaration that the entry completes.
const char* text_attribute(Dwarf_Die entry, unsigned name);
std::optional<std::uint64_t> number_attribute(Dwarf_Die entry, unsigned name);
std::optional<Dwarf_Die> entry_attribute(Dwarf_Die entry, unsigned name);
std::vector<Dwarf_Die> children_of(Dwarf_Die entry);
/// Returns the file and the line at which an entry is declared.
SourceLine declaration_of(Dwarf_Die entry);

/// The symbols and the debug information of one program or library, which may lie in a separate file. All
/// addresses are as the file's own tables give them.
///
/// A compilation unit is read when an address in it is first asked for, so the cost goes with the code that a
/// step runs, and not with the size of the game. libdw is not safe for threads, so hold `lock` while using
/// any of this, or any entry that it has returned.
class DebugInfo {
 public:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t size;
    const char* mangled_name;
    bool is_function;

    [[nodiscard]] std::string name() const;
  };

  [[nodiscard]] static std::unique_lock<std::recursive_mutex> lock();
  /// The result lasts as long as the process. A file that cannot be read has no symbols.
  static DebugInfo& of(const std::string& path);

  /// Does the work of `search_for_debug_files_in`.
  static void add_search_folder(const std::string& folder);

  explicit DebugInfo(const std::string& path);

  /// Its build id, or else its path. Two files that have the same hold the same code.
  [[nodiscard]] const std::string& identity() const { return identity_; }
  /// Does the work of `debug_file_of`.
  [[nodiscard]] std::string separate_file() const;
  /// In the order of their addresses.
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  /// Returns the function or the variable that holds the address, or null.
  [[nodiscard]] const Symbol* symbol_at(std::uint64_t address) const;
  /// Does the work of `source_lines`.
  const std::vector<SourceLine>& lines_at(std::uint64_t address);
  /// Returns where the code of a line begins, in each function that has some. `file` may be the end of a
  /// path.
  std::vector<std::uint64_t> addresses_of(const std::string& file, std::uint64_t line);
  /// Returns the function that holds the address, and then each inlined call and block within it that does.
  std::vector<Dwarf_Die> scopes_at(std::uint64_t address);
  /// Returns the name of an entry with those of the classes and namespaces around it.
  std::string qualified_name(Dwarf_Die entry);

  // These know only the units that have been read.
  /// Returns the definition of a class, by its qualified name.
  [[nodiscard]] std::optional<Dwarf_Die> class_named(const std::string& name) const;
  /// Those that are global or static.
  [[nodiscard]] const std::vector<Dwarf_Die>& variables() const { return variables_; }

 private:
  struct Unit {
    /// With split debug information, the first has the lines and the second has all else.
    Dwarf_Die skeleton;
    Dwarf_Die whole;
    bool is_read = false;
    /// Each function, by the address at which a part of it begins.
    std::map<std::uint64_t, Dwarf_Die> functions{};
  };

  void list_symbols();
  void list_units();
  Unit* unit_at(std::uint64_t address);
  void read_scope(Dwarf_Die scope, const std::string* prefix, Unit& unit);
  void note_entry(Dwarf_Die entry, const std::string& prefix, Unit& unit);
  std::string function_name(Dwarf_Die function);
  std::vector<SourceLine> look_up(std::uint64_t address);

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::string identity_;
  std::vector<Symbol> symbols_;
  bool has_listed_units_ = false;
  std::list<Unit> units_;
  /// Each unit, by the address at which a part of it begins.
  std::map<std::uint64_t, Unit*> unit_starts_;
  /// For each named entry, the names around it, as in "ns::Type::". The texts are in `prefixes_`.
  std::unordered_map<const void*, const std::string*> prefix_of_;
  std::list<std::string> prefixes_{""};
  std::unordered_map<std::string, Dwarf_Die> classes_;
  std::vector<Dwarf_Die> variables_;
  std::unordered_map<std::uint64_t, std::vector<SourceLine>> known_lines_;
};

}  // namespace steplog::cli

#endif
