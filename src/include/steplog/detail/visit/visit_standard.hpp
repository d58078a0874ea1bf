#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "steplog/detail/base/kernels.hpp"
#include "steplog/detail/reflect/instances.hpp"
#include "steplog/detail/reflect/ranking.hpp"

// More of steplog/visitor.hpp, which includes this.
//
// How structs and the standard types are walked in a game that cannot use Cereal. It all goes through a
// Visitor, so no exception passes through the game's code. The hashes and the saved values are those that the
// archives would give.
namespace steplog::detail {

template <class T>
concept MayBeEmpty = is_one_of<T, std::optional, std::unique_ptr>;

template <class T>
concept IsStandardContainer =
    is_one_of<T, std::vector, std::basic_string, std::deque, std::list, std::set, std::multiset, std::map,
              std::multimap, std::unordered_set, std::unordered_map>;

template <class Key>
std::uint64_t rank_of_key(const Key& key) {
  if constexpr (std::is_integral_v<Key> || std::is_enum_v<Key>) {
    return rank_of_integer(key);
  } else {
    static_assert(
        std::is_same_v<Key, std::string>,
        "steplog: without exceptions or RTTI, a hash map's key must be an integer, an enum or a string");
    return xxh3(key.data(), key.size());
  }
}

template <class Items>
void visit_array(Visitor& visitor, const char* name, Items& items) {
  using Element = std::remove_reference_t<decltype(*std::data(items))>;
  if constexpr (Number<Element>) {
    NumberSpan numbers{tag_of<Element>(), std::data(items), std::size(items)};
    engine_of(visitor).value(name, {&numbers, &number_array_functions});
  } else {
    engine_of(visitor).begin_list(name, ListKind::fixed_list, std::size(items));
    visitor.elements(std::data(items), std::size(items));
    visitor.end();
  }
}

template <class Items>
void visit_sequence(Visitor& visitor, const char* name, Items& items) {
  const std::size_t count = visitor.begin_list(name, items.size());
  if constexpr (requires { items.resize(count); }) {
    if (visitor.loading()) {
      items.clear();
      items.resize(count);
    }
  }
  if constexpr (requires { items.data(); }) {
    visitor.elements(items.data(), items.size());
  } else if constexpr (std::is_same_v<typename Items::value_type, bool>) {
    for (auto&& bit : items) {
      bool copy = bit;
      visitor.element(copy);
      if (visitor.loading()) bit = copy;
    }
  } else {
    for (auto& element : items) visitor.element(element);
  }
  visitor.end();
}

template <class Items>
void visit_associative(Visitor& visitor, const char* name, Items& items) {
  constexpr bool is_map = requires { typename Items::mapped_type; };
  const auto key_of = [](const auto& item) -> const auto& {
    if constexpr (is_map) {
      return item.first;
    } else {
      return item;
    }
  };
  const auto visit_item = [&](const auto& item) {
    visitor.element(key_of(item));
    if constexpr (is_map) visitor.element(item.second);
  };
  const std::size_t count =
      engine_of(visitor).begin_list(name, is_map ? ListKind::map : ListKind::list, items.size());
  if (visitor.loading()) {
    items.clear();
    for (std::size_t i = 0; i < count && visitor.loading(); ++i) {
      typename Items::key_type key{};
      visitor.element(key);
      if constexpr (is_map) {
        visitor.element(
            items.emplace_hint(items.end(), std::move(key), typename Items::mapped_type())->second);
      } else {
        items.emplace_hint(items.end(), std::move(key));
      }
      if (items.size() == i) visitor.fail("a key comes twice");
    }
  } else if constexpr (requires { typename Items::hasher; }) {
    Ranking ranking;
    Ranking::Filler filler = ranking.begin(items.size());
    for (const auto& item : items) filler.add(rank_of_key(key_of(item)), std::addressof(item));
    ranking.sort(filler);
    for (std::size_t i = 0; i < ranking.size(); ++i)
      visit_item(*static_cast<const typename Items::value_type*>(ranking[i].item));
  } else {
    for (const auto& item : items) visit_item(item);
  }
  visitor.end();
}

// The ids are read first, so that each element can be loaded in the place where it stays.
template <class Source>
void load_entities(Visitor& visitor, Source& source, std::size_t count) {
  std::vector<typename Source::Id> ids(count);
  for (std::size_t i = 0; i < count; ++i) {
    visitor.element(ids[engine_of(visitor).entity_order()]);
    engine_of(visitor).skip(nullptr);
  }
  if (!visitor.loading()) return;
  std::vector<typename Source::Element*> elements;
  if (const char* problem = source.rebuild(ids, elements)) return visitor.fail(problem);
  engine_of(visitor).restart();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t order = engine_of(visitor).entity_order();
    engine_of(visitor).skip(nullptr);
    visitor.element(*elements[order]);
  }
  if constexpr (requires { source.set_ids(ids); }) source.set_ids(ids);
}

