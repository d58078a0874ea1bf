#pragma once

#include <vector>

#include "python/native/kinds.hpp"

namespace steplog::detail::python {

/// How the objects of one class are read. It is the native copy of a Description in steplog/_classes.py.
struct Class {
  /// Whether two places that hold one object differ from two that hold equal ones. A `constant` is like a
  /// `value`, but holds only a name, so it is read once however often it is met.
  enum class Identity : std::uint8_t { value, constant, object };

  struct Slot {
    py::object name;
    py::object descriptor;
  };

  py::object type;
  /// It is `none` for a class that is left out.
  Kind kind = Kind::none;
  Identity identity = Identity::value;
  /// Its name in a log, which ends with a zero and is never freed. A container that Python has built in has
  /// none.
  std::string_view label{};
  /// Gives the contents of a converted object, or of an array whose elements are no plain numbers.
  py::object save{};
  std::vector<Slot> slots{};
  bool has_dict = false;
  /// The attributes that are left out.
  std::vector<py::object> left_out{};
};

/// Returns the class of `object`, which lasts as long as the process. Throws if such objects cannot be
/// hashed.
const Class& class_of(PyObject* object);

/// Makes `class_of` ask Python again, as it must after the game has described a class.
void forget_classes();

/// Calls a function of the game or of the package with one argument. If Ctrl-C interrupts it, it is called
/// again, and `raise_put_off_interrupt` raises that later. So an interrupt does not end the recording.
py::object call_uninterrupted(py::handle function, py::handle argument);
void raise_put_off_interrupt();

/// Returns "TypeError: ...", without the traceback.
std::string message_of(const py::error_already_set& error);

}  // namespace steplog::detail::python
