#include "compare/values.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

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

class Comparer {
 public:
  Comparer(Nans nans, const std::function<bool(const FieldPath&)>& wanted) : nans_(nans), wanted_(wanted) {}

  Comparison take() { return std::move(found_); }

  void compare(const Field& a, const Field& b) {
    if (identical(a, b)) return;
    const bool outer_unhashed = unhashed_;
    unhashed_ = unhashed_ || (a.node().unhashed && b.node().unhashed);
    if (is_sequence(a.tag()) && is_sequence(b.tag()) && (a.tag() == Tag::map) == (b.tag() == Tag::map)) {
      sequences(a, b);
    } else if (a.tag() != b.tag()) {
      report(may_vary(a.tag()) || may_vary(b.tag()) ? Change::value : Change::type, a, b);
    } else if (a.tag() == Tag::structure) {
      structures(a, b);
    } else if (a.tag() == Tag::choice && a.node().label == b.node().label) {
      compare(a.first(), b.first());
    } else if (!is_float(a.tag()) || nans_ == Nans::keep || a.hashed_bits() != b.hashed_bits()) {
      report(Change::value, a, b);
    }
    unhashed_ = outer_unhashed;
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
    for (const Pairing& pair : pairs) {
      const Field& member = pair.b == Pairing::none ? x[pair.a] : y[pair.b];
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
    const bool is_layout = change >= Change::type;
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
  const std::function<bool(const FieldPath&)>& wanted_;
  bool unhashed_ = false;
  bool in_array_ = false;
  std::unordered_map<std::string, std::size_t> listed_;
  FieldPath path_;
  Comparison found_;
};

}  // namespace

Comparison compare(const Field& expected, const Field& actual, Nans nans,
                   const std::function<bool(const FieldPath&)>& wanted) {
  Comparer comparer(nans, wanted);
  comparer.compare(expected, actual);
  return comparer.take();
}

}  // namespace steplog::detail
