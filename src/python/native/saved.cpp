#include "python/native/saved.hpp"

#include "steplog/detail/base/limits.hpp"
#include "steplog/detail/value/shape.hpp"

namespace steplog::detail::python {
namespace {

// About what Python needs for one more element and its tuple.
constexpr std::size_t bytes_for_element = 64;

// These are `none` and `end` for a value that came from a script, or from a game in another language.
struct Marked {
  Kind kind = Kind::none;
  Tag numbers = Tag::end;

  explicit Marked(const Field& field) {
    const Mark mark{field.node().minimal_version};
    if (mark < Mark::first_python || mark > Mark::last_python) return;
    kind = static_cast<Kind>(field.node().minimal_version & 0xffU);
    numbers = static_cast<Tag>(field.node().minimal_version >> 8U & 0xffU);
  }
};

py::object saved_as(const char* kind, const py::object& contents, const py::object& detail = py::none()) {
  return py::make_tuple(kind, contents, detail);
}

py::object numpy_type(Tag tag) {
  return py::str(tag == Tag::character ? "uint8" : std::string(type_name(tag)));
}

py::object saved_number(const Field& field) {
  if (field.tag() == Tag::boolean) return py::bool_(field.bits() != 0);
  if (is_float(field.tag())) return py::float_(field.real());
  return is_signed_integer(field.tag()) ? py::int_(field.signed_value()) : py::int_(field.bits());
}

py::object packed_numbers(const Field& list, Tag tag, FieldSource& source) {
  if (!is_scalar(tag) || !is_sequence(list.tag())) source.fail(list, "expected an array of numbers");
  source.charge(list, list.size(), 2 * width_of(tag));
  std::string bytes(list.size() * width_of(tag), '\0');
  if (FieldSource::copy_numbers(list, tag, bytes.data(), list.size())) return py::bytes(bytes);
  bytes.clear();
  for (const Field& number : list.children()) {
    if (number.tag() != tag) source.fail(number, "expected an array of numbers");
    bytes += text_of(number.bytes());
  }
  return py::bytes(bytes);
}

py::object saved_array(const Field& field, Tag tag, FieldSource& source) {
  const std::optional<Field> flat = field.tag() == Tag::structure ? field.member("flat") : field;
  const std::optional<Field> shape = field.tag() == Tag::structure ? field.member("shape") : std::nullopt;
  if (!flat) source.fail(field, "expected an array of numbers");
  py::list lengths;
  if (shape) {
    for (const Field& length : source.elements(*shape)) lengths.append(source.number<std::uint64_t>(length));
  } else {
    lengths.append(flat->size());
  }
  const py::object bytes = packed_numbers(*flat, tag, source);
  return saved_as("array", bytes, py::make_tuple(numpy_type(tag), py::tuple(lengths)));
}

py::object saved_entries(const Field& field, Kind kind, FieldSource& source) {
  const bool is_structure = field.tag() == Tag::structure;
  py::list entries;
  for (const Field& entry : field.children()) {
    entries.append(is_structure ? py::make_tuple(text_object(entry.node().name), to_saved(entry, source))
                                : py::make_tuple(to_saved(key_of_entry(field, entry), source),
                                                 to_saved(entry.second(), source)));
  }
  return saved_as(kind == Kind::none ? "members" : "dict", entries, py::bool_(is_structure));
}

py::object saved_elements(const Field& field, Kind kind, FieldSource& source) {
  py::list elements;
  for (const Field& element : field.children()) elements.append(to_saved(element, source));
  switch (kind) {
    case Kind::list: return saved_as("list", elements);
    case Kind::tuple: return saved_as("tuple", elements);
    case Kind::set: return saved_as("set", elements);
    case Kind::frozenset: return saved_as("frozenset", elements);
    default: return saved_as("elements", elements);
  }
}

}  // namespace

py::object to_saved(const Field& field, FieldSource& source) {
  const Marked marked(field);
  if (is_scalar(field.tag())) {
    return marked.kind == Kind::numpy_number
               ? saved_as("number", saved_number(field), numpy_type(field.tag()))
               : saved_number(field);
  }
  switch (field.tag()) {
    case Tag::null: return py::none();
    case Tag::same_as: return py::int_(field.bits());
    case Tag::text:
      if (marked.kind != Kind::big_integer) return text_object(field.text());
      return checked(PyLong_FromUnicodeObject(text_object(field.text()).ptr(), 16));
    case Tag::choice:
      if (field.node().label == same_as_label) return saved_as("same as", to_saved(field.first(), source));
      return saved_as("object", to_saved(field.first(), source), text_object(field.node().label));
    default: break;
  }
  if (marked.kind == Kind::bytes) return packed_numbers(field, Tag::u8, source);
  if (marked.kind == Kind::array) return saved_array(field, marked.numbers, source);
  source.charge(field, field.size() + 1, bytes_for_element);
  return field.tag() == Tag::structure || field.tag() == Tag::map
             ? saved_entries(field, marked.kind, source)
             : saved_elements(field, marked.kind, source);
}

py::object to_saved(const Value& value, ShapeCache& shapes) {
  const Field root = shapes.open(value);
  FieldSource source;
  source.begin(root, Fit::exact, default_max_snapshot_bytes);
  return to_saved(root, source);
}

}  // namespace steplog::detail::python
