#pragma once

#include <cereal/cereal.hpp>
#include <cstdint>

#include "steplog/detail/reflect/members.hpp"

namespace cereal {
/// A base of steplog's archives, so that argument-dependent lookup finds functions in this namespace.
struct SteplogArchive {};

/// Adapters ask Cereal's traits whether an archive takes binary data, and this makes the answer yes for
/// numbers and bytes. The archives handle such data themselves, so it is never called. For structs the answer
/// stays no, because code that has a choice should then name their fields and leave out their padding.
template <class Archive, class T,
          class Element = std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<T>>>>
std::enable_if_t<std::is_base_of_v<SteplogArchive, Archive> &&
                 (std::is_arithmetic_v<Element> || std::is_void_v<Element>)>
CEREAL_SERIALIZE_FUNCTION_NAME(Archive& ar, BinaryData<T>& data) {
  ar(data);
}
}  // namespace cereal

// Finds the one Cereal function that a type has for an archive, by Cereal's own rules.
namespace steplog::detail {

class Encoder;

/// `told` is for a type that has no Cereal function, and tells its members in one of steplog's own ways.
enum class FunctionKind { none, serialize, split, minimal, told };

struct CerealFunction {
  FunctionKind function = FunctionKind::none;
  bool member = false;
  bool versioned = false;

