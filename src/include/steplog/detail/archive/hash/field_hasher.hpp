#pragma once

#include "steplog/detail/archive/hash/hasher.hpp"

namespace steplog::detail {

/// The archive that takes the hash and the fingerprints in one walk. The fingerprints are those that a
/// Fingerprinter would take from the encoded value.
class FieldHasher : public HashingSaver<FieldHasher> {
 public:
  STEPLOG_INLINE FieldHasher(HashStream& stream, std::uint8_t* at, const PlaceCursor& cursor,
                             Place* items = nullptr)
      : HashingSaver(stream, at), items_(items), cursor_(cursor) {}

  [[nodiscard]] STEPLOG_INLINE FieldHasher copy() const { return {stream(), at(), cursor_, items_}; }
  STEPLOG_INLINE void take_back(const FieldHasher& copy) {
    resume(copy.at());
    cursor_ = copy.cursor_;
    items_ = copy.items_;
  }

  /// Walks the members that are still put off, and returns the hash. `root` is where the walk began. It gives
  /// up if there are such members and the root is no structure, because all its paths are then other ones.
  std::optional<std::uint64_t> finish(Place& root);

  using Apart = std::uint8_t* (*)(HashStream& stream, std::uint8_t* at, const void* object, Place* place,
                                  std::uint64_t position_and_row, std::uint64_t form);
  STEPLOG_INLINE FieldHasher(HashStream& stream, std::uint8_t* at, Place* place,
                             std::uint64_t position_and_row, std::uint64_t form)
      : FieldHasher(stream, at,
                    {place, static_cast<std::uint32_t>(position_and_row),
                     static_cast<std::uint32_t>(position_and_row >> 32U), form}) {}
  STEPLOG_INLINE void call_apart(Apart function, const void* object) {
    resume(function(stream(), at(), object, cursor_.place,
                    cursor_.position | std::uint64_t{cursor_.row} << 32U, cursor_.form));
  }

  PlaceCursor& cursor() { return cursor_; }

  STEPLOG_INLINE void on_name(const char* name) {
    close_items();
    cursor_.to_member(reinterpret_cast<std::uintptr_t>(name));
  }
  template <class Walk>
  STEPLOG_INLINE void on_unnamed(const Walk& walk) {
    if (items_ != nullptr) {
      ++items_->item_count;
      cursor_.to_element(items_->items);
    } else {
      cursor_.to_member(unnamed_key);
    }
    walk();
  }
  template <class Walk>
  STEPLOG_INLINE void on_unhashed(const Walk& /*walk*/) {
    close_items();
  }
  STEPLOG_INLINE void on_token(Tag tag) { cursor_.add_token(static_cast<std::uint8_t>(tag)); }
  STEPLOG_INLINE void on_version(Tag tag, std::uint32_t (*version)()) {
    tag == Tag::version ? close_items() : cursor_.add_token(std::uint64_t{version()} << 8U);
  }
  /// The unnamed members from here on are the elements of a list, as in an Encoder.
  STEPLOG_INLINE void on_size_tag(std::uint64_t size) {
    on_name("size");
    on_number(size);
    on_name("items");
    items_ = cursor_.place;
    items_->items = cursor_.enter_list();
    items_->item_count = 0;
  }

  struct Structure {
    Link* outer_link;
    Place* outer_items;
  };
  STEPLOG_INLINE Structure begin_structure() {
    const Structure structure{cursor_.enter_structure(), items_};
    items_ = nullptr;
    return structure;
  }
  STEPLOG_INLINE void end_structure(const Structure& structure) {
    close_items();
    cursor_.leave_structure(structure.outer_link);
    items_ = structure.outer_items;
  }

