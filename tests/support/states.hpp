#pragma once

#include "archive/round_trip.hpp"
#include "cli/report/difference_json.hpp"
#include "compare/values.hpp"
#include "value/lookup.hpp"

// Checks that any way of describing a state must pass.
namespace steplog::test {

/// The differences as a report words them. A change of layout begins with "layout: ".
inline Strings differences(const StateRef& expected, const StateRef& actual) {
  const Comparison comparison = compare(Tree(saved_state(expected)).root(), Tree(saved_state(actual)).root());
  Strings lines;
  for (const auto* list : {&comparison.hashed, &comparison.layout}) {
    for (const Difference& difference : *list) {
      lines.push_back(cat(list == &comparison.layout ? "layout: " : "", difference.path.shown(), ' ',
                          difference_json(difference).at("summary").get<std::string>()));
    }
  }
  return lines;
}

template <class T>
requires(!std::is_same_v<T, StateRef>) Strings differences(const T& expected, const T& actual) {
  return differences(StateRef::to(expected), StateRef::to(actual));
}

/// The paths whose fingerprints differ, which is all that a log alone can name.
inline Strings changed_fingerprints(const StateRef& a, const StateRef& b) {
  Fingerprinter fingerprinter(max_paths);
  const auto take = [&](const StateRef& state) {
    CurrentState current;
    current.reset(state);
    const std::span<const std::uint16_t> taken = current.fingerprints(fingerprinter);
    return std::vector(taken.begin(), taken.end());
  };
  take(b);
  const std::vector<std::uint16_t> of_a = take(a);
  const std::vector<std::uint16_t> of_b = take(b);
  Strings paths;
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    if (of_a[i] != of_b[i]) paths.push_back(fingerprinter.paths()[i]);
  }
  return paths;
}

inline std::uint64_t hash_of(const StateRef& state) {
  HashStream stream;
  return state.functions->hash(state.object, stream, nullptr);
}

/// Loads what `from` saves into `into`, and requires that the two are then equal in every way.
inline void copy_state(const StateRef& from, const StateRef& into) {
  check_one_walk(from);
  REQUIRE(hash_of(into) != hash_of(from));
  restore_state(saved_state(from), into, default_max_snapshot_bytes);
  REQUIRE(differences(from, into) == Strings());
  REQUIRE(hash_of(into) == hash_of(from));
  REQUIRE(saved_state(into) == saved_state(from));
}

/// Where `steplog debug` would watch the number at `path`.
inline const void* address_of(const StateRef& state, const std::string& path) {
  std::vector<const void*> addresses;
  Encoder encoder;
  encoder.note_addresses(addresses);
  Value value;
  state.functions->encode(state.object, encoder, value, Fields::all);
  const Tree tree(value);
  const std::optional<Field> field = field_at(tree.root(), FieldPath(path));
  REQUIRE(field);
  return addresses.at(numbers_before(tree.root(), through_choices(*field)));
}

}  // namespace steplog::test
