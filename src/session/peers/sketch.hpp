#pragma once

#include <array>

#include "session/peers/difference_table.hpp"
#include "steplog/peer.hpp"

namespace steplog::detail {

/// A summary of fixed size of one step's state and input. Two games that have each other's can name the
/// fields that differ, with both values, however large the state is.
///
/// One table has each field that is outside any list, and a sum for each column of a list. The next has all
/// the fields within lists. The last three have one in 8, 64 and 512 of the elements and of the other fields.
/// So where too many differ for the first two, a later one still gives some examples.
struct Sketch {
  static constexpr std::size_t column_cells = 128;
  static constexpr std::size_t element_cells = 48;
  static constexpr std::size_t samples = 4;
  static constexpr std::size_t bytes = (column_cells + samples * element_cells) * DifferenceTable::cell_bytes;

  DifferenceTable columns{column_cells};
  std::vector<DifferenceTable> elements{samples, DifferenceTable(element_cells)};
};

/// `input` may be empty. This and the next throw `Errc::limit` for a value whose shape is too large.
Sketch make_sketch(const Value& state, const Value& input);

struct SketchDifferences {
  std::vector<Desync::Field> fields;
  /// Whether those are all that differ.
  bool is_complete = true;
};

/// `own` must be the sketch of `state` and `input`. `peers` may be anything.
SketchDifferences compare_sketches(const Sketch& own, Sketch peers, const Value& state, const Value& input);

}  // namespace steplog::detail
