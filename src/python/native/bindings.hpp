#pragma once

#include "python/native/kinds.hpp"

// The parts of the module steplog._native. steplog/_native.pyi lists what they add.
namespace steplog::detail::python {

void add_session(py::module_& module);
void add_log_reading(py::module_& module);

}  // namespace steplog::detail::python
