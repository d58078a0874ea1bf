#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

std::optional<Field> follow(const Field& from, const PathCursor& path) {
  if (path.at_end()) return from;
  const Field parent = through_choices(from);
  if (parent.tag() == Tag::list || parent.tag() == Tag::array) {
    const auto index_and_rest = path.after_index();
    if (!index_and_rest || index_and_rest->first >= parent.size()) return std::nullopt;
    Children element = parent.children();
    for (std::uint64_t skipped = 0; skipped < index_and_rest->first; ++skipped) ++element;
    return follow(*element, index_and_rest->second);
  }
  for (const Field& child : parent.children()) {
    const std::optional<PathCursor> rest = parent.tag() == Tag::structure
                                               ? path.after(child.node().name)
                                               : path.after(FieldPath().element(parent, child, 0).text());
    if (!rest) continue;
    // A name may hold a dot, so the first child that fits is not always the right one.
    if (const auto found = follow(parent.tag() == Tag::map ? child.second() : child, *rest)) return found;
  }
  return std::nullopt;
}

// Returns the first number within `field` that `accepts` takes. It is given each number in turn.
template <class Accepts>
std::optional<Field> find_number(const Field& field, const Accepts& accepts) {
  if (is_scalar(field.tag()) && accepts(field)) return field;
  for (const Field& child : field.children()) {
    if (const std::optional<Field> found = find_number(child, accepts)) return found;
  }
  return std::nullopt;
}

}  // namespace

Field through_choices(Field field) {
  while (field.tag() == Tag::choice) field = field.first();
  return field;
}

std::optional<Field> field_at(const Field& root, const FieldPath& path) {
  return follow(root, PathCursor(path));
}

std::optional<Value> value_at(const Field& root, const FieldPath& path) {
  if (const auto field = field_at(root, path)) return field->to_value();
  if (path.is_size()) {
    const auto list = field_at(root, path.parent());
    if (list && is_sequence(through_choices(*list).tag())) return size_value(through_choices(*list));
  }
  const std::optional<PathCursor> within_state = PathCursor(path).after("state");
  return within_state ? value_at(root, within_state->rest()) : std::nullopt;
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

std::size_t numbers_before(const Field& root, const Field& target) {
  std::size_t count = 0;
  find_number(root, [&](const Field& number) {
    if (number.data() == target.data()) return true;
    ++count;
    return false;
  });
  return count;
}

std::optional<Field> nth_number(const Field& root, std::size_t index) {
  return find_number(root, [&index](const Field& /*number*/) { return index-- == 0; });
}

Value size_value(const Field& sequence) {
  Value size;
  size.shape.put(Tag::u64);
  size.data.put(std::uint64_t{sequence.size()});
  return size;
}

}  // namespace steplog::detail
