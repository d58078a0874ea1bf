#pragma once

#include "cli/system/common.hpp"
#include "value/field_path.hpp"

// A column is a general path, such as `units[].hp`. It stands for that field in every element.
namespace steplog::cli {

/// One of the fields that a column stands for.
struct Element {
  FieldPath path;
  Value value;
};

/// Gives the elements of a list or a map their paths, in order. A multimap's second entry with one key is
/// called `[key]#2`, and so on.
class ElementPaths {
 public:
  ElementPaths(FieldPath path, const Field& list) : path_(std::move(path)), list_(list) {}

  FieldPath next(const Field& element) {
    const FieldPath own = path_.element(list_, element, index_++);
    count_ = std::exchange(last_, own) == own ? count_ + 1 : 1;
    return count_ == 1 ? own : FieldPath(cat(own.text(), '#', count_));
  }

 private:
  FieldPath path_;
  Field list_;
  std::size_t index_ = 0;
  FieldPath last_;
  std::size_t count_ = 0;
};

/// Returns `units` for `units[].hp`, and `squads` for `squads[].units[].hp`.
FieldPath list_of_column(const FieldPath& column);

/// Returns the fields of a column in their order. `list` is the field at `list_of_column(column)`. An element
/// that lacks the field is left out.
std::vector<Element> elements_of_column(const Field& list, const FieldPath& column);

}  // namespace steplog::cli
