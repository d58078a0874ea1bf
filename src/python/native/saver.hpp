#pragma once

#include "python/native/graph.hpp"
#include "steplog/detail/reflect/erased_functions.hpp"

namespace steplog::detail::python {

/// A Python value that the library can hash and save. Each walk reads it anew.
struct Walked {
  py::object value = py::none();
  /// What messages call it.
  const char* subject;
  Graph graph{};
  bool is_being_walked = false;
};

/// The `object` of each of these is a Walked.
extern const StateFunctions walked_functions;

}  // namespace steplog::detail::python
