#include "compare/values.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "compare/align.hpp"
#include "value/lookup.hpp"

namespace steplog::detail {
namespace {

using Side = std::optional<Field>;

std::vector<Field> children_of(const Field& parent) {
  std::vector<Field> fields;
  fields.reserve(parent.size());
  for (const Field& child : parent.children()) fields.push_back(child);
  return fields;
}

// Null, a second pointer, and a derived type are all values that a pointer of one type may hold.
bool may_vary(Tag tag) { return tag == Tag::null || tag == Tag::same_as || tag == Tag::choice; }

// Pairs what has the same key; the rest has no counterpart.
template <class Key>
std::vector<Pairing> pair_by(const std::vector<Field>& a, const std::vector<Field>& b, const Key& key) {
  std::unordered_map<std::string_view, std::vector<std::size_t>> unpaired;
  for (std::size_t j = b.size(); j-- > 0;) unpaired[key(b[j])].push_back(j);
  std::vector<Pairing> pairs;
  std::vector<bool> taken(b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::vector<std::size_t>& candidates = unpaired[key(a[i])];
    pairs.push_back({i, candidates.empty() ? Pairing::none : candidates.back()});
    if (candidates.empty()) continue;
    taken[candidates.back()] = true;
    candidates.pop_back();
  }
  for (std::size_t j = 0; j < b.size(); ++j) {
    if (!taken[j]) pairs.push_back({Pairing::none, j});
  }
  return pairs;
}

// The ids of a keyed collection, in the order of iteration.
std::vector<Field> ids_in_order(std::vector<Field> entries) {
  std::stable_sort(entries.begin(), entries.end(), [](const Field& a, const Field& b) {
    return a.first().second().bits() < b.first().second().bits();
  });
  for (Field& entry : entries) entry = entry.first().first();
  return entries;
}

// Makes a list in which each of `fields` has a form of its own.
Value list_of(std::span<const Field> fields) {
  Value list;
  list.shape.put(Tag::list);
  list.data.put(static_cast<std::uint32_t>(fields.size()));
  for (std::uint32_t form = 0; const Field& field : fields) {
    list.shape.append(field.node().tokens);
    list.data.put(std::array<std::uint32_t, 2>{1, form++});
    list.data.append(field.bytes());
  }
  list.shape.put(Tag::end);
  return list;
}

bool is_table(const Field& field) { return field.tag() == Tag::structure || field.tag() == Tag::map; }

class Comparer {
 public:
  using Filter = std::function<bool(const FieldPath&)>;

  Comparer(Nans nans, Filter wanted, Filter is_layout)
      : nans_(nans), wanted_(std::move(wanted)), is_layout_(std::move(is_layout)) {}

  Comparison take() { return std::move(found_); }

  void compare(const Field& a, const Field& b) {
    if (identical(a, b)) return;
    const bool outer_unhashed = unhashed_;
    unhashed_ = unhashed_ || (a.node().unhashed && b.node().unhashed);
    const bool outer_dynamic = dynamic_;
    dynamic_ = dynamic_ || (a.node().mark == Mark::dynamic && b.node().mark == Mark::dynamic);
    if (dynamic_ && is_table(a) && is_table(b)) {
      tables(a, b);
    } else if (a.node().mark == Mark::keyed && b.node().mark == Mark::keyed) {
      entities(a, b);
    } else if (is_sequence(a.tag()) && is_sequence(b.tag()) &&
               (a.tag() == Tag::map) == (b.tag() == Tag::map)) {
      sequences(a, b);
    } else if (a.tag() != b.tag()) {
      report(dynamic_ || may_vary(a.tag()) || may_vary(b.tag()) ? Change::value : Change::type, a, b);
    } else if (a.tag() == Tag::structure) {
      structures(a, b);
    } else if (a.tag() == Tag::choice && a.node().label == b.node().label) {
      compare(a.first(), b.first());
    } else if (!is_float(a.tag()) || nans_ == Nans::keep || a.hashed_bits() != b.hashed_bits()) {
      report(Change::value, a, b);
    }
    unhashed_ = outer_unhashed;
    dynamic_ = outer_dynamic;
  }

