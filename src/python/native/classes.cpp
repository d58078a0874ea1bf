#include "python/native/classes.hpp"

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "base/text.hpp"

namespace steplog::detail::python {
namespace {

// The GIL guards it. It is never destroyed, since Python is gone by then.
struct Known {
  std::deque<Class> classes;
  std::set<std::string> labels;
  std::unordered_map<const PyTypeObject*, const Class*> by_type;
  std::array<const Class*, 64> recent{};
  std::optional<py::error_already_set> interrupt;
};

Known& known() {
  static auto* all = new Known;
  return *all;
}

Class described(py::handle type) {
  static const std::map<std::string, Kind> kinds{{"left out", Kind::none},
                                                 {"bytes", Kind::bytes},
                                                 {"list", Kind::list},
                                                 {"tuple", Kind::tuple},
                                                 {"set", Kind::set},
                                                 {"frozenset", Kind::frozenset},
                                                 {"dict", Kind::dict},
                                                 {"attributes", Kind::attributes},
                                                 {"array", Kind::array},
                                                 {"number", Kind::numpy_number},
                                                 {"converted", Kind::converted}};
  static const std::map<std::string, Class::Identity> identities{{"value", Class::Identity::value},
                                                                 {"constant", Class::Identity::constant},
                                                                 {"object", Class::Identity::object}};
  const py::object description =
      call_uninterrupted(py::module_::import("steplog._classes").attr("describe"), type);
  Class made{py::reinterpret_borrow<py::object>(type), kinds.at(description.attr("kind").cast<std::string>()),
             identities.at(description.attr("identity").cast<std::string>())};
  if (auto label = description.attr("label").cast<std::string>(); !label.empty())
    made.label = *known().labels.insert(std::move(label)).first;
  made.save = description.attr("save");
  made.has_dict = description.attr("has_dict").cast<bool>();
  for (const auto& [name, descriptor] : description.attr("slots").cast<py::dict>())
    made.slots.push_back(
        {py::reinterpret_borrow<py::object>(name), py::reinterpret_borrow<py::object>(descriptor)});
  for (const py::handle name : description.attr("left_out"))
    made.left_out.push_back(py::reinterpret_borrow<py::object>(name));
  return made;
}

}  // namespace

const Class& class_of(PyObject* object) {
  Known& all = known();
  auto* type = reinterpret_cast<PyObject*>(Py_TYPE(object));
  const Class*& recent = all.recent[(reinterpret_cast<std::uintptr_t>(type) >> 5U) % all.recent.size()];
  if (recent != nullptr && recent->type.ptr() == type) return *recent;
  if (!all.by_type.contains(Py_TYPE(object))) {
    Class made = described(type);
    all.by_type[reinterpret_cast<PyTypeObject*>(type)] = &all.classes.emplace_back(std::move(made));
  }
  return *(recent = all.by_type.at(reinterpret_cast<PyTypeObject*>(type)));
}

void forget_classes() {
  known().by_type.clear();
  known().recent = {};
}

py::object call_uninterrupted(py::handle function, py::handle argument) {
  PyObject* result = PyObject_CallOneArg(function.ptr(), argument.ptr());
  if (result == nullptr && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) != 0) {
    known().interrupt.emplace();
    result = PyObject_CallOneArg(function.ptr(), argument.ptr());
  }
  return checked(result);
}

void raise_put_off_interrupt() {
  if (known().interrupt) throw py::error_already_set(*std::exchange(known().interrupt, std::nullopt));
}

std::string message_of(const py::error_already_set& error) {
  const std::string text = py::repr(error.value());
  return printable(error.matches(py::module_::import("steplog._errors").attr("Error"))
                       ? std::string(py::str(error.value()))
                       : text);
}

}  // namespace steplog::detail::python
