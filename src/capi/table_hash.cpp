// Hashing what a table describes. Looking at each member of each struct would cost many times what compiled
// C++ does. So the hash copies whole runs of numbers, and the fingerprints are taken column by column.

#include "capi/table_walk.hpp"

namespace steplog::detail {
namespace {

// Copies `size` bytes, which are at least `width`, in pieces that may overlap.
template <std::size_t width>
void copy_pieces(std::uint8_t* to, const std::uint8_t* from, std::size_t size) {
  for (std::size_t at = 0; width == 16 ? at + width < size : at == 0; at += width)
    std::memcpy(to + at, from + at, width);
  std::memcpy(to + size - width, from + size - width, width);
}

// Calls `use` with the function that copies `size` bytes best.
template <class Use>
void with_copier(std::size_t size, const Use& use) {
  if (size >= 16) return use([](auto... arguments) { copy_pieces<16>(arguments...); });
  if (size >= 8) return use([](auto... arguments) { copy_pieces<8>(arguments...); });
  if (size >= 4) return use([](auto... arguments) { copy_pieces<4>(arguments...); });
  if (size >= 2) return use([](auto... arguments) { copy_pieces<2>(arguments...); });
  use([](std::uint8_t* to, const std::uint8_t* from, std::size_t /*size*/) { *to = *from; });
}

// It reads the original, since reading what was just copied would have to wait for that.
void fold_nans_of_run(std::uint8_t* copy, const std::uint8_t* run, const Table::Step& step) {
  for (const Table::Float& number : step.floats) {
    number.is_double
        ? store_bytes(copy + number.offset, fold_nan(load_bytes<std::uint64_t>(run + number.offset)))
        : store_bytes(copy + number.offset, fold_nan(load_bytes<std::uint32_t>(run + number.offset)));
  }
}

// Copies as many words as there are masks, which are at least four. It takes no branch on a word, since those
// past the end of a list may be unset.
void copy_folding_nans(std::uint8_t* to, const std::uint8_t* from,
                       std::span<const std::uint32_t> float_masks) {
  const auto copy_four = [&](std::size_t first) {
    auto words = load_bytes<std::array<std::uint32_t, 4>>(from + 4 * first);
    for (std::size_t i = 0; i < 4; ++i) {
      const auto magnitude = static_cast<std::int32_t>(words[i] & float_masks[first + i] & 0x7fffffffU);
      const std::uint32_t is_nan = 0 - static_cast<std::uint32_t>(magnitude > 0x7f800000);
      words[i] ^= (words[i] ^ canonical_nan32) & is_nan;
    }
    store_bytes(to + 4 * first, words);
  };
  for (std::size_t first = 0; first + 4 < float_masks.size(); first += 4) copy_four(first);
  copy_four(float_masks.size() - 4);
}

// Tells `plan` of the numbers in the runs, and has it keep the place of each other step.
void describe_table(RowPlan& plan, const Table& table, std::size_t offset) {
  plan.begin_structure();
  for (const TableMember& member : table.members) {
    if (!member.is_hashed()) continue;
    plan.member(member.field.name);
    const std::size_t at = offset + member.field.offset;
    if (!Table::is_inline(member)) {
      plan.keep_place();
    } else if (member.tag == Tag::structure) {
      describe_table(plan, *member.members, at);
    } else {
      member.is_single() ? plan.number(member.tag, at) : plan.array(member.tag, at, member.field.count);
    }
  }
  plan.end_structure();
}

STEPLOG_NOINLINE void describe_rows(RowPlan& plan, const TableRows& rows) {
  describe_table(plan, *rows.table, 0);
  plan.finish(std::max<std::size_t>(rows.stride, 1), rows.table->run_bytes != rows.stride);
}

// Hashes the structs of a table. Without fingerprints, every `place` and `plan` below is null.
template <bool with_fingerprints>
class TableHasher {
 public:
  explicit TableHasher(HashStream& stream) : stream_(stream) {}

  // The first row is at `position`.
  std::uint8_t* add_rows(std::uint8_t* at, const TableRows& rows, Place* place, std::uint32_t position) {
    const Table& table = *rows.table;
    RowPlan* plan = with_fingerprints ? &plan_for(rows, *place) : nullptr;
    constexpr std::size_t min_rows = 16;
    if (rows.count >= min_rows) return add_many_rows(at, rows, plan, position);
    if constexpr (with_fingerprints) plan->add(rows.first, rows.count, position);
    if (!table.is_flat) stream_.check_stack(STEPLOG_FRAME_ADDRESS());
    return add_row_by_row(at, rows, plan, position, true);
  }

  std::uint8_t* add_list(std::uint8_t* at, const TableRows& rows, Place* place, std::uint32_t position) {
    if constexpr (with_fingerprints) add_list_size(*place, position, rows.count);
    if (rows.count == 0) return at;
    return add_rows(at, rows, element_of(place), PlaceCursor::first_position(position));
  }