 private:
  void structures(const Field& a, const Field& b) {
    const std::vector<Field> x = children_of(a);
    const std::vector<Field> y = children_of(b);
    std::vector<Pairing> pairs =
        pair_by(x, y, [](const Field& f) { return std::string_view(f.node().name); });
    // The hash does not cover names, so a field that was only renamed is the same field.
    const std::vector<Pairing> added(pairs.begin() + static_cast<std::ptrdiff_t>(x.size()), pairs.end());
    pairs.resize(x.size());
    for (const Pairing& pair : added) {
      const std::size_t i = pair.b;
      const bool is_renamed = x.size() == y.size() && pairs[i].b == Pairing::none && x[i].tag() == y[i].tag();
      is_renamed ? void(pairs[i].b = i) : pairs.push_back(pair);
    }
    const std::size_t id_changes_before = id_changes_;
    for (const Pairing& pair : pairs) {
      const Field& member = pair.b == Pairing::none ? x[pair.a] : y[pair.b];
      if (member.node().mark == Mark::follows_ids && id_changes_ != id_changes_before) continue;
      const FieldPath outer = std::exchange(path_, path_.member(member.node().name));
      if (pair.a != Pairing::none && pair.b != Pairing::none) {
        compare(x[pair.a], y[pair.b]);
      } else if (!member.node().unhashed) {
        pair.a == Pairing::none ? report(Change::field_added, {}, member)
                                : report(Change::field_removed, member, {});
      }
      path_ = outer;
    }
  }

  // Compares the entries of two maps, or the members of two structures, that `pairs` has matched. Returns
  // whether each has a counterpart.
  bool entries(const Field& a, const Field& b, const std::vector<Field>& x, const std::vector<Field>& y,
               const std::vector<Pairing>& pairs) {
    const auto held = [](const Field& parent, const Field& child) {
      return parent.tag() == Tag::map ? child.second() : child;
    };
    const FieldPath outer = path_;
    bool are_all_paired = true;
    for (const Pairing& pair : pairs) {
      const Side expected = pair.a != Pairing::none ? Side(held(a, x[pair.a])) : std::nullopt;
      const Side actual = pair.b != Pairing::none ? Side(held(b, y[pair.b])) : std::nullopt;
      if (expected && actual && identical(*expected, *actual)) continue;
      const Field& parent = actual ? b : a;
      const Field& child = actual ? y[pair.b] : x[pair.a];
      path_ = parent.tag() == Tag::map ? outer.element(parent, child, 0) : outer.member(child.node().name);
      expected&& actual ? compare(*expected, *actual)
                        : report(actual ? Change::inserted : Change::removed, expected, actual);
      are_all_paired = are_all_paired && expected && actual;
    }
    path_ = outer;
    return are_all_paired;
  }

  // A script's table is a structure or a map, depending on its keys.
  void tables(const Field& a, const Field& b) {
    const std::vector<Field> x = children_of(a);
    const std::vector<Field> y = children_of(b);
    std::forward_list<std::string> keys;
    const auto key = [&](const Field& child) -> std::string_view {
      const bool is_of_a = child.data() >= a.data() && child.data() < a.end();
      if ((is_of_a ? a : b).tag() != Tag::map) return child.node().name;
      if (through_choices(child.first()).tag() == Tag::text) return through_choices(child.first()).text();
      return keys.emplace_front(
          cat('\0', static_cast<int>(child.first().tag()), text_of(child.first().bytes())));
    };
    const std::vector<Pairing> pairs = pair_by(x, y, key);
    if (!entries(a, b, x, y, pairs) || a.tag() != b.tag()) return;
    // Only a dict of Python's can have the same keys in another order.
    const auto moved =
        std::find_if(pairs.begin(), pairs.end(), [](const Pairing& pair) { return pair.a != pair.b; });
    if (moved == pairs.end()) return;
    const auto key_of = [](const Field& table, const Field& child) {
      if (table.tag() == Tag::map) return Tree(child.first().to_value());
      Value name;
      name.shape.put(Tag::text);
      name.data.put_text(child.node().name);
      return Tree(name);
    };
    const FieldPath outer = std::exchange(path_, path_.keys().member("order"));
    report(Change::value, key_of(a, x[moved->a]).root(), key_of(b, y[moved->a]).root());
    path_ = outer;
  }

