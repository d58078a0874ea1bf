#pragma once

#include <cstdint>
#include <utility>

#include "steplog/detail/base/compiler.hpp"
#include "steplog/visitor.hpp"

#if STEPLOG_HAS_CEREAL
#include "steplog/detail/archive/typed_functions.hpp"
#else
#include "steplog/detail/visit/visited_functions.hpp"
#endif

// A plain struct needs no code to be a state, or part of one. These calls are for the rest, and docs/state.md
// explains them.
namespace steplog {

/// Returns the hash that a log would hold for `state`. It is the same on every platform. Throws
/// `Errc::misuse` if the state points to a polymorphic type that was not registered with Cereal, and
/// `Errc::limit` if it nests so deeply that the stack would overflow.
template <class State>
[[nodiscard]] std::uint64_t hash_state(const State& state) {
  return detail::hash_once(state);
}

/// Marks a field that is saved and restored, but left out of the hash:
/// `ar(steplog::unhashed(CEREAL_NVP(camera)))`. The result refers to the field, so pass it straight to the
/// archive. Cereal's own archives see only the field.
template <class T>
detail::Unhashed<T> unhashed(T&& field) {
  return {std::forward<T>(field)};
}

/// Marks a collection of entities that have ids: `ar(steplog::keyed(CEREAL_NVP(units), &Unit::id))`. Reports
/// then name an entity by its id, as in `units[#17].hp`, wherever it stands in the collection. The order of
/// iteration is hashed too, and restored by loading.
///
/// `items` is a vector, a deque, a list or an array, of entities or of smart pointers to them. `id_of` is a
/// member or a function of the entity, and gives an integer, an enum or a string. The result refers to
/// `items`, so pass it straight to the archive or the Visitor.
template <class Items, class Projection>
detail::KeyedItems<Items, Projection> keyed(Items& items, Projection id_of) {
  return {items, std::move(id_of)};
}

/// Marks a pointer to another part of the state, which it does not own:
/// `ar(steplog::ref(CEREAL_NVP(target)))`. It is hashed as the identity of its target, and is never followed.
/// The state must hold the target as a T, or behind a smart pointer to T, or list T as one of its bases. Any
/// other pointer counts as "outside the state", and is loaded as null.
///
/// Loading sets the pointer only once the whole state is there. The result refers to the pointer, so pass it
/// straight to the archive or the Visitor.
template <class T>
detail::Reference<T> ref(T* const& pointer) {
  static_assert(std::is_class_v<T>,
                "steplog: ref takes a pointer to a struct or a class; hash an index instead");
  return {const_cast<T**>(&pointer)};
}

#if STEPLOG_HAS_CEREAL
/// These two take the name from `CEREAL_NVP`.
template <class Items, class Projection>
auto keyed(cereal::NameValuePair<Items&> items, Projection id_of) {
  return cereal::make_nvp(items.name, keyed(items.value, std::move(id_of)));
}
template <class Pointer>
auto ref(cereal::NameValuePair<Pointer&> pointer) {
  return cereal::make_nvp(pointer.name, steplog::ref(pointer.value));
}
#endif

}  // namespace steplog

/// Lists the members of a class that are state: `STEPLOG_FIELDS(Door, open, angle)`. It then hashes like a
/// `serialize` of those members, in that order. They may be inherited, and may be bit-fields.
///
/// Write it after the class, in its namespace or in the global one. If some members are private, write it
/// inside the class instead, after the word `friend`.
#define STEPLOG_FIELDS(Type, ...)                                                                        \
  inline void steplog_fields(::SteplogFieldsOf<Type> /*type*/, auto& steplog_item, auto& steplog_each) { \
    STEPLOG_DETAIL_ALLOW_NARROWING                                                                       \
    STEPLOG_DETAIL_SCAN(STEPLOG_DETAIL_NAMES(__VA_ARGS__))                                               \
    STEPLOG_DETAIL_END_NARROWING                                                                         \
  }                                                                                                      \
  static_assert(::steplog::detail::HasListedFields<Type>,                                                \
                "steplog: write STEPLOG_FIELDS in the namespace of the type, or in the global one");

/// Lets a member `serialize` be defined in a .cpp file. Write `STEPLOG_INSTANTIATE_SERIALIZE(World)` after
/// its definition, outside any namespace but that of the type.
#define STEPLOG_INSTANTIATE_SERIALIZE(Type)                       \
  STEPLOG_FOR_EACH_SAVING_ARCHIVE(STEPLOG_DETAIL_SERIALIZE, Type) \
  STEPLOG_FOR_EACH_LOADING_ARCHIVE(STEPLOG_DETAIL_SERIALIZE, Type)
#define STEPLOG_DETAIL_SERIALIZE(Archive, Type) \
  template void Type::CEREAL_SERIALIZE_FUNCTION_NAME(Archive&);  // NOLINT(*-parentheses)

/// For any other function in a .cpp file, such as a `save` or a free or versioned `serialize`, these two
/// expand to `MACRO(Archive, Type)` for each archive that steplog may pass to it. Later releases may have
/// other archives.
#define STEPLOG_FOR_EACH_SAVING_ARCHIVE(MACRO, Type) \
  MACRO(::steplog::detail::Hasher, Type)             \
  MACRO(::steplog::detail::FieldHasher, Type)        \
  MACRO(::steplog::detail::Locator, Type)            \
  MACRO(::steplog::detail::Encoder, Type)            \
  MACRO(::steplog::detail::RowInspector, Type)       \
  MACRO(::steplog::detail::RowWriter<true>, Type)    \
  MACRO(::steplog::detail::RowWriter<false>, Type)
#define STEPLOG_FOR_EACH_LOADING_ARCHIVE(MACRO, Type) \
  MACRO(::steplog::detail::Loader, Type)              \
  MACRO(::steplog::detail::RowReader, Type)
