#include "compare/align.hpp"

#include <algorithm>
#include <unordered_map>

#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t none = Pairing::none;

struct Range {
  std::size_t first;
  std::size_t last;

  [[nodiscard]] std::size_t size() const { return last - first; }
};

std::int64_t likeness(const Field& a, const Field& b) {
  const ByteSpan x = a.bytes();
  const ByteSpan y = b.bytes();
  std::int64_t equal_bytes = 0;
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i) equal_bytes += x[i] == y[i] ? 1 : 0;
  return equal_bytes;
}

// The longest subsequence in which `b` rises too.
std::vector<Pairing> longest_in_order(const std::vector<Pairing>& pairs) {
  std::vector<std::size_t> tails;
  std::vector<std::size_t> previous(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto place = std::partition_point(tails.begin(), tails.end(),
                                            [&](std::size_t t) { return pairs[t].b < pairs[i].b; });
    previous[i] = place == tails.begin() ? none : *(place - 1);
    place == tails.end() ? tails.push_back(i) : void(*place = i);
  }
  std::vector<Pairing> longest;
  for (std::size_t i = tails.empty() ? none : tails.back(); i != none; i = previous[i])
    longest.push_back(pairs[i]);
  std::reverse(longest.begin(), longest.end());
  return longest;
}

class Aligner {
 public:
  Aligner(const std::vector<Field>& a, const std::vector<Field>& b) : a_(a), b_(b) {}

  std::vector<Pairing> run() {
    Range a{0, a_.size()};
    Range b{0, b_.size()};
    while (a.size() != 0 && b.size() != 0 && identical(a_[a.first], b_[b.first])) ++a.first, ++b.first;
    while (a.size() != 0 && b.size() != 0 && identical(a_[a.last - 1], b_[b.last - 1])) --a.last, --b.last;

    std::vector<Pairing> plain;
    pair_gap(a, b, plain);
    constexpr std::size_t short_enough = 2;
    if (plain.size() <= short_enough) return plain;

    std::vector<Pairing> anchored;
    for (const Pairing& anchor : longest_in_order(unique_pairs(a, b))) {
      pair_gap({a.first, anchor.a}, {b.first, anchor.b}, anchored);
      a.first = anchor.a + 1;
      b.first = anchor.b + 1;
    }
    pair_gap(a, b, anchored);
    // Elements that are equal by chance can make changes look like moves, so it must be clearly shorter.
    return 2 * anchored.size() <= plain.size() ? anchored : plain;
  }

 private:
  // The elements that each list has exactly once, in the order of the first.
  [[nodiscard]] std::vector<Pairing> unique_pairs(Range a, Range b) const {
    constexpr std::size_t many = none - 1;
    std::unordered_map<std::uint64_t, Pairing> seen(a.size());
    const auto entry = [&seen](const Field& field) -> Pairing& {
      const ByteSpan bytes = field.bytes();
      return seen.try_emplace(xxh3(bytes.data(), bytes.size()), Pairing{none, none}).first->second;
    };
    const auto count = [](std::size_t& place, std::size_t i) { place = place == none ? i : many; };
    for (std::size_t i = a.first; i < a.last; ++i) count(entry(a_[i]).a, i);
    for (std::size_t i = b.first; i < b.last; ++i) count(entry(b_[i]).b, i);
    std::vector<Pairing> pairs;
    for (std::size_t i = a.first; i < a.last; ++i) {
      const Pairing pair = entry(a_[i]);
      if (pair.a < many && pair.b < many && identical(a_[pair.a], b_[pair.b])) pairs.push_back(pair);
    }
    return pairs;
  }

  // Pairs by position. What one side has too many goes in one piece, where it leaves the rest most alike.
  void pair_gap(Range a, Range b, std::vector<Pairing>& into) const {
    const std::size_t common = std::min(a.size(), b.size());
    const std::size_t extra_a = a.size() - common;
    const std::size_t extra_b = b.size() - common;
    std::size_t split = 0;
    std::int64_t gain = 0;
    std::int64_t best_gain = 0;
    for (std::size_t i = 0; i < common && a.size() != b.size(); ++i) {
      gain += likeness(a_[a.first + i], b_[b.first + i]) -
              likeness(a_[a.first + i + extra_a], b_[b.first + i + extra_b]);
      if (gain >= best_gain) {
        best_gain = gain;
        split = i + 1;
      }
    }
    const auto pair = [&](std::size_t i, std::size_t j) {
      if (!identical(a_[i], b_[j])) into.push_back({i, j});
    };
    for (std::size_t i = 0; i < split; ++i) pair(a.first + i, b.first + i);
    for (std::size_t i = 0; i < extra_a; ++i) into.push_back({a.first + split + i, none});
    for (std::size_t i = 0; i < extra_b; ++i) into.push_back({none, b.first + split + i});
    for (std::size_t i = split; i < common; ++i) pair(a.first + i + extra_a, b.first + i + extra_b);
  }

  const std::vector<Field>& a_;
  const std::vector<Field>& b_;
};

}  // namespace

std::vector<Pairing> align(const std::vector<Field>& a, const std::vector<Field>& b) {
  return Aligner(a, b).run();
}

}  // namespace steplog::detail
