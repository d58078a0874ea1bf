#include "cli/lines/shifted_stores.hpp"

#include <algorithm>
#include <set>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

/// The function that has made a store, and the value.
using StoreKey = std::pair<std::string_view, std::uint32_t>;
using Names = std::set<std::string>;

/// A stack as two builds can compare it, whose folders and inlining may differ.
struct Callers {
  Names lines;
  Names functions;

  void add(const std::vector<SourceLine>& stack) {
    for (const SourceLine& frame : stack) {
      lines.insert(cat(from_utf8(frame.file).filename().string(), ':', frame.line));
      functions.insert(frame.function);
    }
  }
};

// Whether a store's value was computed from what lay in the same place, as a generator's next state is.
bool is_update(const Trace& trace, EventId store) {
  constexpr std::size_t reach = 48;
  std::vector<EventId> waiting{store};
  for (std::size_t i = 0; i < std::min(waiting.size(), reach); ++i) {
    for (const Input& input : trace.inputs_of(waiting[i])) {
      if (input.use != Input::Use::data || input.byte != 0) continue;
      if (input.is_memory && trace.events[waiting[i]].address == trace.events[store].address &&
          waiting[i] != store)
        return true;
      if (input.is_memory && i == 0 && !trace.instruction_of(store).moves_data()) return true;
      if (input.source != 0) waiting.push_back(input.source);
    }
  }
  return false;
}

std::string innermost_function(const Trace& trace, EventId id) {
  const std::vector<SourceLine> lines = source_lines(trace.place_of(id));
  return lines.empty() ? "" : bare_name(lines[0].function);
}

// The stores of one run whose keys no other store has. It leaves out all that the game's functions do not
// make.
class UniqueStores {
 public:
  explicit UniqueStores(const Trace& trace) {
    for (EventId id = 1; id < trace.end(); ++id) {
      const Event& event = trace.events[id];
      if (!event.stores || event.role != Role::game) continue;
      const auto [function, is_new] = functions_.try_emplace(event.instruction);
      if (is_new) function->second = innermost_function(trace, id);
      if (const auto [store, is_first] = events.try_emplace({function->second, event.result}, id); !is_first)
        store->second = 0;
    }
  }

  /// A key that came again has 0.
  std::map<StoreKey, EventId> events;

 private:
  std::unordered_map<std::uint32_t, std::string> functions_;
};

// Whether one side has a name that the other has too, but not for this store. A name that the other side
// never has may be only another way to say the same thing.
bool is_astray(const Names& own, const Names& other, const Names& others_all) {
  return std::any_of(own.begin(), own.end(), [&](const std::string& name) {
    return !other.contains(name) && others_all.contains(name);
  });
}

bool lacks_any(const Names& own, const Names& other) {
  return !std::includes(own.begin(), own.end(), other.begin(), other.end());
}

ShiftedStore describe_store(const std::array<const Trace*, 2>& traces, const std::array<EventId, 2>& events,
                            std::size_t extra) {
  std::array stacks{traces[0]->lines_of(events[0]), traces[1]->lines_of(events[1])};
  const auto [first, second] = std::mismatch(
      stacks[0].begin(), stacks[0].end(), stacks[1].begin(), stacks[1].end(),
      [](const SourceLine& a, const SourceLine& b) { return a.function == b.function && a.line == b.line; });
  if (first == stacks[0].end() || second == stacks[1].end()) return {events, stacks, extra};
  return {events, {std::vector(first, stacks[0].end()), std::vector(second, stacks[1].end())}, extra};
}

}  // namespace

std::optional<ShiftedStore> first_shifted_store(const std::array<const Trace*, 2>& traces,
                                                const std::array<const std::vector<Lanes>*, 2>& slices) {
  constexpr std::size_t most_stores = 20'000;
  const std::array stores{UniqueStores(*traces[0]), UniqueStores(*traces[1])};
  std::vector<std::array<EventId, 2>> shared;
  for (const auto& [key, event] : stores[0].events) {
    const auto other = stores[1].events.find(key);
    if (event != 0 && other != stores[1].events.end() && other->second != 0 &&
        ((*slices[0])[event] | (*slices[1])[other->second]) != 0)
      shared.push_back({event, other->second});
  }
  // A generator that has made one draw more ends with another value.
  std::erase_if(shared, [&traces](const std::array<EventId, 2>& events) {
    const auto last_store = [&](std::size_t side) {
      return traces[side]->writers.at(traces[side]->events[events[side]].address).event;
    };
    const bool is_stored_again = last_store(0) != events[0] || last_store(1) != events[1];
    return !is_stored_again || !is_update(*traces[0], events[0]) || !is_update(*traces[1], events[1]) ||
           traces[0]->events[last_store(0)].result == traces[1]->events[last_store(1)].result;
  });
  std::sort(shared.begin(), shared.end());
  shared.resize(std::min(shared.size(), most_stores));
  std::array<Callers, 2> all;
  for (const std::size_t side : {0U, 1U}) {
    std::size_t count = 0;
    for (const auto& store : stores[side].events) {
      if ((*slices[side])[store.second] != 0 && ++count < most_stores)
        all[side].add(traces[side]->lines_of(store.second));
    }
  }

  for (const std::array<EventId, 2>& events : shared) {
    std::array<Callers, 2> own;
    for (const std::size_t side : {0U, 1U}) own[side].add(traces[side]->lines_of(events[side]));
    // The run with the extra call gets to the other's caller later. A tail call leaves no frame, so a
    // function that only one stack has counts only if the other stack has such a one too.
    const bool differ_in_functions =
        lacks_any(own[0].functions, own[1].functions) && lacks_any(own[1].functions, own[0].functions);
    for (const std::size_t extra : {0U, 1U}) {
      const std::size_t other = 1 - extra;
      const bool is_by_line = is_astray(own[other].lines, own[extra].lines, all[extra].lines);
      if (is_by_line || (differ_in_functions &&
                         is_astray(own[other].functions, own[extra].functions, all[extra].functions)))
        return describe_store(traces, events, extra);
    }
  }
  return std::nullopt;
}

}  // namespace steplog::cli
