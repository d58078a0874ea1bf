#include "cli/symbols/source_lines.hpp"

#ifdef STEPLOG_HAS_LIBDW

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace steplog::cli {
namespace {

std::string demangled(const char* name) {
  if (name == nullptr) return "";
  const bool is_mangled = std::string_view(name).starts_with("_Z");
  const std::unique_ptr<char, void (*)(void*)> plain(
      is_mangled ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : name;
}

const char* text_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

Dwarf_Word number_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

// GCC gives no mangled name to a function that is local to its file. The name is then put together from the
// scopes around its declaration.
std::string function_name(Dwarf_Die function) {
  if (const char* mangled = text_attribute(function, DW_AT_linkage_name)) return demangled(mangled);
  Dwarf_Attribute link;
  for (const unsigned kind : {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    if (Dwarf_Die earlier; dwarf_formref_die(dwarf_attr(&function, kind, &link), &earlier) != nullptr)
      function = earlier;
  }
  Dwarf_Die* scopes = nullptr;
  const int count = dwarf_getscopes_die(&function, &scopes);
  const std::unique_ptr<Dwarf_Die, void (*)(void*)> owner(scopes, std::free);
  std::string name = demangled(text_attribute(function, DW_AT_name));
  for (int i = 1; i + 1 < count; ++i) {
    if (const char* scope = text_attribute(scopes[i], DW_AT_name)) name.insert(0, fmt::format("{}::", scope));
  }
  // Whoever takes the parameters off a name must leave "operator()" whole.
  return name.ends_with(')') ? name + "()" : name;
}

// Lists the functions that hold the address, innermost first. dwarf_getscopes misses those in namespaces and
// those of local classes, so this looks everywhere.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found) {
  Dwarf_Die entry;
  for (int more = dwarf_child(&parent, &entry); more == 0; more = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    const bool holds =
        (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && dwarf_haspc(&entry, address) == 1;
    const bool holds_further_in = find_functions(entry, address, found);
    if (holds) found.push_back(entry);
    if (holds || holds_further_in) return true;
  }
  return false;
}

// The debug information of one file.
class ModuleSymbols {
 public:
  explicit ModuleSymbols(const std::string& path) : session_(dwfl_begin(&callbacks), dwfl_end) {
    if (!session_) return;
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const std::vector<SourceLine>& at(Dwarf_Addr address) {
    const auto [known, is_new] = known_.try_emplace(address);
    if (is_new && module_ != nullptr) known->second = look_up(address);
    return known->second;
  }

 private:
  static constexpr Dwfl_Callbacks callbacks{nullptr, dwfl_standard_find_debuginfo, nullptr, nullptr};

  // Clang writes no table of addresses, so each unit is asked in turn.
  std::vector<SourceLine> look_up(Dwarf_Addr address) {
    const std::string symbol = demangled(dwfl_module_addrname(module_, address));
    Dwarf_Addr bias = 0;
    for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias)) != nullptr;) {
      if (dwarf_haspc(unit, address - bias) != 1) continue;
      std::vector<SourceLine> lines = lines_in(*unit, address - bias);
      if (lines.empty()) lines.push_back(innermost_line(*unit, address - bias));
      if (!symbol.empty()) lines.back().function = symbol;
      return lines;
    }
    return symbol.empty() ? std::vector<SourceLine>() : std::vector<SourceLine>{{symbol, "", 0}};
  }

  static SourceLine place(Dwarf_Die& unit, const char* file, std::uint64_t line) {
    if (file == nullptr || line == 0) return {};
    const char* folder = text_attribute(unit, DW_AT_comp_dir);
    return {"", (Path(folder != nullptr ? folder : "") / file).lexically_normal(), line};
  }

  static SourceLine innermost_line(Dwarf_Die& unit, Dwarf_Addr address) {
    Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    return place(unit, dwarf_linesrc(row, nullptr, nullptr), static_cast<std::uint64_t>(line));
  }

  static std::vector<SourceLine> lines_in(Dwarf_Die& unit, Dwarf_Addr address) {
    std::vector<Dwarf_Die> functions;
    find_functions(unit, address, functions);
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    std::vector<SourceLine> lines;
    SourceLine next = innermost_line(unit, address);
    for (Dwarf_Die& function : functions) {
      next.function = function_name(function);
      lines.push_back(next);
      const auto call_file = static_cast<std::size_t>(number_attribute(function, DW_AT_call_file));
      next = place(unit, dwarf_filesrc(files, call_file, nullptr, nullptr),
                   number_attribute(function, DW_AT_call_line));
    }
    return lines;
  }

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::map<Dwarf_Addr, std::vector<SourceLine>> known_;
};

}  // namespace

std::vector<SourceLine> source_lines(const CodeAddress& address) {
  static std::mutex mutex;  // It guards `modules`, and libdw's work on them.
  static std::map<std::string, ModuleSymbols> modules;
  const std::lock_guard lock(mutex);
  return modules.try_emplace(address.module, address.module).first->second.at(address.offset);
}

}  // namespace steplog::cli

#else

std::vector<steplog::cli::SourceLine> steplog::cli::source_lines(const CodeAddress& /*address*/) {
  return {};
}

#endif
