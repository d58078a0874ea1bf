#include "cli/lines/alignment.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace steplog::cli {
namespace {

// The paths that two traces have taken through each function. A call counts as one instruction.
class FlowGraph {
 public:
  /// The node that follows the last instruction of every call.
  static constexpr std::uint32_t exit = 0;

  explicit FlowGraph(const std::array<const Trace*, 2>& traces) : traces_(traces) {
    std::unordered_map<std::uint64_t, std::uint32_t> by_key;
    for (const std::size_t side : {0U, 1U}) {
      const Trace& trace = *traces[side];
      for (std::uint32_t number = 0; number < trace.code().size(); ++number) {
        const auto next = static_cast<std::uint32_t>(by_key.size() + 1);
        nodes_[side].push_back(
            by_key.try_emplace(trace.map().key_of(trace.code()[number].address), next).first->second);
      }
      successors_.resize(by_key.size() + 1);
      std::vector<std::uint32_t> last_in(trace.frames.size(), exit);
      for (EventId id = 1; id < trace.end(); ++id)
        link(std::exchange(last_in[trace.events[id].frame], node_of(side, id)), node_of(side, id));
      for (const std::uint32_t last : last_in) link(last, exit);
    }
  }

  [[nodiscard]] std::uint32_t node_of(std::size_t side, EventId id) const {
    return nodes_[side][traces_[side]->events[id].instruction];
  }

  /// Returns the first node that all paths from `fork` to the exit go through.
  std::uint32_t join_of(std::uint32_t fork) {
    const auto [known, is_new] = joins_.try_emplace(fork);
    if (is_new) known->second = find_join(fork);
    return known->second;
  }

 private:
  void link(std::uint32_t from, std::uint32_t to) {
    std::vector<std::uint32_t>& next = successors_[from];
    if (from != exit && std::find(next.begin(), next.end(), to) == next.end()) next.push_back(to);
  }

  [[nodiscard]] std::vector<std::uint32_t> shortest_path_to_exit(std::uint32_t start) const {
    std::unordered_map<std::uint32_t, std::uint32_t> came_from{{start, start}};
    for (std::deque<std::uint32_t> waiting{start}; !came_from.contains(exit); waiting.pop_front()) {
      for (const std::uint32_t next : successors_[waiting.front()]) {
        if (came_from.try_emplace(next, waiting.front()).second) waiting.push_back(next);
      }
    }
    std::vector<std::uint32_t> path{exit};
    while (path.back() != start) path.push_back(came_from.at(path.back()));
    return {path.rbegin(), path.rend()};
  }

  // The join lies on any one path. It is the first node there that no detour from an earlier node gets past.
  [[nodiscard]] std::uint32_t find_join(std::uint32_t fork) const {
    const std::vector<std::uint32_t> path = shortest_path_to_exit(fork);
    // The place of each node on the path, and 0 for the nodes off it that have been seen.
    std::unordered_map<std::uint32_t, std::size_t> places;
    for (std::size_t i = 0; i < path.size(); ++i) places[path[i]] = i;
    std::size_t furthest = 1;
    for (std::size_t i = 0; i < furthest; ++i) {
      for (std::vector<std::uint32_t> waiting{path[i]}; !waiting.empty();) {
        const std::vector<std::uint32_t>& all_next = successors_[waiting.back()];
        waiting.pop_back();
        for (const std::uint32_t next : all_next) {
          const auto [place, is_new] = places.try_emplace(next);
          if (is_new) waiting.push_back(next);
          furthest = std::max(furthest, place->second);
        }
      }
    }
    return path[furthest];
  }

  std::array<const Trace*, 2> traces_;
  /// For each side, by the numbers of its instructions.
  std::array<std::vector<std::uint32_t>, 2> nodes_;
  std::vector<std::vector<std::uint32_t>> successors_;
  std::unordered_map<std::uint32_t, std::uint32_t> joins_;
};

}  // namespace

Alignment::Alignment(const Trace& first, const Trace& second)
    : partners_{std::vector<EventId>(first.end()), std::vector<EventId>(second.end())} {
  const std::array traces{&first, &second};
  FlowGraph graph(traces);
  std::array<EventId, 2> at{1, 1};
  const auto depth_of = [&](std::size_t side, EventId id) {
    return traces[side]->frames[traces[side]->events[id].frame].depth;
  };
  const auto has_ended = [&] { return at[0] == first.end() || at[1] == second.end(); };
  const auto are_level = [&] {
    return graph.node_of(0, at[0]) == graph.node_of(1, at[1]) && depth_of(0, at[0]) == depth_of(1, at[1]);
  };
  const auto skip_to = [&](std::uint32_t join, std::uint32_t depth) {
    for (const std::size_t side : {0U, 1U}) {
      EventId& id = at[side];
      while (id < traces[side]->end() &&
             (depth_of(side, id) > depth || (depth_of(side, id) == depth && graph.node_of(side, id) != join)))
        ++id;
    }
  };
  while (!has_ended() && are_level()) {
    for (; !has_ended() && are_level(); ++at[0], ++at[1]) {
      partners_[0][at[0]] = at[1];
      partners_[1][at[1]] = at[0];
    }
    const EventId fork = at[0] - 1;
    forks_.push_back({fork, at[1] - 1});
    std::uint32_t depth = depth_of(0, fork);
    skip_to(graph.join_of(graph.node_of(0, fork)), depth);
    // An exception or a long jump may take one run past the join, and further out than the other.
    for (; !has_ended() && !are_level() && depth != 0; --depth) skip_to(FlowGraph::exit, depth);
  }
}

EventId Alignment::fork_before(std::size_t side, EventId id) const {
  const auto after =
      std::partition_point(forks_.begin(), forks_.end(), [&](const auto& fork) { return fork[side] < id; });
  return after != forks_.begin() ? after[-1][0] : 0;
}

}  // namespace steplog::cli
