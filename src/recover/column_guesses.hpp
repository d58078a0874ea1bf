#pragma once

#include <deque>

#include "recover/deadline.hpp"
#include "recover/flat_state.hpp"

namespace steplog::detail {

/// The ways to change the numbers under one fingerprint so that it becomes the log's, with the likeliest
/// first. One try in 65,536 fits by chance, so they are found only as they are asked for, and the hash must
/// choose among them.
class ColumnGuesses {
 public:
  /// `first` are guesses that were found in some other way.
  ColumnGuesses(FlatState& state, std::uint32_t slot, std::vector<Edits> first, Deadline& deadline);
  ColumnGuesses(const ColumnGuesses&) = delete;
  ColumnGuesses& operator=(const ColumnGuesses&) = delete;

  /// Searches until it has `count` guesses, or there are no more. Throws what the Deadline throws.
  void find(std::size_t count);
  [[nodiscard]] const std::vector<Edits>& all() const { return guesses_; }
  [[nodiscard]] bool is_exhausted() const { return passes_.empty(); }
  /// Returns the first guess, if it came after so few tries that it is hardly chance.
  [[nodiscard]] const Edits* likely() const { return is_first_likely_ ? guesses_.data() : nullptr; }

 private:
  using Number = FlatState::Number;
  /// Each call does the part with that number. It returns false if there is no such part.
  using Pass = std::function<bool(std::size_t part)>;
  struct Nudges;

  void consider(std::span<const Edit> edits);
  void consider(std::uint32_t index, std::optional<std::uint64_t> bits);
  Pass one_nearby(std::int64_t from, std::int64_t to);
  Pass one_as_at_other_steps();
  Pass one_counted();
  Pass one_as_another();
  Pass all_alike();
  Pass several_nearby(std::size_t count, std::int64_t reach);
  void choose(const Nudges& nudges, std::size_t from, std::size_t left, Edits& chosen);
  Pass any_value(bool is_in_range);

  FlatState& state_;
  const std::uint32_t slot_;
  const FlatState::Column& column_;
  Deadline& deadline_;
  std::vector<Edits> guesses_;
  std::deque<Pass> passes_;
  std::size_t part_ = 0;
  std::uint64_t tries_ = 0;
  bool is_first_likely_ = false;
};

}  // namespace steplog::detail
