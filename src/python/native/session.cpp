// The Session, as steplog/_session.py uses it.

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "binding/script_session.hpp"
#include "python/native/bindings.hpp"
#include "python/native/saved.hpp"
#include "python/native/saver.hpp"

namespace steplog::detail::python {
namespace {

// Calls a function of the package, and turns its exception into one that the library can report.
template <class... Arguments>
py::object call_package(const char* function, Errc failure, const Arguments&... arguments) {
  try {
    static const py::handle loading = py::module_::import("steplog._loading").release();
    return loading.attr(function)(arguments...);
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_Exception)) throw;
    throw Error(failure, message_of(error));
  }
}

py::object saved_for_loading(Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  loader.source().begin(from, fit, budget);
  return to_saved(from, loader.source());
}

// An input or a captured value. A replay makes a new object for it, and takes the game's own as an example.
class Input {
 public:
  explicit Input(const char* subject) : walked_{.subject = subject} {}

  void set(py::object value) {
    example_ = walked_.value = std::move(value);
    is_default_ = false;
  }
  const py::object& get() {
    if (std::exchange(is_default_, false))
      walked_.value = call_package("default_input", Errc::invalid_argument, example_);
    return walked_.value;
  }
  InputRef ref() {
    static constexpr InputRef::Functions functions = script_input_functions(
        encode, load, [](void* object) { static_cast<Input*>(object)->is_default_ = true; });
    return {this, &functions};
  }

 private:
  static void encode(const void* object, Encoder& encoder, Value& into, Fields fields) {
    auto& input = *static_cast<Input*>(const_cast<void*>(object));
    input.get();
    walked_functions.encode(&input.walked_, encoder, into, fields);
  }
  static void load(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
    auto& input = *static_cast<Input*>(object);
    input.walked_.value =
        call_package("load_input", Errc::invalid_argument, saved_for_loading(loader, from, fit, budget),
                     input.example_, fit == Fit::script);
    input.is_default_ = false;
  }

  Walked walked_;
  py::object example_ = py::none();
  // Every load comes after a reset, so the default is made only if it is asked for.
  bool is_default_ = false;
};

void load_walked(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
  call_package("load_state", Errc::not_loadable, saved_for_loading(loader, from, fit, budget),
               static_cast<Walked*>(object)->value);
}

Options options_from(const std::string& game, std::uint32_t steps_per_second, py::dict given) {
  Options options = Options::from_environment(game, {steps_per_second, steps_per_second});
  for_each_script_option(options, [&given]<class T>(const char* name, T& option) {
    const py::object value = given.attr("pop")(name, py::none());
    try {
      if constexpr (std::is_same_v<T, Detail>) {
        if (!value.is_none()) option = detail_named(value.cast<std::string>());
      } else if (!value.is_none()) {
        option = value.cast<T>();
      }
    } catch (const py::cast_error&) {
      throw py::type_error(cat("the option ", name, " cannot be ", std::string(py::repr(value))));
    }
  });
  if (!given.empty())
    throw py::type_error("there is no option called " + std::string(py::repr(given.begin()->first)));
  return options;
}

void inspect_python(BuildFacts& facts) {
  static const std::string interpreter = cat("CPython ", Py_GetVersion());
  inspect_interpreter(facts, interpreter.c_str(), "Python", 100 * PY_MAJOR_VERSION + PY_MINOR_VERSION);
}

py::object fields_of(const std::optional<Result>& result) {
  if (!result) return py::none();
  py::list fields;
  for (const std::string& field : result->fields) fields.append(text_object(field));
  return py::make_tuple(to_string(result->verdict), result->exit_code(), text_object(result->message),
                        result->step, py::tuple(fields), result->steps_checked, result->hashes_checked);
}

class PythonSession {
 public:
  PythonSession(const std::string& game, std::uint32_t steps_per_second, const py::dict& options)
      : impl_(new SessionImpl(options_from(game, steps_per_second, options), inspect_python)) {}

  SessionImpl& impl() { return *impl_; }
  [[nodiscard]] const Step& step() const { return step_; }

