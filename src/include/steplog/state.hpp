#pragma once

#include <cstdint>
#include <utility>

#include "steplog/detail/archive/archives.hpp"
#include "steplog/detail/archive/row_reader.hpp"

// A game describes its state with Cereal's `serialize` functions, as docs/api.md explains. These calls add to
// that.
namespace steplog {

/// Returns the hash that a log would hold for `state`. It is the same on every platform. Throws
/// `Errc::misuse` if the state points to a polymorphic type that was not registered with Cereal, and
/// `Errc::limit` if it nests so deeply that the stack would overflow.
template <class State>
[[nodiscard]] std::uint64_t hash_state(const State& state) {
  return detail::Hasher::hash(state);
}

/// Marks a field that is saved and restored, but left out of the hash:
/// `ar(steplog::unhashed(CEREAL_NVP(camera)))`. The result refers to the field, so pass it straight to the
/// archive. Cereal's own archives see only the field.
template <class T>
detail::Unhashed<T> unhashed(T&& field) {
  return {std::forward<T>(field)};
}

}  // namespace steplog

/// Lets a member `serialize` be defined in a .cpp file. Write `STEPLOG_INSTANTIATE_SERIALIZE(World)` after
/// its definition, outside any namespace but that of the type.
#define STEPLOG_INSTANTIATE_SERIALIZE(Type)                 \
  STEPLOG_FOR_EACH_SAVING_ARCHIVE(STEPLOG_SERIALIZE_, Type) \
  STEPLOG_FOR_EACH_LOADING_ARCHIVE(STEPLOG_SERIALIZE_, Type)
#define STEPLOG_SERIALIZE_(Archive, Type) \
  template void Type::CEREAL_SERIALIZE_FUNCTION_NAME(Archive&);  // NOLINT(*-parentheses)

/// For any other function in a .cpp file, such as a `save` or a free or versioned `serialize`, these two
/// expand to `MACRO(Archive, Type)` for each archive that steplog may pass to it. Later releases may have
/// other archives.
#define STEPLOG_FOR_EACH_SAVING_ARCHIVE(MACRO, Type) \
  MACRO(::steplog::detail::Hasher, Type)             \
  MACRO(::steplog::detail::Encoder, Type)            \
  MACRO(::steplog::detail::RowInspector, Type)       \
  MACRO(::steplog::detail::RowWriter<true>, Type)    \
  MACRO(::steplog::detail::RowWriter<false>, Type)
#define STEPLOG_FOR_EACH_LOADING_ARCHIVE(MACRO, Type) \
  MACRO(::steplog::detail::Loader, Type)              \
  MACRO(::steplog::detail::RowReader, Type)
