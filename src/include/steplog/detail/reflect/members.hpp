#pragma once

#include <cstring>

#include "steplog/detail/reflect/aggregate.hpp"

/// The first parameter of the function that `STEPLOG_FIELDS` defines. It is in the global namespace so that
/// argument-dependent lookup searches there, as well as in the namespace of T.
template <class T>
struct SteplogFieldsOf {};

namespace steplog {
class Visitor;
}

// The ways in which a type that has no Cereal function can tell its members.
namespace steplog::detail {

struct IgnoreMember {
  template <class T>
  void operator()(const char* /*name*/, T& /*member*/) const {}
};

template <class T>
concept HasListedFields = requires(T& item, IgnoreMember& each) {
  steplog_fields(SteplogFieldsOf<T>(), item, each);
};

template <class Result, class Owner>
Owner* owner_of(Result Owner::*member);

/// The function that `member` points to was declared in a base of T that has fewer members.
template <class T, class Member>
concept IsOfSmallerBase = sizeof(*owner_of(std::declval<Member>())) < sizeof(T);

/// The braces keep a template that is also called `visit` from matching.
template <class T>
concept HasVisit = requires(T& item, Visitor& visitor) {
  item.visit({visitor});
}
&&!requires { requires IsOfSmallerBase<T, decltype(&T::visit)>; };

template <class T>
concept IsGlmType = std::is_same_v<typename T::type, T> && requires {
  typename T::value_type;
  typename std::integral_constant<typename T::length_type, T::length()>;
};
template <class T>
concept IsGlmVector = IsGlmType<T> && requires(T& item) {
  item.x;
};
template <class T>
concept IsGlmMatrix = IsGlmType<T> && requires {
  typename T::col_type;
};

template <class T>
concept TellsItsMembers = std::is_class_v<T> &&
    (HasListedFields<T> || HasVisit<T> || IsGlmVector<T> || IsGlmMatrix<T> || std::is_aggregate_v<T>);

/// Whether T is walked by its `visit`. Any other type that tells its members is for `for_each_field`.
template <class T>
concept IsVisited = !HasListedFields<T> && HasVisit<T>;

template <class T>
void call_visit(void* object, Visitor& visitor) {
  static_cast<T*>(object)->visit(visitor);
}

/// A type whose members read as members of whatever holds it, unless it is given a name.
template <class T>
concept Spreads = requires {
  T::steplog_spreads;
};
/// A type that spreads even then.
template <class T>
concept AlwaysSpreads = Spreads<T> && T::steplog_spreads;

/// Calls `each(name, member)` for the members of `item`, in order.
template <class T, class Each>
STEPLOG_INLINE void for_each_field(T& item, Each&& each) {
  if constexpr (HasListedFields<T>) {
    steplog_fields(SteplogFieldsOf<T>(), item, each);
  } else if constexpr (IsGlmVector<T>) {
    each("x", item.x);
    if constexpr (T::length() > 1) each("y", item.y);
    if constexpr (T::length() > 2) each("z", item.z);
    if constexpr (T::length() > 3) each("w", item.w);
  } else if constexpr (IsGlmMatrix<T>) {
    each("column0", item[0]);
    each("column1", item[1]);
    if constexpr (T::length() > 2) each("column2", item[2]);
    if constexpr (T::length() > 3) each("column3", item[3]);
  } else {
    aggregate::for_each_member(item, each);
  }
}

/// Whether a Member is a number in a packed Owner. Clang would bind a reference to it, which is undefined.
template <class Member, class Owner>
inline constexpr bool may_be_misaligned = std::is_scalar_v<Member> && !std::is_const_v<Member> &&
                                          alignof(Member) > alignof(Owner);

template <class T>
bool differ(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof a) != 0;  // NOLINT(bugprone-suspicious-memory-comparison)
}

}  // namespace steplog::detail

// One member of STEPLOG_FIELDS. A bit-field or a packed member goes through a copy, which is written back
// only if it was changed.
#define STEPLOG_DETAIL_FIELD(name)                                                                 \
  if constexpr (requires {                                                                         \
                  requires !::steplog::detail::may_be_misaligned<decltype(steplog_item.name),      \
                                                                 decltype(steplog_item)>;          \
                  sizeof steplog_item.name;                                                        \
                  ::steplog::detail::IgnoreMember()("", steplog_item.name);                        \
                }) {                                                                               \
    steplog_each(#name, steplog_item.name);                                                        \
  } else {                                                                                         \
    const auto steplog_before = steplog_item.name;                                                 \
    auto steplog_copy = steplog_before;                                                            \
    steplog_each(#name, steplog_copy);                                                             \
    if (::steplog::detail::differ(steplog_before, steplog_copy)) steplog_item.name = steplog_copy; \
  }

#if defined(__GNUC__)
#define STEPLOG_DETAIL_ALLOW_NARROWING \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")
#define STEPLOG_DETAIL_END_NARROWING _Pragma("GCC diagnostic pop")
#else
#define STEPLOG_DETAIL_ALLOW_NARROWING
#define STEPLOG_DETAIL_END_NARROWING
#endif

// The preprocessor has no loops. It takes one more name each time that it scans, and these make it scan often
// enough for 256.
#define STEPLOG_DETAIL_SCAN(...) \
  STEPLOG_DETAIL_SCAN_64(STEPLOG_DETAIL_SCAN_64(STEPLOG_DETAIL_SCAN_64(STEPLOG_DETAIL_SCAN_64(__VA_ARGS__))))
#define STEPLOG_DETAIL_SCAN_64(...) \
  STEPLOG_DETAIL_SCAN_16(STEPLOG_DETAIL_SCAN_16(STEPLOG_DETAIL_SCAN_16(STEPLOG_DETAIL_SCAN_16(__VA_ARGS__))))
#define STEPLOG_DETAIL_SCAN_16(...) \
  STEPLOG_DETAIL_SCAN_4(STEPLOG_DETAIL_SCAN_4(STEPLOG_DETAIL_SCAN_4(STEPLOG_DETAIL_SCAN_4(__VA_ARGS__))))
#define STEPLOG_DETAIL_SCAN_4(...) \
  STEPLOG_DETAIL_SCAN_1(STEPLOG_DETAIL_SCAN_1(STEPLOG_DETAIL_SCAN_1(STEPLOG_DETAIL_SCAN_1(__VA_ARGS__))))
#define STEPLOG_DETAIL_SCAN_1(...) __VA_ARGS__
#define STEPLOG_DETAIL_BRACKETS ()
#define STEPLOG_DETAIL_NAMES_AGAIN() STEPLOG_DETAIL_NAMES
#define STEPLOG_DETAIL_NAMES(first, ...) \
  STEPLOG_DETAIL_FIELD(first) __VA_OPT__(STEPLOG_DETAIL_NAMES_AGAIN STEPLOG_DETAIL_BRACKETS(__VA_ARGS__))
