// The module steplog._native.

#include "binding/script_session.hpp"
#include "os/system.hpp"
#include "python/native/bindings.hpp"
#include "python/native/saved.hpp"
#include "python/native/saver.hpp"

namespace steplog::detail::python {
namespace {

// What a walk outside any Session needs.
struct Workspace {
  Walked walked{.subject = "state"};
  HashStream stream;
  Encoder encoder;
  Value encoded;
  ShapeCache shapes;
};

// The memory is kept for the next call. A call that comes in the middle of another gets its own.
template <class Work>
auto with_workspace(const py::object& value, const Work& work) {
  static Workspace* spare = nullptr;
  std::unique_ptr<Workspace> space(spare != nullptr ? std::exchange(spare, nullptr) : new Workspace);
  space->walked.value = value;
  auto result = work(*space);
  space->walked.value = py::none();
  if (spare == nullptr) spare = space.release();
  raise_put_off_interrupt();
  return result;
}

std::uint64_t hash_value(const py::object& value) {
  return with_workspace(
      value, [](Workspace& space) { return walked_functions.hash(&space.walked, space.stream, nullptr); });
}

py::object saved_value(const py::object& value) {
  return with_workspace(value, [](Workspace& space) {
    walked_functions.encode(&space.walked, space.encoder, space.encoded, Fields::all);
    return to_saved(space.encoded, space.shapes);
  });
}

bool holds(const py::object& value, const py::object& part) {
  Graph graph;
  graph.read(value.ptr(), "state");
  return graph.holds(part.ptr());
}

// The probe calls this from inside the C library, on any thread. So it runs no Python code, not even a
// finalizer. The command leaves out the frames that are not the game's own.
const char* python_stack(const char* kind) {
  thread_local std::string stack;
  if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) return "";
  // Python lets go of the GIL to open a file or to ask for entropy. But it reads a clock while it waits for
  // the GIL.
  if (PyGILState_Check() == 0 && std::string_view(kind) == "clock") return "";
  const py::gil_scoped_acquire gil;
  const py::error_scope kept_error;
  const bool was_collecting = PyGC_Disable() != 0;
  stack.clear();
  constexpr int most_frames = 40;
  auto frame = py::reinterpret_borrow<py::object>(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
  for (int i = 0; frame && !frame.is_none() && i < most_frames; ++i, frame = frame.attr("f_back")) {
    const py::object code = frame.attr("f_code");
    stack += cat(
        '\t', std::string(py::bytes(py::str(code.attr("co_filename")).attr("encode")("utf-8", "replace"))),
        '\t', std::string(py::str(frame.attr("f_lineno"))), '\t', std::string(py::str(code.attr("co_name"))));
  }
  if (was_collecting) PyGC_Enable();
  return stack.c_str();
}

void raise_as_python_error(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object type = py::module_::import("steplog._errors").attr("Error");
    PyErr_SetObject(type.ptr(), type(text_object(error.what()), static_cast<int>(error.code())).ptr());
  }
}

}  // namespace
}  // namespace steplog::detail::python

PYBIND11_MODULE(_native, module) {
  using namespace steplog::detail;
  using namespace steplog::detail::python;
  py::register_local_exception_translator(raise_as_python_error);
  module.attr("version") = library_version();
  module.def("hash_value", hash_value);
  module.def("save_value", saved_value);
  module.def("holds", holds);
  module.def("forget_classes", forget_classes);
  add_session(module);
  add_log_reading(module);
  give_probe(python_stack);
}