template <class Source>
void visit_entities(Visitor& visitor, const char* name, Source& source) {
  const std::size_t count = visitor.begin_keyed(name, source.size());
  if (!visitor.loading()) {
    Ranking ranking;
    Ranking::Filler filler = ranking.begin(source.size());
    source.for_each(
        [&filler](const auto& id, const auto& item) { filler.add(rank_of_key(id), std::addressof(item)); });
    ranking.sort(filler);
    for (std::size_t i = 0; i < ranking.size(); ++i) {
      const auto& element = *static_cast<const typename Source::Element*>(ranking[i].item);
      engine_of(visitor).entity_order(ranking.origin(i), ranking[i].rank);
      visitor.element(source.id_at(ranking.origin(i), element));
      visitor.element(element);
    }
  } else if constexpr (Source::can_rebuild) {
    load_entities(visitor, source, count);
  } else {
    visitor.fail("its elements cannot be made");
  }
  visitor.end();
}

template <class Holder>
void visit_holder(Visitor& visitor, const char* name, Holder& holder) {
  using Held = std::remove_cvref_t<decltype(*holder)>;
  static_assert(!std::is_polymorphic_v<Held> || is_one_of<Holder, std::optional>,
                "steplog: without RTTI, tell derived types apart with Visitor::begin_choice");
  const bool is_present = visitor.optional(name, static_cast<bool>(holder));
  if (visitor.loading()) {
    holder.reset();
    if constexpr (is_one_of<Holder, std::optional>) {
      if (is_present) holder.emplace();
    } else {
      if (is_present) holder = std::make_unique<Held>();
    }
  }
  if (!is_present || !holder) return;
  if constexpr (MayBeEmpty<Held>) {
    if (visitor.begin_object(name)) visitor.field("value", *holder);
    visitor.end();
  } else {
    visitor.field(name, *holder);
  }
}

template <class Variant, std::size_t... indexes>
void visit_variant(Visitor& visitor, const char* name, Variant& variant,
                   std::index_sequence<indexes...> /*all*/) {
  const std::size_t index =
      engine_of(visitor).begin_choice(name, variant.index(), sizeof...(indexes), {}, false);
  if (visitor.loading()) ((index == indexes ? void(variant.template emplace<indexes>()) : void()), ...);
  std::visit([&](auto& held) { visitor.element(held); }, variant);
}

template <class T>
void visit_members(Visitor& visitor, T& value) {
  if constexpr (is_one_of<T, std::pair>) {
    visitor.field("first", value.first);
    visitor.field("second", value.second);
  } else if constexpr (is_one_of<T, std::tuple>) {
    std::apply([&](auto&... members) { (visitor.element(members), ...); }, value);
  } else if constexpr (!TellsItsMembers<T>) {
    static_assert(
        !std::is_pointer_v<T>,
        "steplog: a raw pointer cannot be hashed. If it points into the state, give its owner a visit with "
        "visitor.field(name, steplog::ref(pointer)).");
    static_assert(std::is_pointer_v<T>,
                  "steplog: without exceptions or RTTI, this type needs STEPLOG_FIELDS(Type, a, b) or a "
                  "visit(steplog::Visitor&)");
  } else if constexpr (IsVisited<T>) {
    value.visit(visitor);
  } else {
    for_each_field(value, [&](const char* name, auto& member) { visitor.field(name, member); });
  }
}

template <class T>
void visit_other(Visitor& visitor, const char* name, T& value) {
  if constexpr (std::is_class_v<T> && !IsLibraryType<T>) offer_as_target(visitor, value);
  if constexpr (IsLibraryType<T>) {
    engine_of(visitor).value(name, {std::addressof(value), &library_functions(TypeTag<T>())});
  } else if constexpr (KeyedSource<T>) {
    visit_entities(visitor, name, value);
  } else if constexpr (is_fixed_array<T>) {
    visit_array(visitor, name, value);
  } else if constexpr (MayBeEmpty<T>) {
    visit_holder(visitor, name, value);
  } else if constexpr (is_one_of<T, std::variant>) {
    visit_variant(visitor, name, value, std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    engine_of(visitor).text(name, value, uncounted);
  } else if constexpr (is_borrowed<T> || IsStandardContainer<T>) {
    if constexpr (requires { typename T::key_type; }) {
      visit_associative(visitor, name, value);
    } else {
      visit_sequence(visitor, name, value);
    }
  } else {
    if (visitor.begin_object(name)) visit_members(visitor, value);
    visitor.end();
  }
}

}  // namespace steplog::detail
