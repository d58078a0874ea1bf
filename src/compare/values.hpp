#pragma once

#include <functional>

#include "compare/finding.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::detail {

/// The differences between two values.
struct Comparison {
  static constexpr std::size_t max_listed = 200;

  /// These are in the order of the fields, except that a changed size comes before its elements.
  std::vector<Difference> hashed;
  std::uint64_t unlisted = 0;
  std::vector<Difference> unhashed;
  /// Each change of layout is listed once, with a general path such as `units[].hp`.
  std::vector<Difference> layout;
};

/// All NaNs count as one value in a state, but keep their bits in an input.
enum class Nans { fold, keep };

/// Lists the fields that differ between two values. If there is a `wanted`, it lists only the paths that it
/// accepts.
Comparison compare(const Field& expected, const Field& actual, Nans nans = Nans::fold,
                   const std::function<bool(const FieldPath&)>& wanted = {});

/// Does the same, but a member that one side lacks is data unless `is_layout` accepts its general path. It is
/// then listed as inserted or removed, and another type as another value.
Comparison compare_as_data(const Field& expected, const Field& actual,
                           const std::function<bool(const FieldPath&)>& is_layout = {});

}  // namespace steplog::detail
