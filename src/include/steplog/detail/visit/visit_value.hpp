#pragma once

// The rest of steplog/visitor.hpp, which includes this: how a Visitor takes a value of a C++ type.

namespace steplog::detail {

struct VisitorAccess {
  static Visitor make(VisitEngine& engine) { return Visitor(engine); }
  /// It changes while the visitor passes over something.
  static VisitEngine*& engine(Visitor& visitor) { return visitor.engine_; }
};

inline VisitEngine& engine_of(Visitor& visitor) { return *VisitorAccess::engine(visitor); }

/// Lets a `ref` point to `value`, which is visited next.
template <class T>
void offer_as_target(Visitor& visitor, const T& value) {
  if (target_type<T>.is_wanted.load(std::memory_order_relaxed))
    engine_of(visitor).next_is_target(std::addressof(value), key_of_target<T>());
}

template <class T>
inline constexpr bool is_unhashed = false;
template <class T>
inline constexpr bool is_unhashed<Unhashed<T>> = true;

#if STEPLOG_HAS_CEREAL
template <class T>
concept IsVisitedAsEnum = PlainEnum<T>;

template <class T>
void visit_other(Visitor& visitor, const char* name, T& value) {
  engine_of(visitor).value(name, {std::addressof(value), &value_functions<T>});
}

template <class T>
bool visit_whole_list(Visitor& visitor, T* first, std::size_t count) {
  std::span<T> all(first, count);
  return engine_of(visitor).whole_list({&all, &value_functions<std::span<T>>}, count);
}
#else
/// One of steplog's own types, whose Cereal function is compiled into the library.
template <class T>
concept IsLibraryType = requires {
  library_functions(TypeTag<T>());
};

template <class T>
concept IsVisitedAsEnum = std::is_enum_v<T> && !IsLibraryType<T>;

/// Defined in visit_standard.hpp.
template <class T>
void visit_other(Visitor& visitor, const char* name, T& value);
/// Defined in flat_rows.hpp.
template <class T>
bool visit_flat_rows(Visitor& visitor, T* first, std::size_t count);

template <class T>
bool visit_whole_list(Visitor& visitor, T* first, std::size_t count) {
  if constexpr (Number<T>) {
    NumberSpan numbers{tag_of<T>(), first, count};
    return engine_of(visitor).whole_list({&numbers, &number_list_functions}, count);
  } else {
    return visit_flat_rows(visitor, first, count);
  }
}
#endif

template <class T>
void visit_value(Visitor& visitor, const char* name, T& value) {
  if constexpr (Number<T>) {
    engine_of(visitor).number(name, tag_of<T>(), &value);
  } else if constexpr (IsVisitedAsEnum<T>) {
    engine_of(visitor).enumeration(name, tag_of<std::underlying_type_t<T>>(), &value, {{}, enum_labels<T>});
  } else if constexpr (std::is_same_v<T, std::string>) {
    offer_as_target(visitor, value);
    const std::string_view saved = engine_of(visitor).text(name, value, uncounted);
    if (visitor.loading()) value = saved;
  } else if constexpr (is_reference<T>) {
    engine_of(visitor).reference(name, value.pointer, want_target<typename T::Target>());
  } else if constexpr (is_unhashed<T>) {
    if (visitor.begin_unhashed()) visitor.field(name, value.field);
    visitor.end();
  } else if constexpr (AlwaysSpreads<T>) {
    value.visit(visitor);
  } else {
    visit_other(visitor, name, value);
  }
}

}  // namespace steplog::detail

template <class T>
void steplog::Visitor::elements(T* first, std::size_t count) {
  const bool keeps_values = std::is_const_v<T> && loading();
  if (!keeps_values && detail::visit_whole_list(*this, const_cast<std::remove_const_t<T>*>(first), count))
    return;
  for (std::size_t i = 0; i < count; ++i) element(first[i]);
}
