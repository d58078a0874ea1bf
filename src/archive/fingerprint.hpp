#pragma once

#include <memory>

#include "archive/path_table.hpp"
#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// Takes a 16-bit fingerprint of an encoded state for each path in a table. docs/format.md defines it.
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

 private:
  struct Target;
  struct Cell;
  struct Route;
  struct Plan;

  const Plan& plan_for(ByteSpan shape);
  [[nodiscard]] Route route(const Node& node, const FieldPath& path, std::uint32_t slot) const;
  const std::uint8_t* add(const Route& route, const std::uint8_t* data, std::uint32_t position);
  const std::uint8_t* add_run(const Route& form, const std::uint8_t* data, std::size_t count,
                              std::uint32_t position);
  bool add_rows(const Route& form, const std::uint8_t* data, std::size_t count, std::uint32_t position);

  std::size_t budget_;
  const Kernels* kernels_;
  PathTable table_;
  std::vector<std::unique_ptr<Plan>> plans_;  // The most recently used is first.
  std::vector<std::uint32_t> sums_;
  std::vector<std::uint16_t> fingerprints_;
};

}  // namespace steplog::detail
