#pragma once

#include <map>
#include <string_view>

#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/value/tag.hpp"

// A label is the text for one value of a marked number: the name of an enumerator, or the path of the object
// that a pointer points to. Labels are written as extra names before a node, and hold for all within it.
// Release 1 keeps only a node's last name, so it passes over them.
namespace steplog::detail {

using Labels = std::map<std::pair<Mark, std::uint64_t>, std::string_view>;

/// Appends a label to a shape. `bits` is the number, zero-extended.
void put_label(Buffer& shape, Mark mark, std::uint64_t bits, std::string_view text);
/// Adds the label that `name` spells, if it is one. The label points into `name`.
void read_label(std::string_view name, Labels& into);
/// Appends the tokens that mark the next node.
void put_mark(Buffer& shape, Mark mark);

/// The labels of one enum, ready to be appended to a shape.
struct EnumLabels {
  /// Follows from the names, so every build gives one enum the same. It is `none` if there are no names.
  Mark mark = Mark::none;
  Buffer tokens;
};

EnumLabels make_enum_labels(const std::map<std::uint64_t, std::string_view>& names);

}  // namespace steplog::detail
