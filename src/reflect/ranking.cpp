#include "steplog/detail/reflect/ranking.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace steplog::detail {

Ranking::Entry* Ranking::make_room(std::size_t count) {
  had_as_many_ = std::exchange(is_sorted_by_rank_, false) && count == count_;
  count_ = count;
  if (entries_.size() < count) {
    entries_.resize(count);
    order_.resize(count);
  }
  return entries_.data();
}

void Ranking::sort_range(std::uint64_t low, std::uint64_t high, FindTieKey tie_key, void* context) {
  const Entry* entries = entries_.data();
  std::size_t rising = count_ == 0 ? 0 : 1;
  while (rising < count_ && entries[rising - 1].rank < entries[rising].rank) ++rising;
  if (rising == count_) {
    for (std::size_t i = 0; i < count_; ++i) order_[i] = i;
    return;
  }

  if (constexpr std::uint64_t max_sparseness = 16;
      high - low < max_sparseness * count_ && sort_dense(low, high))
    return;

  // The ranks are sorted by as few leading bits as tell nearly all of them apart.
  const auto all_bits = static_cast<unsigned>(std::bit_width(high - low));
  const unsigned bits = std::min({all_bits, static_cast<unsigned>(std::bit_width(count_)) + 8, 32U});
  std::uint64_t* order = order_.data();
  for (std::size_t i = 0; i < count_; ++i) order[i] = (entries[i].rank - low) >> (all_bits - bits) << 32U | i;
  if (constexpr std::size_t min_for_digits = 48; count_ < min_for_digits) {
    std::sort(order, order + count_);
  } else {
    sort_by_digits(bits);
  }
  if (bits != all_bits || tie_key != nullptr) sort_equal_digits(tie_key, context);
}

// Puts each entry in the slot of its rank. Returns false if two have the same.
bool Ranking::sort_dense(std::uint64_t low, std::uint64_t high) {
  const auto range = static_cast<std::size_t>(high - low) + 1;
  if (slots_.size() < range) slots_.resize(range);
  const Entry* entries = entries_.data();
  const std::size_t count = count_;
  std::uint32_t* slots = slots_.data();
  std::uint64_t* to = order_.data();
  if (range <= 2 * count) {
    constexpr std::uint32_t empty = ~std::uint32_t{0};
    std::fill_n(slots, range, empty);
    for (std::size_t i = 0; i < count; ++i) slots[entries[i].rank - low] = static_cast<std::uint32_t>(i);
    // The last slot is never empty, so this writes nothing past the end.
    for (std::size_t slot = 0; slot < range; ++slot) {
      *to = slots[slot];
      to += slots[slot] != empty ? 1 : 0;
    }
    return to == order_.data() + count;
  }
  // With many empty slots, a bitmap finds the others faster.
  is_there_.assign(range / 64 + 1, 0);
  std::uint64_t* is_there = is_there_.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t slot = entries[i].rank - low;
    slots[slot] = static_cast<std::uint32_t>(i);
    is_there[slot / 64] |= std::uint64_t{1} << (slot % 64);
  }
  for (std::size_t word = 0, words = is_there_.size(); word < words; ++word) {
    for (std::uint64_t bits = is_there[word]; bits != 0; bits &= bits - 1)
      *to++ = slots[64 * word + static_cast<unsigned>(std::countr_zero(bits))];
  }
  return to == order_.data() + count;
}

// A radix sort, from the lowest digit up.
void Ranking::sort_by_digits(unsigned bits) {
  constexpr unsigned max_digit_bits = 11;
  const unsigned passes = (bits + max_digit_bits - 1) / max_digit_bits;
  spare_.resize(order_.size());
  for (unsigned pass = 0; pass < passes; ++pass) {
    const unsigned digit_bits = (bits + passes - 1) / passes;
    const unsigned shift = 32 + pass * digit_bits;
    const std::size_t mask = (std::size_t{1} << digit_bits) - 1;
    const std::uint64_t* from = order_.data();
    std::uint64_t* to = spare_.data();
    const std::size_t count = count_;
    std::array<std::uint32_t, std::size_t{1} << max_digit_bits> starts;
    std::fill_n(starts.begin(), mask + 1, 0);
    for (std::size_t i = 0; i < count; ++i) ++starts[from[i] >> shift & mask];
    for (std::uint32_t digit = 0, total = 0; digit <= mask; ++digit)
      total += std::exchange(starts[digit], total);
    for (std::size_t i = 0; i < count; ++i) to[starts[from[i] >> shift & mask]++] = from[i];
    order_.swap(spare_);
  }
}

void Ranking::sort_equal_digits(FindTieKey tie_key, void* context) {
  const auto comes_first = [&](std::uint64_t a, std::uint64_t b) {
    const Entry& x = entries_[static_cast<std::uint32_t>(a)];
    const Entry& y = entries_[static_cast<std::uint32_t>(b)];
    if (x.rank != y.rank) return x.rank < y.rank;
    if (tie_key == nullptr) return a < b;
    return std::pair(tie_key(context, x.item), a) < std::pair(tie_key(context, y.item), b);
  };
  for (std::size_t first = 0, end = 1; first < count_; first = end++) {
    while (end < count_ && order_[end] >> 32U == order_[first] >> 32U) ++end;
    if (end - first > 1) std::sort(order_.data() + first, order_.data() + end, comes_first);
  }
}

Ranking& Rankings::take() {
  if (used_ == all_.size()) all_.push_back(std::make_unique<Ranking>());
  return *all_[used_++];
}

}  // namespace steplog::detail
