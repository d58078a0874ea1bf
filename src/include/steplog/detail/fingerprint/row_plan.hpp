#pragma once

#include <vector>

#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/fingerprint/places.hpp"

namespace steplog::detail {

/// Takes the fingerprints of many rows that have one layout, column by column and with vector code.
///
/// It learns the layout from the events of one row, and is then kept with the place of the list's elements.
class RowPlan {
 public:
  /// Returns the plan of `element` for rows with this signature. While `is_new` is true, the caller must
  /// describe a row and call `finish`.
  static RowPlan& of(Place& element, std::uint64_t signature) {
    RowPlan* first = element.rows;
    return first != nullptr && first->signature_ == signature && !first->is_new() ? *first
                                                                                  : find(element, signature);
  }
  /// Whether it has so many that the signatures of its rows are not worth keeping.
  static bool has_too_many(const Place& element);

  RowPlan(Place& element, std::uint64_t signature)
      : signature_(signature), cursor_{.place = &element, .form = 1} {}

  [[nodiscard]] bool is_new() const { return stride_ == 0; }
  /// False if the rows must be walked one by one after all.
  [[nodiscard]] bool is_usable() const { return is_usable_; }

  // The events of one row. `offset` is where the numbers lie in it.
  void begin_structure();
  void end_structure();
  /// `name` is null for a member that has none.
  void member(const char* name);
  void begin_map_key();
  void begin_map_value();
  void number(Tag tag, std::size_t offset);
  void array(Tag tag, std::size_t offset, std::size_t count);
  void refuse() { is_usable_ = false; }
  /// `has_gaps` says that a row holds other bytes too, such as padding.
  void finish(std::size_t stride, bool has_gaps);
  /// Whether the name of the last member is sure to stay what it is.
  [[nodiscard]] bool has_constant_name() const { return cursor_.place->key != 0; }
  /// Remembers the place of the last member, which the caller will add itself.
  void keep_place() { kept_places_.push_back(cursor_.place); }
  /// The place of the number that was described after `index` others.
  [[nodiscard]] Place& place_of_number(std::size_t index) const { return *cells_[index].place; }
  [[nodiscard]] Place* const* kept_places() const { return kept_places_.data(); }

  /// Adds `count` rows, of which the first is at `position`. It is faster if they are known to hold no NaN to
  /// fold.
  void add(const std::uint8_t* rows, std::size_t count, std::uint32_t position, bool may_hold_nan = true);
  /// Says that a walk has ended.
  void rewind();

 private:
  struct Cell {
    Place* place;
    std::size_t offset;
    Tag tag;
    /// For an array of numbers, their count. `place` is then that of its elements.
    std::size_t count;
  };
  /// Some rows as they were on the last walk, with what each cell added for them.
  struct Remembered {
    Buffer rows;
    std::vector<std::uint32_t> sums;
    std::uint32_t position = 0;
    unsigned walks_to_skip = 0;
  };

  static RowPlan& find(Place& element, std::uint64_t signature);
  [[nodiscard]] static std::uint32_t sum_of(const Cell& cell, const std::uint8_t* row,
                                            std::uint32_t position);
  void sum_columns(const std::uint8_t* rows, std::size_t count, std::uint32_t position,
                   std::uint32_t* sums) const;
  bool sum_words(const std::uint8_t* rows, std::size_t count, std::uint32_t position,
                 std::uint32_t* sums) const;
  bool sum_changes(Remembered& last, const std::uint8_t* rows) const;
  const std::uint32_t* sum_with_memory(const std::uint8_t* rows, std::size_t count, std::uint32_t position);

  std::uint64_t signature_;
  /// Another plan of the same place.
  RowPlan* other_ = nullptr;
  PlaceCursor cursor_;
  std::vector<Link*> outer_links_;
  Place* map_element_ = nullptr;
  bool is_usable_ = true;
  /// The row is a single integer, and so part of a run.
  bool is_integer_ = false;
  /// Enough of the row is whole 32-bit words for the fastest kernel.
  bool takes_words_ = false;
  bool remembers_ = false;
  /// Of the rows that are being added.
  bool may_hold_nan_ = true;
  std::size_t stride_ = 0;
  std::vector<Cell> cells_;
  std::vector<Place*> kept_places_;
  std::vector<std::uint32_t> sums_;
  std::vector<Remembered> remembered_;
  std::size_t next_remembered_ = 0;
};

void add_number(Place& place, std::uint32_t position, Tag tag, const void* number);
/// Adds an array of numbers to the place of its elements.
void add_number_array(Place& element, std::uint32_t position, Tag tag, const void* numbers,
                      std::size_t count);

}  // namespace steplog::detail
