#pragma once

#include <cstdint>
#include <string_view>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/value/tag.hpp"

// How a walk of the live state finds the fingerprint that a value counts towards, without reading a name.
//
// A place is one member of one structure, however many elements have that structure. Each place links to the
// member that came next the last time, so a walk only has to check that the address of the next name is still
// the same. The places belong to a PlaceTree, which makes them as they are first met.
//
// A walk does not mix its words either. Each element that it enters takes the next row of a batch, and each
// value within that element only stores its word in that row of its own place. Vector code mixes a full
// batch.
namespace steplog::detail {

struct Place;
class RowPlan;

struct Link {
  /// The first guess, which is never null.
  Place* to;
  Place* from;
};

/// A list that is being walked.
struct OpenList {
  Place* place;
  std::uint32_t position;
  std::uint32_t row;
  std::uint32_t next_position;
};

struct Place {
  /// The address of its name. It is 0 if that name may change, so that the guess always fails.
  std::uintptr_t key;
  /// The part of a fingerprint's key that comes from the path.
  std::uint32_t salt;
  /// For an element or an alternative, how many rows of its batch are taken.
  std::uint32_t rows_taken;
  Link next_member;
  Link first_member;
  Tally tally;
  // These are null until they are needed.
  Place* size;
  Place* element;
  /// For the element of a map, the place of its key.
  Place* map_key;
  Link* alternatives;
  RowPlan* rows;
  /// For an alternative, the word of its label.
  std::uint32_t label;
  /// For the items that follow a size tag, how far the walk has come.
  OpenList items;
  std::size_t item_count;
};

inline constexpr std::uint32_t null_word = 0x6c6c756eU;
/// Stands for the name of a member that has none.
inline constexpr std::uintptr_t unnamed_key = 1;
inline constexpr unsigned alternative_link_bits = 4;

constexpr std::size_t alternative_link_of(std::uint64_t key) {
  return static_cast<std::size_t>(key * 0x9e3779b97f4a7c15U >> (64 - alternative_link_bits));
}

// These find or make a place when the guess has failed. They throw `Errc::limit` if it lies too deep.

Place* find_member(Link& link, std::uintptr_t key);
/// For a structure whose names are data, and never come twice.
Place* find_keyed_member(Place& structure, std::string_view name);
Place* add_size(Place& list);
Place* add_element(Place& list);
Place* add_map_key(Place& element);
/// An empty `label` stands for `key` less 1, in decimal.
Place* find_alternative(Place& choice, std::uintptr_t key, std::string_view label);

/// Mixes the words of all places whose rows are those of `owner`, and frees those rows.
void mix_batch(Place& owner);

/// These two mix a word at once, for code that has no row.
inline void add_word(Place& place, std::uint32_t position, std::uint32_t word) {
  place.tally.sum += mix32(word ^ (place.salt + position));
}
inline void add_list_size(Place& list, std::uint32_t position, std::size_t count) {
  add_word(list.size != nullptr ? *list.size : *add_size(list), position, static_cast<std::uint32_t>(count));
}

/// Adds an integer that is an element of a list. Neighbors of one `form` make a single word together.
void add_to_run(Place& element, std::uint32_t position, std::uint64_t form, std::uint64_t bits,
                std::size_t width);

/// Says where a walk is, and adds each value to its place. docs/format.md defines the sums.
///
/// It is copied freely and its address is never taken, so that the compiler can keep it in registers.
struct PlaceCursor {
  Place* place;
  std::uint32_t position = 0;
  std::uint32_t row = 0;
  /// Not 0 if the value that comes next is directly an element of a list. It then sums up that value's
  /// tokens.
  std::uint64_t form = 0;
  /// Where the next member is looked for.
  Link* link = nullptr;

  using List = OpenList;

  static constexpr std::uint32_t first_position(std::uint32_t of_list) { return mix32(of_list + 1); }

  STEPLOG_INLINE void add(Place* to, std::uint32_t word) const {
    to->tally.words[row] = word ^ (to->salt + position);
  }

