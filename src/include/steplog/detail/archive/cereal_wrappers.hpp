#pragma once

#include <cereal/cereal.hpp>

#include "steplog/detail/reflect/wrappers.hpp"

// Cereal's own archives see through steplog's wrappers, so that one `serialize` can also write save games.
namespace cereal {

template <class Archive, class T>
void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& ar, steplog::detail::Unhashed<T>& wrapper) {
  ar(wrapper.field);
}

template <class Archive, class Items, class Projection>
void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& ar, steplog::detail::KeyedItems<Items, Projection>& wrapper) {
  ar(wrapper.items());
}

template <class Archive, class T>
void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& /*ar*/, steplog::detail::Reference<T>& /*wrapper*/) {
  static_assert(sizeof(Archive) == 0, "steplog: Cereal's own archives cannot save a steplog::ref");
}

// A wrapper must not open a node of its own in JSON or XML. These are more specialized than the
// catch-alls of those archives, which the game may or may not have included.
class JSONInputArchive;
class JSONOutputArchive;
class XMLInputArchive;
class XMLOutputArchive;

#define STEPLOG_NO_NODE_IN(hook, Archive)                                        \
  template <class T>                                                             \
  void hook(Archive& /*ar*/, const steplog::detail::Unhashed<T>& /*wrapper*/) {} \
  template <class Items, class Projection>                                       \
  void hook(Archive& /*ar*/, const steplog::detail::KeyedItems<Items, Projection>& /*wrapper*/) {}
#define STEPLOG_NO_NODE(Archive)        \
  STEPLOG_NO_NODE_IN(prologue, Archive) \
  STEPLOG_NO_NODE_IN(epilogue, Archive)
STEPLOG_NO_NODE(JSONInputArchive)
STEPLOG_NO_NODE(JSONOutputArchive)
STEPLOG_NO_NODE(XMLInputArchive)
STEPLOG_NO_NODE(XMLOutputArchive)
#undef STEPLOG_NO_NODE
#undef STEPLOG_NO_NODE_IN

}  // namespace cereal