  // The state is kept until the next one comes, so it can always be looked at between steps.
  StateRef state(const py::object& value, bool is_loadable = false) {
    state_.value = value;
    return {.object = &state_,
            .functions = &walked_functions,
            .load = is_loadable ? load_walked : nullptr,
            .may_last = true,
            .identity = value.ptr()};
  }

  py::object begin_step(const py::object& input, const py::object& before) {
    input_.set(input);
    const StateRef watched = before.is_none() ? StateRef() : state(before);
    LastCall last_call = nullptr;
    step_ = impl_->begin_step(input_.ref(), last_call, before.is_none() ? nullptr : &watched);
    if (last_call != nullptr) last_call();
    return input_.get();
  }

  py::object capture(std::string_view name, const py::object& read) {
    Input value("capture");
    impl_->capture(name, value.ref(), [&] { value.set(read()); });
    return value.get();
  }

 private:
  Walked state_{.subject = "state"};
  Input input_{"input"};
  Step step_;
  ScriptSession impl_;
};

}  // namespace

void add_session(py::module_& module) {
  using Self = PythonSession;
  py::class_<Self>(module, "Session")
      .def(py::init<const std::string&, std::uint32_t, const py::dict&>())
      .def("seed", [](Self& self) { return self.impl().options().seed; })
      .def("tags",
           [](Self& self) {
             py::dict tags;
             for (const auto& [key, value] : self.impl().options().tags)
               tags[text_object(key)] = text_object(value);
             return tags;
           })
      .def("running",
           [](Self& self) {
             raise_put_off_interrupt();
             return self.impl().running();
           })
      .def("replaying", [](Self& self) { return self.impl().replaying(); })
      .def("recording", [](Self& self) { return self.impl().recording(); })
      .def("index", [](Self& self) { return self.impl().clock().index(); })
      .def("blend", [](Self& self) { return self.impl().clock().blend(); })
      .def("step",
           [](Self& self) {
             const Step& step = self.step();
             return py::make_tuple(step.index, step.source_frame, step.phase, step.dt_numerator,
                                   step.dt_denominator);
           })
      .def("error",
           [](Self& self) -> py::object {
             const std::optional<Error> error = self.impl().error();
             return error ? py::make_tuple(text_object(error->what()), static_cast<int>(error->code()))
                          : py::object(py::none());
           })
      .def("divergence", [](Self& self) { return fields_of(self.impl().divergence()); })
      .def("hash_of", [](Self& self, std::uint64_t step) { return self.impl().hash_of(step); })
      .def("start", [](Self& self, const py::object& state,
                       bool is_loadable) { self.impl().start(self.state(state, is_loadable)); })
      .def("offer_elapsed",
           [](Self& self, double seconds) {
             return self.impl().offer_elapsed(elapsed_nanoseconds(seconds)).steps;
           })
      .def("begin_step",
           [](Self& self, const py::object& input, const py::object& state) {
             raise_put_off_interrupt();
             return self.begin_step(input, state);
           })
      .def("end_step", [](Self& self, const py::object& state) { self.impl().end_step(self.state(state)); })
      .def("capture", &Self::capture)
      .def("mark", [](Self& self, std::string_view name) { self.impl().mark(name); })
      .def("set_can_save", [](Self& self, bool can_save) { self.impl().set_can_save(can_save); })
      .def("save_log",
           [](Self& self, const Path& path) {
             if (const std::optional<Error> error = self.impl().save_log(path)) throw Error(*error);
           })
      .def("rewind", [](Self& self, std::uint64_t index,
                        const py::object& state) { self.impl().rewind(index, self.state(state)); })
      .def("seek", [](Self& self, std::uint64_t index,
                      const py::object& state) { self.impl().seek(index, self.state(state, true)); })
      .def("finish",
           [](Self& self, const py::object& state) {
             const StateRef last = state.is_none() ? StateRef() : self.state(state);
             return fields_of(self.impl().finish(state.is_none() ? nullptr : &last));
           })
      .def("abandon", [](Self& self) {
        return fields_of(dies_under_command(self.impl())
                             ? Result{.verdict = Verdict::crashed, .step{}, .fields{}, .message{}}
                             : self.impl().core().abandon());
      });
}

}  // namespace steplog::detail::python
