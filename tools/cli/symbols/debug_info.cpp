#include "cli/symbols/debug_info.hpp"

#ifdef STEPLOG_HAS_LIBDW

#include <cxxabi.h>

#include <algorithm>
#include <unordered_set>

namespace steplog::cli {
namespace {

// While this is null, libdw looks in its usual places.
char* debug_search_path = nullptr;
constexpr Dwfl_Callbacks file_callbacks{nullptr, dwfl_standard_find_debuginfo, nullptr, &debug_search_path};

std::string demangled(const char* name) {
  if (name == nullptr) return "";
  const bool is_mangled = std::string_view(name).starts_with("_Z");
  const std::unique_ptr<char, void (*)(void*)> plain(
      is_mangled ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : name;
}

// The linker leaves 0 for code that it has dropped.
std::vector<std::uint64_t> starts_of(Dwarf_Die entry) {
  std::vector<std::uint64_t> starts;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start > 1 && end > start) starts.push_back(start);
  }
  return starts;
}

template <class Value>
const Value* last_up_to(const std::map<std::uint64_t, Value>& starts, std::uint64_t address) {
  const auto after = starts.upper_bound(address);
  return after == starts.begin() ? nullptr : &std::prev(after)->second;
}

bool is_class_tag(int tag) {
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

SourceLine place_in(Dwarf_Die unit, const char* file, std::uint64_t line) {
  if (file == nullptr || line == 0) return {};
  const char* folder = text_attribute(unit, DW_AT_comp_dir);
  return {"", (Path(folder != nullptr ? folder : "") / file).lexically_normal(), line};
}

// `file` and `line` are the names of two attributes.
SourceLine place_by_attributes(Dwarf_Die entry, unsigned file, unsigned line) {
  Dwarf_Attribute attribute;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  Dwarf_Word index = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, file, &attribute), &index) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return {};
  return place_in(unit, dwarf_filesrc(files, static_cast<std::size_t>(index), nullptr, nullptr),
                  number_attribute(entry, line).value_or(0));
}

SourceLine innermost_line(Dwarf_Die unit, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  dwarf_lineno(row, &line);
  return place_in(unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<std::uint64_t>(line));
}

}  // namespace

const char* text_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

std::optional<std::uint64_t> number_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0) return std::nullopt;
  return number;
}

std::optional<Dwarf_Die> entry_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Die other;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, name, &attribute), &other) == nullptr)
    return std::nullopt;
  return other;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int more = dwarf_child(&entry, &child); more == 0; more = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

SourceLine declaration_of(Dwarf_Die entry) {
  return place_by_attributes(entry, DW_AT_decl_file, DW_AT_decl_line);
}

// Clang adds a number to the name of a variable that it has split up.
std::string DebugInfo::Symbol::name() const {
  const std::string_view whole(mangled_name);
  return demangled(is_function ? mangled_name : std::string(whole.substr(0, whole.find('.'))).c_str());
}

std::unique_lock<std::recursive_mutex> DebugInfo::lock() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

DebugInfo& DebugInfo::of(const std::string& path) {
  static std::map<std::string, DebugInfo> modules;
  return modules.try_emplace(path, path).first->second;
}

void DebugInfo::add_search_folder(const std::string& folder) {
  static std::string path = ":.debug:/usr/lib/debug";  // These are the usual places.
  path += ':' + folder;
  debug_search_path = path.data();
}

std::string DebugInfo::separate_file() const {
  Dwarf_Addr bias = 0;
  const char* file = nullptr;
  if (module_ != nullptr && dwfl_module_getdwarf(module_, &bias) != nullptr)
    dwfl_module_info(module_, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &file);
  return file != nullptr ? file : "";
}

DebugInfo::DebugInfo(const std::string& path)
    : session_(dwfl_begin(&file_callbacks), dwfl_end), identity_(path) {
  if (!session_) return;
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) return;
  list_symbols();
  const unsigned char* id = nullptr;
  GElf_Addr unused = 0;
  if (const int size = dwfl_module_build_id(module_, &id, &unused); size > 0) identity_.assign(id, id + size);
}

