#include "recover/number_search.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "recover/column_guesses.hpp"

namespace steplog::detail {
namespace {

using GuessLists = std::vector<const std::vector<Edits>*>;

// Takes one guess from each column, and asks the hash.
class Combiner {
 public:
  Combiner(FlatState& state, std::uint64_t hash, Deadline& deadline)
      : state_(state), hash_(hash), deadline_(deadline) {}

  // A combination's cost is the product of its guesses' ranks. This tries those above `low`, up to `high`.
  bool try_all(const GuessLists& lists, std::uint64_t low, std::uint64_t high) {
    chosen_.clear();
    return choose(lists, 1, low, high);
  }

  // What goes wrong in several columns has mostly gone wrong in one element.
  bool try_within_elements(const GuessLists& lists, std::uint64_t high) {
    GuessLists others;
    std::optional<std::map<std::uint32_t, std::vector<Edits>>> joined;
    for (const std::vector<Edits>* list : lists) {
      std::map<std::uint32_t, std::vector<Edits>> by_element;
      for (const Edits& edits : *list) {
        deadline_.spend(256);
        const std::uint32_t element = state_.numbers()[edits[0].number].position;
        if (edits.size() == 1 && element != 0) join(edits, element, joined, by_element);
      }
      const bool is_in_list = !list->empty() && state_.numbers()[(*list)[0][0].number].position != 0 &&
                              state_.numbers()[(*list)[0][0].number].run_bytes == 0;
      if (is_in_list) {
        joined = std::move(by_element);
      } else {
        others.push_back(list);
      }
    }
    if (others.size() + 2 > lists.size()) return false;
    std::vector<Edits> combined;
    for (const auto& [element, guesses] : *joined)
      combined.insert(combined.end(), guesses.begin(), guesses.end());
    others.push_back(&combined);
    return try_all(others, 0, std::max<std::uint64_t>(high, combined.size()));
  }

  [[nodiscard]] const Edits& chosen() const { return chosen_; }

 private:
  static void join(const Edits& edits, std::uint32_t element,
                   const std::optional<std::map<std::uint32_t, std::vector<Edits>>>& so_far,
                   std::map<std::uint32_t, std::vector<Edits>>& into) {
    constexpr std::size_t max_for_element = 256;
    if (!so_far) return into[element].push_back(edits);
    const auto earlier = so_far->find(element);
    if (earlier == so_far->end()) return;
    std::vector<Edits>& joined = into[element];
    for (std::size_t i = 0; i < earlier->second.size() && joined.size() < max_for_element; ++i)
      joined.emplace_back(earlier->second[i]).push_back(edits[0]);
  }

  bool choose(std::span<const std::vector<Edits>* const> lists, std::uint64_t cost, std::uint64_t low,
              std::uint64_t high) {
    if (lists.empty()) {
      deadline_.spend(cost > low ? state_.hashed_size() : 0);
      return cost > low && state_.hash_with(chosen_) == hash_;
    }
    const std::size_t before = chosen_.size();
    for (std::size_t rank = 1; rank <= lists[0]->size() && rank <= high / cost; ++rank) {
      const Edits& edits = (*lists[0])[rank - 1];
      chosen_.insert(chosen_.end(), edits.begin(), edits.end());
      if (choose(lists.subspan(1), cost * rank, low, high)) return true;
      chosen_.resize(before);
    }
    return false;
  }

