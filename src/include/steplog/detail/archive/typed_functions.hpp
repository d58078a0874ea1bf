#pragma once

#include "steplog/detail/archive/archives.hpp"
#include "steplog/detail/archive/load/row_reader.hpp"

// The functions for a state or an input, made from the archives.
namespace steplog::detail {

template <class T>
const std::type_info* type_of() {
  return &typeid(T);
}

template <class T, class Archive>
void save_value(Archive& ar, void* object) {
  ar.value(*static_cast<const T*>(object));
}

template <class T>
void load_value(Loader& ar, const Field& field, void* object) {
  ar.value(field, *static_cast<T*>(object));
}

template <class T>
inline constexpr ValueFunctions value_functions{save_value<T>, save_value<T>, save_value<T>, save_value<T>,
                                                load_value<T>};

template <class T>
std::uint64_t hash_typed(const void* object, HashStream& stream, Buffer* sink) {
  const T& state = *static_cast<const T*>(object);
  return Hasher::hash(state, stream, root_of(state), Hasher::Mode::fast, sink);
}

template <class T>
std::optional<std::uint64_t> hash_typed_fields(const void* object, HashStream& stream, Place& root) {
  const T& state = *static_cast<const T*>(object);
  FieldHasher hasher(stream, stream.begin(root_of(state)), {&root});
  hasher.value(state);
  return hasher.finish(root);
}

template <class T>
void encode_state(const void* object, Encoder& encoder, Value& into, Fields fields) {
  const T& state = *static_cast<const T*>(object);
  encoder.encode(state, into, fields, root_of(state));
}

template <class T>
void load_state(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  T& state = *static_cast<T*>(object);
  loader.load(from, state, fit, budget, root_of(state));
}

template <class T>
inline constexpr StateFunctions state_functions{hash_typed<T>, hash_typed_fields<T>, encode_state<T>};

template <class T>
std::uint64_t hash_once(const T& state) {
  HashStream stream;
  return hash_typed<T>(std::addressof(state), stream, nullptr);
}

template <class T>
void encode_input(const void* object, Encoder& encoder, Value& into, Fields fields) {
  encoder.encode(*static_cast<const T*>(object), into, fields);
}

template <class T>
void load_input(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  loader.load(from, *static_cast<T*>(object), fit, budget);
}

template <class T>
std::uint64_t write_flat_input(const void* object, Buffer* data) {
  return flat_signature(*static_cast<const T*>(object), data);
}

template <class T>
STEPLOG_FLATTEN std::uint64_t read_flat_input(void* object, ByteSpan data) {
  reset_input<T>(object);
  return read_flat(data, *static_cast<T*>(object));
}

template <class T>
inline constexpr InputFunctions input_functions{encode_input<T>, load_input<T>, write_flat_input<T>,
                                                read_flat_input<T>};

}  // namespace steplog::detail
