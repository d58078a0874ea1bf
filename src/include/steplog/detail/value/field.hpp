#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "steplog/detail/value/shape.hpp"

namespace steplog::detail {

class Children;

/// One field of a Value whose data has been checked against its shape. It points into both.
class Field {
 public:
  Field() = default;
  Field(const Node& node, const std::uint8_t* data) : node_(&node), data_(data) {}

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] Tag tag() const { return node_->tag; }
  [[nodiscard]] const std::uint8_t* data() const { return data_; }
  [[nodiscard]] ByteSpan bytes() const { return {data_, end()}; }
  [[nodiscard]] const std::uint8_t* end() const {
    return node_->fixed_size != 0 ? data_ + node_->fixed_size : find_end();
  }

  /// A scalar's bits, zero-extended; or the number in a `same_as`.
  [[nodiscard]] std::uint64_t bits() const;
  /// The same, with all NaNs as one.
  [[nodiscard]] std::uint64_t hashed_bits() const;
  /// A signed integer.
  [[nodiscard]] std::int64_t signed_value() const;
  /// Any scalar, rounded if need be.
  [[nodiscard]] double real() const;
  [[nodiscard]] std::string_view text() const {
    return text_of({data_ + 4, load_bytes<std::uint32_t>(data_)});
  }

  /// Whether all in it is 0, false, empty or null.
  [[nodiscard]] bool is_zero() const;

  /// How many members or elements it has.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Children children() const;
  [[nodiscard]] std::optional<Field> member(std::string_view name) const;
  /// What a choice holds, or the key of a map entry.
  [[nodiscard]] Field first() const { return {node_->children[0], data_}; }
  /// The value of a map entry.
  [[nodiscard]] Field second() const { return {node_->children[1], first().end()}; }

  /// The name of an enumerator or the path of a pointer's target, if that is known.
  [[nodiscard]] std::optional<std::string_view> label() const;

  /// A copy that stands alone, with the labels that it needs.
  [[nodiscard]] Value to_value() const;

 private:
  [[nodiscard]] const std::uint8_t* find_end() const;

  const Node* node_ = nullptr;
  const std::uint8_t* data_ = nullptr;
};

/// Steps through the members or elements of a field. It is its own iterator.
class Children {
 public:
  struct End {};

  explicit Children(const Field& parent);

  [[nodiscard]] Children begin() const { return *this; }
  static End end() { return {}; }
  [[nodiscard]] std::size_t left() const { return left_; }
  bool operator==(End /*end*/) const { return left_ == 0; }
  const Field& operator*() const { return current_; }
  Children& operator++() {
    if (--left_ != 0) enter(current_.end());
    return *this;
  }

 private:
  void enter(const std::uint8_t* data);

  const Node* parent_;
  std::size_t left_;
  std::size_t run_left_ = 0;
  Field current_;
};

inline Children Field::children() const { return Children(*this); }

/// The key of an entry of `map`, or its id if that is a keyed collection.
inline Field key_of_entry(const Field& map, const Field& entry) {
  return map.node().mark == Mark::keyed ? entry.first().first() : entry.first();
}

/// Appends to a shape the labels that the numbers in `field` need. The node that they hold for must follow.
void put_labels_of(const Field& field, Buffer& shape);

/// Whether two fields have the same types, names within, and bits.
inline bool identical(const Field& a, const Field& b) {
  return same_bytes(a.node().tokens, b.node().tokens) && same_bytes(a.bytes(), b.bytes());
}

/// A copy of a Value with its shape parsed and its data checked, so that its fields can be read. The
/// constructor throws `Errc::damaged` or `Errc::limit`.
class Tree {
 public:
  explicit Tree(Value value);

  [[nodiscard]] Field root() const { return {shape_->root(), data_.data()}; }

 private:
  std::unique_ptr<Shape> shape_;
  Buffer data_;
};

/// Opens one Value after another, and parses a shape only when it is new.
class ShapeCache {
 public:
  /// The field is good while `value` is unchanged, and until the next call.
  Field open(const Value& value);

 private:
  std::vector<std::unique_ptr<Shape>> shapes_;  // The most recently used is first.
};

}  // namespace steplog::detail