  /// `bits` is as the hash takes the number in.
  template <class Bits>
  STEPLOG_INLINE void add_number(Tag tag, Bits bits) const {
    if (!is_float(tag) && form != 0)
      return add_to_run(*place, position, form * 31 + static_cast<std::uint8_t>(tag), bits, sizeof bits);
    add_bits(place, bits);
  }
  template <class Bits>
  STEPLOG_INLINE void add_bits(Place* to, Bits bits) const {
    add(to, static_cast<std::uint32_t>(bits));
    if constexpr (sizeof bits == 8)
      add_word(*to, position + upper_half_key, static_cast<std::uint32_t>(bits >> 32U));
  }
  STEPLOG_INLINE void take_row() {
    if (place->rows_taken == batch_rows) [[unlikely]]
      mix_batch(*place);
    row = place->rows_taken++;
  }
  STEPLOG_INLINE void add_token(std::uint64_t token) {
    if (form != 0) form = (form * 0x9e3779b97f4a7c15U + token) | 1U;
  }

  /// Returns what `leave_structure` needs.
  STEPLOG_INLINE Link* enter_structure() {
    Link* outer = link;
    link = &place->first_member;
    return outer;
  }
  STEPLOG_INLINE void leave_structure(Link* outer) { link = outer; }
  STEPLOG_INLINE void to_member(std::uintptr_t key) {
    place = link->to;
    if (place->key != key) [[unlikely]]
      place = find_member(*link, key);
    link = &place->next_member;
    form = 0;
  }

  /// Does the same in a structure whose names are data. `key` is not 0, and no other name has it.
  STEPLOG_INLINE void to_keyed_member(Place& structure, std::string_view name, std::uintptr_t key) {
    if (link->to->key != key) [[unlikely]] {
      link->to = find_keyed_member(structure, name);
      link->to->key = key;
    }
    to_member(key);
  }

  STEPLOG_INLINE void add_size(Place* list, std::size_t count) const {
    Place* size = list->size;
    if (size == nullptr) [[unlikely]]
      size = detail::add_size(*list);
    add(size, static_cast<std::uint32_t>(count));
  }
  STEPLOG_INLINE static Place* element_of(Place* list) {
    if (list->element == nullptr) [[unlikely]]
      return add_element(*list);
    return list->element;
  }
  [[nodiscard]] STEPLOG_INLINE List enter_list() const {
    return {place, position, row, first_position(position)};
  }
  STEPLOG_INLINE void to_element(List& list) {
    place = element_of(list.place);
    take_row();
    to_element(list, place, row);
  }
  STEPLOG_INLINE void to_element(List& list, Place* element, std::uint32_t taken_row) {
    place = element;
    row = taken_row;
    position = list.next_position;
    list.next_position += key_stride;
    form = 1;
  }
  STEPLOG_INLINE void leave_array(const List& list) {
    position = list.position;
    row = list.row;
  }
  STEPLOG_INLINE void leave_list(const List& list, std::size_t count) {
    leave_array(list);
    add_size(list.place, count);
  }

  /// Returns what `to_map_value` needs.
  STEPLOG_INLINE Place* to_map_key() {
    Place* element = place;
    place = element->map_key;
    if (place == nullptr) [[unlikely]]
      place = add_map_key(*element);
    form = 0;
    return element;
  }
  STEPLOG_INLINE void to_map_value(Place* element) {
    place = element;
    form = 0;
  }

  /// Returns the row to go on with after the alternative.
  STEPLOG_INLINE std::uint32_t to_alternative(std::uintptr_t key, std::string_view label) {
    const Link* links = place->alternatives;
    Place* guess = links != nullptr ? links[alternative_link_of(key)].to : nullptr;
    if (guess == nullptr || guess->key != key) [[unlikely]]
      guess = find_alternative(*place, key, label);
    add(place, guess->label);
    const std::uint32_t outer_row = row;
    place = guess;
    take_row();
    form = 0;
    return outer_row;
  }
};

}  // namespace steplog::detail
