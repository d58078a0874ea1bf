#pragma once

#include "cli/system/common.hpp"
#include "log/reader.hpp"
#include "steplog/detail/value/field.hpp"
#include "value/field_path.hpp"

namespace steplog::cli {

/// Finds the values that a log has for every step: those that were watched, and all in a full log.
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
