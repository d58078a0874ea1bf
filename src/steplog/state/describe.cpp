#include "steplog/state/describe.hpp"

#include "steplog/base/text.hpp"
#include "steplog/state/encoder.hpp"

namespace steplog::detail {
namespace {

std::string describe_scalar(const Field& field) {
  if (field.tag() == Tag::f32) return shortest(load_bytes<float>(field.data()));
  if (field.tag() == Tag::f64) return shortest(field.real());
  if (field.tag() == Tag::boolean && field.bits() <= 1) return field.bits() == 1 ? "true" : "false";
  return is_signed_integer(field.tag()) ? cat(field.signed_value()) : cat(field.bits());
}

class Describer {
 public:
  Describer(std::size_t max_length, bool brief) : max_length_(max_length), brief_(brief) {}

  std::string take() { return std::move(text_); }

  void add(const Field& field, const std::optional<Field>& usual = std::nullopt) {
    switch (field.tag()) {
      case Tag::text: add_text(field.text()); break;
      case Tag::null: text_ += "null"; break;
      case Tag::same_as: text_ += cat("shared object ", field.bits()); break;
      case Tag::choice:
        text_ += cat('<', printable(field.node().label), "> ");
        add(field.first());
        break;
      case Tag::structure:
      case Tag::map: add_children(field, usual, '{', '}'); break;
      case Tag::array:
      case Tag::list: add_children(field, usual, '[', ']'); break;
      default: text_ += describe_scalar(field);
    }
  }

 private:
  void add_text(std::string_view text) {
    text_ += cat('"', printable(text.substr(0, max_length_)), text.size() > max_length_ ? "...\"" : "\"");
  }

  void add_children(const Field& parent, const std::optional<Field>& usual, char open, char close) {
    text_ += open;
    std::string_view comma;
    for (const Field& child : parent.children()) {
      const auto usual_child = usual ? usual->member(child.node().name) : std::nullopt;
      const bool is_usual = usual_child ? identical(child, *usual_child) : child.is_zero();
      if (brief_ && parent.tag() == Tag::structure && is_usual) continue;
      text_ += std::exchange(comma, ", ");
      if (text_.size() >= max_length_) {
        text_ += "...";
        break;
      }
      if (parent.tag() == Tag::structure) text_ += cat(printable(child.node().name), ": ");
      if (parent.tag() == Tag::map) {
        add(child.first());
        text_ += ": ";
      }
      add(parent.tag() == Tag::map ? child.second() : child, usual_child);
    }
    text_ += close;
  }

  std::size_t max_length_;
  bool brief_;
  std::string text_;
};

std::optional<Field> in_element(const Field& list, std::string_view path) {
  const std::size_t close = path.find(']');
  const auto index = path.starts_with('[') && close != std::string_view::npos
                         ? parse_decimal(path.substr(1, close - 1))
                         : std::nullopt;
  if (!index || *index >= list.size() || !is_within(path, path.substr(0, close + 1))) return std::nullopt;
  Children element = list.children();
  for (std::uint64_t skipped = 0; skipped < *index; ++skipped) ++element;
  return field_at(*element, path.substr(close + 1));
}

Field through_choices(Field field) {
  while (field.tag() == Tag::choice) field = field.first();
  return field;
}

}  // namespace

std::string describe(const Field& field, std::size_t max_length) {
  Describer describer(max_length, false);
  describer.add(field);
  return describer.take();
}

std::string describe_changes(const Field& field, const Field& usual, std::size_t max_length) {
  Describer describer(max_length, true);
  describer.add(field, usual);
  return describer.take();
}

std::string member_path(std::string_view path, std::string_view name) {
  return path.empty() ? std::string(name) : cat(path, '.', name);
}

std::string element_path(std::string_view path, const Field& parent, const Field& element,
                         std::size_t index) {
  return parent.tag() == Tag::map ? cat(path, '[', describe(element.first()), ']')
                                  : cat(path, '[', index, ']');
}

bool is_within(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) &&
         (path.size() == outer.size() || path[outer.size()] == '.' || path[outer.size()] == '[');
}

std::string shown_path(std::string_view path) {
  return path.empty() || path.front() == '[' ? cat("state", path) : std::string(path);
}

std::string path_to(const Field& root, const Field& target) {
  std::string path;
  Field at = root;
  while (&at.node() != &target.node() || at.data() != target.data()) {
    Children child = at.children();
    std::size_t index = 0;
    for (; child.left() != 0 && (*child).end() <= target.data(); ++child) ++index;
    if (child.left() == 0) break;
    if (at.tag() == Tag::structure) path = member_path(path, (*child).node().name);
    if (is_sequence(at.tag())) path = element_path(path, at, *child, index);
    if (at.tag() == Tag::map && target.data() < (*child).second().data()) break;
    at = at.tag() == Tag::map ? (*child).second() : *child;
  }
  return path;
}

std::optional<Field> field_at(const Field& root, std::string_view path) {
  if (path.empty()) return root;
  if (path.front() == '.') path.remove_prefix(1);
  const Field parent = through_choices(root);
  if (parent.tag() == Tag::list || parent.tag() == Tag::array) return in_element(parent, path);
  for (const Field& child : parent.children()) {
    const std::string part =
        parent.tag() == Tag::structure ? child.node().name : element_path("", parent, child, 0);
    if (part.empty() || !is_within(path, part)) continue;
    // A name may hold a dot, so a part that fits is not always the right one.
    const auto found = field_at(parent.tag() == Tag::map ? child.second() : child, path.substr(part.size()));
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<Value> value_at(const Field& root, std::string_view path) {
  if (const auto field = field_at(root, path)) return field->to_value();
  constexpr std::string_view size = "size";
  if (path == size || path.ends_with(".size")) {
    const auto list = field_at(root, path.substr(0, path.size() - std::min(path.size(), size.size() + 1)));
    if (list && is_sequence(through_choices(*list).tag())) {
      return encode(std::uint64_t{through_choices(*list).size()});
    }
  }
  constexpr std::string_view whole = "state";
  return is_within(path, whole) ? value_at(root, path.substr(whole.size())) : std::nullopt;
}

}  // namespace steplog::detail