  FlatState& state_;
  const std::uint64_t hash_;
  Deadline& deadline_;
  Edits chosen_;
};

std::set<std::uint32_t> slots_of(const FlatState& state, const Edits& edits) {
  std::set<std::uint32_t> slots;
  for (const Edit& edit : edits) slots.insert(state.numbers()[edit.number].slot);
  return slots;
}

class Searcher {
 public:
  Searcher(FlatState& state, std::uint64_t hash, std::vector<GeneratorGuess> generators, Deadline& deadline)
      : state_(state), combiner_(state, hash, deadline), generators_(std::move(generators)) {
    // A generator that fits several fingerprints is no chance, so their columns need no search.
    std::map<std::uint32_t, std::vector<Edits>> first;
    std::set<std::uint32_t> settled;
    for (const GeneratorGuess& guess : generators_) {
      const std::set<std::uint32_t> slots = slots_of(state, guess.edits);
      if (slots.size() == 1) first[*slots.begin()].push_back(guess.edits);
      if (slots.size() == 1 || settled.contains(*slots.begin())) continue;
      settled.insert(slots.begin(), slots.end());
      settled_[0].insert(settled_[0].end(), guess.edits.begin(), guess.edits.end());
    }
    for (const auto& [slot, column] : state.columns()) {
      if (!settled.contains(slot)) columns_.emplace_back(state, slot, std::move(first[slot]), deadline);
    }
  }

  // Each round allows combinations that are four times as unlikely.
  bool run() {
    GuessLists lists;
    for (const ColumnGuesses& column : columns_) lists.push_back(&column.all());
    if (!settled_[0].empty()) lists.push_back(&settled_);
    for (std::uint64_t low = 0, high = 1; high < std::uint64_t{1} << 40U;
         low = std::exchange(high, 4 * high)) {
      double combinations = 1;
      bool is_exhausted = true;
      for (ColumnGuesses& column : columns_) {
        column.find(static_cast<std::size_t>(std::min<std::uint64_t>(high, 1U << 30U)));
        combinations *= static_cast<double>(column.all().size());
        is_exhausted = is_exhausted && column.is_exhausted();
      }
      if (combinations == 0) return false;
      if (combiner_.try_within_elements(lists, high) || combiner_.try_all(lists, low, high)) return true;
      if (is_exhausted && combinations <= static_cast<double>(high)) return false;
    }
    return false;
  }

  [[nodiscard]] NumberSearch confirmed() const {
    NumberSearch result{combiner_.chosen(), true, {}};
    const auto is_chosen = [&result](const Edit& edit) {
      return std::any_of(result.edits.begin(), result.edits.end(), [&edit](const Edit& other) {
        return other.number == edit.number && other.bits == edit.bits;
      });
    };
    for (const GeneratorGuess& guess : generators_) {
      if (std::all_of(guess.edits.begin(), guess.edits.end(), is_chosen)) result.generators.push_back(guess);
    }
    return result;
  }

  [[nodiscard]] NumberSearch likely() const {
    NumberSearch result;
    std::set<std::uint32_t> taken;
    for (const GeneratorGuess& guess : generators_) {
      const std::uint32_t slot = state_.numbers()[guess.edits[0].number].slot;
      const bool is_near = std::abs(guess.draws) <= (guess.is_known ? 256 : 8);
      if (!is_near || !state_.columns().at(slot).gap || !taken.insert(slot).second) continue;
      result.generators.push_back(guess);
      result.edits.insert(result.edits.end(), guess.edits.begin(), guess.edits.end());
    }
    for (const ColumnGuesses& column : columns_) {
      const Edits* edits = column.likely();
      if (edits != nullptr) result.edits.insert(result.edits.end(), edits->begin(), edits->end());
    }
    return result;
  }

 private:
  FlatState& state_;
  Combiner combiner_;
  std::vector<GeneratorGuess> generators_;
  std::vector<Edits> settled_{1};
  std::list<ColumnGuesses> columns_;
};

}  // namespace

NumberSearch search_numbers(FlatState& state, std::uint64_t hash, Deadline& deadline,
                            std::optional<GeneratorGuess> generator) {
  if (state.hash_with({}) == hash) return {{}, true, {}};
  Deadline for_generators(deadline.seconds_left() / 3);
  Searcher searcher(state, hash,
                    generator ? std::vector{std::move(*generator)} : guess_generators(state, for_generators),
                    deadline);
  try {
    if (searcher.run()) return searcher.confirmed();
  } catch (const Deadline::Passed&) {  // What is likely is still worth telling.
  }
  return searcher.likely();
}

}  // namespace steplog::detail
