#include "cli/lines/two_builds.hpp"

#include <algorithm>
#include <set>

#include "cli/lines/open_results.hpp"
#include "cli/lines/parting.hpp"
#include "cli/search/outside_values.hpp"

namespace steplog::cli {
namespace {

// A compiler may work out `b - a` in the place of `a - b`, and turn the sign later.
constexpr std::uint32_t without_sign(std::uint32_t word) { return word & 0x7fffffffU; }

// One of the two runs, and what went into its fields that differ.
struct Side {
  Side(const Observed& observed, std::span<const Difference> fields)
      : trace(observed.trace), roots(observed.writes_to(fields)), slice(trace.slice(roots)) {
    for (const Input& input : trace.inputs) words.push_back(without_sign(input.value));
    for (const Event& event : trace.events) words.push_back(without_sign(event.result));
    std::sort(words.begin(), words.end());
    words.erase(std::unique(words.begin(), words.end()), words.end());
  }

  [[nodiscard]] bool has_had(std::uint32_t word) const {
    return std::binary_search(words.begin(), words.end(), without_sign(word));
  }

  const Trace& trace;
  std::vector<Written> roots;
  std::vector<Lanes> slice;
  /// Every word that it has read or written, in order.
  std::vector<std::uint32_t> words;
};

// Goes back from the fields for as long as the values are new to the other run, and returns the first event
// that has made or read such a value. Integers in registers differ between any two builds, so it passes
// through those.
EventId first_new_value(const Side& side, const Side& other) {
  const Trace& trace = side.trace;
  std::vector<Lanes> needed(trace.end());
  for (const Written& root : side.roots) needed[root.event] |= root.lanes;
  EventId first = 0;
  const auto note = [&first](EventId id) { first = first == 0 ? id : std::min(first, id); };
  for (EventId id = trace.end() - 1; id != 0; --id) {
    if (needed[id] == 0) continue;
    for (const Input& input : trace.inputs_of(id)) {
      if ((input.feeds & needed[id]) == 0 || input.use == Input::Use::address) continue;
      const bool is_computed = input.source != 0 && trace.instruction_of(input.source).is_float_arithmetic;
      const bool is_stored =
          input.is_memory && !input.is_unset && (input.source == 0 || trace.events[input.source].stores);
      const bool is_firm = is_computed || (is_stored && trace.events[id].role == Role::game &&
                                           !is_part_of_pointer(trace, id, input));
      if (is_firm && other.has_had(input.value)) continue;
      if (is_firm) note(input.source != 0 ? input.source : id);
      needed[input.source] |= lane_of_byte(input.source_byte);
    }
  }
  return first;
}

// Finds a value that both runs have stored, but for different callers. That is what one draw more from a
// generator looks like, since all the later draws then go to the wrong places.
class SharedStores {
 public:
  explicit SharedStores(const std::array<const Side*, 2>& sides) {
    constexpr std::size_t most_stores = 20'000;
    const std::array stores{telling_stores(sides[0]->trace), telling_stores(sides[1]->trace)};
    for (const auto& [word, event] : stores[0]) {
      const auto other = stores[1].find(word);
      if (other != stores[1].end() && (sides[0]->slice[event] != 0 || sides[1]->slice[other->second] != 0))
        shared_.push_back({{event, other->second}});
    }
    std::sort(shared_.begin(), shared_.end(),
              [](const Store& a, const Store& b) { return a.events < b.events; });
    shared_.resize(std::min(shared_.size(), most_stores));
    for (Store& store : shared_) {
      for (const std::size_t side : {0U, 1U}) {
        for (const SourceLine& line : sides[side]->trace.lines_of(store.events[side])) {
          store.lines[side].insert(cat(from_utf8(line.file).filename().string(), ':', line.line));
          store.functions[side].insert(line.function);
        }
        all_[side].insert(store.lines[side].begin(), store.lines[side].end());
        all_[side].insert(store.functions[side].begin(), store.functions[side].end());
      }
    }
  }

