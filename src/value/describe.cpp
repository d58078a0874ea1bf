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

std::string describe_labelled(const Field& field) {
  if (const std::optional<std::string_view> label = field.label()) return printable(*label);
  if (field.node().mark != Mark::reference) return describe_scalar(field);
  return field.bits() == null_identity      ? "null"
         : field.bits() == outside_identity ? "outside the state"
                                            : "an object in the state";
}

class Describer {
 public:
  enum class Style { usual, brief, without_labels };

  Describer(std::size_t max_length, Style style) : max_length_(max_length), style_(style) {}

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
      default: text_ += style_ == Style::without_labels ? describe_scalar(field) : describe_labelled(field);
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
      if (style_ == Style::brief && parent.tag() == Tag::structure && is_usual) continue;
      text_ += std::exchange(comma, ", ");
      if (text_.size() >= max_length_) {
        text_ += "...";
        break;
      }
      if (parent.tag() == Tag::structure) text_ += cat(printable(child.node().name), ": ");
      if (parent.tag() == Tag::map) {
        if (parent.node().mark == Mark::keyed) text_ += '#';
        add(key_of_entry(parent, child));
        text_ += ": ";
      }
      add(parent.tag() == Tag::map ? child.second() : child, usual_child);
    }
    text_ += close;
  }

  std::size_t max_length_;
  Style style_;
  std::string text_;
};

}  // namespace

std::string describe(const Field& field, std::size_t max_length) {
  Describer describer(max_length, Describer::Style::usual);
  describer.add(field);
  return describer.take();
}

std::string describe_without_labels(const Field& field, std::size_t max_length) {
  Describer describer(max_length, Describer::Style::without_labels);
  describer.add(field);
  return describer.take();
}

std::string describe_changes(const Field& field, const Field& usual, std::size_t max_length) {
  Describer describer(max_length, Describer::Style::brief);
  describer.add(field, usual);
  return describer.take();
}

}  // namespace steplog::detail
