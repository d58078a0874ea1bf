#include "cli/lines/valgrind_errors.hpp"

#include <algorithm>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

bool is_race(const ValgrindError& error) {
  return error.parts[0].text.starts_with("Possible data race") && error.parts.size() > 1;
}

bool has_words(const ValgrindError::Part& part, std::string_view words) {
  return part.text.find(words) != std::string::npos;
}

// The read of a race goes first, since that is what takes the wrong value.
void explain_race(const ValgrindError& error, Traced& traced) {
  const std::size_t read = has_words(error.parts[1], "previous read") ? 1 : 0;
  for (const std::size_t i : {read, 1 - read}) {
    const bool reads = has_words(error.parts[i], " read ");
    add_line(traced.lines,
             {reads ? "read at" : "written at", game_lines(error.parts[i].stack),
              fmt::format("{} memory that another thread {}, and Helgrind sees no lock between the two",
                          reads ? "reads" : "writes", reads ? "writes" : "uses")});
  }
}

// "Address 0x4d71c94 is 4 bytes after a block of size 16 alloc'd" gives "4 bytes after a block of size 16".
std::string place_in_block(const ValgrindError& error) {
  const std::string& text = error.parts.size() > 1 ? error.parts[1].text : "";
  const std::size_t first = text.find(" is ");
  if (first == std::string::npos || text.find(" a block ") == std::string::npos) return "outside any block";
  return text.ends_with("free'd") ? "a block that was freed"
                                  : text.substr(first + 4, text.rfind(' ') - first - 4);
}

void explain_access(const ValgrindError& error, const std::string& subject, Traced& traced) {
  const bool is_invalid = error.parts[0].text.starts_with("Invalid");
  const bool writes = has_words(error.parts[0], "write");
  const std::string what = is_invalid
                               ? fmt::format("{} {}", writes ? "writes" : "reads", place_in_block(error))
                               : "uses a value that was never set";
  traced.culprit = is_invalid ? Culprit::invalid_memory : Culprit::unset_memory;
  traced.summary = fmt::format("a line that {} runs {}", subject, what);
  traced.proof = "Valgrind has seen that, and the fields that differ depend on the line";
  add_line(traced.lines, {writes ? "written at" : "read at", game_lines(error.parts[0].stack),
                          what + ", as Valgrind has seen"});
  if (error.parts.size() < 2) return;
  const ValgrindError::Part& origin = error.parts[1];
  const std::vector<SourceLine> stack = game_lines(origin.stack);
  if (origin.text.ends_with("free'd")) {
    add_line(traced.lines, {"freed at", stack, "frees that block"});
  } else if (has_words(origin, "stack allocation")) {
    add_line(traced.lines, {"declared in", stack, "begins the function that has the unset local"});
  } else {
    add_line(traced.lines, {"allocated at", stack, "allocates that block"});
  }
}

}  // namespace

Traced errors_that_bear(const std::vector<ValgrindError>& errors, const Involved& involved,
                        const std::string& subject) {
  const auto weight_of = [&involved](const ValgrindError& error) {
    const auto closeness_of = [&](std::size_t part) {
      const std::vector<SourceLine> stack = game_lines(error.parts[part].stack);
      return stack.empty() ? 0 : involved.has_line(stack[0]) ? 2 : involved.has_function_of(stack[0]) ? 1 : 0;
    };
    if (is_race(error)) return std::max(closeness_of(0), closeness_of(1));
    return closeness_of(0) < 2 ? 0 : error.parts[0].text.starts_with("Invalid") ? 2 : 1;
  };
  const auto best = std::max_element(errors.begin(), errors.end(), [&](const auto& a, const auto& b) {
    return weight_of(a) < weight_of(b);
  });
  Traced traced;
  if (best != errors.end() && weight_of(*best) != 0)
    is_race(*best) ? explain_race(*best, traced) : explain_access(*best, subject, traced);
  return traced;
}

}  // namespace steplog::cli
