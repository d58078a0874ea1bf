#include "cli/symbols/call_sites.hpp"

#include <algorithm>
#include <fstream>

#include "cli/system/process.hpp"
#include "cli/system/temp_folder.hpp"

namespace steplog::cli {
namespace {

bool is_system_module(std::string_view module) {
  const std::string name = from_utf8(module).filename().string();
  const std::array libraries{"libstdc++", "libc++", "libc.so", "libm.so", "libSDL2", "ld-linux"};
  return std::any_of(libraries.begin(), libraries.end(),
                     [&](const char* library) { return name.starts_with(library); });
}

bool is_library_code(const CallSite& site) {
  const std::string_view name = std::string_view(site.function).substr(0, site.function.find_first_of("(<"));
  const bool by_name =
      name.find("std::") != std::string::npos || name.find("__gnu_cxx::") != std::string::npos;
  return site.file.empty()
             ? by_name
             : site.file.find("/include/c++/") != std::string::npos || site.file.starts_with("/usr/include/");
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

// With what is inlined there, innermost first.
std::vector<CallSite> look_up(const ProbedSite::Frame& frame) {
  const TempFolder folder;
  Launch launch{{"addr2line", "--functions", "--demangle", "--inlines", "-e", frame.module, frame.offset}};
  launch.output = folder / "lines";
  try {
    Process(launch).wait_for_exit();
  } catch (const Error&) {
    return {};
  }
  std::vector<CallSite> found;
  std::ifstream lines(launch.output);
  for (std::string function, place; std::getline(lines, function) && std::getline(lines, place);) {
    place = place.substr(0, place.find(" (discriminator"));
    const std::size_t colon = place.rfind(':');
    const std::uint64_t line = parse_decimal(place.substr(colon + 1)).value_or(0);
    if (function != "??") found.push_back({"", function, line == 0 ? "" : place.substr(0, colon), line});
  }
  return found;
}

std::optional<CallSite> own_frame(const ProbedSite& site) {
  for (const ProbedSite::Frame& frame : site.frames) {
    if (is_system_module(frame.module)) continue;
    const std::vector<CallSite> inlined = look_up(frame);
    if (inlined.empty())
      return CallSite{"", fmt::format("{}+{}", from_utf8(frame.module).filename().string(), frame.offset), "",
                      0};
    const auto own = std::find_if_not(inlined.begin(), inlined.end(), is_library_code);
    if (own != inlined.end()) return *own;
  }
  return std::nullopt;
}

}  // namespace

std::string CallSite::describe() const {
  return fmt::format("{} in {}{}", call, function,
                     file.empty() ? " (build with -g for the line)" : fmt::format(" at {}:{}", file, line));
}

std::vector<CallSite> locate(const std::vector<ProbedSite>& sites) {
  std::vector<CallSite> located;
  for (const ProbedSite& site : sites) {
    CallSite place = own_frame(site).value_or(CallSite{"", "a library", "", 0});
    place.call = site.function;
    place.function = shortened(place.function);
    if (std::find(located.begin(), located.end(), place) == located.end())
      located.push_back(std::move(place));
  }
  return located;
}

}  // namespace steplog::cli