  STEPLOG_NOINLINE std::uint8_t* add_member(std::uint8_t* at, const TableMember& member, std::uint8_t* base,
                                            Place* place, std::uint32_t position) {
    if (member.is_single()) return add_single(at, member, member.first(base), place, position);
    const std::size_t length = member.length(base);
    std::uint8_t* first = length != 0 ? member.first(base) : nullptr;
    if (member.is_list()) at = add_size(at, length);
    if (member.tag == Tag::structure)
      return add_list(at, {member.members, first, length, member.field.bytes}, place, position);
    if (with_fingerprints && (member.is_list() || member.tag == Tag::text))
      add_list_size(*place, position, length);
    if (length == 0) return at;
    place = element_of(place);
    position = PlaceCursor::first_position(position);
    if (member.tag != Tag::text) return stream_.add_numbers(at, member.tag, first, length, place, position);
    for (std::size_t i = 0; i < length; ++i, position += key_stride)
      at = add_single(at, member, first + i * member.field.bytes, place, position);
    return at;
  }

 private:
  static Place* element_of(Place* list) {
    return with_fingerprints ? PlaceCursor::element_of(list) : nullptr;
  }

  // There is room for a run after it.
  std::uint8_t* add_size(std::uint8_t* at, std::uint64_t size) {
    at = stream_.make_room(at);
    store_bytes(at, size);
    return at + sizeof size;
  }

  static RowPlan& plan_for(const TableRows& rows, Place& place) {
    RowPlan& plan = RowPlan::of(place, rows.table->signature + rows.stride);
    if (plan.is_new()) describe_rows(plan, rows);
    return plan;
  }

  std::uint8_t* add_single(std::uint8_t* at, const TableMember& member, std::uint8_t* value, Place* place,
                           std::uint32_t position) {
    if (member.tag == Tag::structure)
      return add_rows(at, {member.members, value, 1, member.field.bytes}, place, position);
    if (member.tag == Tag::text) return add_text(at, member, value, place, position);
    if constexpr (with_fingerprints) add_number(*place, position, member.tag, value);
    return stream_.add_numbers(at, member.tag, value, 1);
  }

  STEPLOG_NOINLINE std::uint8_t* add_many_rows(std::uint8_t* at, const TableRows& rows, RowPlan* plan,
                                               std::uint32_t position) {
    const Table& table = *rows.table;
    const bool has_floats = !table.is_scannable || (table.floats | table.double_halves) != 0;
    const bool can_scan = table.is_scannable && rows.stride % 4 == 0 && rows.stride <= 4 * max_row_words;
    if (table.is_flat && table.steps.size() == 1 && table.run_bytes == rows.stride &&
        (!has_floats || can_scan)) {
      return stream_.add_rows(
          at, rows.first, rows.count,
          {.bytes = rows.stride, .floats = table.floats, .double_halves = table.double_halves}, plan,
          position);
    }
    stream_.check_stack(STEPLOG_FRAME_ADDRESS());
    const std::size_t chunk_rows =
        std::max<std::size_t>(HashStream::chunk_bytes / std::max(rows.stride, table.run_bytes), 1);
    for (std::size_t first = 0; first < rows.count; first += chunk_rows) {
      const TableRows some{&table, rows.first + first * rows.stride, std::min(chunk_rows, rows.count - first),
                           rows.stride};
      const std::uint32_t here = position + static_cast<std::uint32_t>(first) * key_stride;
      const bool may_hold_nan =
          has_floats && (!can_scan || kernels().may_hold_nan({some.first, some.count, some.stride / 4,
                                                              table.floats, table.double_halves}));
      if constexpr (with_fingerprints) plan->add(some.first, some.count, here, may_hold_nan);
      at = table.is_flat && !may_hold_nan && some.count > 1
               ? add_run_by_run(at, some)
               : add_row_by_row(at, some, plan, here, may_hold_nan);
    }
    return at;
  }

  std::uint8_t* add_run_by_run(std::uint8_t* at, const TableRows& rows) {
    const std::size_t row_bytes = rows.table->run_bytes;
    std::uint8_t* const written = at = stream_.make_room_for(at, rows.count * row_bytes);
    for (const Table::Step& run : rows.table->steps) {
      with_copier(run.size, [to = at, from = rows.first + run.offset, size = run.size, row_bytes,
                             count = rows.count, stride = rows.stride](const auto& copy) {
        for (std::size_t i = 0; i < count; ++i) copy(to + i * row_bytes, from + i * stride, size);
      });
      at += run.size;
    }
    return written + rows.count * row_bytes;
  }

