#pragma once

#include "cli/system/common.hpp"
#include "compare/finding.hpp"
#include "log/entry.hpp"

namespace steplog::cli {

/// Compares the inputs and the captures of two logs, bit for bit. By common fields, it passes over a field
/// that only B has, and one that only A has if that is zero or was declared removed.
class InputDiff {
 public:
  explicit InputDiff(LayoutOptions layout) : layout_(std::move(layout)) {}

  /// Adds how two inputs or captured values differ, under `root`.
  void compare(const Value& a, const Value& b, const FieldPath& root, std::vector<Difference>& into);
  /// An unfinished step may lack the captures that it never reached, so `both_whole` says whether both
  /// finished.
  void compare_captures(const Checkpoint& a, const Checkpoint& b, bool both_whole,
                        std::vector<Difference>& into);
  /// Adds the fields that were passed over to the changes of layout.
  void add_changes(Finding& finding) const;

 private:
  bool passes_over(const Difference& difference);

  LayoutOptions layout_;
  std::map<FieldPath, LayoutChange> changes_;
};

}  // namespace steplog::cli
