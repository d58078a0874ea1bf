#pragma once

#include <pybind11/pybind11.h>

#include "steplog/detail/value/tag.hpp"

namespace steplog::detail::python {

namespace py = pybind11;

/// What sort of Python value something is. The hash takes this in before the value, and a saved value has it
/// in its mark. So the numbers up to `numpy_number` never change. docs/format.md lists them.
enum class Kind : std::uint8_t {
  none = 0,
  boolean = 4,
  integer,
  real,
  text,
  big_integer,
  bytes,
  list,
  tuple,
  set,
  frozenset,
  dict,
  /// The attributes of an object.
  attributes,
  array,
  numpy_number,
  // The rest are never saved as such.
  /// An object that is saved as the one value that a function gives for it.
  converted,
  /// In an Item: a Node that is saved here, and one that is saved elsewhere.
  node,
  same_as,
};

/// The label of the choice that holds the path of an object which is saved elsewhere.
inline constexpr const char* same_as_label = "same as";
/// The member of the whole state that lists the objects which lie too deep to be saved in their place.
inline constexpr const char* deep_member = "(deep)";

/// `numbers` is the type of an array's numbers, which an empty array would not tell.
constexpr Mark mark_of(Kind kind, Tag numbers = Tag::end) {
  return Mark{static_cast<std::uint32_t>(Mark::first_python) | static_cast<std::uint32_t>(numbers) << 8U |
              static_cast<std::uint32_t>(kind)};
}

STEPLOG_NOINLINE inline std::string_view letters_in_utf8(PyObject* text) {
  Py_ssize_t size = 0;
  const char* letters = PyUnicode_AsUTF8AndSize(text, &size);
  if (letters == nullptr) throw py::error_already_set();
  return {letters, static_cast<std::size_t>(size)};
}

/// Returns the letters of a str in UTF-8, or those of a bytes. They last as long as the object.
inline std::string_view letters_of(PyObject* text) {
  if (PyBytes_CheckExact(text))
    return {PyBytes_AS_STRING(text), static_cast<std::size_t>(PyBytes_GET_SIZE(text))};
  if (!PyUnicode_IS_COMPACT_ASCII(text)) return letters_in_utf8(text);
  return {static_cast<const char*>(PyUnicode_DATA(text)),
          static_cast<std::size_t>(PyUnicode_GET_LENGTH(text))};
}

/// Returns Python's own hash of a str, which differs from process to process.
inline Py_hash_t hash_of_text(PyObject* text) {
  const Py_hash_t kept = reinterpret_cast<PyASCIIObject*>(text)->hash;
  return kept != -1 ? kept : PyObject_Hash(text);
}

/// Takes over the result of a call into Python, or throws that call's error.
inline py::object checked(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

/// Makes a str. Bytes that are not UTF-8 are kept as Python keeps them in a file's name.
inline py::object text_object(std::string_view letters) {
  return checked(
      PyUnicode_DecodeUTF8(letters.data(), static_cast<Py_ssize_t>(letters.size()), "surrogateescape"));
}

}  // namespace steplog::detail::python