void DebugInfo::list_symbols() {
  for (int i = 1; i < dwfl_module_getsymtab(module_); ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    GElf_Word section = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &address, &section, nullptr, nullptr);
    if (name != nullptr && symbol.st_size != 0 && section != SHN_UNDEF &&
        GELF_ST_TYPE(symbol.st_info) != STT_TLS)
      symbols_.push_back({address, symbol.st_size, name, GELF_ST_TYPE(symbol.st_info) == STT_FUNC});
  }
  // Of several names for one thing, the shortest is the public one. It goes last, where `symbol_at` looks.
  std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
    if (a.start != b.start) return a.start < b.start;
    return std::string_view(a.mangled_name).size() > std::string_view(b.mangled_name).size();
  });
}

const DebugInfo::Symbol* DebugInfo::symbol_at(std::uint64_t address) const {
  const auto after =
      std::upper_bound(symbols_.begin(), symbols_.end(), address,
                       [](std::uint64_t at, const Symbol& symbol) { return at < symbol.start; });
  return after != symbols_.begin() && address - after[-1].start < after[-1].size ? &after[-1] : nullptr;
}

// Clang writes no table of addresses, so each unit is asked for its own.
void DebugInfo::list_units() {
  Dwarf_Addr bias = 0;
  Dwarf* all = module_ != nullptr ? dwfl_module_getdwarf(module_, &bias) : nullptr;
  Dwarf_Die skeleton;
  Dwarf_Die split;
  std::uint8_t type = 0;
  for (Dwarf_CU* at = nullptr; dwarf_get_units(all, at, &at, nullptr, &type, &skeleton, &split) == 0;) {
    const bool is_split = type == DW_UT_skeleton && split.addr != nullptr;
    Unit& unit = units_.emplace_back(Unit{skeleton, is_split ? split : skeleton});
    for (const std::uint64_t start : starts_of(skeleton)) unit_starts_.emplace(start, &unit);
  }
}

DebugInfo::Unit* DebugInfo::unit_at(std::uint64_t address) {
  if (!std::exchange(has_listed_units_, true)) list_units();
  Unit* const* found = last_up_to(unit_starts_, address);
  if (found == nullptr || dwarf_haspc(&(*found)->skeleton, address) != 1) return nullptr;
  if (!std::exchange((*found)->is_read, true)) read_scope((*found)->whole, &prefixes_.front(), **found);
  return *found;
}

// dwarf_getscopes misses functions in namespaces and those of local classes, so this looks everywhere.
void DebugInfo::read_scope(Dwarf_Die scope, const std::string* prefix, Unit& unit) {
  for (Dwarf_Die entry : children_of(scope)) {
    const int tag = dwarf_tag(&entry);
    const bool is_named_scope = tag == DW_TAG_namespace || tag == DW_TAG_subprogram || is_class_tag(tag);
    if (is_named_scope || tag == DW_TAG_variable || tag == DW_TAG_member) prefix_of_[entry.addr] = prefix;
    note_entry(entry, *prefix, unit);
    if ((!is_named_scope && tag != DW_TAG_lexical_block) || dwarf_haschildren(&entry) != 1) continue;
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&entry, DW_AT_declaration) != 0) continue;
    const bool adds_name = is_named_scope && text_attribute(entry, DW_AT_name) != nullptr;
    read_scope(entry, adds_name ? &prefixes_.emplace_back(qualified_name(entry) + "::") : prefix, unit);
  }
}

void DebugInfo::note_entry(Dwarf_Die entry, const std::string& prefix, Unit& unit) {
  const int tag = dwarf_tag(&entry);
  if (tag == DW_TAG_subprogram) {
    for (const std::uint64_t start : starts_of(entry)) unit.functions.emplace(start, entry);
  } else if (is_class_tag(tag) && dwarf_hasattr(&entry, DW_AT_declaration) == 0) {
    if (const char* name = text_attribute(entry, DW_AT_name)) classes_.emplace(prefix + name, entry);
  } else if (Dwarf_Attribute location; tag == DW_TAG_variable) {
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&entry, DW_AT_location, &location), &operations, &count) == 0 &&
        count == 1 &&
        (operations->atom == DW_OP_addr || operations->atom == DW_OP_addrx ||
         operations->atom == DW_OP_GNU_addr_index))
      variables_.push_back(entry);
  }
}

std::optional<Dwarf_Die> DebugInfo::class_named(const std::string& name) const {
  const auto found = classes_.find(name);
  return found != classes_.end() ? std::optional(found->second) : std::nullopt;
}

