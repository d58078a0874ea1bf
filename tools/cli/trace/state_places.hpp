#pragma once

#include "cli/machine/process_copy.hpp"
#include "compare/finding.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::cli {

/// A game's state at one moment, with the place in memory of each of its numbers.
class StatePlaces {
 public:
  struct Number {
    Field field;
    /// Its address is 0 if the game does not tell that, as for a number in a Lua table.
    Region region;
    bool is_hashed;
  };

  /// Asks a copy that is at a `judged` stop, and takes it past that. Returns nothing if the game cannot tell.
  static std::optional<StatePlaces> of(ProcessCopy& copy);

  [[nodiscard]] Field root() const { return tree_.root(); }
  /// In the order of the state.
  [[nodiscard]] const std::vector<Number>& numbers() const { return numbers_; }
  /// Returns the hashed numbers within the fields, whose paths may be general.
  [[nodiscard]] std::vector<const Number*> numbers_within(std::span<const Difference> fields) const;
  /// Returns the number at a path, or null.
  [[nodiscard]] const Number* number_at(const FieldPath& path) const;
  /// Returns the number that lies in some of this memory, or null.
  [[nodiscard]] const Number* number_in(const Region& memory) const;
  [[nodiscard]] FieldPath path_of(const Number& number) const;

 private:
  explicit StatePlaces(Value state) : tree_(std::move(state)) {}

  void list_numbers(const Field& field, bool is_hashed);
  [[nodiscard]] std::span<const Number> numbers_of(const Field& field) const;

  Tree tree_;
  std::vector<Number> numbers_;
  /// The indexes of those that have an address, in the order of their addresses.
  std::vector<std::size_t> by_address_;
};

}  // namespace steplog::cli
