#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

Field through_choices(Field field) {
  while (field.tag() == Tag::choice) field = field.first();
  return field;
}

std::optional<Field> field_in_list(const Field& list, const FieldPath& path) {
  const std::optional<std::uint64_t> index = path.leading_index();
  if (!index || *index >= list.size()) return std::nullopt;
  Children element = list.children();
  for (std::uint64_t skipped = 0; skipped < *index; ++skipped) ++element;
  return field_at(*element, *path.rest_after(path.prefixes()[0]));
}

}  // namespace

std::optional<Field> field_at(const Field& root, const FieldPath& path) {
  if (path.is_root()) return root;
  const FieldPath inner = path.without_leading_dot();
  const Field parent = through_choices(root);
  if (parent.tag() == Tag::list || parent.tag() == Tag::array) return field_in_list(parent, inner);
  for (const Field& child : parent.children()) {
    const FieldPath name =
        parent.tag() == Tag::structure ? FieldPath(child.node().name) : FieldPath().element(parent, child, 0);
    const std::optional<FieldPath> rest = name.is_root() ? std::nullopt : inner.rest_after(name);
    if (!rest) continue;
    // A name may hold a dot, so the first child that fits is not always the right one.
    if (const auto found = field_at(parent.tag() == Tag::map ? child.second() : child, *rest)) return found;
  }
  return std::nullopt;
}

std::optional<Value> value_at(const Field& root, const FieldPath& path) {
  if (const auto field = field_at(root, path)) return field->to_value();
  if (path.without_leading_dot().is_size()) {
    const auto list = field_at(root, path.parent());
    if (list && is_sequence(through_choices(*list).tag())) return size_value(through_choices(*list));
  }
  const std::optional<FieldPath> within_state = path.rest_after(FieldPath("state"));
  return within_state ? value_at(root, *within_state) : std::nullopt;
}

FieldPath path_to(const Field& root, const Field& target) {
  FieldPath path;
  Field at = root;
  while (&at.node() != &target.node() || at.data() != target.data()) {
    Children child = at.children();
    std::size_t index = 0;
    for (; child.left() != 0 && (*child).end() <= target.data(); ++child) ++index;
    if (child.left() == 0) break;
    if (at.tag() == Tag::structure) path = path.member((*child).node().name);
    if (is_sequence(at.tag())) path = path.element(at, *child, index);
    if (at.tag() == Tag::map && target.data() < (*child).second().data()) break;
    at = at.tag() == Tag::map ? (*child).second() : *child;
  }
  return path;
}

Value size_value(const Field& sequence) {
  Value size;
  size.shape.put(Tag::u64);
  size.data.put(std::uint64_t{sequence.size()});
  return size;
}

}  // namespace steplog::detail