  template <class T>
  STEPLOG_INLINE void on_number(const T& number) {
    const auto bits = canonical_bits(number);
    put(bits);
    cursor_.add_number(tag_of<T>(), bits);
  }
  template <class Bits>
  STEPLOG_INLINE bool try_named_number(const char* name, Bits bits) {
    Place* place = cursor_.link->to;
    if (place->key != reinterpret_cast<std::uintptr_t>(name) || !HashingSaver::try_named_number(name, bits))
        [[unlikely]]
      return false;
    cursor_.link = &place->next_member;
    cursor_.add_bits(place, bits);
    return true;
  }
  STEPLOG_INLINE bool try_name(const char* name) {
    if (cursor_.link->to->key != reinterpret_cast<std::uintptr_t>(name)) return false;
    cursor_.to_member(reinterpret_cast<std::uintptr_t>(name));
    return true;
  }
  STEPLOG_INLINE bool try_element(PlaceCursor::List& list, bool is_marked) {
    Place* element = list.place->element;
    if (element == nullptr || element->rows_taken == batch_rows ||
        !HashingSaver::try_element(list, is_marked))
      return false;
    cursor_.to_element(list, element, element->rows_taken++);
    return true;
  }
  STEPLOG_INLINE void end_plain_structure(const Structure& structure) {
    cursor_.leave_structure(structure.outer_link);
  }
  [[nodiscard]] bool has_open_items() const { return items_ != nullptr; }
  STEPLOG_INLINE void on_text(std::string_view text) {
    put_text(text);
    cursor_.add(cursor_.place, static_cast<std::uint32_t>(xxh3(text.data(), text.size())));
  }
  template <class T>
  STEPLOG_INLINE void on_array(const T* numbers, std::size_t count) {
    if (std::is_integral_v<T> || count * sizeof(T) > max_inline_bytes)
      return on_number_array(tag_of<T>(), numbers, count);
    PlaceCursor::List list = cursor_.enter_list();
    for (std::size_t i = 0; i < count; ++i) {
      cursor_.to_element(list);
      on_number(numbers[i]);
    }
    cursor_.leave_array(list);
  }
  STEPLOG_INLINE void on_number_array(Tag tag, const void* numbers, std::size_t count) {
    resume(stream().add_numbers(at(), tag, numbers, count, PlaceCursor::element_of(cursor_.place),
                                PlaceCursor::first_position(cursor_.position)));
  }
  STEPLOG_INLINE void on_number_list(Tag tag, const void* numbers, std::size_t count) {
    cursor_.add_size(cursor_.place, count);
    if (count != 0) on_number_array(tag, numbers, count);
  }

  STEPLOG_INLINE PlaceCursor::List begin_list(Tag /*tag*/) { return cursor_.enter_list(); }
  STEPLOG_INLINE void begin_element(PlaceCursor::List& list) {
    make_room();
    cursor_.to_element(list);
  }
  STEPLOG_INLINE void end_list(const PlaceCursor::List& list, std::size_t count) {
    cursor_.leave_list(list, count);
    resume(at());
  }
  STEPLOG_INLINE Place* begin_map_key() { return cursor_.to_map_key(); }
  STEPLOG_INLINE void begin_map_value(Place* element) { cursor_.to_map_value(element); }
  STEPLOG_INLINE void end_map_entry(Place* /*element*/) {}

  template <class T>
  STEPLOG_INLINE void on_rows(const T* rows, std::size_t count) {
    if constexpr (PlainNumber<T>) {
      on_number_list(tag_of_plain<T>(), rows, count);
    } else if (is_short_list<T>(count)) {
      if constexpr (IsSmallRow<T>) {
        each_row(std::span(rows, count));
      } else {
        cursor_.add_size(cursor_.place, 0);
      }
    } else {
      const std::span<const T> all(rows, count);
      apart<&FieldHasher::walk_rows<T>, !MayBeRow<T>>(&all);
    }
  }
  template <class Entries>
  STEPLOG_INLINE void on_entries(const Entries& entries) {
    if constexpr (Entries::may_be_rows) {
      if (entries.size() >= min_bulk_rows && in_bulk(entries)) return;
    }
    each_row(entries, Tag::map);
  }

