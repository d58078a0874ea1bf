#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace steplog::detail {

/// Gives integers ranks that rise as they do.
template <class T>
requires std::is_integral_v<T> || std::is_enum_v<T>
constexpr std::uint64_t rank_of_integer(T value) {
  if constexpr (std::is_enum_v<T>) {
    return rank_of_integer(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, char>) {
    return static_cast<unsigned char>(value);
  } else {
    return static_cast<std::uint64_t>(value) ^ (std::is_signed_v<T> ? std::uint64_t{1} << 63U : 0);
  }
}

/// Puts the elements of one hash map or keyed collection in an order that is the same on every platform.
class Ranking {
 public:
  struct Entry {
    std::uint64_t rank;
    const void* item;
  };
  /// Decides between entries of equal rank.
  using TieKey = std::pair<std::uint64_t, std::uint64_t>;
  using FindTieKey = TieKey (*)(void* context, const void* item);

  /// Takes the entries of a Ranking. It also finds their range, and whether the last entries had the same
  /// ranks. That costs nothing while it waits for memory.
  class Filler {
   public:
    explicit Filler(Entry* first) : next_(first) {}

    void add(std::uint64_t rank, const void* item) {
      changes_ |= next_->rank ^ rank;
      *next_++ = {rank, item};
      low_ = rank < low_ ? rank : low_;
      high_ = rank > high_ ? rank : high_;
    }

   private:
    friend class Ranking;

    Entry* next_;
    std::uint64_t low_ = ~std::uint64_t{0};
    std::uint64_t high_ = 0;
    std::uint64_t changes_ = 0;
  };

  /// The caller must add exactly `count` entries, and then sort.
  Filler begin(std::size_t count) { return Filler(make_room(count)); }
  /// Sorts by rank, then by `tie_key` if that is given, and last by the order in which they were added.
  void sort(const Filler& filled, FindTieKey tie_key = nullptr, void* context = nullptr) {
    // Pools whose entities come and go together are in one order.
    if (!had_as_many_ || filled.changes_ != 0 || tie_key != nullptr)
      sort_range(filled.low_, filled.high_, tie_key, context);
    is_sorted_by_rank_ = tie_key == nullptr;
  }

  [[nodiscard]] std::size_t size() const { return count_; }
  /// Where the entry that is number `index` after sorting was added.
  [[nodiscard]] std::uint32_t origin(std::size_t index) const {
    return static_cast<std::uint32_t>(order_[index]);
  }
  [[nodiscard]] const Entry& operator[](std::size_t index) const { return entries_[origin(index)]; }

 private:
  Entry* make_room(std::size_t count);
  void sort_range(std::uint64_t low, std::uint64_t high, FindTieKey tie_key, void* context);
  bool sort_dense(std::uint64_t low, std::uint64_t high);
  void sort_by_digits(unsigned bits);
  void sort_equal_digits(FindTieKey tie_key, void* context);

  std::size_t count_ = 0;
  /// Whether `order_` follows from the ranks in `entries_` alone.
  bool is_sorted_by_rank_ = false;
  /// Whether that was so before `begin`, for the same number of entries.
  bool had_as_many_ = false;
  std::vector<Entry> entries_;
  /// The leading bits of a rank, and below those its origin.
  std::vector<std::uint64_t> order_;
  std::vector<std::uint64_t> spare_;
  /// For dense ranks: a bit for each that is there, and its origin.
  std::vector<std::uint64_t> is_there_;
  std::vector<std::uint32_t> slots_;
};

/// Keeps the memory of a Ranking for each level at which such collections nest.
class Rankings {
 public:
  /// The result is good until the matching `give_back`.
  Ranking& take();
  void give_back() { --used_; }
  void give_all_back() { used_ = 0; }

 private:
  std::vector<std::unique_ptr<Ranking>> all_;
  std::size_t used_ = 0;
};

}  // namespace steplog::detail
