#include "cli/lines/setters.hpp"

#include <algorithm>
#include <chrono>

#include "cli/files/source_text.hpp"
#include "cli/machine/decoded.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

enum class Match { none, by_offset, by_address };

Match match_store(const Decoded& decoded, std::uint64_t address, const Variable& variable) {
  const ZydisDecodedOperand& target = decoded.operands[0];
  if (decoded.instruction.operand_count_visible == 0 || target.type != ZYDIS_OPERAND_TYPE_MEMORY ||
      (target.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0)
    return Match::none;
  if (ZyanU64 place = 0;
      ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded.instruction, &target, address, &place)))
    return variable.memory.holds(place) ? Match::by_address : Match::none;
  const bool has_offset =
      std::find(variable.offsets.begin(), variable.offsets.end(),
                static_cast<std::uint64_t>(target.mem.disp.value)) != variable.offsets.end();
  return has_offset && target.mem.base != ZYDIS_REGISTER_RSP && target.size / 8 == variable.memory.size
             ? Match::by_offset
             : Match::none;
}

// "Dig::slots[3].count" gives "count".
std::string last_member_of(std::string name) {
  while (name.ends_with(']')) name.erase(name.rfind('['));
  return name.substr(name.find_last_of(":.") + 1);
}

bool is_in_constructor(const SourceLine& line) {
  const std::size_t last = line.function.rfind("::");
  return line.function.starts_with("__static_init") ||
         (last != std::string::npos &&
          line.function.substr(0, last).ends_with(line.function.substr(last + 2)));
}

}  // namespace

bool names_variable(const SourceLine& line, const Variable& variable) {
  const std::vector<std::string> text = source_text(line.file, line.line, line.line);
  return !text.empty() && text[0].find(last_member_of(variable.name)) != std::string::npos;
}

bool gives_first_value(const SourceLine& line, const Variable& variable) {
  return is_in_constructor(line) || !names_variable(line, variable);
}

// The functions that have the variable's class in their names go first, since a large game may use up the
// time.
std::optional<BlamedLine> possible_setter(const Variable& variable, std::uint64_t code, const CodeMap& map,
                                          const Tracee& game) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  const CodeAddress file = map.locate(code);
  const std::uint64_t bias = code - file.offset;
  const std::string owner = variable.name.substr(0, variable.name.find("::"));
  std::vector<DebugInfo::Symbol> functions = DebugInfo::of(file.module).symbols();
  std::erase_if(functions, [&](const DebugInfo::Symbol& symbol) {
    // A `serialize` for one of steplog's archives only loads the variable.
    return !symbol.is_function ||
           std::string_view(symbol.mangled_name).find("steplog") != std::string_view::npos;
  });
  std::stable_partition(functions.begin(), functions.end(), [&owner](const DebugInfo::Symbol& function) {
    return std::string_view(function.mangled_name).find(owner) != std::string_view::npos;
  });
  for (const DebugInfo::Symbol& function : functions) {
    if (std::chrono::steady_clock::now() > deadline) break;
    const Buffer bytes = game.read({bias + function.start, function.size});
    for (std::size_t at = 0; const std::optional<Decoded> decoded = decode(bytes.span().subspan(at));
         at += decoded->instruction.length) {
      const Match match = match_store(*decoded, bias + function.start + at, variable);
      if (match == Match::none) continue;
      std::vector<SourceLine> lines = game_lines({CodeAddress{file.module, function.start + at}});
      if (!lines.empty() && !is_in_constructor(lines[0]) &&
          (match == Match::by_address || names_variable(lines[0], variable)))
        return BlamedLine{"may be set at", std::move(lines), fmt::format("can set {}", variable.name), false,
                          BlamedLine::When::earlier};
    }
  }
  return std::nullopt;
}

}  // namespace steplog::cli