  STEPLOG_INLINE void on_null() {
    put(std::uint8_t{0});
    cursor_.add(cursor_.place, null_word);
  }
  STEPLOG_INLINE void on_same_as(std::uint32_t number) {
    put(std::uint8_t{2});
    put(number);
    cursor_.add(cursor_.place, number);
  }
  STEPLOG_INLINE std::uint32_t begin_derived(const char* name) {
    put_derived(name);
    return cursor_.to_alternative(reinterpret_cast<std::uintptr_t>(name), name);
  }
  STEPLOG_INLINE std::uint32_t begin_alternative(std::uint32_t index, std::string_view label) {
    put(index);
    return cursor_.to_alternative(
        static_cast<std::uintptr_t>(label.empty() ? std::uint64_t{index} + 1
                                                  : xxh3(label.data(), label.size())),
        label);
  }
  STEPLOG_INLINE void end_choice(std::uint32_t outer_row) { cursor_.row = outer_row; }
  void serializeDeferments();

  struct BulkRows {
    const void* rows;
    std::size_t count;
    RowLayout layout{};
    /// Where the rows lie side by side, if they do.
    const void* memory = nullptr;
    void (*describe)(const void* rows, RowPlan& plan) = nullptr;
    /// Writes the canonical bytes of some rows.
    std::uint8_t* (*write)(HashStream& stream, std::uint8_t* at, const void* rows, std::size_t first,
                           std::size_t count) = nullptr;
  };
  /// Returns null, having written nothing, if the rows must be walked one by one after all.
  static std::uint8_t* add_in_bulk(HashStream& stream, std::uint8_t* at, const BulkRows& bulk, Place& list,
                                   std::uint32_t position);

 private:
  STEPLOG_INLINE void close_items() {
    if (items_ == nullptr) return;
    cursor_.leave_list(items_->items, items_->item_count);
    items_ = nullptr;
  }
  void walk_deferments();

  template <class T>
  static void walk_rows(FieldHasher& ar, const void* object) {
    const auto rows = *static_cast<const std::span<const T>*>(object);
    if constexpr (MayBeRow<T>) {
      if (rows.size() >= min_bulk_rows && ar.in_bulk(rows)) return;
    }
    ar.each_row(rows);
  }

  /// Takes the rows with vector code, and returns true, if they all have one flat layout.
  template <class Rows>
  STEPLOG_INLINE bool in_bulk(Rows rows) {
    std::uint8_t* end = try_in_bulk(stream(), at(), rows, *cursor_.place, cursor_.position);
    if (end != nullptr) resume(end);
    return end != nullptr;
  }

  template <class Rows>
  STEPLOG_NOINLINE static std::uint8_t* try_in_bulk(HashStream& stream, std::uint8_t* at, Rows rows,
                                                    Place& list, std::uint32_t position) {
    BulkRows bulk{&rows, rows.size()};
    bulk.describe = [](const void* all, RowPlan& plan) {
      plan.finish(RowInspector(&plan).inspect((*static_cast<const Rows*>(all))[0]).bytes, false);
    };
    bulk.write = [](HashStream& to, std::uint8_t* from, const void* all, std::size_t first,
                    std::size_t count) {
      const Rows some = static_cast<const Rows*>(all)->subspan(first, count);
      if constexpr (requires { some.data(); }) {
        return Hasher::run_apart<&Hasher::walk_rows<typename Rows::value_type>, false>(to, from, &some);
      } else {
        return Hasher::run_apart<&Hasher::walk_entries<Rows>, false>(to, from, &some);
      }
    };
    if constexpr (requires { rows.data(); }) {
      bulk.layout = inspect_rows(rows.data(), rows.size());
      bulk.memory = rows.data();
    } else {
      bulk.layout = inspect_entries(rows);
    }
    return add_in_bulk(stream, at, bulk, list, position);
  }

  /// The place of the list that follows a size tag, while that is open.
  Place* items_;
  PlaceCursor cursor_;
};

}  // namespace steplog::detail
