#include "cli/lines/open_results.hpp"

#include <algorithm>
#include <set>

#include "cli/search/outside_values.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

// `function` is one that the game's own code has called. Returns nothing if every library gives the same
// result.
std::optional<std::string> what_is_open(const std::string& module, const std::string& function,
                                        OtherLibraries others) {
  const std::string name = bare_name(function);
  const std::string last = name.substr(name.rfind(':') + 1);
  const auto is_one_of = [&last](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), last) != names.end();
  };
  const auto has = [&name](std::string_view part) { return name.find(part) != std::string::npos; };
  if (is_libm(module)) {
    const bool is_exact = has("sqrt") || has("floor") || has("ceil") || has("round") || has("trunc") ||
                          has("rint") || has("fmod") || has("fmin") || has("fmax");
    return others.math && !is_exact ? std::optional("calls libm, whose last digit differs between versions")
                                    : std::nullopt;
  }
  if (!others.standard) return std::nullopt;
  if (is_one_of({"qsort", "qsort_r"}))
    return "calls qsort, and each library orders equal elements in its own way";
  if (is_one_of({"rand", "random"})) return "calls " + last + ", whose numbers differ between libraries";
  if (!name.starts_with("std::")) return std::nullopt;
  if (is_one_of({"sort", "partial_sort", "nth_element", "partition", "make_heap", "push_heap", "pop_heap",
                 "sort_heap"}) ||
      has("__sort_fn") || has("priority_queue"))
    return fmt::format("calls {}, and each library orders equal elements in its own way",
                       has("priority_queue") ? "std::priority_queue"
                       : has("__sort_fn")    ? "std::ranges::sort"
                                             : "std::" + last);
  if (has("_distribution") || is_one_of({"shuffle", "sample"}))
    return "draws through the standard library, whose distributions and shuffles differ between libraries";
  if (has("unordered_") && is_one_of({"begin", "cbegin"}))
    return "walks a hash table, whose order differs between libraries";
  if (has("::hash::")) return "calls std::hash, which differs between libraries";
  return std::nullopt;
}

// Returns the function that the innermost of the game's own lines has called, with its module.
std::pair<std::string, std::string> callee_in(const std::vector<CodeAddress>& stack) {
  std::pair<std::string, std::string> callee;
  for (const CodeAddress& address : stack) {
    const std::vector<SourceLine> lines = source_lines(address);
    if (lines.empty()) callee = {address.module, ""};
    for (const SourceLine& line : lines) {
      if (!is_system_module(address.module) && !game_lines(std::vector{line}).empty()) return callee;
      if (!is_probe(address.module)) callee = {address.module, line.function};
    }
  }
  return {};
}

// Memory that this thread has not written, and that no longer holds what it did, was written by another.
EventId first_foreign_read(TracedStep& step, const Involved& involved) {
  const Trace& trace = step.trace();
  PageCache at_first(step.beginning().thread());
  for (EventId id = 1; id < trace.end(); ++id) {
    if (!involved.has_event(id)) continue;
    for (const Input& input : trace.inputs_of(id)) {
      std::uint32_t first = 0;
      if (!input.is_memory || input.source != 0 || input.is_unset || is_part_of_pointer(trace, id, input))
        continue;
      if (!at_first.read(trace.events[id].address + input.byte, &first, input.size) || first != input.value)
        return id;
    }
  }
  return 0;
}

}  // namespace

std::vector<BlamedLine> open_results(const Trace& trace, const std::vector<Lanes>& slice,
                                     OtherLibraries others) {
  std::vector<BlamedLine> lines;
  std::set<Trace::Site> seen;
  for (EventId id = 1; id < trace.end() && lines.size() < 2 && (others.standard || others.math); ++id) {
    if (slice[id] == 0 || !seen.insert(trace.site_of(id)).second) continue;
    const auto [module, function] = callee_in(trace.stack_of(id));
    if (const std::optional<std::string> evidence = what_is_open(module, function, others))
      add_line(lines,
               {"may be at", trace.lines_of(id), *evidence + "; the fields that differ depend on that"});
  }
  return lines;
}

std::vector<BlamedLine> contacts_with_threads(TracedStep& step, const Involved& involved) {
  const Trace& trace = step.trace();
  std::vector<BlamedLine> lines;
  std::set<Trace::Site> seen;
  for (EventId id = 1; id < trace.end() && lines.size() < 2; ++id) {
    if (trace.events[id].address == 0 || !seen.insert(trace.site_of(id)).second) continue;
    const SourceLine* line = trace.line_of(id);
    if (line == nullptr || !involved.has_function_of(*line)) continue;
    const std::string name = bare_name(callee_in(trace.stack_of(id)).second);
    const bool reads_atomic = name.find("atomic") != std::string::npos &&
                              (name.ends_with("::load") || name.find("::operator") != std::string::npos);
    if (reads_atomic || name.ends_with("future::wait_for") || name.ends_with("try_lock") ||
        name.ends_with("trylock"))
      add_line(lines,
               {"may be at", trace.lines_of(id),
                "looks how far another thread has come, in a function that uses the fields that differ"});
  }
  const EventId read = first_foreign_read(step, involved);
  if (read != 0)
    add_line(
        lines,
        {"read at", trace.lines_of(read),
         "takes what another thread has written during the step, and the fields that differ depend on that"});
  return lines;
}

}  // namespace steplog::cli
