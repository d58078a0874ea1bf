#include "steplog/detail/fingerprint/row_plan.hpp"

#include <algorithm>

#include "fingerprint/place_tree.hpp"

namespace steplog::detail {
namespace {

// With fewer rows than this, setting a kernel up costs more than it saves.
constexpr std::size_t min_kernel_rows = 16;

std::uint32_t sum_of_number(Tag tag, const std::uint8_t* at, std::uint32_t key) {
  switch (tag) {
    case Tag::u16:
    case Tag::i16: return mix32(load_bytes<std::uint16_t>(at) ^ key);
    case Tag::u32:
    case Tag::i32: return mix32(load_bytes<std::uint32_t>(at) ^ key);
    case Tag::f32: return mix32(fold_nan(load_bytes<std::uint32_t>(at)) ^ key);
    case Tag::u64:
    case Tag::i64:
    case Tag::f64: {
      const std::uint64_t bits =
          tag == Tag::f64 ? fold_nan(load_bytes<std::uint64_t>(at)) : load_bytes<std::uint64_t>(at);
      return mix32(static_cast<std::uint32_t>(bits) ^ key) +
             mix32(static_cast<std::uint32_t>(bits >> 32U) ^ (key + upper_half_key));
    }
    default: return mix32(*at ^ key);
  }
}

std::uint32_t sum_of_column(Tag tag, const std::uint8_t* first, std::size_t count, std::size_t stride,
                            std::uint32_t key) {
  if (count >= min_kernel_rows)
    return kernels().fingerprint_column({first, count, stride, width_of(tag), is_float(tag)}, key);
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < count; ++i, key += key_stride)
    sum += sum_of_number(tag, first + i * stride, key);
  return sum;
}

std::uint32_t sum_of_array(Tag tag, const std::uint8_t* numbers, std::size_t count, std::uint32_t key) {
  if (is_float(tag)) return sum_of_column(tag, numbers, count, width_of(tag), key);
  return mix32(static_cast<std::uint32_t>(xxh3(numbers, count * width_of(tag))) ^ key);
}

}  // namespace

void add_number_array(Place& element, std::uint32_t position, Tag tag, const void* numbers,
                      std::size_t count) {
  element.tally.sum +=
      sum_of_array(tag, static_cast<const std::uint8_t*>(numbers), count, element.salt + position);
}

void add_number(Place& place, std::uint32_t position, Tag tag, const void* number) {
  place.tally.sum += sum_of_number(tag, static_cast<const std::uint8_t*>(number), place.salt + position);
}

bool RowPlan::has_too_many(const Place& element) {
  constexpr unsigned max_plans = 16;
  unsigned plans = 0;
  for (const RowPlan* plan = element.rows; plan != nullptr; plan = plan->other_) ++plans;
  return plans >= max_plans;
}

RowPlan& RowPlan::find(Place& element, std::uint64_t signature) {
  RowPlan** link = &element.rows;
  while (*link != nullptr && (*link)->signature_ != signature) link = &(*link)->other_;
  if (*link == nullptr) {
    *link = &PlaceTree::of(element).add_plan(element, signature);
  } else if ((*link)->is_new()) {
    // An exception has cut its description short.
    RowPlan* other = (*link)->other_;
    **link = RowPlan(element, signature);
    (*link)->other_ = other;
  }
  return **link;
}

void RowPlan::begin_structure() { outer_links_.push_back(cursor_.enter_structure()); }

void RowPlan::end_structure() {
  cursor_.leave_structure(outer_links_.back());
  outer_links_.pop_back();
}

void RowPlan::member(const char* name) {
  cursor_.to_member(name != nullptr ? reinterpret_cast<std::uintptr_t>(name) : unnamed_key);
}

void RowPlan::begin_map_key() { map_element_ = cursor_.to_map_key(); }

void RowPlan::begin_map_value() { cursor_.to_map_value(map_element_); }

void RowPlan::number(Tag tag, std::size_t offset) {
  is_integer_ = cursor_.form != 0 && !is_float(tag);
  cells_.push_back({cursor_.place, offset, tag, 0});
}

void RowPlan::array(Tag tag, std::size_t offset, std::size_t count) {
  cells_.push_back({PlaceCursor::element_of(cursor_.place), offset, tag, count});
}

void RowPlan::finish(std::size_t stride, bool has_gaps) {
  stride_ = stride;
  sums_.resize(cells_.size());
  const auto is_word = [](const Cell& cell) { return cell.count == 0 && width_of(cell.tag) >= 4; };
  std::size_t word_bytes = 0;
  bool words_are_aligned = stride % 4 == 0 && stride <= 4 * max_row_words;
  for (const Cell& cell : cells_) {
    if (!is_word(cell)) continue;
    word_bytes += width_of(cell.tag);
    words_are_aligned = words_are_aligned && cell.offset % 4 == 0;
  }
  takes_words_ = words_are_aligned && 2 * word_bytes >= stride;
  // Comparing rows costs about as much as the kernel for words, but much less than the others.
  remembers_ = !has_gaps && !(takes_words_ && word_bytes == stride);
}

void RowPlan::rewind() {
  remembered_.resize(next_remembered_);
  next_remembered_ = 0;
}