std::string DebugInfo::qualified_name(Dwarf_Die entry) {
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    if (dwarf_hasattr(&entry, link) != 0) entry = entry_attribute(entry, link).value_or(entry);
  }
  const auto prefix = prefix_of_.find(entry.addr);
  return (prefix != prefix_of_.end() ? *prefix->second : "") + demangled(text_attribute(entry, DW_AT_name));
}

// GCC gives no mangled name to a function that is local to its file.
std::string DebugInfo::function_name(Dwarf_Die function) {
  if (const char* mangled = text_attribute(function, DW_AT_linkage_name)) return demangled(mangled);
  const std::string name = qualified_name(function);
  // Whoever takes the parameters off a name must leave "operator()" whole.
  return name.ends_with(')') ? name + "()" : name;
}

std::vector<Dwarf_Die> DebugInfo::scopes_at(std::uint64_t address) {
  const Unit* unit = unit_at(address);
  const Dwarf_Die* function = unit != nullptr ? last_up_to(unit->functions, address) : nullptr;
  std::vector<Dwarf_Die> scopes;
  for (std::vector<Dwarf_Die> inner(function, function != nullptr ? function + 1 : nullptr);;) {
    const auto holder = std::find_if(inner.begin(), inner.end(), [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      return (scopes.empty() || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
             dwarf_haspc(&entry, address) == 1;
    });
    if (holder == inner.end()) return scopes;
    inner = children_of(scopes.emplace_back(*holder));
  }
}

// An address that the line shares with a call inlined from another file is the second choice, since a
// debugger would show that file.
std::vector<std::uint64_t> DebugInfo::addresses_of(const std::string& file, std::uint64_t line) {
  if (!std::exchange(has_listed_units_, true)) list_units();
  std::map<const Symbol*, std::pair<bool, std::uint64_t>> firsts;
  for (Unit& unit : units_) {
    Dwarf_Lines* rows = nullptr;
    std::size_t count = 0;
    dwarf_getsrclines(&unit.skeleton, &rows, &count);
    std::vector<Dwarf_Addr> own;
    std::unordered_set<Dwarf_Addr> foreign;
    for (std::size_t i = 0; i < count; ++i) {
      int number = 0;
      Dwarf_Addr address = 0;
      Dwarf_Line* row = dwarf_onesrcline(rows, i);
      dwarf_lineno(row, &number);
      dwarf_lineaddr(row, &address);
      const char* path = dwarf_linesrc(row, nullptr, nullptr);
      const std::string_view name = path != nullptr ? path : "";
      if (name != file && !name.ends_with('/' + file)) {
        foreign.insert(address);
      } else if (static_cast<std::uint64_t>(number) == line && symbol_at(address) != nullptr) {
        own.push_back(address);
      }
    }
    for (const Dwarf_Addr address : own) {
      const std::pair<bool, std::uint64_t> rank(foreign.contains(address), address);
      auto& first = firsts.try_emplace(symbol_at(address), rank).first->second;
      first = std::min(first, rank);
    }
  }
  std::vector<std::uint64_t> addresses;
  addresses.reserve(firsts.size());
  for (const auto& first : firsts) addresses.push_back(first.second.second);
  return addresses;
}

const std::vector<SourceLine>& DebugInfo::lines_at(std::uint64_t address) {
  const auto [known, is_new] = known_lines_.try_emplace(address);
  if (is_new) known->second = look_up(address);
  return known->second;
}

std::vector<SourceLine> DebugInfo::look_up(std::uint64_t address) {
  std::vector<SourceLine> lines;
  if (const Unit* unit = unit_at(address)) {
    SourceLine next = innermost_line(unit->skeleton, address);
    std::vector<Dwarf_Die> scopes = scopes_at(address);
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      if (dwarf_tag(&*scope) == DW_TAG_lexical_block) continue;
      // Clang gives line 0 to an instruction that it has merged from several lines.
      if (next.line == 0) next = declaration_of(*scope);
      next.function = function_name(*scope);
      lines.push_back(std::exchange(next, place_by_attributes(*scope, DW_AT_call_file, DW_AT_call_line)));
    }
    if (lines.empty()) lines.push_back(next);
  }
  if (const Symbol* symbol = symbol_at(address)) {
    if (lines.empty()) lines.emplace_back();
    lines.back().function = symbol->name();
  }
  return lines;
}

}  // namespace steplog::cli

#endif
