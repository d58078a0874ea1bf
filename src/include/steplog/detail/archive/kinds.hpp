#pragma once

#include <array>
#include <bitset>
#include <cereal/cereal.hpp>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "steplog/detail/archive/cereal_wrappers.hpp"
#include "steplog/detail/archive/entries.hpp"
#include "steplog/detail/archive/own_functions.hpp"
#include "steplog/detail/reflect/instances.hpp"
#include "steplog/detail/reflect/members.hpp"
#include "steplog/detail/value/tag.hpp"

namespace steplog::detail {

/// How a type is walked. steplog walks the standard library's types itself: Cereal's code for them leaks
/// its own names into field paths, and visits hash maps in an order that changes.
enum class Kind {
  user,  ///< Has Cereal functions of its own, or tells its members in another way.
  unsafe,
  number,
  text,
  fixed_array,
  contiguous,
  sequence,
  ordered_map,
  unordered_set,
  unordered_map,
  adaptor,
  pair,
  tuple,
  optional,
  variant,
  unique,
  shared,
  weak,
  bits,
  duration,
  time_point,
  atomic,
  mersenne,
  monostate,
  binary,
  map_entry,
  keyed,
  reference,
};

template <class T>
inline constexpr Kind sized_kind = Kind::user;
template <class T, std::size_t N>
inline constexpr Kind sized_kind<std::array<T, N>> = Kind::fixed_array;
template <class T, std::size_t N>
inline constexpr Kind sized_kind<std::span<T, N>> = Kind::contiguous;
template <std::size_t N>
inline constexpr Kind sized_kind<std::bitset<N>> = Kind::bits;

// Types from the heavier standard headers are known by their members, which spares every game the
// time to compile those headers.
template <class T>
constexpr Kind kind_by_members() {
  if constexpr (requires { T::state_size + T::tempering_u; }) {
    return Kind::mersenne;
  } else if constexpr (requires(T & t) { T::period::num + t.count(); }) {
    return Kind::duration;
  } else if constexpr (requires(T & t) { T::period::num + t.time_since_epoch().count(); }) {
    return Kind::time_point;
  } else if constexpr (requires { T::is_always_lock_free; }) {
    return Kind::atomic;
  } else if constexpr (requires(T & t) { t.cshift(1).sum(); }) {
    return Kind::contiguous;  // std::valarray
  } else if constexpr (requires(T & t) {
                         typename T::container_type;
                         t.pop();
                         t.swap(t);
                         requires sizeof(T) >= sizeof(typename T::container_type);
                       }) {
    return Kind::adaptor;
  } else {
    return Kind::user;
  }
}

template <class T>
constexpr Kind container_kind() {
  if constexpr (is_one_of<T, std::basic_string, std::basic_string_view>) {
    return std::is_same_v<typename T::value_type, char> ? Kind::text : Kind::contiguous;
  } else if constexpr (is_one_of<T, std::vector>) {
    return std::is_same_v<typename T::value_type, bool> ? Kind::sequence : Kind::contiguous;
  } else if constexpr (is_one_of<T, std::deque, std::list, std::forward_list, std::set, std::multiset>) {
    return Kind::sequence;
  } else if constexpr (is_one_of<T, std::map, std::multimap>) {
    return Kind::ordered_map;
  } else if constexpr (is_one_of<T, std::unordered_set, std::unordered_multiset>) {
    return Kind::unordered_set;
  } else if constexpr (is_one_of<T, std::unordered_map, std::unordered_multimap>) {
    return Kind::unordered_map;
  } else {
    return std::is_array_v<T> ? Kind::fixed_array : sized_kind<T>;
  }
}

template <class T>
inline constexpr Kind wrapper_kind = is_one_of<T, std::pair>             ? Kind::pair
                                     : is_one_of<T, std::tuple>          ? Kind::tuple
                                     : is_one_of<T, std::optional>       ? Kind::optional
                                     : is_one_of<T, std::variant>        ? Kind::variant
                                     : is_one_of<T, std::unique_ptr>     ? Kind::unique
                                     : is_one_of<T, std::shared_ptr>     ? Kind::shared
                                     : is_one_of<T, std::weak_ptr>       ? Kind::weak
                                     : is_one_of<T, cereal::BinaryData>  ? Kind::binary
                                     : std::is_same_v<T, std::monostate> ? Kind::monostate
                                                                         : Kind::user;

/// Whether T is, or looks like, a type that steplog would walk itself, and the game has its own function for
/// it.
template <class T>
constexpr bool overrides_standard_walk() {
  if constexpr (!std::is_class_v<T> || wrapper_kind<T> == Kind::binary) {
    return false;
  } else if constexpr (container_kind<T>() != Kind::user || wrapper_kind<T> != Kind::user) {
    // If Cereal could not choose a function either, the one that was found is meant for some other library.
    if constexpr (HasOwnFreeFunction<T>) return cereal::traits::is_output_serializable<T, Encoder>::value;
    return false;
  } else if constexpr (kind_by_members<T>() != Kind::user) {
    return HasMemberSave<T> || HasOwnFreeFunction<T>;
  } else {
    return false;
  }
}

template <template <class...> class Container, class... Args>
Container<Args...> base_that_is(const Container<Args...>& derived);

/// Whether T derives from this container, and adds no member to it.
template <class T, template <class...> class Container>
concept OnlyRenames = requires(T& t) {
  requires sizeof(base_that_is<Container>(t)) == sizeof(T);
};

/// Gives the kind of the unordered container that T derives from, if T has no members and no function of its
/// own. Cereal's function for the base would take it, and visit the elements in an order that changes.
template <class T>
constexpr Kind inherited_kind() {
  if constexpr (!requires { typename T::local_iterator; }) {
    return Kind::user;
  } else if constexpr (HasMemberSerialize<T, Encoder> || HasMemberSave<T> || HasOwnFreeFunction<T>) {
    return Kind::user;
  } else {
    return OnlyRenames<T, std::unordered_map> || OnlyRenames<T, std::unordered_multimap> ? Kind::unordered_map
           : OnlyRenames<T, std::unordered_set> || OnlyRenames<T, std::unordered_multiset>
               ? Kind::unordered_set
               : Kind::user;
  }
}

template <class T, class Archive>
constexpr Kind kind_of() {
  if constexpr (Number<T>) {
    return Kind::number;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_pointer_v<T> || std::is_member_pointer_v<T>) {
    return Kind::unsafe;
  } else if constexpr (is_one_of<T, MapEntry> || KeyedSource<T> || is_reference<T>) {
    return is_one_of<T, MapEntry> ? Kind::map_entry : KeyedSource<T> ? Kind::keyed : Kind::reference;
  } else if constexpr (overrides_standard_walk<T>()) {
    return Kind::user;
  } else if constexpr (container_kind<T>() != Kind::user) {
    return container_kind<T>();
  } else if constexpr (wrapper_kind<T> != Kind::user || !std::is_class_v<T>) {
    return wrapper_kind<T>;
  } else if constexpr (inherited_kind<T>() != Kind::user) {
    return inherited_kind<T>();
  } else if constexpr (kind_by_members<T>() != Kind::user) {
    return HasMemberSerialize<T, Archive> || HasListedFields<T> || HasVisit<T> ? Kind::user
                                                                               : kind_by_members<T>();
  } else {
    return Kind::user;
  }
}

/// Whether a class that derives from a stack or a queue has members of its own.
template <class Adaptor>
constexpr bool has_more_than_its_container() {
  using Container = typename Adaptor::container_type;
  if constexpr (requires { typename Adaptor::value_compare; }) {
    return sizeof(Adaptor) > sizeof(std::pair<Container, typename Adaptor::value_compare>);
  } else {
    return sizeof(Adaptor) > sizeof(Container);
  }
}

template <class Item, std::size_t count>
std::array<Item, count> array_base(const std::array<Item, count>& derived);

/// Whether T is larger than Base and has no better free function than the one for Base.
template <class T, class Base>
concept OutgrowsFunctionOf =
    sizeof(T) > sizeof(Base) + (std::is_polymorphic_v<T> ? sizeof(void*) : 0) && lookup::RivalWins<T, Base>;

template <class T, template <class...> class Container>
concept Outgrows = OutgrowsFunctionOf<T, decltype(base_that_is<Container>(std::declval<T&>()))>;

template <class T, template <class...> class... Containers>
concept OutgrowsOneOf = (Outgrows<T, Containers> || ...);

/// Whether T derives from a standard type and adds members to it, while its only free function is the one for
/// that base, which knows nothing of them.
template <class T>
concept AddsMembersToStandardType =
    OutgrowsOneOf<T, std::vector, std::deque, std::list, std::forward_list, std::set, std::multiset, std::map,
                  std::multimap, std::unordered_set, std::unordered_multiset, std::unordered_map,
                  std::unordered_multimap, std::basic_string, std::pair, std::tuple, std::optional,
                  std::variant, std::unique_ptr, std::shared_ptr, std::weak_ptr> ||
    OutgrowsFunctionOf<T, decltype(array_base(std::declval<T&>()))>;

/// An enum that is saved as its number, as Cereal does unless the game has a function for it.
template <class T>
concept PlainEnum = std::is_enum_v<T> && !HasOwnFreeFunction<T> && !HasHooks<T>;

/// Its memory is the number that it is saved as.
template <class T>
concept PlainNumber = Number<T> || PlainEnum<T>;

template <PlainNumber T>
constexpr Tag tag_of_plain() {
  if constexpr (std::is_enum_v<T>) {
    return tag_of<std::underlying_type_t<T>>();
  } else {
    return tag_of<T>();
  }
}

/// An empty one of these inside another would read as the outer one being empty.
template <class T>
concept Nullable =
    is_one_of<std::remove_cv_t<T>, std::optional, std::unique_ptr, std::shared_ptr, std::weak_ptr>;

template <class T>
concept BaseClass = is_one_of<T, cereal::base_class, cereal::virtual_base_class>;

template <class T>
concept IsPolymorphicBase =
    BaseClass<T> && std::is_polymorphic_v<std::remove_pointer_t<decltype(T::base_ptr)>>;

/// Whether the function of T may name a polymorphic base. This matters only to GCC, which alone can tell.
#if defined(__GNUC__) && !defined(__clang__)
template <class T>
struct Bases {
  using Types = std::tuple<__direct_bases(T)...>;
};
template <class T>
concept MayNamePolymorphicBase = std::is_polymorphic_v<T> && std::tuple_size_v<typename Bases<T>::Types>
!= 0;
#else
template <class T>
concept MayNamePolymorphicBase = false;
#endif

/// It says how something is to be saved, and is no value of its own.
template <class T>
concept IsWrapper =
    BaseClass<T> || is_one_of<T, cereal::NameValuePair, Unhashed, cereal::SizeTag, cereal::DeferredData>;

/// `make_nvp("x", unhashed(x))`, which means the same as `unhashed(make_nvp("x", x))`.
template <class T>
inline constexpr bool is_named_unhashed = false;
template <class T>
inline constexpr bool is_named_unhashed<cereal::NameValuePair<Unhashed<T>>> = true;

/// The container inside a stack or a queue. A priority queue keeps its exact heap, so ties pop as before.
template <class Adaptor>
auto& container_of(Adaptor& adaptor) {
  struct Opener : std::remove_const_t<Adaptor> {
    static auto& open(Adaptor& closed) { return closed.*(&Opener::c); }
  };
  return Opener::open(adaptor);
}

/// A priority queue whose order depends on the members of its comparator, which Cereal then saves too.
template <class T>
concept HasSavedComparator =
    std::is_class_v<typename T::value_compare> && !std::is_empty_v<typename T::value_compare> &&
    cereal::traits::is_output_serializable<typename T::value_compare, Encoder>::value;

template <class Queue>
auto& comparator_of(Queue& queue) {
  struct Opener : std::remove_const_t<Queue> {
    static auto& open(Queue& closed) { return closed.*(&Opener::comp); }
  };
  return Opener::open(queue);
}

/// The type whose values a `cereal::binary_data` holds: a number where that is known, and else a byte.
template <class Binary>
struct BinaryElement;
template <class Pointer>
struct BinaryElement<cereal::BinaryData<Pointer>> {
  using Pointee = std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<Pointer>>>>;
  static_assert(!std::is_pointer_v<Pointee> && !std::is_same_v<Pointee, long double>,
                "steplog: binary_data of pointers or of long double differs from run to run");
  using Type = std::conditional_t<std::is_arithmetic_v<Pointee>, Pointee, std::uint8_t>;
};

/// Whether `size` bytes are an array of numbers with this tag, and no block of mixed members that begins with
/// one. They are not if bytes are left over, if a bool is neither 0 nor 1, or if there is a NaN that
/// arithmetic never makes: small negative integers read as such, and the hash takes all NaNs for one.
bool is_array_of(Tag tag, const void* data, std::size_t size);

}  // namespace steplog::detail