std::uint32_t RowPlan::sum_of(const Cell& cell, const std::uint8_t* row, std::uint32_t position) {
  const std::uint32_t salt = cell.place->salt;
  if (cell.count == 0) return sum_of_number(cell.tag, row + cell.offset, salt + position);
  return sum_of_array(cell.tag, row + cell.offset, cell.count, salt + PlaceCursor::first_position(position));
}

// Sets the sums of the cells that are whole words. The kernel sees a double as two words and cannot fold its
// NaNs, so this returns false if there may be one.
bool RowPlan::sum_words(const std::uint8_t* rows, std::size_t count, std::uint32_t position,
                        std::uint32_t* sums) const {
  WordRows words{rows, count, stride_ / 4, 0, 0};
  std::array<std::uint32_t, max_row_words> keys{};
  for (const Cell& cell : cells_) {
    if (cell.count != 0 || width_of(cell.tag) < 4) continue;
    const std::size_t word = cell.offset / 4;
    keys[word] = cell.place->salt + position;
    if (width_of(cell.tag) == 8) keys[word + 1] = keys[word] + upper_half_key;
    if (!may_hold_nan_) continue;
    if (cell.tag == Tag::f32) words.floats |= std::uint64_t{1} << word;
    if (cell.tag == Tag::f64) words.double_halves |= std::uint64_t{2} << word;
  }
  if (words.double_halves != 0 && kernels().may_hold_nan({rows, count, words.words, 0, words.double_halves}))
    return false;
  std::array<std::uint32_t, max_row_words> word_sums{};
  kernels().fingerprint_rows(words, keys.data(), word_sums.data());
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const std::size_t word = cells_[i].offset / 4;
    if (cells_[i].count == 0 && width_of(cells_[i].tag) >= 4)
      sums[i] = word_sums[word] + (width_of(cells_[i].tag) == 8 ? word_sums[word + 1] : 0);
  }
  return true;
}

void RowPlan::sum_columns(const std::uint8_t* rows, std::size_t count, std::uint32_t position,
                          std::uint32_t* sums) const {
  const bool has_words = takes_words_ && sum_words(rows, count, position, sums);
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    const Cell& cell = cells_[i];
    if (cell.count != 0) {
      sums[i] = 0;
      for (std::size_t row = 0; row < count; ++row)
        sums[i] +=
            sum_of(cell, rows + row * stride_, position + static_cast<std::uint32_t>(row) * key_stride);
    } else if (!has_words || width_of(cell.tag) < 4) {
      sums[i] = sum_of_column(cell.tag, rows + cell.offset, count, stride_, cell.place->salt + position);
    }
  }
}

// A fingerprint is a sum, so only the rows that changed have to be mixed again. Returns false if those are
// too many.
bool RowPlan::sum_changes(Remembered& last, const std::uint8_t* rows) const {
  const std::size_t size = last.rows.size();
  std::size_t changes_left = size / stride_ / 16 + 1;
  for (std::size_t at = 0;; at += stride_, --changes_left) {
    at += kernels().first_difference(last.rows.data() + at, rows + at, size - at);
    if (at == size) return true;
    if (changes_left == 0) return false;
    const std::size_t row = at / stride_;
    at = row * stride_;
    const std::uint32_t position = last.position + static_cast<std::uint32_t>(row) * key_stride;
    for (std::size_t i = 0; i < cells_.size(); ++i)
      last.sums[i] +=
          sum_of(cells_[i], rows + at, position) - sum_of(cells_[i], last.rows.data() + at, position);
    std::memcpy(last.rows.data() + at, rows + at, stride_);
  }
}

const std::uint32_t* RowPlan::sum_with_memory(const std::uint8_t* rows, std::size_t count,
                                              std::uint32_t position) {
  if (next_remembered_ == remembered_.size()) remembered_.emplace_back().sums.resize(cells_.size());
  Remembered& last = remembered_[next_remembered_++];
  const bool can_compare = last.position == position && last.rows.size() == count * stride_;
  if (can_compare && sum_changes(last, rows)) return last.sums.data();
  // Rows that keep changing are not worth a copy on every walk.
  constexpr unsigned walks_between_tries = 15;
  if (!last.rows.empty()) last.walks_to_skip = walks_between_tries;
  last.rows.clear();
  last.position = position;
  last.walks_to_skip == 0 ? last.rows.append({rows, count * stride_}) : void(--last.walks_to_skip);
  sum_columns(rows, count, position, last.sums.data());
  return last.sums.data();
}

void RowPlan::add(const std::uint8_t* rows, std::size_t count, std::uint32_t position, bool may_hold_nan) {
  may_hold_nan_ = may_hold_nan;
  if (is_integer_) {
    Place& element = *cells_[0].place;
    return PlaceTree::of(element).add_to_run(element, position, signature_, {rows, count * stride_}, count);
  }
  if (count < min_kernel_rows) {
    for (; count != 0; --count, rows += stride_, position += key_stride) {
      for (const Cell& cell : cells_) cell.place->tally.sum += sum_of(cell, rows, position);
    }
    return;
  }
  const std::uint32_t* sums = sums_.data();
  if (constexpr std::size_t min_remembered_bytes = 1024;
      remembers_ && count * stride_ >= min_remembered_bytes) {
    sums = sum_with_memory(rows, count, position);
  } else {
    sum_columns(rows, count, position, sums_.data());
  }
  for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].place->tally.sum += sums[i];
}

}  // namespace steplog::detail
