#pragma once

#include "recover/flat_state.hpp"

// Lists that the log's fingerprints show to have had another size.
namespace steplog::detail {

struct OtherSize {
  FingerprintTerm list;
  std::size_t logged_size;
};

/// Returns the lists for which a size near their own gives the log's fingerprint.
std::vector<OtherSize> find_other_sizes(const FlatState& state);

struct MissingElement {
  std::size_t index;
  /// How many of the log's fingerprints come out right without it.
  std::size_t agreeing;
};

/// For a list that had one element fewer, returns all its elements, with the likeliest to be missing first.
std::vector<MissingElement> rank_missing_elements(const FlatState& state, const FingerprintTerm& list);

/// Returns the state without `count` elements of `list`, from `first` on.
Value without_elements(const FlatState& state, const Field& list, std::size_t first, std::size_t count);

}  // namespace steplog::detail
