#include "session/peers/sketch.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/mix.hpp"
#include "base/text.hpp"
#include "session/peers/leaves.hpp"
#include "value/describe.hpp"

namespace steplog::detail {
namespace {

// The key of an item that says that there is no input, as there is none before a run's first state.
constexpr std::uint32_t no_input_key = 1;

std::uint32_t short_key(std::uint64_t key) { return static_cast<std::uint32_t>(key); }

// `visit` is given each leaf, and the path of its root.
template <class Visit>
void for_each_leaf_of_step(const Value& state, const Value& input, const Visit& visit) {
  const auto walk = [&visit](const Value& value, std::uint64_t seed, const FieldPath& root) {
    ShapeCache shapes;
    if (!value.empty()) for_each_leaf(shapes.open(value), seed, [&](const Leaf& leaf) { visit(leaf, root); });
  };
  walk(state, 1, FieldPath());
  walk(input, 2, FieldPath("input"));
}

std::string spell_leaf(const Leaf& leaf, std::uint64_t value) {
  const bool is_own = value == leaf.value;
  switch (leaf.kind) {
    case Leaf::Kind::size: return cat(value);
    case Leaf::Kind::order: return is_own ? "one order" : "another order";
    case Leaf::Kind::other: return is_own ? describe(leaf.field, 60) : "another value";
    case Leaf::Kind::number: break;
  }
  std::array<std::uint8_t, sizeof value> bytes{};
  store_bytes(bytes.data(), value);
  return describe(Field(leaf.field.node(), bytes.data()));
}

// The items that only one of two games has, as far as they could be read.
class UnsharedItems {
 public:
  void read(DifferenceTable& table) {
    const std::vector<DifferenceTable::Item> items = table.take_items();
    for (const DifferenceTable::Item& item : items) {
      Entry& entry = by_key_[item.key];
      entry.values.insert(item.value);
      entry.is_whole = entry.is_whole || table.empty();
    }
  }

  [[nodiscard]] bool has(std::uint64_t key) const { return by_key_.contains(short_key(key)); }

  // Returns the peer's value of a leaf as text, or nothing unless the leaf is known to differ.
  [[nodiscard]] std::optional<std::string> peers_value(const Leaf& leaf) const {
    const auto found = by_key_.find(short_key(leaf.key));
    if (found == by_key_.end() || !found->second.values.contains(leaf.value)) return std::nullopt;
    for (const std::uint64_t value : found->second.values) {
      if (value != leaf.value) return spell_leaf(leaf, value);
    }
    if (!found->second.is_whole) return std::nullopt;
    return leaf.field.tag() == Tag::null ? "not null" : "absent";
  }

 private:
  struct Entry {
    std::set<std::uint64_t> values;
    // Whether some table that holds the key was read to its end.
    bool is_whole = false;
  };
  std::unordered_map<std::uint32_t, Entry> by_key_;
};

}  // namespace

Sketch make_sketch(const Value& state, const Value& input) {
  Sketch sketch;
  std::unordered_map<std::uint64_t, std::uint64_t> sums;
  for_each_leaf_of_step(state, input, [&](const Leaf& leaf, const FieldPath& /*root*/) {
    const DifferenceTable::Item item{short_key(leaf.key), leaf.value};
    const bool is_in_list = leaf.element != 0;
    if (is_in_list) {
      sums[leaf.column] += mix64(leaf.key ^ leaf.value);
    } else {
      sketch.columns.toggle(item);
    }
    const std::uint64_t lot = is_in_list ? leaf.element : leaf.key;
    for (std::size_t i = is_in_list ? 0 : 1; i < Sketch::samples && lot % (1U << (3 * i)) == 0; ++i)
      sketch.elements[i].toggle(item);
  });
  if (input.empty()) sketch.columns.toggle({no_input_key, 0});
  for (const auto& [column, sum] : sums) sketch.columns.toggle({short_key(column), sum});
  return sketch;
}

SketchDifferences compare_sketches(const Sketch& own, Sketch peers, const Value& state, const Value& input) {
  constexpr std::size_t max_fields = 64;
  UnsharedItems unshared;
  peers.columns.toggle_all(own.columns);
  unshared.read(peers.columns);
  for (std::size_t i = 0; i < Sketch::samples; ++i) {
    peers.elements[i].toggle_all(own.elements[i]);
    unshared.read(peers.elements[i]);
  }

  SketchDifferences found{{}, peers.columns.empty() && peers.elements[0].empty()};
  std::vector<Desync::Field> of_elements;
  std::set<const std::uint8_t*> resized;
  std::map<std::uint64_t, std::string> bare_columns;  // The path is erased once an element has given values.
  for_each_leaf_of_step(
      state, unshared.has(no_input_key) ? Value() : input, [&](const Leaf& leaf, const FieldPath& root) {
        const auto path = [&] { return root.followed_by(leaf.path()); };
        if (std::optional<std::string> theirs = unshared.peers_value(leaf)) {
          // An entity that comes or goes changes the order of all.
          if (leaf.kind == Leaf::Kind::size) resized.insert(leaf.field.data());
          if (leaf.kind == Leaf::Kind::order && resized.contains(leaf.field.data())) return;
          (leaf.element == 0 ? found.fields : of_elements)
              .push_back({printable(path().shown()), spell_leaf(leaf, leaf.value), std::move(*theirs)});
          bare_columns[leaf.column].clear();
        } else if (leaf.element != 0 && !found.is_complete && unshared.has(leaf.column) &&
                   !bare_columns.contains(leaf.column)) {
          bare_columns[leaf.column] = printable(path().general().shown());
        }
      });
  found.fields.insert(found.fields.end(), of_elements.begin(), of_elements.end());
  std::set<std::string> paths;
  for (const auto& column : bare_columns) paths.insert(column.second);
  for (const std::string& path : paths) {
    if (!path.empty()) found.fields.push_back({path, "", ""});
  }
  found.is_complete = found.is_complete && found.fields.size() <= max_fields;
  found.fields.resize(std::min(found.fields.size(), max_fields));
  return found;
}

}  // namespace steplog::detail
