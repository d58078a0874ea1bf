// Reads a whole log for steplog/_log.py.

#include <pybind11/stl/filesystem.h>

#include "log/reader.hpp"
#include "python/native/bindings.hpp"
#include "python/native/saved.hpp"

namespace steplog::detail::python {
namespace {

// The values of one column, of which neighbors that are equal are one object.
class Column {
 public:
  void add(std::size_t row, const Value& value, ShapeCache& shapes) {
    if (!last_saved_ || value != last_) last_saved_ = to_saved(last_ = value, shapes);
    rows_.append(row);
    values_.append(last_saved_);
  }
  [[nodiscard]] py::tuple all() const { return py::make_tuple(rows_, values_); }

 private:
  Value last_;
  py::object last_saved_;
  py::list rows_;
  py::list values_;
};

py::dict read_log(const Path& path) {
  LogReader log(path);
  ShapeCache shapes;
  Column inputs;
  std::map<std::string, Column> watched;
  py::list markers;
  const auto take_markers = [&markers](const std::vector<Note>& notes, std::uint64_t index) {
    for (const Note& note : notes) {
      if (note.kind == NoteKind::marker) markers.append(py::make_tuple(index, text_object(note.name)));
    }
  };
  take_markers(log.start().notes, log.start().index);
  std::size_t rows = 0;
  for (Entry entry; log.next(entry); ++rows) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    inputs.add(rows, entry.input, shapes);
    take_markers(entry.notes, entry.step.index);
    for (const Note& note : entry.notes) {
      if (note.kind == NoteKind::watch) watched[note.name].add(rows, note.value, shapes);
    }
  }
  take_markers(log.trailer(), log.start().index + rows);
  const Ending& ending = log.ending();
  if (ending.verdict != Verdict::match && ending.verdict != Verdict::incomplete)
    throw Error(ending.verdict == Verdict::damaged ? Errc::damaged : Errc::io, ending.message);

  py::dict tags;
  for (const auto& [key, value] : log.header().tags) tags[text_object(key)] = text_object(value);
  py::dict columns;
  for (const auto& [name, column] : watched) columns[text_object(name)] = column.all();
  using py::literals::operator""_a;
  return py::dict("game"_a = text_object(log.header().game), "seed"_a = log.header().seed,
                  "steps_per_second"_a = log.header().clock.steps_per_second, "tags"_a = tags,
                  "is_complete"_a = ending.verdict == Verdict::match, "first_index"_a = log.start().index,
                  "count"_a = rows, "inputs"_a = inputs.all(), "watched"_a = columns, "markers"_a = markers);
}

}  // namespace

void add_log_reading(py::module_& module) { module.def("read_log", read_log); }

}  // namespace steplog::detail::python
