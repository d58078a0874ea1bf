#include "value/describe.hpp"

#include <utility>

#include "base/text.hpp"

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

}  // namespace steplog::detail
