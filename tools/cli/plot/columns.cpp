#include "cli/plot/columns.hpp"

#include "value/lookup.hpp"

namespace steplog::cli {
namespace {

// Returns `hp` for `units[].hp`.
FieldPath after_brackets_of(const FieldPath& column) {
  const std::string rest = column.text().substr(list_of_column(column).all_elements().text().size());
  return FieldPath(rest.substr(rest.starts_with('.') ? 1 : 0));
}

// `rest` is what follows the brackets.
void add_elements(const Field& list, const FieldPath& path, const FieldPath& rest,
                  std::vector<Element>& into) {
  if (!is_sequence(list.tag())) return;
  const bool is_nested = rest.is_general();
  const FieldPath inner = is_nested ? list_of_column(rest) : rest;
  ElementPaths paths(path, list);
  for (const Field& child : list.children()) {
    const FieldPath own = paths.next(child).followed_by(inner);
    const Field element = list.tag() == Tag::map ? child.second() : child;
    if (!is_nested) {
      if (std::optional<Value> value = value_at(element, inner)) into.push_back({own, std::move(*value)});
    } else if (const std::optional<Field> inner_list = field_at(element, inner)) {
      add_elements(through_choices(*inner_list), own, after_brackets_of(rest), into);
    }
  }
}

}  // namespace

FieldPath list_of_column(const FieldPath& column) {
  FieldPath list = column;
  while (list.is_general()) list = list.parent();
  return list;
}

std::vector<Element> elements_of_column(const Field& list, const FieldPath& column) {
  std::vector<Element> elements;
  add_elements(through_choices(list), list_of_column(column), after_brackets_of(column), elements);
  return elements;
}

}  // namespace steplog::cli
