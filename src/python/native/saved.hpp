#pragma once

#include "python/native/kinds.hpp"
#include "steplog/detail/archive/load/field_source.hpp"

namespace steplog::detail::python {

/// Turns a field of a log into the plain tuples that steplog/_saved.py describes. It makes no object of the
/// game's, and calls none of its code. `source` must have begun with the value that `field` is in.
py::object to_saved(const Field& field, FieldSource& source);

/// Does the same for a whole value.
py::object to_saved(const Value& value, ShapeCache& shapes);

}  // namespace steplog::detail::python