  // Most members that are no numbers are a text, or a short list of flat structs. Those take no call.
  STEPLOG_NOINLINE STEPLOG_FLATTEN std::uint8_t* add_row_by_row(std::uint8_t* at, const TableRows& rows,
                                                                RowPlan* plan, std::uint32_t position,
                                                                bool may_hold_nan) {
    const std::span<const Table::Step> steps = rows.table->steps;
    const std::size_t stride = rows.stride;
    std::uint8_t* row = rows.first;
    for (std::size_t left = rows.count; left != 0; --left, row += stride, position += key_stride) {
      Place* const* places = with_fingerprints ? plan->kept_places() : nullptr;
      for (const Table::Step& step : steps) {
        std::uint8_t* base = row + step.offset;
        if (step.member == nullptr) {
          at = add_run(stream_.make_room(at), step, base, may_hold_nan);
          continue;
        }
        const TableMember& member = *step.member;
        Place* place = with_fingerprints ? *places++ : nullptr;
        if (step.sort == Table::Sort::text) {
          at = add_text(at, member, base + member.field.offset, place, position);
        } else if (!with_fingerprints && step.float_masks.size() >= 4) {
          const std::size_t count = member.length(base);
          at = add_size(at, count);
          copy_folding_nans(at, base + member.field.offset, step.float_masks);
          at += count * member.field.bytes;
        } else if (step.sort == Table::Sort::list_of_words &&
                   member.length(base) * member.field.bytes <= Table::max_run_bytes) {
          at = add_words(at, member, base, place, position);
        } else {
          at = add_member(at, member, base, place, position);
        }
      }
    }
    return at;
  }

  static std::uint8_t* add_run(std::uint8_t* at, const Table::Step& run, const std::uint8_t* from,
                               bool may_hold_nan) {
    const std::size_t size = run.size;
    with_copier(size, [&](const auto& copy) { copy(at, from, size); });
    if (may_hold_nan) fold_nans_of_run(at, from, run);
    return at + size;
  }

  std::uint8_t* add_text(std::uint8_t* at, const TableMember& member, const std::uint8_t* letters,
                         Place* place, std::uint32_t position) {
    const std::string_view text = member.text_at(letters);
    if constexpr (with_fingerprints)
      add_word(*place, position, static_cast<std::uint32_t>(xxh3(text.data(), text.size())));
    const std::size_t room = member.field.bytes;
    if (room > Table::max_small_bytes || member.is_pointer())
      return stream_.add_text(at, text.data(), text.size());
    at = add_size(at, text.size());
    with_copier(room, [&](const auto& copy) { copy(at, letters, room); });
    return at + text.size();
  }

  std::uint8_t* add_words(std::uint8_t* at, const TableMember& member, std::uint8_t* base, Place* place,
                          std::uint32_t position) {
    const std::size_t count = member.length(base);
    at = add_size(at, count);
    if constexpr (with_fingerprints) add_list_size(*place, position, count);
    if (count == 0) return at;
    const TableRows rows{member.members, member.first(base), count, member.field.bytes};
    const RowPlan* plan = with_fingerprints ? &plan_for(rows, *element_of(place)) : nullptr;
    const std::size_t words = rows.stride / 4;
    const std::uint64_t floats = rows.table->floats;
    position = PlaceCursor::first_position(position);
    for (const std::uint8_t *from = rows.first, *end = from + count * rows.stride; from != end;
         position += key_stride) {
      for (std::size_t i = 0; i < words; ++i, from += 4, at += 4) {
        const auto bits = load_bytes<std::uint32_t>(from);
        const std::uint32_t word = (floats >> i & 1U) != 0 ? fold_nan(bits) : bits;
        store_bytes(at, word);
        if constexpr (with_fingerprints) add_word(plan->place_of_number(i), position, word);
      }
    }
    return at;
  }

  HashStream& stream_;
};

}  // namespace

void save_member(Hasher& ar, const TableMember& member, std::uint8_t* base) {
  ar.resume(TableHasher<false>(ar.stream()).add_member(ar.at(), member, base, nullptr, 0));
}

void save_member(FieldHasher& ar, const TableMember& member, std::uint8_t* base) {
  ar.resume(TableHasher<true>(ar.stream())
                .add_member(ar.at(), member, base, ar.cursor().place, ar.cursor().position));
}

void save_struct(Hasher& ar, const Table& table, std::uint8_t* base) {
  ar.resume(TableHasher<false>(ar.stream()).add_rows(ar.at(), {&table, base, 1, 0}, nullptr, 0));
}

void save_struct(FieldHasher& ar, const Table& table, std::uint8_t* base) {
  ar.resume(TableHasher<true>(ar.stream())
                .add_rows(ar.at(), {&table, base, 1, 0}, ar.cursor().place, ar.cursor().position));
}

void save_rows(Hasher& ar, const TableRows& rows) {
  ar.resume(TableHasher<false>(ar.stream()).add_list(ar.at(), rows, nullptr, 0));
}

void save_rows(FieldHasher& ar, const TableRows& rows) {
  ar.resume(TableHasher<true>(ar.stream()).add_list(ar.at(), rows, ar.cursor().place, ar.cursor().position));
}

}  // namespace steplog::detail
