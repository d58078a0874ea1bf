#pragma once

#include <cereal/cereal.hpp>
#include <utility>

namespace steplog::detail {

/// Holds a name-value pair by value, and anything else by reference.
template <class T>
struct Unhashed {
  T field;
};

}  // namespace steplog::detail

namespace cereal {

template <class Archive, class T>
void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& ar, steplog::detail::Unhashed<T>& wrapper) {
  ar(wrapper.field);
}

// The wrapper must not open a node of its own in JSON or XML. These are more specialized than the
// catch-alls of those archives, which the game may or may not have included.
class JSONInputArchive;
class JSONOutputArchive;
class XMLInputArchive;
class XMLOutputArchive;

#define STEPLOG_NO_NODE(Archive)                                                     \
  template <class T>                                                                 \
  void prologue(Archive& /*ar*/, const steplog::detail::Unhashed<T>& /*wrapper*/) {} \
  template <class T>                                                                 \
  void epilogue(Archive& /*ar*/, const steplog::detail::Unhashed<T>& /*wrapper*/) {}
STEPLOG_NO_NODE(JSONInputArchive)
STEPLOG_NO_NODE(JSONOutputArchive)
STEPLOG_NO_NODE(XMLInputArchive)
STEPLOG_NO_NODE(XMLOutputArchive)
#undef STEPLOG_NO_NODE

}  // namespace cereal
