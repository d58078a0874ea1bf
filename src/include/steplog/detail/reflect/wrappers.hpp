#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

// What `unhashed`, `keyed` and `ref` return. Each refers to a part of the state, and says how to walk it.
namespace steplog::detail {

/// Holds a name-value pair by value, and anything else by reference.
template <class T>
struct Unhashed {
  T field;
};

/// Stands for a type that pointers may point to. Its address tells it from other types, with no need for
/// RTTI.
struct TargetType {
  /// Whether a pointer to this type has ever been walked. Until then, objects of the type are not looked for.
  std::atomic<bool> is_wanted = false;
  std::atomic<bool> is_announced = false;
};
template <class T>
inline TargetType target_type;

using TargetKey = std::uint64_t;

template <class T>
TargetKey key_of_target() {
  return reinterpret_cast<std::uintptr_t>(&target_type<std::remove_cv_t<T>>);
}

void announce_target(TargetType& type);

/// Does what `key_of_target` does, and has objects of the type looked for from now on.
template <class T>
TargetKey want_target() {
  TargetType& type = target_type<std::remove_cv_t<T>>;
  if (!type.is_announced.load(std::memory_order_acquire)) announce_target(type);
  return key_of_target<T>();
}

template <class T>
struct Reference {
  using Target = T;

  T** pointer;
};

template <class T>
inline constexpr bool is_reference = false;
template <class T>
inline constexpr bool is_reference<Reference<T>> = true;

/// A collection of entities with ids. It has these members:
///
/// - the types `Element`, `Id`, and `IdView`, which may be a reference to an Id;
/// - `size()`, and `for_each(use)`, which calls `use(key, element)` in the order of iteration, where `key` is
/// the id
///   or the part of it to sort by;
/// - `id_at(order, element)`, which gives the id of the element at that place in the order;
/// - `can_rebuild`, and `rebuild(ids, elements)`. That makes a new element for each id, in order, and lists
///   their addresses. It returns null, or else says why it cannot.
template <class T>
concept KeyedSource = requires {
  typename T::IdView;
  T::can_rebuild;
};

/// A smart pointer or an optional.
template <class T>
concept MayHoldNothing = requires(T& holder) {
  holder.reset();
  *holder;
  static_cast<bool>(holder);
};

/// Returns what `id_of` is to be given: the entity, if it takes that, and otherwise the element that holds
/// it.
template <class Projection, class Element>
auto& entity_for(Element& element) {
  if constexpr (requires {
                  requires MayHoldNothing<std::remove_const_t<Element>> &&
                      std::is_invocable_v<const Projection&, decltype(*element)>;
                }) {
    return *element;
  } else {
    return element;
  }
}

template <class Items, class Projection>
class KeyedItems {
 public:
  using Element = std::remove_cvref_t<decltype(*std::begin(std::declval<Items&>()))>;
  using Given = std::invoke_result_t<const Projection&,
                                     decltype(entity_for<Projection>(std::declval<const Element&>()))>;
  using Id = std::remove_cvref_t<Given>;
  using IdView = std::conditional_t<std::is_class_v<Id> && std::is_lvalue_reference_v<Given>, const Id&, Id>;

  static constexpr bool can_rebuild =
      std::is_default_constructible_v<Element> &&
      (std::is_move_assignable_v<Element> || requires(Items & items) { items.resize(1); }) &&
      std::is_same_v<decltype(*std::begin(std::declval<Items&>())), Element&>;

  KeyedItems(Items& items, Projection id_of) : items_(&items), id_of_(std::move(id_of)) {}

  [[nodiscard]] Items& items() const { return *items_; }
  [[nodiscard]] const void* steplog_viewed() const { return items_; }
  [[nodiscard]] std::size_t size() const { return std::size(*items_); }

  template <class Use>
  void for_each(const Use& use) const {
    for (const Element& element : *items_) use(id_at(0, element), element);
  }

  /// An element that holds nothing has the default id.
  [[nodiscard]] IdView id_at(std::size_t /*order*/, const Element& element) const {
    if constexpr (MayHoldNothing<Element>) {
      static const Id none{};
      if (!element) return none;
    }
    return std::invoke(id_of_, entity_for<Projection>(element));
  }

  const char* rebuild(std::span<const Id> ids, std::vector<Element*>& elements) const {
    if constexpr (requires { items_->resize(ids.size()); }) {
      items_->clear();
      items_->resize(ids.size());
    } else {
      if (size() != ids.size()) return "the game has another number of elements, which is fixed";
      for (Element& element : *items_) element = Element();
    }
    for (Element& element : *items_) elements.push_back(std::addressof(element));
    return nullptr;
  }

  /// The id is saved with the element's place, so the element itself need not list it. This comes after
  /// loading.
  void set_ids([[maybe_unused]] std::span<const Id> ids) const {
    if constexpr (requires(Element & element) { entity_for<Projection>(element).*id_of_ = ids[0]; }) {
      for (const Id* id = ids.data(); Element & element : *items_) {
        if constexpr (MayHoldNothing<Element>) {
          if (element) entity_for<Projection>(element).*id_of_ = *id;
        } else {
          element.*id_of_ = *id;
        }
        ++id;
      }
    }
  }

 private:
  Items* items_;
  Projection id_of_;
};

}  // namespace steplog::detail
