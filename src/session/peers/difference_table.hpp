#pragma once

#include <vector>

#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

/// A set of any size, folded into a few cells, from which the difference between two nearly equal sets can be
/// read. This is known as an invertible Bloom lookup table.
///
/// Each item is XORed into four cells. When two tables are XORed, the items that both sets have cancel. A
/// cell that is then left with a single item shows that by its check, and taking that item out frees other
/// cells in turn. This works until the items that differ number about two thirds of the cells.
class DifferenceTable {
 public:
  struct Item {
    std::uint32_t key;
    std::uint64_t value;
  };
  static constexpr std::size_t cell_bytes = 16;

  /// `cells` must be a multiple of 4.
  explicit DifferenceTable(std::size_t cells) : cells_(cells) {}

  /// Adds an item, or takes it out again.
  void toggle(Item item);
  /// Toggles all the items of a table of the same size.
  void toggle_all(const DifferenceTable& other);
  /// Takes out as many items as can be read, and returns them.
  std::vector<Item> take_items();
  [[nodiscard]] bool empty() const;

  void write(Buffer& out) const;
  /// Throws `Errc::damaged` if there are too few bytes.
  void read(ByteReader& in);

 private:
  struct Cell {
    std::uint32_t key = 0;
    std::uint32_t check = 0;
    std::uint64_t value = 0;

    void toggle(const Cell& other) { *this = {key ^ other.key, check ^ other.check, value ^ other.value}; }
  };

  std::vector<Cell> cells_;
};

}  // namespace steplog::detail