  /// Returns the first such pair of stores, and the side that seems to have made one too many.
  [[nodiscard]] std::optional<std::pair<std::array<EventId, 2>, std::size_t>> first_mismatch() const {
    for (auto store = shared_.begin(); store != shared_.end(); ++store) {
      // A tail call leaves no frame, so a function is missing from one side only if the other lacks one too.
      const bool differs_in_function = is_astray(store->functions, 0) &&
                                       store->functions[1] != store->functions[0] &&
                                       !std::includes(store->functions[0].begin(), store->functions[0].end(),
                                                      store->functions[1].begin(), store->functions[1].end());
      const bool differs_the_other_way =
          is_astray(store->functions, 1) &&
          !std::includes(store->functions[1].begin(), store->functions[1].end(), store->functions[0].begin(),
                         store->functions[0].end());
      if (!is_astray(store->lines, 0) && !is_astray(store->lines, 1) && !differs_in_function &&
          !differs_the_other_way)
        continue;
      // The side with the extra store comes to the other's caller later.
      const auto next = std::find_if(store, shared_.end(), [&store](const Store& later) {
        return later.functions[0] == store->functions[1] || later.functions[1] == store->functions[0];
      });
      const bool is_by_lines = next == store;
      const bool is_first = is_by_lines ? is_astray(store->lines, 1)
                                        : next == shared_.end() || next->functions[0] == store->functions[1];
      return std::pair(store->events, is_first ? 0U : 1U);
    }
    return std::nullopt;
  }

 private:
  using Callers = std::array<std::set<std::string>, 2>;
  struct Store {
    std::array<EventId, 2> events;
    Callers lines{};
    Callers functions{};
  };

  // A small number is stored in many places by chance. Of the rest, it takes those that were stored only
  // once.
  static std::unordered_map<std::uint32_t, EventId> telling_stores(const Trace& trace) {
    std::unordered_map<std::uint32_t, EventId> stores;
    std::vector<std::uint32_t> repeated;
    for (EventId id = 1; id < trace.end(); ++id) {
      const Event& event = trace.events[id];
      const bool is_small = event.result + 0x10000U < 0x20000U || event.result % 0x1000U == 0;
      if (event.stores && event.role == Role::game && !is_small && !stores.emplace(event.result, id).second)
        repeated.push_back(event.result);
    }
    for (const std::uint32_t word : repeated) stores.erase(word);
    return stores;
  }

  // Whether this side's store has a caller that the other side has too, but not for this value. A caller that
  // the other side never has may be only another name or number for the same thing.
  [[nodiscard]] bool is_astray(const Callers& callers, std::size_t side) const {
    return std::any_of(callers[side].begin(), callers[side].end(), [&](const std::string& caller) {
      return !callers[1 - side].contains(caller) && all_[1 - side].contains(caller);
    });
  }

  std::vector<Store> shared_;
  Callers all_;
};

}  // namespace

Traced compare_two_builds(const Observed& own, const Observed& other, const std::string& other_name) {
  const std::vector<Difference> fields = differing_fields(own, other);
  const Side own_side(own, fields);
  const Side other_side(other, fields);
  const std::array sides{&own_side, &other_side};
  const std::array<std::string, 2> names{"this build", other_name};
  const std::array new_values{first_new_value(own_side, other_side), first_new_value(other_side, own_side)};
  Traced traced;
  const auto add = [&](const char* label, std::size_t side, EventId event, const std::string& evidence) {
    if (event != 0)
      add_line(traced.lines, {side == 0 ? label : cat(label, " (in ", other_name, ')'),
                              sides[side]->trace.lines_of(event), evidence, false});
  };

  const auto mismatch = SharedStores(sides).first_mismatch();
  if (mismatch && (new_values[0] == 0 || mismatch->first[0] <= new_values[0])) {
    const auto [events, extra] = *mismatch;
    add("parts at", extra, events[extra],
        fmt::format("stores in {} what {} stores for another caller, as one draw more would", names[extra],
                    names[1 - extra]));
    add("and at", 1 - extra, events[1 - extra],
        fmt::format("is where {} stores that value", names[1 - extra]));
  }
  for (const std::size_t side : {0U, 1U}) {
    if (traced.lines.empty() || side == 0)
      add("parts at", side, new_values[side],
          fmt::format("has the first value that {} never has", names[1 - side]));
  }
  for (BlamedLine& line : open_results(own.trace, own_side.slice, {true, true}))
    add_line(traced.lines, std::move(line));
  for (const std::size_t side : {0U, 1U}) {
    const Trace& trace = sides[side]->trace;
    if (sides[side]->roots.empty() || (side == 1 && !own_side.roots.empty())) continue;
    const Written& root = sides[side]->roots[0];
    const EventId origin =
        trace
            .first_reader(0, {.source = root.event,
                              .source_byte = static_cast<std::uint8_t>(4 * std::countr_zero(root.lanes))})
            .second.source;
    if (traced.lines.empty()) add("computed at", side, origin, "computes a value that differs");
    add("written at", side, root.event, "writes a field that differs");
  }
  return traced;
}

}  // namespace steplog::cli
