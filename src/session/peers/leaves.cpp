#include "session/peers/leaves.hpp"

#include "base/mix.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {
namespace {

std::uint64_t digest_of_span(ByteSpan bytes) { return xxh3(bytes.data(), bytes.size()); }
std::uint64_t extended(std::uint64_t key, std::uint64_t part) {
  return mix64(key + 0x9e3779b97f4a7c15U) ^ part;
}

class LeafWalk {
 public:
  struct Keys {
    std::uint64_t path;
    std::uint64_t column;
    std::uint64_t element;
  };

  explicit LeafWalk(const std::function<void(const Leaf&)>& visit) : visit_(visit) {}

  void walk(const Field& field, Keys keys, const Leaf::Way* way) const {
    if (field.node().unhashed) return;
    const Tag tag = field.tag();
    if (is_scalar(tag)) {
      give(Leaf::Kind::number, field, field.hashed_bits(), keys, way);
    } else if (tag == Tag::structure) {
      for (const Field& member : field.children()) {
        const std::uint64_t name = digest_of_span(bytes_of(member.node().name));
        const Leaf::Way inner{way, field, member, 0};
        walk(member, {extended(keys.path, name), extended(keys.column, name), keys.element}, &inner);
      }
    } else if (is_sequence(tag)) {
      walk_elements(field, keys, way);
    } else if (tag == Tag::choice) {
      const std::uint64_t type = digest_of_span(bytes_of(field.node().label));
      give(Leaf::Kind::other, field, type, keys, way);
      walk(field.first(), {extended(keys.path, type), extended(keys.column, type), keys.element}, way);
    } else {
      give(Leaf::Kind::other, field, digest_of_span(field.bytes()), keys, way);
    }
  }

 private:
  void walk_elements(const Field& list, Keys keys, const Leaf::Way* way) const {
    if (list.tag() != Tag::array) give(Leaf::Kind::size, list, list.size(), keys, way);
    const bool is_map = list.tag() == Tag::map;
    const bool is_keyed = list.node().mark == Mark::keyed;
    std::uint64_t order = 0;
    std::optional<std::uint64_t> last_key;
    std::uint64_t repeats = 0;  // A multimap has equal keys side by side.
    for (std::size_t index = 0; const Field& child : list.children()) {
      const std::uint64_t key = is_map ? digest_of_span(key_of_entry(list, child).bytes()) : index;
      repeats = std::exchange(last_key, key) == key ? repeats + 1 : 0;
      const std::uint64_t id = key + repeats;
      if (is_keyed) order += mix64(extended(id, child.first().second().bits()));
      const std::uint64_t path = mix64(extended(keys.path, id));
      const Leaf::Way inner{way, list, child, index++};
      walk(is_map ? child.second() : child, {path, extended(keys.column, 0), path}, &inner);
    }
    if (is_keyed) give(Leaf::Kind::order, list, order, keys, way);
  }

  void give(Leaf::Kind kind, const Field& field, std::uint64_t value, Keys keys, const Leaf::Way* way) const {
    const std::uint64_t type =
        256U * static_cast<std::uint64_t>(kind) + static_cast<std::uint64_t>(field.tag());
    visit_({kind, field, value, mix64(extended(keys.path, type)), mix64(extended(keys.column, type)),
            keys.element, way});
  }

  const std::function<void(const Leaf&)>& visit_;
};

FieldPath path_along(const Leaf::Way* way) {
  if (way == nullptr) return {};
  const FieldPath outer = path_along(way->outer);
  return way->parent.tag() == Tag::structure ? outer.member(way->child.node().name)
                                             : outer.element(way->parent, way->child, way->index);
}

}  // namespace

FieldPath Leaf::path() const {
  const FieldPath own = path_along(way);
  return kind == Kind::size ? own.size() : kind == Kind::order ? own.keys().member("order") : own;
}

void for_each_leaf(const Field& root, std::uint64_t seed, const std::function<void(const Leaf&)>& visit) {
  LeafWalk(visit).walk(root, {seed, seed, 0}, nullptr);
}

}  // namespace steplog::detail
