#include "steplog/detail/value/field.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

void collect_labels(const Field& field, Labels& into) {
  if (const std::optional<std::string_view> label = field.label())
    into[{Mark{field.node().minimal_version}, field.bits()}] = *label;
  if (!field.node().holds_labelled) return;
  for (const Field& child : field.children()) collect_labels(child, into);
}

}  // namespace

std::optional<std::string_view> Field::label() const {
  if (node_->mark < Mark::reference || node_->labels == nullptr) return std::nullopt;
  const auto found = node_->labels->find({Mark{node_->minimal_version}, bits()});
  return found != node_->labels->end() ? std::optional(found->second) : std::nullopt;
}

void put_labels_of(const Field& field, Buffer& shape) {
  Labels labels;
  collect_labels(field, labels);
  for (const auto& [key, text] : labels) put_label(shape, key.first, key.second, text);
  if (labels.empty()) return;
  shape.put(Tag::name);
  shape.put(std::uint16_t{0});
}

Value Field::to_value() const {
  Value value{{}, Buffer(bytes())};
  put_labels_of(*this, value.shape);
  if (node_->mark != Mark::none) put_mark(value.shape, Mark{node_->minimal_version});
  value.shape.append(node_->tokens);
  return value;
}

std::uint64_t Field::bits() const {
  switch (node_->fixed_size) {
    case 1: return *data_;
    case 2: return load_bytes<std::uint16_t>(data_);
    case 4: return load_bytes<std::uint32_t>(data_);
    default: return node_->fixed_size == 8 ? load_bytes<std::uint64_t>(data_) : 0;
  }
}

std::uint64_t Field::hashed_bits() const {
  if (tag() == Tag::f32) return fold_nan(load_bytes<std::uint32_t>(data_));
  return tag() == Tag::f64 ? fold_nan(load_bytes<std::uint64_t>(data_)) : bits();
}

std::int64_t Field::signed_value() const {
  const auto unused = static_cast<unsigned>(64 - 8 * node_->fixed_size);
  return static_cast<std::int64_t>(bits() << unused) >> unused;
}

double Field::real() const {
  if (tag() == Tag::f32) return static_cast<double>(load_bytes<float>(data_));
  if (tag() == Tag::f64) return load_bytes<double>(data_);
  return is_signed_integer(tag()) ? static_cast<double>(signed_value()) : static_cast<double>(bits());
}

bool Field::is_zero() const {
  return std::all_of(data_, end(), [](std::uint8_t byte) { return byte == 0; });
}

std::size_t Field::size() const {
  if (tag() == Tag::array) return node_->length;
  return is_sequence(tag()) ? load_bytes<std::uint32_t>(data_) : node_->children.size();
}

std::optional<Field> Field::member(std::string_view name) const {
  if (tag() != Tag::structure) return std::nullopt;
  for (const Field& child : children()) {
    if (child.node().name == name) return child;
  }
  return std::nullopt;
}

const std::uint8_t* Field::find_end() const {
  if (tag() == Tag::text) return data_ + 4 + text().size();
  const std::uint8_t* at = data_;
  if (!is_sequence(tag())) {
    for (const Node& child : node_->children) at = Field(child, at).end();
    return at;
  }
  at += 4;
  for (std::size_t left = size(); left > 0;) {
    const auto length = load_bytes<std::uint32_t>(at);
    const Node& form = node_->children[load_bytes<std::uint32_t>(at + 4)];
    at += 8 + length * form.fixed_size;
    if (form.fixed_size == 0) {
      for (std::uint32_t i = 0; i < length; ++i) at = Field(form, at).find_end();
    }
    left -= length;
  }
  return at;
}

Children::Children(const Field& parent) : parent_(&parent.node()), left_(parent.size()) {
  const bool has_size = parent.tag() == Tag::list || parent.tag() == Tag::map;
  if (left_ != 0) enter(parent.data() + (has_size ? 4 : 0));
}

void Children::enter(const std::uint8_t* data) {
  const std::vector<Node>& nodes = parent_->children;
  if (!is_sequence(parent_->tag)) {
    current_ = {nodes[nodes.size() - left_], data};
  } else if (parent_->tag == Tag::array) {
    current_ = {nodes[0], data};
  } else if (run_left_ != 0) {
    --run_left_;
    current_ = {current_.node(), data};
  } else {
    run_left_ = load_bytes<std::uint32_t>(data) - 1;
    current_ = {nodes[load_bytes<std::uint32_t>(data + 4)], data + 8};
  }
}

Tree::Tree(Value value) : shape_(std::make_unique<Shape>(value.shape)), data_(std::move(value.data)) {
  shape_->check(data_);
}

Field ShapeCache::open(const Value& value) {
  constexpr std::size_t max_shapes = 16;
  constexpr std::size_t largest_kept_bytes = 65536;
  auto found = std::find_if(shapes_.begin(), shapes_.end(),
                            [&](const auto& shape) { return shape->tokens() == value.shape; });
  if (found == shapes_.end()) {
    std::erase_if(shapes_, [&](const auto& shape) { return shape->tokens().size() > largest_kept_bytes; });
    if (shapes_.size() == max_shapes) shapes_.pop_back();
    found = shapes_.insert(shapes_.end(), std::make_unique<Shape>(value.shape));
  }
  std::rotate(shapes_.begin(), found, found + 1);
  shapes_[0]->check(value.data);
  return {shapes_[0]->root(), value.data.data()};
}

}  // namespace steplog::detail