  // An entity that comes or goes moves others and changes the size, so those are not reported beside it.
  void entities(const Field& a, const Field& b) {
    const std::vector<Field> x = children_of(a);
    const std::vector<Field> y = children_of(b);
    const auto id = [](const Field& entry) { return text_of(entry.first().first().bytes()); };
    if (!entries(a, b, x, y, pair_by(x, y, id))) return void(++id_changes_);
    const std::vector<Field> expected = ids_in_order(x);
    const std::vector<Field> actual = ids_in_order(y);
    std::size_t first = 0;
    while (first < expected.size() && identical(expected[first], actual[first])) ++first;
    std::size_t end = expected.size();
    while (end > first && identical(expected[end - 1], actual[end - 1])) --end;
    if (first == end) return;
    constexpr std::size_t max_shown = 16;
    const auto shown = [&](const std::vector<Field>& ids) {
      return Tree(list_of(std::span(ids).subspan(first, std::min(end - first, max_shown))));
    };
    const FieldPath outer = std::exchange(path_, path_.keys().member("order"));
    report(Change::value, shown(expected).root(), shown(actual).root());
    path_ = outer;
  }

  void sequences(const Field& a, const Field& b) {
    const FieldPath outer = path_;
    if (a.size() != b.size()) {
      path_ = outer.size();
      report(Change::size, Tree(size_value(a)).root(), Tree(size_value(b)).root());
    }
    const std::vector<Field> x = children_of(a);
    const std::vector<Field> y = children_of(b);
    const auto held = [&a](const Field& element) { return a.tag() == Tag::map ? element.second() : element; };
    for (const Pairing& pair : pair_elements(a.tag(), x, y)) {
      in_array_ = a.tag() == Tag::array;
      const bool inserted = pair.a == Pairing::none;
      path_ = outer.element(a, inserted ? y[pair.b] : x[pair.a], inserted ? pair.b : pair.a);
      if (inserted) {
        report(Change::inserted, {}, held(y[pair.b]));
      } else if (pair.b == Pairing::none) {
        report(Change::removed, held(x[pair.a]), {});
      } else {
        compare(held(x[pair.a]), held(y[pair.b]));
      }
    }
    in_array_ = false;
    path_ = outer;
  }

  static std::vector<Pairing> pair_elements(Tag tag, const std::vector<Field>& x,
                                            const std::vector<Field>& y) {
    if (tag == Tag::list || (tag == Tag::array && x.size() != y.size())) return align(x, y);
    std::vector<Pairing> pairs;
    if (tag == Tag::map) {
      pairs = pair_by(x, y, [](const Field& entry) { return text_of(entry.first().bytes()); });
    } else {
      for (std::size_t i = 0; i < x.size(); ++i) pairs.push_back({i, i});
    }
    std::erase_if(pairs, [&](const Pairing& pair) {
      return pair.a != Pairing::none && pair.b != Pairing::none && identical(x[pair.a], y[pair.b]);
    });
    return pairs;
  }

  void report(Change change, const Side& expected, const Side& actual) {
    if (wanted_ && !wanted_(path_)) return;
    const bool is_layout =
        change >= Change::type && (unhashed_ || (is_layout_ && is_layout_(path_.general())));
    if (change >= Change::type && !is_layout)
      change = !expected ? Change::inserted : !actual ? Change::removed : Change::value;
    std::vector<Difference>& list = unhashed_ ? found_.unhashed : is_layout ? found_.layout : found_.hashed;
    // One list whose every element differs must not crowd out the other fields.
    const std::size_t room = in_array_ ? 3 : 16;
    if (list.size() == Comparison::max_listed || (!is_layout && ++listed_[path_.general().text()] > room)) {
      if (&list == &found_.hashed) ++found_.unlisted;
      return;
    }
    const FieldPath path = is_layout ? path_.general() : path_;
    if (is_layout && std::any_of(list.begin(), list.end(), [&](const auto& d) { return d.path == path; }))
      return;
    list.push_back(
        {change, path, expected ? expected->to_value() : Value(), actual ? actual->to_value() : Value()});
  }

  Nans nans_;
  Filter wanted_;
  Filter is_layout_;
  bool unhashed_ = false;
  bool dynamic_ = false;
  bool in_array_ = false;
  /// How many keyed collections have had other ids on the two sides.
  std::size_t id_changes_ = 0;
  std::unordered_map<std::string, std::size_t> listed_;
  FieldPath path_;
  Comparison found_;
};

}  // namespace

Comparison compare(const Field& expected, const Field& actual, Nans nans,
                   const std::function<bool(const FieldPath&)>& wanted) {
  Comparer comparer(nans, wanted, [](const FieldPath& /*path*/) { return true; });
  comparer.compare(expected, actual);
  return comparer.take();
}

Comparison compare_as_data(const Field& expected, const Field& actual,
                           const std::function<bool(const FieldPath&)>& is_layout) {
  Comparer comparer(Nans::fold, {}, is_layout);
  comparer.compare(expected, actual);
  return comparer.take();
}

}  // namespace steplog::detail
