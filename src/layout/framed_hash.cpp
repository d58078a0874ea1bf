#include "layout/framed_hash.hpp"

#include <algorithm>

namespace steplog::detail {
namespace {

// Writes the bytes that docs/format.md lists under "The hash".
class HashedBytes {
 public:
  HashedBytes(Buffer& bytes, std::vector<HashedRange>* ranges) : bytes_(bytes), ranges_(ranges) {}

  // Returns the end of the field's data.
  const std::uint8_t* add(const Field& field) {
    const Node& node = field.node();
    if (node.is_framed()) add_framing(field);
    if (ranges_ != nullptr && is_scalar(node.tag)) ranges_->push_back({field.data(), bytes_.size()});
    switch (node.tag) {
      case Tag::text: add_text(field.text()); break;
      case Tag::null: bytes_.put(std::uint8_t{0}); break;
      case Tag::same_as:
        bytes_.put(std::uint8_t{2});
        bytes_.append(field.bytes());
        break;
      case Tag::choice: return add(field.first());
      case Tag::structure: return add_members(field);
      case Tag::array: return add_rows(field.first(), node.length);
      case Tag::list:
      case Tag::map: return add_elements(field);
      case Tag::f32: bytes_.put(static_cast<std::uint32_t>(field.hashed_bits())); break;
      case Tag::f64: bytes_.put(field.hashed_bits()); break;
      default: bytes_.append(field.bytes());
    }
    return field.end();
  }

 private:
  struct Float {
    std::size_t offset;
    Tag tag;
  };

  void add_text(std::string_view text) {
    bytes_.put(std::uint64_t{text.size()});
    bytes_.append(bytes_of(text));
  }

  void add_framing(const Field& field) {
    bytes_.append(bytes_of(field.node().hashed_bytes));
    if (field.node().has(Framing::counted)) bytes_.put(std::uint64_t{field.size()});
    if (!field.node().has(Framing::derived)) return;
    bytes_.put(std::uint8_t{3});
    add_text(field.node().label);
  }

  const std::uint8_t* add_members(const Field& structure) {
    const std::uint8_t* at = structure.data();
    for (const Node& member : structure.node().children) {
      if (structure.node().mark == Mark::dynamic) add_text(member.name);
      at = add({member, at});
    }
    return structure.size() != 0 ? at : structure.end();
  }

  const std::uint8_t* add_elements(const Field& list) {
    const bool is_terminated = list.node().has(Framing::terminated);
    const std::uint8_t* end = for_each_run(list, [&](const Field& first, std::size_t count) {
      if (!is_terminated) return add_rows(first, count);
      const std::uint8_t* at = first.data();
      for (std::size_t i = 0; i < count; ++i) {
        bytes_.put(std::uint8_t{1});
        at = add({first.node(), at});
      }
      return at;
    });
    if (is_terminated) bytes_.put(std::uint8_t{0});
    return end;
  }

  // Returns whether the node holds only numbers, so that its data is what the hash takes in but for NaNs.
  bool find_floats(const Node& node, std::size_t offset) {
    if (node.is_framed() || node.fixed_size == 0) return false;
    if (is_float(node.tag)) floats_.push_back({offset, node.tag});
    for (std::size_t i = 0; i < node.length && is_float(node.children[0].tag); ++i)
      find_floats(node.children[0], offset + i * width_of(node.children[0].tag));
    if (node.tag != Tag::structure) return is_scalar(node.tag) || node.tag == Tag::array;
    return !node.children.empty() &&
           std::all_of(node.children.begin(), node.children.end(), [&](const Node& child) {
             return find_floats(child,
                                std::exchange(offset, offset + static_cast<std::size_t>(child.fixed_size)));
           });
  }

  const std::uint8_t* add_rows(const Field& first, std::size_t count) {
    const std::uint8_t* at = first.data();
    floats_.clear();
    if (!find_floats(first.node(), 0)) {
      for (std::size_t i = 0; i < count; ++i) at = add({first.node(), at});
      return at;
    }
    const auto row_bytes = static_cast<std::size_t>(first.node().fixed_size);
    if (ranges_ != nullptr) ranges_->push_back({at, bytes_.size()});
    std::uint8_t* rows = bytes_.extend(count * row_bytes);
    std::memcpy(rows, at, count * row_bytes);
    for (const Float& column : floats_) {
      for (std::size_t i = 0; i < count; ++i) {
        std::uint8_t* number = rows + i * row_bytes + column.offset;
        column.tag == Tag::f32 ? store_bytes(number, fold_nan(load_bytes<std::uint32_t>(number)))
                               : store_bytes(number, fold_nan(load_bytes<std::uint64_t>(number)));
      }
    }
    return at + count * row_bytes;
  }

  Buffer& bytes_;
  std::vector<HashedRange>* ranges_;
  std::vector<Float> floats_;
};

}  // namespace

std::uint64_t framed_hash(const Field& root, Buffer& scratch, std::vector<HashedRange>* ranges) {
  scratch.clear();
  HashedBytes(scratch, ranges).add(root);
  return xxh3(scratch.data(), scratch.size());
}

}  // namespace steplog::detail
