#include "cli/trace/state_places.hpp"

#include <algorithm>

#include "cli/machine/page_cache.hpp"
#include "value/lookup.hpp"

namespace steplog::cli {

// A number that the game works out as it saves has had the address of a temporary. That lay deeper in the
// stack than the stop, or holds something else by now.
std::optional<StatePlaces> StatePlaces::of(ProcessCopy& copy) {
  constexpr std::uint64_t reach_of_temporaries = 1U << 20U;
  copy.ask_for_places();
  const std::optional<TraceStop> stop = copy.run_to_stop();
  if (!stop || stop->kind != TraceStop::Kind::located) return std::nullopt;
  const Tracee& game = copy.thread();
  try {
    StatePlaces places({game.read(stop->shape), game.read(stop->data)});
    places.list_numbers(places.root(), true);
    const Buffer addresses = game.read(stop->addresses);
    const std::uint64_t stack = game.registers().rsp;
    PageCache memory(game);
    for (std::size_t i = 0; i < places.numbers_.size() && 8 * i < addresses.size(); ++i) {
      Number& number = places.numbers_[i];
      const auto address = load_bytes<std::uint64_t>(addresses.data() + 8 * i);
      std::uint64_t bits = 0;
      if (stack - address < reach_of_temporaries || !memory.read(address, &bits, number.region.size) ||
          bits != number.field.bits())
        continue;
      number.region.address = address;
      places.by_address_.push_back(i);
    }
    std::sort(places.by_address_.begin(), places.by_address_.end(), [&places](std::size_t a, std::size_t b) {
      return places.numbers_[a].region < places.numbers_[b].region;
    });
    return places;
  } catch (const Error&) {  // A changed run may have a state that cannot be read.
    return std::nullopt;
  }
}

void StatePlaces::list_numbers(const Field& field, bool is_hashed) {
  is_hashed = is_hashed && !field.node().unhashed;
  if (is_scalar(field.tag())) numbers_.push_back({field, {0, field.bytes().size()}, is_hashed});
  for (const Field& child : field.children()) list_numbers(child, is_hashed);
}

std::span<const StatePlaces::Number> StatePlaces::numbers_of(const Field& field) const {
  const auto first_from = [this](const std::uint8_t* data) {
    return std::partition_point(numbers_.begin(), numbers_.end(),
                                [data](const Number& number) { return number.field.data() < data; });
  };
  return {first_from(field.data()), first_from(field.end())};
}

// The numbers of one node have one general path, so that is worked out only once.
std::vector<const StatePlaces::Number*> StatePlaces::numbers_within(
    std::span<const Difference> fields) const {
  std::vector<bool> is_wanted(numbers_.size());
  std::vector<FieldPath> general;
  for (const Difference& difference : fields) {
    if (difference.path.is_general()) general.push_back(difference.path);
    const std::optional<Field> field = field_at(root(), difference.path);
    for (const Number& number : field ? numbers_of(*field) : std::span<const Number>())
      is_wanted[static_cast<std::size_t>(&number - numbers_.data())] = true;
  }
  std::unordered_map<const Node*, bool> is_node_wanted;
  std::vector<const Number*> found;
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    const auto [known, is_new] = is_node_wanted.try_emplace(&numbers_[i].field.node());
    if (is_new && !general.empty()) {
      const FieldPath path = path_of(numbers_[i]).general();
      known->second = std::any_of(general.begin(), general.end(),
                                  [&path](const FieldPath& each) { return path.is_within(each); });
    }
    if (numbers_[i].is_hashed && (is_wanted[i] || known->second)) found.push_back(&numbers_[i]);
  }
  return found;
}

const StatePlaces::Number* StatePlaces::number_at(const FieldPath& path) const {
  const std::optional<Field> field = field_at(root(), path);
  return field && is_scalar(through_choices(*field).tag()) ? numbers_of(*field).data() : nullptr;
}

const StatePlaces::Number* StatePlaces::number_in(const Region& memory) const {
  const auto first = std::partition_point(by_address_.begin(), by_address_.end(), [&](std::size_t i) {
    return numbers_[i].region.end() <= memory.address;
  });
  return first != by_address_.end() && numbers_[*first].region.overlaps(memory) ? &numbers_[*first] : nullptr;
}

FieldPath StatePlaces::path_of(const Number& number) const { return path_to(root(), number.field); }

}  // namespace steplog::cli
