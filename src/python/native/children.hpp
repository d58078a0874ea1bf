#pragma once

#include <algorithm>

#include "python/native/classes.hpp"

// Steps through what a Python object holds. `use` may run Python code, which may change the object, so none
// of these keeps a pointer into it.
namespace steplog::detail::python {

inline bool is_plain_scalar(PyObject* value) {
  return PyFloat_CheckExact(value) || PyLong_CheckExact(value) || PyUnicode_CheckExact(value) ||
         PyBool_Check(value) || value == Py_None;
}

/// Returns false for an integer that does not fit.
inline bool take_integer(PyObject* integer, std::uint64_t& bits) {
  int overflow = 0;
  bits = static_cast<std::uint64_t>(PyLong_AsLongLongAndOverflow(integer, &overflow));
  return overflow == 0;
}

/// Calls `use(element)` for each element of a list, a tuple, a set or a frozenset.
template <class Use>
void for_each_element(PyObject* container, const Use& use) {
  if (PyAnySet_CheckExact(container)) {
    for (const py::handle element : py::handle(container)) use(element.ptr());
    return;
  }
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(container); ++i)
    use(PySequence_Fast_GET_ITEM(container, i));
}

/// Calls `use(key, value)` for each entry of a dict, in its order.
template <class Use>
void for_each_entry(PyObject* dict, const Use& use) {
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value) != 0;) use(key, value);
}

/// Calls `use(name, value)` for each attribute that is set and is not left out.
template <class Use>
void for_each_attribute(PyObject* object, const Class& type, const Use& use) {
  for (const Class::Slot& slot : type.slots) {
    PyObject* descriptor = slot.descriptor.ptr();
    const auto value = py::reinterpret_steal<py::object>(
        Py_TYPE(descriptor)->tp_descr_get(descriptor, object, type.type.ptr()));
    value ? use(slot.name.ptr(), value.ptr()) : PyErr_Clear();
  }
  if (!type.has_dict) return;
  for_each_entry(checked(PyObject_GenericGetDict(object, nullptr)).ptr(),
                 [&](PyObject* name, PyObject* value) {
                   const auto is_named = [name](const py::object& other) {
                     return PyUnicode_CheckExact(name) && letters_of(name) == letters_of(other.ptr());
                   };
                   if (std::none_of(type.left_out.begin(), type.left_out.end(), is_named)) use(name, value);
                 });
}

}  // namespace steplog::detail::python
