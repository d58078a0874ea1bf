#include "cli/symbols/call_sites.hpp"

#include <algorithm>
#include <array>

namespace steplog::cli {

bool is_system_module(std::string_view module) {
  const std::string name = from_utf8(module).filename().string();
  const std::array libraries{"libstdc++", "libc++",     "libc.so", "libm.so",       "libSDL2",  "ld-linux",
                             "libgcc_s",  "libpthread", "[vdso",   "steplog-probe", "vgpreload"};
  return std::any_of(libraries.begin(), libraries.end(),
                     [&](const char* library) { return name.starts_with(library); });
}

bool is_libm(std::string_view module) { return from_utf8(module).filename().string().starts_with("libm.so"); }

bool is_probe(std::string_view module) { return module.ends_with("steplog-probe.so"); }

std::string without_unnamed_namespaces(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(unnamed)) != std::string::npos;) name.erase(at, unnamed.size());
  return name;
}

namespace {

constexpr const char* interpreter_name = "the interpreter or one of its libraries";

bool is_library_code(const SourceLine& site) {
  const std::string_view name = std::string_view(site.function).substr(0, site.function.find_first_of("(<"));
  const bool by_name =
      name.find("std::") != std::string::npos || name.find("__gnu_cxx::") != std::string::npos;
  const auto is_under = [&site](const char* folder) { return site.file.find(folder) != std::string::npos; };
  if (site.file.empty()) return by_name;
  return is_under("/include/c++/") || is_under("/lib/gcc/") || is_under("/lib/clang/") ||
         site.file.starts_with("/usr/include/");
}

// A long name loses what is in its brackets.
std::string shortened(const std::string& function) {
  constexpr std::size_t longest = 70;
  if (function.size() <= longest) return function;
  std::string name;
  int depth = 0;
  for (const char c : function) {
    if (c == '>' || c == ')') --depth;
    if (depth <= 0) name += c;
    if (c == '<' || c == '(') ++depth;
  }
  // What is left of "(anonymous namespace)::".
  if (const std::size_t at = name.find("()::"); at != std::string::npos) name.erase(at, 4);
  return name;
}

// A template's name begins with its return type.
bool is_steplogs(const SourceLine& line) {
  const std::string_view name = std::string_view(line.function).substr(0, line.function.find('<'));
  return name.substr(name.rfind(' ') + 1).starts_with("steplog::") || name.starts_with("steplog_") ||
         line.file.find("/include/steplog/") != std::string::npos;
}

// "ns::Unit::hit(int) const [clone .cold]" gives "ns::Unit::hit".
std::string without_parameters(std::string name) {
  if (name.find("+0x") != std::string::npos) return name;  // It is a file and an offset.
  name = without_unnamed_namespaces(std::move(name));
  std::size_t at = name.rfind(')');
  if (at == std::string::npos) return name.substr(0, name.find(".cold"));
  for (int depth = 0; at != 0 && (depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0)) != 0;) --at;
  return shortened(name.substr(0, at));
}

// With what is inlined there, innermost first.
std::vector<SourceLine> own_lines(const CodeAddress& address) {
  if (is_system_module(address.module)) return {};
  std::vector<SourceLine> lines = source_lines(address);
  if (lines.empty())
    return {{fmt::format("{}+{:#x}", from_utf8(address.module).filename().string(), address.offset), "", 0}};
  std::erase_if(lines, is_library_code);
  return lines;
}

// Its functions would mean nothing to the author of a script.
bool is_from_interpreter(const ProbedSite& site) {
  const std::array names{"python", "libpython", "libluajit", "liblove"};
  return std::any_of(site.frames.begin(), site.frames.end(), [&names](const CodeAddress& frame) {
    const std::string file = from_utf8(frame.module).filename().string();
    return file == "luajit" || file.starts_with("lua5.") ||
           std::any_of(names.begin(), names.end(),
                       [&file](const char* name) { return file.starts_with(name); });
  });
}

SourceLine innermost_own_line(const ProbedSite& site) {
  if (!site.script.empty()) return site.script[0];
  if (site.frames.empty() || is_from_interpreter(site)) return {interpreter_name, "", 0};
  for (const CodeAddress& frame : site.frames) {
    if (const std::vector<SourceLine> lines = own_lines(frame); !lines.empty()) return lines[0];
  }
  return {"a library", "", 0};
}

}  // namespace

std::vector<SourceLine> script_frames(std::span<const std::string> parts) {
  std::vector<SourceLine> frames;
  for (; parts.size() >= 3; parts = parts.subspan(3)) {
    const auto has = [&file = parts[0]](const char* part) { return file.find(part) != std::string::npos; };
    const bool is_library = parts[0].starts_with('<') || (has("/lib/python") && !has("-packages/")) ||
                            has("-packages/numpy/") || has("-packages/pygame/") || has("/steplog/_") ||
                            has("/steplog/gymnasium.py");
    if (const auto line = parse_decimal(parts[1]); line > 0U && !is_library)
      frames.push_back({parts[2], parts[0], *line});
  }
  return frames;
}

std::vector<SourceLine> game_lines(const ProbedSite& site) {
  return site.frames.empty() || is_from_interpreter(site) ? site.script : game_lines(site.frames);
}

std::string CallSite::describe() const {
  if (function == interpreter_name) return cat(call, " in ", function);
  return fmt::format("{} in {}{}", call, function,
                     file.empty() ? " (build with -g for the line)" : fmt::format(" at {}:{}", file, line));
}

std::vector<CallSite> locate(const std::vector<ProbedSite>& sites) {
  std::vector<CallSite> located;
  for (const ProbedSite& site : sites) {
    const SourceLine line = innermost_own_line(site);
    CallSite place{site.function, shortened(line.function), line.file, line.line, game_lines(site)};
    const auto is_alike = [&place](const CallSite& other) { return other.describe() == place.describe(); };
    if (std::none_of(located.begin(), located.end(), is_alike)) located.push_back(std::move(place));
  }
  return located;
}

std::vector<SourceLine> own_frames(const std::vector<CodeAddress>& stack) {
  std::vector<SourceLine> frames;
  for (const CodeAddress& address : stack) {
    for (SourceLine& line : own_lines(address)) {
      line.function = without_parameters(std::move(line.function));
      // steplog's own loop, between main and the game's step, says nothing about a crash.
      const bool is_scaffolding =
          line.function == "_start" || (!frames.empty() && line.function.find("steplog::") <= 4);
      if (!is_scaffolding) frames.push_back(std::move(line));
    }
  }
  return frames;
}

std::string bare_name(std::string_view function) {
  std::string name;
  int depth = 0;
  for (const char letter : without_parameters(std::string(function))) {
    if (depth == 0 && name.ends_with("::operator")) break;
    if (letter == '[' || letter == '<') ++depth;
    if (depth == 0) letter == ' ' ? name.clear() : name.push_back(letter);
    if (letter == ']' || letter == '>') --depth;
  }
  return name;
}

std::vector<SourceLine> game_lines(std::vector<SourceLine> stack) {
  for (SourceLine& line : stack) line.function = without_parameters(std::move(line.function));
  std::erase_if(stack, [](const SourceLine& line) {
    return line.line == 0 || is_library_code(line) || is_steplogs(line);
  });
  return stack;
}

std::vector<SourceLine> game_lines(const std::vector<CodeAddress>& stack) {
  std::vector<SourceLine> all;
  for (const CodeAddress& address : stack) {
    const std::vector<SourceLine> lines = own_lines(address);
    all.insert(all.end(), lines.begin(), lines.end());
  }
  return game_lines(std::move(all));
}

}  // namespace steplog::cli
