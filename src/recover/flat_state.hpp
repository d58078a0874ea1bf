#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "fingerprint/fingerprint.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

/// What a log knows of a state that it did not save.
struct StateDigest {
  std::uint64_t hash = 0;
  /// These two are equally long, and are empty at `hash` detail.
  std::vector<std::string> paths;
  std::vector<std::uint16_t> fingerprints;
};

/// Gives one number of a FlatState other bits.
struct Edit {
  std::uint32_t number;
  std::uint64_t bits;
};
using Edits = std::vector<Edit>;

/// A state as a row of numbers, so that a guess at some of them can be held against a log's fingerprints in a
/// few instructions, and against its hash in one pass over bytes. It lists only the numbers under the
/// fingerprints that differ. If none does, it lists them all, as one column.
class FlatState {
 public:
  struct Number {
    std::uint64_t bits;
    Tag tag;
    /// As in a FingerprintTerm. The numbers of one element have one position.
    std::uint32_t slot, key, position;
    /// Where it is in the state's data, and in the bytes that are hashed.
    std::size_t offset, hashed_offset;
    /// A run of integers is one word of a fingerprint. This is the run's place in the data, if it is in one.
    std::size_t run_offset = 0, run_bytes = 0;
    /// What it was at nearby steps of the replay, if that is known.
    const std::vector<std::uint64_t>* history = nullptr;
  };

  /// The numbers under one fingerprint.
  struct Column {
    std::vector<std::uint32_t> numbers;
    /// What must be added to the fingerprint to give the log's. It is absent if only the hash can tell.
    std::optional<std::uint16_t> gap;
  };

  /// `framed` is the replay's state. Throws `Errc::limit` if it has too many numbers to list.
  FlatState(Value framed, const StateDigest& logged);

  /// Looks up the numbers in the replay's states at consecutive steps, one of which is this state's own.
  void take_history(std::span<const Value> states);

  /// Returns the values that its numbers have in another state of the game, as far as that has them.
  [[nodiscard]] Edits values_in(const Value& other) const;
  /// Returns another state of the game, with these values in the places of its own.
  [[nodiscard]] Value put_into(const Value& other, const Edits& values) const;

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] Field root() const { return tree_.root(); }
  [[nodiscard]] const std::vector<Number>& numbers() const { return numbers_; }
  /// By their slots.
  [[nodiscard]] const std::map<std::uint32_t, Column>& columns() const { return columns_; }
  /// The lists and maps whose sizes count towards a fingerprint that differs.
  [[nodiscard]] const std::vector<FingerprintTerm>& lists() const { return lists_; }
  [[nodiscard]] std::size_t hashed_size() const { return hashed_.size(); }

  /// Returns what the edits would add to the fingerprint of `slot`. Those within one run must be neighbors.
  std::uint16_t change_of(std::uint32_t slot, std::span<const Edit> edits);
  /// Does the same for one number that is in no run.
  [[nodiscard]] static std::uint16_t change_of(const Number& number, std::uint64_t bits) {
    return static_cast<std::uint16_t>(number_term(bits, number.tag, number.key) -
                                      number_term(number.bits, number.tag, number.key));
  }
  /// Returns the hash that the state would have.
  std::uint64_t hash_with(std::span<const Edit> edits);
  [[nodiscard]] Value with(std::span<const Edit> edits) const;
  [[nodiscard]] Field field_of(const Number& number) const;

 private:
  void list_numbers(const FingerprintTerm& term, Column& column);
  void find_numbers_in(const Tree& other,
                       const std::function<void(std::uint32_t number, const Field&)>& found) const;
  void write(Buffer& bytes, std::size_t Number::*offset, std::span<const Edit> edits, bool undo) const;

  std::vector<std::string> paths_;
  Value value_;
  Tree tree_;
  Buffer hashed_;
  std::vector<Number> numbers_;
  std::vector<const Node*> nodes_;
  std::map<std::uint32_t, Column> columns_;
  std::vector<FingerprintTerm> lists_;
  std::vector<std::vector<std::uint64_t>> histories_;
  /// The numbers, by what they are known by from step to step. It is filled when it is first needed.
  mutable std::unordered_map<std::uint64_t, std::uint32_t> places_;
};

}  // namespace steplog::detail
