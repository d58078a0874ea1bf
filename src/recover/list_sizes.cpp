#include "recover/list_sizes.hpp"

#include <algorithm>

#include "recover/recurrences.hpp"

namespace steplog::detail {
namespace {

// An entity of a keyed collection has its place in the order of iteration beside its id.
Field order_of(const Field& entity) { return entity.first().second(); }

}  // namespace

std::vector<OtherSize> find_other_sizes(const FlatState& state) {
  constexpr std::size_t reach = 64;
  std::vector<OtherSize> found;
  for (std::size_t distance = 1; distance <= reach; ++distance) {
    for (const FingerprintTerm& list : state.lists()) {
      const auto is_of_slot = [&list](const OtherSize& other) { return other.list.slot == list.slot; };
      const auto term = [&list](std::size_t size) { return number_term(size, Tag::u32, list.key); };
      const std::size_t own = list.field.size();
      for (const std::size_t size : {own - std::min(own, distance), own + distance}) {
        if (static_cast<std::uint16_t>(term(size) - term(own)) == state.columns().at(list.slot).gap &&
            std::none_of(found.begin(), found.end(), is_of_slot))
          found.push_back({list, size});
      }
    }
  }
  return found;
}

// Without element i, each later one is mixed with the key of the place before its own.
std::vector<MissingElement> rank_missing_elements(const FlatState& state, const FingerprintTerm& list) {
  const std::size_t size = list.field.size();
  std::vector<MissingElement> elements;
  for (std::size_t i = size; i-- > 0;) elements.push_back({i, 0});
  for (const auto& [slot, column] : state.columns()) {
    std::vector<std::uint32_t> when_dropped(size);
    std::vector<std::uint32_t> when_moved(size);
    for (const std::uint32_t index : column.numbers) {
      const FlatState::Number& number = state.numbers()[index];
      const std::uint32_t element =
          (number.position - mix32(list.position + 1)) * static_cast<std::uint32_t>(inverse_of(key_stride));
      const std::uint8_t* at = state.root().data() + number.offset;
      if (element >= size || number.run_bytes != 0 || at < list.field.data()) continue;
      const std::uint32_t term = number_term(number.bits, number.tag, number.key);
      when_dropped[element] -= term;
      when_moved[element] += number_term(number.bits, number.tag, number.key - key_stride) - term;
    }
    std::uint32_t later = 0;
    for (MissingElement& element : elements) {
      if (static_cast<std::uint16_t>(later + when_dropped[element.index]) == column.gap) ++element.agreeing;
      later += when_moved[element.index];
    }
  }
  std::stable_sort(elements.begin(), elements.end(),
                   [](const MissingElement& a, const MissingElement& b) { return a.agreeing > b.agreeing; });
  return elements;
}

Value without_elements(const FlatState& state, const Field& list, std::size_t first, std::size_t count) {
  const bool is_keyed = list.node().mark == Mark::keyed;
  std::vector<Field> kept;
  std::vector<std::uint64_t> freed_orders;
  std::size_t index = 0;
  for (const Field& element : list.children()) {
    const bool is_dropped = index++ - first < count;
    if (!is_dropped) kept.push_back(element);
    if (is_dropped && is_keyed) freed_orders.push_back(order_of(element).bits());
  }
  Value value{state.value().shape, Buffer(ByteSpan(state.root().data(), list.data()))};
  Buffer& data = value.data;
  data.put(static_cast<std::uint32_t>(kept.size()));
  for (auto run = kept.begin(); run != kept.end();) {
    const auto end =
        std::find_if(run, kept.end(), [&run](const Field& other) { return &other.node() != &run->node(); });
    data.put(static_cast<std::uint32_t>(end - run));
    data.put(static_cast<std::uint32_t>(&run->node() - list.node().children.data()));
    for (; run != end; ++run) {
      const std::size_t at = data.size();
      data.append(run->bytes());
      if (!is_keyed) continue;
      const Field order = order_of(*run);
      const auto freed = std::count_if(freed_orders.begin(), freed_orders.end(),
                                       [&order](std::uint64_t gone) { return gone < order.bits(); });
      store_bytes(data.data() + at + (order.data() - run->data()),
                  static_cast<std::uint32_t>(order.bits()) - static_cast<std::uint32_t>(freed));
    }
  }
  data.append({list.end(), state.root().end()});
  return value;
}

}  // namespace steplog::detail
