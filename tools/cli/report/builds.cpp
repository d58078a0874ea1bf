#include "cli/report/builds.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "compare/finding.hpp"

namespace steplog::cli {
namespace {

Pairs facts_of(const Header& header) {
  Pairs facts = header.build;
  if (!header.game_version.empty()) facts["game_version"] = header.game_version;
  facts["seed"] = std::to_string(header.seed);
  for (const auto& [name, hash] : header.content) facts["content." + name] = hash;
  return facts;
}

// What a difference in this respect is known to do to a simulation.
std::string_view hint_for(const std::string& key, const std::string& a, const std::string& b) {
  static const std::map<std::string, std::string_view> hints{
      {"fused_multiply_add",
       "a*b+c is rounded once in one build and twice in the other; link steplog::strict_float"},
      {"arithmetic_fingerprint", "plain float arithmetic gives other results; link steplog::strict_float"},
      {"libm_fingerprint", "libm is a suspect: sin, cos, exp, log or pow give other results"},
      {"fast_math", "-ffast-math lets the compiler reorder float arithmetic"},
      {"char_sign", "a plain char above 127 widens differently; use int8_t or uint8_t"},
      {"cpu", "CPUs differ in casting an out-of-range float to an integer"},
      {"compiler", "compilers differ in the order that they evaluate arguments"},
      {"standard_library", "distributions, shuffle, sort ties and hash map order differ between libraries"},
      {"type_widths", "long, size_t and wchar_t hash at their own width; use fixed-width types"},
      {"locale", "numbers in text are parsed and printed differently"},
      {"float_mode", "rounding or denormals are handled differently"}};
  // Two versions of one compiler, or of one library, make the same choices.
  const auto family = [](const std::string& name) { return name.substr(0, name.find(' ')); };
  const auto is_known = [](const std::string& name) {
    return name != "(none)" && !name.starts_with("unknown") && !name.starts_with("C API");
  };
  if ((key == "compiler" || key == "standard_library") &&
      (family(a) == family(b) || !is_known(a) || !is_known(b)))
    return "";
  if (key == "compiler" && (a.starts_with("Lua") || b.starts_with("Lua")))
    return "Lua 5.4 tells integers from floats, and LuaJIT does not; replay with the one that recorded";
  if (key.starts_with("content.")) return "the game's data has changed";
  const auto found = hints.find(key);
  return found == hints.end() ? "" : found->second;
}

}  // namespace

Json builds_json(const Header& expected, const Header& actual) {
  const Pairs a = facts_of(expected);
  const Pairs b = facts_of(actual);
  std::set<std::string> keys;
  for (const Pairs* side : {&a, &b}) {
    for (const auto& fact : *side) keys.insert(fact.first);
  }
  Json differences = Json::array();
  for (const std::string& key : keys) {
    const auto value = [&key](const Pairs& side) { return side.contains(key) ? side.at(key) : "(none)"; };
    if (value(a) == value(b)) continue;
    differences.push_back({{"key", key},
                           {"expected", value(a)},
                           {"actual", value(b)},
                           {"hint", hint_for(key, value(a), value(b))}});
  }
  return {{"expected", a}, {"actual", b}, {"differences", differences}};
}

}  // namespace steplog::cli
