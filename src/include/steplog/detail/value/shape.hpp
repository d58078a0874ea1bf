#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <vector>

#include "steplog/detail/base/bytes.hpp"
#include "steplog/detail/value/labels.hpp"

namespace steplog::detail {

/// The type of one field.
struct Node {
  Tag tag = Tag::null;
  bool named = false;
  bool unhashed = false;
  bool enumeration = false;
  /// Whether it, or a node within it, is a number that may have a label.
  bool holds_labelled = false;
  /// Whether a node within it is unhashed, or has framing.
  bool holds_unhashed = false;
  bool holds_framing = false;
  /// In a framed value: each Framing that holds, and the bytes that the hash takes in before those.
  std::uint8_t framing = 0;
  std::string hashed_bytes;
  /// It is `none` unless the node is one that the mark is meant for, and is the first of its kind for a
  /// pointer or an enum. `minimal_version` has the mark as it was written.
  Mark mark = Mark::none;
  /// The labels that hold here, if there are any.
  const Labels* labels = nullptr;
  /// For an array.
  std::uint32_t length = 0;
  std::uint32_t minimal_version = 0;
  /// The bytes of data that every value of this type takes, or 0 if that varies.
  std::uint64_t fixed_size = 0;
  /// As a member: unique within its structure. An unnamed one is `value0`, and a second `x` is `x#2`.
  std::string name;
  /// For a choice: a variant's index, or a polymorphic type's name.
  std::string_view label;
  /// The tokens that make this node, without its name.
  ByteSpan tokens;
  /// The members of a structure, the forms of a list's elements, or the one node in an array or a choice.
  std::vector<Node> children;
  std::vector<std::uint32_t> versions;

  [[nodiscard]] bool has(Framing kind) const { return (framing & static_cast<std::uint8_t>(kind)) != 0; }
  [[nodiscard]] bool is_framed() const { return framing != 0 || !hashed_bytes.empty(); }
};

/// A parsed shape. Throws `Errc::damaged`, or `Errc::limit` if it is too deep or too large.
class Shape {
 public:
  explicit Shape(Buffer tokens);
  Shape(const Shape&) = delete;
  Shape& operator=(const Shape&) = delete;

  [[nodiscard]] const Node& root() const { return root_; }
  [[nodiscard]] const Buffer& tokens() const { return tokens_; }

  /// Throws `Errc::damaged` unless `data` is exactly one value of this shape.
  void check(ByteSpan data) const;

 private:
  Buffer tokens_;
  std::forward_list<Labels> labels_;
  Node root_;
};

/// "float32", "list".
std::string_view type_name(Tag tag);

}  // namespace steplog::detail