  [[nodiscard]] constexpr bool gives_members() const {
    return function == FunctionKind::serialize || function == FunctionKind::split ||
           function == FunctionKind::told;
  }
};

#define STEPLOG_TRY_FUNCTION(place, name, function, is_member)                                         \
  if constexpr (!traits::is_specialized<T, Archive>::value ||                                          \
                traits::is_specialized_##place##_##name<T, Archive>::value ||                          \
                traits::is_specialized_##place##_versioned_##name<T, Archive>::value) {                \
    if (traits::has_##place##_##name<T, Archive>::value) return {function, is_member, false};          \
    if (traits::has_##place##_versioned_##name<T, Archive>::value) return {function, is_member, true}; \
  }

template <class T>
concept InheritsFunction = requires {
  requires IsOfSmallerBase<T, decltype(&T::template CEREAL_SERIALIZE_FUNCTION_NAME<Encoder>)>;
}
|| requires { requires IsOfSmallerBase<T, decltype(&T::template CEREAL_SAVE_FUNCTION_NAME<Encoder>)>; };

/// The game has described T itself, and the Cereal function that T inherits would leave its own members out.
template <class T>
concept OutgrowsInheritedFunction = std::is_class_v<T> &&
    (HasListedFields<T> || HasVisit<T>)&&InheritsFunction<T>;

template <class T, class Archive>
constexpr CerealFunction save_function() {
  namespace traits = cereal::traits;
  if constexpr (OutgrowsInheritedFunction<T>) {
    return {FunctionKind::told, true, false};
  } else if constexpr (traits::is_output_serializable<T, Archive>::value) {
    STEPLOG_TRY_FUNCTION(member, serialize, FunctionKind::serialize, true)
    STEPLOG_TRY_FUNCTION(non_member, serialize, FunctionKind::serialize, false)
    STEPLOG_TRY_FUNCTION(member, save, FunctionKind::split, true)
    STEPLOG_TRY_FUNCTION(non_member, save, FunctionKind::split, false)
    STEPLOG_TRY_FUNCTION(member, save_minimal, FunctionKind::minimal, true)
    STEPLOG_TRY_FUNCTION(non_member, save_minimal, FunctionKind::minimal, false)
  } else if constexpr (traits::detail::count_output_serializers<T, Archive>::value == 0) {
    if constexpr (TellsItsMembers<T>) return {FunctionKind::told, true, false};
  }
  return {};
}

template <class T, class Archive>
constexpr CerealFunction load_function() {
  namespace traits = cereal::traits;
  if constexpr (traits::is_input_serializable<T, Archive>::value && !OutgrowsInheritedFunction<T>) {
    STEPLOG_TRY_FUNCTION(member, serialize, FunctionKind::serialize, true)
    STEPLOG_TRY_FUNCTION(non_member, serialize, FunctionKind::serialize, false)
    STEPLOG_TRY_FUNCTION(member, load, FunctionKind::split, true)
    STEPLOG_TRY_FUNCTION(non_member, load, FunctionKind::split, false)
    STEPLOG_TRY_FUNCTION(member, load_minimal, FunctionKind::minimal, true)
    STEPLOG_TRY_FUNCTION(non_member, load_minimal, FunctionKind::minimal, false)
  } else if constexpr (save_function<T, Encoder>().function == FunctionKind::told) {
    return save_function<T, Encoder>();
  }
  return {};
}

#undef STEPLOG_TRY_FUNCTION

template <class T>
std::uint32_t class_version() {
  return cereal::detail::Version<T>::version;
}

// In each of these, `version` is one argument or none. For an archive that must be fast, the first two call a
// public member themselves, and not through Cereal, so that Clang inlines it.

template <bool member, class Archive, class T, class... Version>
STEPLOG_INLINE STEPLOG_INLINE_CALLS void call_serialize(Archive& ar, T& value, Version... version) {
  if constexpr (!member) {
    CEREAL_SERIALIZE_FUNCTION_NAME(ar, value, version...);
  } else if constexpr (Archive::inlines_calls &&
                       requires { value.CEREAL_SERIALIZE_FUNCTION_NAME(ar, version...); }) {
    value.CEREAL_SERIALIZE_FUNCTION_NAME(ar, version...);
  } else {
    cereal::access::member_serialize(ar, value, version...);
  }
}

template <bool member, class Archive, class T, class... Version>
STEPLOG_INLINE STEPLOG_INLINE_CALLS void call_save(Archive& ar, const T& value, Version... version) {
  if constexpr (!member) {
    CEREAL_SAVE_FUNCTION_NAME(ar, value, version...);
  } else if constexpr (Archive::inlines_calls &&
                       requires { value.CEREAL_SAVE_FUNCTION_NAME(ar, version...); }) {
    value.CEREAL_SAVE_FUNCTION_NAME(ar, version...);
  } else {
    cereal::access::member_save(ar, value, version...);
  }
}

template <bool member, class Archive, class T, class... Version>
void call_load(Archive& ar, T& value, Version... version) {
  if constexpr (member) {
    cereal::access::member_load(ar, value, version...);
  } else {
    CEREAL_LOAD_FUNCTION_NAME(ar, value, version...);
  }
}

template <bool member, class Archive, class T, class... Version>
auto call_save_minimal(const Archive& ar, const T& value, Version... version) {
  if constexpr (member) {
    return cereal::access::member_save_minimal(ar, value, version...);
  } else {
    return CEREAL_SAVE_MINIMAL_FUNCTION_NAME(ar, value, version...);
  }
}

template <bool member, class Archive, class T, class Minimal, class... Version>
void call_load_minimal(const Archive& ar, T& value, const Minimal& minimal, Version... version) {
  if constexpr (member) {
    cereal::access::member_load_minimal(ar, value, minimal, version...);
  } else {
    CEREAL_LOAD_MINIMAL_FUNCTION_NAME(ar, value, minimal, version...);
  }
}

/// Gives an archive the calls that Cereal code makes on one. `Derived::member` does the work.
template <class Derived, bool saving>
class ArchiveCalls
    : public std::conditional_t<saving, cereal::detail::OutputArchiveBase, cereal::detail::InputArchiveBase>,
      public cereal::SteplogArchive {
 public:
  /// True for an archive into which Clang is made to inline the game's functions.
  static constexpr bool inlines_calls = false;

  using is_saving = std::bool_constant<saving>;
  using is_loading = std::bool_constant<!saving>;

  template <class... Members>
  STEPLOG_INLINE Derived& operator()(Members&&... members) {
    (self().member(members), ...);
    return self();
  }
  template <class T>
  Derived& operator&(T&& member) {
    return (*this)(member);
  }
  template <class T>
  requires saving Derived& operator<<(T&& member) { return (*this)(member); }
  template <class T>
  requires(!saving) Derived& operator>>(T&& member) { return (*this)(member); }
  /// Saves a member only if it `is_present`. `Loader::optional_member` reads it back.
  template <class T>
  requires saving void optional_member(const char* name, T& item, bool is_present) {
    if (is_present) (*this)(cereal::make_nvp(name, item));
  }
  /// The portable archive takes the size of an element as a template argument, which is not needed here.
  template <std::size_t = 1>
  requires saving void saveBinary(const void* data, std::streamsize size) {
    (*this)(cereal::binary_data(data, static_cast<std::size_t>(size)));
  }
  template <std::size_t = 1>
  requires(!saving) void loadBinary(void* data, std::streamsize size) {
    (*this)(cereal::binary_data(data, static_cast<std::size_t>(size)));
  }

 protected:
  Derived& self() { return static_cast<Derived&>(*this); }
};

}  // namespace steplog::detail
