#pragma once

#include "cli/system/common.hpp"
#include "log/reader.hpp"
#include "steplog/detail/value/field.hpp"
#include "value/field_path.hpp"

namespace steplog::cli {

/// Returns the part of `input` that a path such as `input.mouse.x` names. A list of names also answers
/// whether it holds one, as in `input.keys.down.space`.
std::optional<Value> input_value_at(const Field& input, const FieldPath& path);

/// Finds the values that a log has for every step: the inputs, the fields that were watched, and all in a
/// full log.
class StepValues {
 public:
  explicit StepValues(const Header& header) : is_full_(header.detail == Detail::full) {}

  /// The field at `path` after the step. Throws `Errc::damaged` or `Errc::limit`.
  std::optional<Value> at(const Entry& entry, const FieldPath& path);
  /// Nothing unless it is a number.
  std::optional<double> number_at(const Entry& entry, const FieldPath& path);

 private:
  bool is_full_;
  ShapeCache states_;
  ShapeCache values_;
};

}  // namespace steplog::cli
