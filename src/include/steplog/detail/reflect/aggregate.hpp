#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <string_view>
#include <type_traits>
#include <utility>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/reflect/counting.hpp"

// Finds the members of a plain struct, and their names, with no help from the game.
namespace steplog::detail::aggregate {

inline constexpr std::size_t max_members = 64;

#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#endif

/// Converts to any type. It is only named, and never run.
struct Anything {
  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    std::abort();
  }
};

template <class Derived>
struct AnyBase {
  template <class T, class = std::enable_if_t<std::is_base_of_v<T, Derived> && !std::is_same_v<T, Derived>>>
  operator T() const {  // NOLINT(google-explicit-constructor)
    std::abort();
  }
};

template <std::size_t>
using AnythingAt = Anything;

template <class T, class First, std::size_t... rest>
constexpr bool takes(std::index_sequence<rest...> /*indexes*/) {
  return requires { T{First{}, AnythingAt<rest>{}...}; };
}

template <std::size_t count>
using Count = std::integral_constant<std::size_t, count>;

// These can be called if T takes that many `{}`, followed by `more`.
#define STEPLOG_BRACES(index) \
  {}
#define STEPLOG_TAKES_BRACES(count)             \
  template <class T, class... More>             \
  auto takes_braces(Count<count>, More... more) \
      ->decltype(T{STEPLOG_FIRST_##count(STEPLOG_BRACES), more...}, true);
STEPLOG_EACH_COUNT(STEPLOG_TAKES_BRACES)
#undef STEPLOG_TAKES_BRACES
#undef STEPLOG_BRACES

/// Counts the `{}` that T takes, which is the only way that counts an array as one member. Gives 0 if a
/// member cannot be made from `{}`, or if there are too many.
template <class T, std::size_t count = 0>
constexpr std::size_t count_by_braces() {
  if constexpr (requires { takes_braces<T>(Count<count + 1>()); }) {
    return count_by_braces<T, count + 1>();
  } else {
    return requires { takes_braces<T>(Count<count>(), Anything()); }
    ? 0 : count;
  }
}

/// Finds the greatest number of values that T takes, or 0 if there is none.
template <class T, std::size_t count = 1, bool took_fewer = false>
constexpr std::size_t count_by_values() {
  constexpr bool takes_count = takes<T, Anything>(std::make_index_sequence<count - 1>());
  if constexpr (took_fewer && !takes_count) {
    return count - 1;
  } else if constexpr (count > max_members) {
    return takes_count ? count : 0;
  } else {
    return count_by_values<T, count + 1, takes_count>();
  }
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

template <class T>
constexpr std::size_t count_members() {
  if constexpr (std::is_empty_v<T>) {
    return 0;
  } else if constexpr (count_by_braces<T>() != 0) {
    return count_by_braces<T>();
  } else {
    return count_by_values<T>();
  }
}

template <class T>
inline constexpr std::size_t member_count = count_members<T>();

template <class T>
constexpr bool has_base() {
  if constexpr (requires { T{}; } || member_count<T> == 0) {
    return takes<T, AnyBase<T>>(std::index_sequence<>());
  } else {
    return takes<T, AnyBase<T>>(std::make_index_sequence<member_count<T> - 1>());
  }
}

// Each of these calls `use` with all members of `item`. If the compiler refuses one of them, the struct has
// an anonymous union, or has both an array and a member that needs arguments. It then needs STEPLOG_FIELDS.
#define STEPLOG_NAME(index) m##index
#define STEPLOG_BIND(count)                                                                        \
  template <class T, class Use>                                                                    \
  STEPLOG_INLINE constexpr auto with_members(T& item, Count<count> /*count*/, const Use& use) {    \
    auto& [STEPLOG_FIRST_##count(STEPLOG_NAME)] = item; /* If this fails, write STEPLOG_FIELDS. */ \
    return use(STEPLOG_FIRST_##count(STEPLOG_NAME));                                               \
  }
STEPLOG_EACH_COUNT(STEPLOG_BIND)
#undef STEPLOG_BIND
#undef STEPLOG_NAME

/// Gives the members of a T addresses that are known at compile time, though no T is ever made.
template <class T>
union Unborn {
  constexpr Unborn() : nothing() {}
  constexpr ~Unborn() {}  // NOLINT(*-use-equals-default)

  char nothing;
  T value;
};
template <class T>
inline Unborn<T> unborn;

template <class Member>
struct Address {
  Member* of;
};

struct TakeAddresses {
  template <class... Members>
  constexpr auto operator()(Members&... members) const {
    return std::array<const volatile void*, sizeof...(Members)>{__builtin_addressof(members)...};
  }
};

template <class T>
constexpr auto addresses() {
  return with_members(std::as_const(unborn<T>.value), Count<member_count<T>>(), TakeAddresses());
}

/// A reference to a bit-field binds to a copy of it, and an unborn member cannot be copied at compile time.
template <class T>
concept HasAddresses = requires {
  typename Count<(static_cast<void>(addresses<T>()), 0)>;
};

/// The compiler spells the address as a path that ends in the member's name.
template <auto address>
constexpr auto name_at() {
  constexpr std::string_view signature = STEPLOG_FUNCTION_SIGNATURE;
  constexpr std::size_t end = signature.find_last_not_of(")}]> ", signature.rfind('}')) + 1;
  constexpr std::size_t begin = signature.find_last_of(".:>", end - 1) + 1;
  std::array<char, end - begin + 1> name{};
  for (std::size_t i = begin; i < end; ++i) name[i - begin] = signature[i];
  return name;
}

template <class T>
inline constexpr auto member_addresses = addresses<T>();

template <class T, std::size_t index>
inline constexpr auto member_name = name_at<Address<const volatile void>{member_addresses<T>[index]}>();

template <class T, class Each, class Indexes>
struct GiveMembers;
template <class T, class Each, std::size_t... indexes>
struct GiveMembers<T, Each, std::index_sequence<indexes...>> {
  Each& each;

  template <class... Members>
  STEPLOG_INLINE void operator()(Members&... members) const {
    (each(member_name<T, indexes>.data(), members), ...);
  }
};

/// Calls `each(name, member)` for the members of `item`, in order.
template <class T, class Each>
STEPLOG_INLINE void for_each_member([[maybe_unused]] T& item, [[maybe_unused]] Each& each) {
  constexpr std::size_t count = member_count<T>;
  if constexpr (std::is_empty_v<T>) {
    return;
  } else if constexpr (has_base<T>()) {
    static_assert(sizeof(T) == 0,
                  "steplog: this struct has a base class, so list its members: STEPLOG_FIELDS(Type, a, b)");
  } else if constexpr (count == 0 || count > max_members) {
    static_assert(sizeof(T) == 0,
                  "steplog: this struct has over 64 members, or a reference among them, so list the ones to "
                  "hash: STEPLOG_FIELDS(Type, a, b)");
  } else if constexpr (!HasAddresses<T>) {
    static_assert(sizeof(T) == 0,
                  "steplog: this struct has bit-fields, or is packed, or has both an array and a member with "
                  "an explicit constructor, so list its members: STEPLOG_FIELDS(Type, a, b)");
  } else {
    with_members(item, Count<count>(), GiveMembers<T, Each, std::make_index_sequence<count>>{each});
  }
}

}  // namespace steplog::detail::aggregate
