#include "layout/guess_search.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

using Options = std::map<Guess::Key, std::size_t>;
using Edit = std::pair<Guess::Key, std::size_t>;

class GuessSearch {
 public:
  GuessSearch(StateComparer& comparer, const std::function<Trial()>& attempt,
              const std::function<bool()>& confirm, std::size_t max_tries)
      : comparer_(comparer), attempt_(attempt), confirm_(confirm), tries_left_(max_tries) {}

  // While fields differ, it takes whichever edit leaves the fewest. After that only the hash can tell.
  std::optional<Trial> run(Trial best) {
    const Options original = comparer_.change_choices().options;
    Options options = original;
    bool is_better = false;
    while (!best.matches() && improve(options, best)) is_better = true;
    if (!best.matches() && try_pairs(options, best)) is_better = true;
    // If fields still differ, an alignment that leaves fewer of them may only be hiding a change of data.
    const bool is_realigned = std::any_of(options.begin(), options.end(), [&original](const auto& chosen) {
      return chosen.first.second == Guess::Kind::alignment &&
             chosen.second != (original.contains(chosen.first) ? original.at(chosen.first) : 0);
    });
    set(options);
    if (is_better && (best.fields.empty() || !is_realigned) && confirm_()) return best;
    set(original);
    return std::nullopt;
  }

 private:
  void set(const Options& options) { comparer_.change_choices().options = options; }

  // A field that has no fingerprint of its own counts towards a path above it.
  std::vector<Edit> edits_for(const Options& options, const Trial& trial) {
    set(options);
    std::vector<Edit> edits;
    std::set<Guess::Key> listed;
    for (const Guess& guess : comparer_.map().guesses) {
      const bool may_matter = trial.fields.empty() || trial.touches(guess.log_path);
      if (!may_matter || !listed.insert(guess.key).second) continue;
      const std::size_t chosen = options.contains(guess.key) ? options.at(guess.key) : 0;
      for (std::size_t option = 0; option < guess.options; ++option) {
        if (option != chosen) edits.emplace_back(guess.key, option);
      }
    }
    return edits;
  }

  std::optional<Trial> attempt(const Options& options) {
    if (tries_left_ == 0) return std::nullopt;
    --tries_left_;
    set(options);
    Trial trial = attempt_();
    if (trial.by == Trial::By::nothing || (trial.matches() && !confirm_())) return std::nullopt;
    return trial;
  }

  static Options edited(Options options, const Edit& edit) {
    options[edit.first] = edit.second;
    return options;
  }

  bool improve(Options& options, Trial& best) {
    const Options before = options;
    for (const Edit& edit : edits_for(before, best)) {
      std::optional<Trial> trial = attempt(edited(before, edit));
      if (!trial || (!trial->matches() && trial->differences() >= best.differences())) continue;
      options = edited(before, edit);
      best = std::move(*trial);
      // Only an alignment has so many options that a better one may follow a good one.
      if (best.matches() || edit.first.second != Guess::Kind::alignment) break;
    }
    return options != before;
  }

  bool try_pairs(Options& options, Trial& best) {
    const std::vector<Edit> edits = edits_for(options, best);
    for (std::size_t i = 0; i < edits.size() && tries_left_ != 0; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (edits[i].first == edits[j].first) continue;
        Options both = edited(edited(options, edits[i]), edits[j]);
        std::optional<Trial> trial = attempt(both);
        if (!trial || !trial->matches()) continue;
        options = std::move(both);
        best = std::move(*trial);
        return true;
      }
    }
    return false;
  }

  StateComparer& comparer_;
  const std::function<Trial()>& attempt_;
  const std::function<bool()>& confirm_;
  std::size_t tries_left_;
};

}  // namespace

std::optional<Trial> search_guesses(StateComparer& comparer, const Trial& first,
                                    const std::function<Trial()>& attempt,
                                    const std::function<bool()>& confirm, std::size_t max_tries) {
  if (comparer.map().guesses.empty()) return std::nullopt;
  return GuessSearch(comparer, attempt, confirm, max_tries).run(first);
}

}  // namespace steplog::detail
