#pragma once

#include <memory>

#include "fingerprint/place_tree.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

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
  PathTable table_;
  PlaceTree places_;
  bool has_news_ = false;
  std::uint64_t fruitless_tries_ = 0;
  std::vector<std::unique_ptr<Plan>> plans_;  // The most recently used is first.
  std::vector<std::uint32_t> sums_;
  std::vector<std::uint16_t> fingerprints_;
};

}  // namespace steplog::detail
