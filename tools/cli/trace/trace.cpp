#include "cli/trace/trace.hpp"

#include <algorithm>

#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

// Deep recursion says nothing more.
constexpr std::size_t max_stack_depth = 64;

}  // namespace

Writers::Page* Writers::find(std::uint64_t number) const {
  auto& recent = recent_[number % recent_.size()];
  if (recent.second != nullptr && recent.first == number) return recent.second;
  const auto found = pages_.find(number);
  return found == pages_.end() ? nullptr : (recent = {number, found->second.get()}).second;
}

void Writers::set(const Region& region, EventId event) {
  Page* page = nullptr;
  for (std::uint64_t place = region.address; place != region.end(); ++place) {
    if (page == nullptr || place % page_bytes == 0) page = find(place / page_bytes);
    if (page == nullptr) page = (pages_[place / page_bytes] = std::make_unique<Page>()).get();
    (*page)[place % page_bytes] = event * 64 + static_cast<std::uint32_t>((place - region.address) % 64);
  }
}

bool Trace::is_between_steps(EventId id) const {
  const auto gap =
      std::partition_point(gaps.begin(), gaps.end(), [id](const auto& each) { return each.second <= id; });
  return gap != gaps.end() && gap->first <= id;
}

std::uint64_t Trace::operand_value(EventId id, std::size_t operand, std::size_t byte) const {
  std::uint64_t value = 0;
  for (const Input& input : inputs_of(id)) {
    if (input.operand == operand && input.byte - byte < 8)
      value |= std::uint64_t{input.value} << 8 * (input.byte - byte);
  }
  return value;
}

const Input* Trace::condition_of(EventId id) const {
  const std::span<const Input> all = inputs_of(id);
  return !all.empty() && all.back().use == Input::Use::condition && instruction_of(id).condition ? &all.back()
                                                                                                 : nullptr;
}

std::vector<CodeAddress> Trace::stack_of(EventId id) const {
  std::vector<CodeAddress> stack{place_of(id)};
  for (std::uint32_t at = events[id].frame; at != 0 && stack.size() < max_stack_depth; at = frames[at].parent)
    stack.push_back(map_->locate(frames[at].call));
  return stack;
}

const std::vector<SourceLine>& Trace::lines_at(std::uint64_t address) const {
  const auto [known, is_new] = known_lines_.try_emplace(address);
  if (is_new) known->second = game_lines({map_->locate(address)});
  return known->second;
}

std::vector<SourceLine> Trace::lines_of(EventId id) const {
  std::vector<SourceLine> lines = lines_at(instruction_of(id).address);
  for (std::uint32_t at = events[id].frame; at != 0 && lines.size() < max_stack_depth;
       at = frames[at].parent) {
    const std::vector<SourceLine>& more = lines_at(frames[at].call);
    lines.insert(lines.end(), more.begin(), more.end());
  }
  // Where tail calls have left no frames, one caller may stand twice in a row.
  lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
  return lines;
}

const SourceLine* Trace::line_of(EventId id) const {
  const std::vector<SourceLine>* lines = &lines_at(instruction_of(id).address);
  for (std::uint32_t at = events[id].frame; at != 0 && lines->empty(); at = frames[at].parent)
    lines = &lines_at(frames[at].call);
  return lines->empty() ? nullptr : lines->data();
}

// A register that is saved and restored by each of many calls makes a long chain, which is not worth
// following.
std::pair<EventId, Input> Trace::first_reader(EventId reader, Input input) const {
  for (int hops = 0; hops < 64 && input.source != 0 && !is_opaque(events[input.source].role); ++hops) {
    const Instruction& mover = instruction_of(input.source);
    if (!mover.moves_data()) break;
    const std::span<const Input> earlier = inputs_of(input.source);
    const auto holder = std::find_if(earlier.rbegin(), earlier.rend(), [&input](const Input& each) {
      return each.use == Input::Use::data && (each.feeds & lane_of_byte(input.source_byte)) != 0 &&
             input.source_byte % 4 >= each.byte % 4 && input.source_byte % 4 < each.byte % 4 + each.size;
    });
    if (holder == earlier.rend()) break;
    const auto skipped = static_cast<std::uint8_t>(input.source_byte % 4 - holder->byte % 4);
    const auto size = std::min<std::uint8_t>(input.size, holder->size - skipped);
    reader = input.source;
    input = *holder;
    input.byte += skipped;
    input.source_byte += skipped;
    input.size = size;
    input.value = input.value >> 8U * skipped & ~0U >> (32U - 8U * size);
  }
  return {reader, input};
}

std::vector<Lanes> Trace::slice(std::span<const Written> roots) const {
  std::vector<Lanes> needed(events.size());
  for (const Written& root : roots) needed[root.event] |= root.lanes;
  for (EventId id = end() - 1; id != 0; --id) {
    if (needed[id] == 0) continue;
    for (const Input& input : inputs_of(id)) {
      if ((input.feeds & needed[id]) != 0) needed[input.source] |= lane_of_byte(input.source_byte);
    }
  }
  needed[0] = 0;
  return needed;
}

}  // namespace steplog::cli
