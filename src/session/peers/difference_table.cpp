#include "session/peers/difference_table.hpp"

#include <algorithm>

#include "base/mix.hpp"

namespace steplog::detail {
namespace {

// The upper half is the item's check, and each byte of the lower half chooses one of its cells.
std::uint64_t digest_of_item(DifferenceTable::Item item) {
  return mix64(mix64(item.key + 0x9e3779b97f4a7c15U) ^ item.value);
}
std::uint32_t check_in(std::uint64_t digest) { return static_cast<std::uint32_t>(digest >> 32U); }

}  // namespace

void DifferenceTable::toggle(Item item) {
  const std::uint64_t digest = digest_of_item(item);
  const std::size_t quarter = cells_.size() / 4;
  for (std::size_t i = 0; i < 4; ++i) {
    const auto byte = static_cast<std::size_t>((digest >> (8 * i)) & 0xffU);
    cells_[i * quarter + byte * quarter / 256].toggle({item.key, check_in(digest), item.value});
  }
}

void DifferenceTable::toggle_all(const DifferenceTable& other) {
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].toggle(other.cells_[i]);
}

// An honest table has fewer items to read than cells. A stranger's could go round in a circle.
std::vector<DifferenceTable::Item> DifferenceTable::take_items() {
  std::vector<Item> items;
  while (items.size() < cells_.size()) {
    const auto single = std::find_if(cells_.begin(), cells_.end(), [](const Cell& cell) {
      return cell.check == check_in(digest_of_item({cell.key, cell.value}));
    });
    if (single == cells_.end()) break;
    toggle(items.emplace_back(Item{single->key, single->value}));
  }
  return items;
}

bool DifferenceTable::empty() const {
  return std::all_of(cells_.begin(), cells_.end(),
                     [](const Cell& cell) { return (cell.key | cell.check | cell.value) == 0; });
}

void DifferenceTable::write(Buffer& out) const {
  for (const Cell& cell : cells_) {
    out.put(cell.key);
    out.put(cell.check);
    out.put(cell.value);
  }
}

void DifferenceTable::read(ByteReader& in) {
  for (Cell& cell : cells_)
    cell = {in.get<std::uint32_t>(), in.get<std::uint32_t>(), in.get<std::uint64_t>()};
}

}  // namespace steplog::detail
