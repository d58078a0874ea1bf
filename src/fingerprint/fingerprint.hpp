#pragma once

#include <functional>
#include <memory>

#include "fingerprint/place_tree.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// A part of a value that counts towards a fingerprint: a number, a run of integers, or the size of a list.
struct FingerprintTerm {
  /// For a run, its first number.
  Field field;
  /// This is 0 unless it is a run.
  std::size_t run_length;
  /// The index of its path in the table. docs/format.md defines the other two.
  std::uint32_t slot, key, position;
};

/// These two return what such a part adds to its fingerprint.
inline std::uint32_t number_term(std::uint64_t hashed_bits, Tag tag, std::uint32_t key) {
  const std::uint32_t lower = mix32(static_cast<std::uint32_t>(hashed_bits) ^ key);
  if (width_of(tag) < 8) return lower;
  return lower + mix32(static_cast<std::uint32_t>(hashed_bits >> 32U) ^ (key + upper_half_key));
}
std::uint32_t run_term(ByteSpan bytes, std::uint32_t key);

/// Takes a 16-bit fingerprint of a state for each path in a table. docs/format.md defines it.
///
/// It takes them from an encoded value, or from a walk of the live state, which is several times faster. Both
/// give the same.
class Fingerprinter {
 public:
  /// The table grows up to `budget` paths. With no `row_kernels` it takes no fast path.
  explicit Fingerprinter(std::size_t budget, const Kernels* row_kernels = &kernels());
  Fingerprinter(const Fingerprinter&) = delete;
  Fingerprinter& operator=(const Fingerprinter&) = delete;
  ~Fingerprinter();

  /// Starts from the table of a log.
  void follow(std::span<const std::string> paths);
  /// Adds a path, whatever the budget.
  void require(const std::string& path) { table_.require(path); }
  [[nodiscard]] const std::vector<std::string>& paths() const { return table_.paths(); }

  /// One fingerprint for each of `paths()`, good until the next call.
  std::span<const std::uint16_t> take(const Value& state);

  using OnTerm = std::function<void(const FingerprintTerm&)>;
  /// Lists the terms of a value in the order of its data. It leaves out those of texts, labels and pointers
  /// that are null or shared.
  void for_each_term(const Field& root, const OnTerm& on_term) const;

  /// Returns the place at which a FieldHasher is to begin.
  Place& begin_walk();
  /// Returns true if the walk met new fields. The caller must then pass the shape of the state's hashed
  /// fields to `grow`.
  bool end_walk();
  void grow(ByteSpan shape);
  /// Does what `take` does, for the walk that has ended.
  std::span<const std::uint16_t> take_from_walk();

 private:
  struct Target;
  struct Cell;
  struct Route;
  struct Plan;

  std::span<const std::uint16_t> cut_sums();
  const Plan& plan_for(ByteSpan shape);
  [[nodiscard]] Route route(const Node& node, const FieldPath& path, std::uint32_t slot) const;
  const std::uint8_t* add(const Route& route, const std::uint8_t* data, std::uint32_t position);
  const std::uint8_t* add_run(const Route& form, const std::uint8_t* data, std::size_t count,
                              std::uint32_t position);
  bool add_rows(const Route& form, const std::uint8_t* data, std::size_t count, std::uint32_t position);

  std::size_t budget_;
  const Kernels* kernels_;
  const OnTerm* on_term_ = nullptr;
  PathTable table_;
  PlaceTree places_;
  bool has_news_ = false;
  std::uint64_t fruitless_tries_ = 0;
  std::vector<std::unique_ptr<Plan>> plans_;  // The most recently used is first.
  std::vector<std::uint32_t> sums_;
  std::vector<std::uint16_t> fingerprints_;
};

}  // namespace steplog::detail
