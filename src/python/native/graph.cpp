#include "python/native/graph.hpp"

#include <bit>

#include "base/text.hpp"
#include "python/native/children.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/error.hpp"

namespace steplog::detail::python {
namespace {

// So that the saved value nests no deeper than a reader allows.
constexpr std::uint32_t max_depth = 64;
// A dict with more keys is saved as a map, since each member of a structure has a fingerprint of its own.
constexpr std::size_t max_dict_members = 64;
constexpr std::size_t max_items = std::size_t{1} << 25U;

// Whether a key can be read before the other places that may hold it.
bool needs_no_home(PyObject* value, unsigned levels_left = max_depth) {
  if (is_plain_scalar(value)) return true;
  if (!PyTuple_CheckExact(value)) return class_of(value).identity != Class::Identity::object;
  bool needs_none = levels_left != 0;
  for_each_element(value,
                   [&](PyObject* part) { needs_none = needs_none && needs_no_home(part, levels_left - 1); });
  return needs_none;
}

// A key with more than two digits is most likely an id. New ones would come all the time, and each would get
// a fingerprint.
STEPLOG_NOINLINE bool reads_as_name(PyObject* key) {
  constexpr Py_ssize_t max_letters = 64;
  const Py_ssize_t size = PyUnicode_GET_LENGTH(key);
  if (size == 0 || size > max_letters) return false;
  int digits = 0;
  for (Py_ssize_t i = 0; i < size; ++i) {
    const Py_UCS4 letter = PyUnicode_ReadChar(key, i);
    const bool is_inner = letter == ' ' || letter == '-' || (letter >= '0' && letter <= '9' && ++digits <= 2);
    if (Py_UNICODE_ISALPHA(letter) == 0 && letter != '_' && (i == 0 || !is_inner)) return false;
  }
  return true;
}

}  // namespace

Tag tag_of_buffer(const Py_buffer& buffer) {
  const std::string_view format = buffer.format;
  const auto is_among = [format](std::string_view letters) {
    return format.size() == 1 && letters.find(format[0]) != std::string_view::npos;
  };
  if (is_among("?")) return Tag::boolean;
  if (is_among("fd")) return buffer.itemsize == 4 ? Tag::f32 : Tag::f64;
  if (!is_among("bhilqBHILQ")) return Tag::end;
  const auto doublings = std::countr_zero(static_cast<unsigned>(buffer.itemsize));
  return static_cast<Tag>(static_cast<int>(is_among("bhilq") ? Tag::i8 : Tag::u8) + 2 * doublings);
}

std::size_t Graph::Addresses::slot_of(const PyObject* object) const {
  // Objects that lie near each other get slots that do too.
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  const std::size_t mask = slots_.size() - 1;
  auto slot = static_cast<std::size_t>((address >> 4U) + (address >> 14U) * 0x9e3779b1U) & mask;
  while (slots_[slot].object != nullptr && slots_[slot].object != object) slot = (slot + 1) & mask;
  return slot;
}

void Graph::Addresses::clear() {
  slots_.assign(std::bit_ceil(std::max<std::size_t>(2 * used_ + 2, 64)), {});
  used_ = 0;
}

std::uint32_t Graph::Addresses::find(const PyObject* object) const {
  const Slot& slot = slots_[slot_of(object)];
  return slot.object != nullptr ? slot.number : Node::none;
}

std::uint32_t Graph::Addresses::add(const PyObject* object, std::uint32_t number) {
  if (2 * used_ >= slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (old.object != nullptr) slots_[slot_of(old.object)] = old;
    }
  }
  Slot& slot = slots_[slot_of(object)];
  if (slot.object != nullptr) return slot.number;
  slot = {object, number};
  ++used_;
  return number;
}

void Graph::release() {
  for (Py_buffer& array : arrays_) PyBuffer_Release(&array);
  arrays_.clear();
  for (PyObject* object : held_.all()) Py_DECREF(object);
  held_.clear();
}

bool Graph::holds(const PyObject* object) const {
  return std::any_of(nodes_.all().begin(), nodes_.all().end(),
                     [object](const Node& each) { return each.object == object; });
}

void Graph::read(PyObject* value, const char* subject) {
  release();
  subject_ = subject;
  items_.clear();
  nodes_.clear();
  deep_.clear();
  numbers_.clear();
  constants_.clear();
  recent_constants_ = {};
  paths_.clear();
  addresses_.clear();
  reading_ = Node::none;
  try {
    add(value);
    // A set of objects, or a dict with objects for keys, waits until all else is read. Its objects then have
    // their homes elsewhere if they can, and the paths of those put a set in order.
    std::deque<std::uint32_t> waiting;
    for (std::uint32_t next = 0; next < nodes_.size() || !waiting.empty();) {
      const bool is_new = next < nodes_.size();
      reading_ = is_new ? next++ : waiting.front();
      if (!is_new) waiting.pop_front();
      if (!read_node(is_new)) waiting.push_back(reading_);
      check_size();
    }
  } catch (const py::error_already_set& error) {
    std::string path = reading_ != Node::none ? path_of(reading_) : "";
    if (reading_ != Node::none && items_.size() > nodes_[reading_].first &&
        items_.back().kind == Kind::node && items_.back().bits == Node::none)
      path += step_to(nodes_[reading_], static_cast<std::uint32_t>(items_.size() - 1));
    const char* dot = path.empty() || path[0] == '.' || path[0] == '[' ? "" : ".";
    throw Error(Errc::misuse, cat(subject, dot, printable(path), ": ", message_of(error)));
  }
  if (!deep_.empty() && !nodes_[0].is_structure)
    throw Error(Errc::limit, cat(subject, " nests more than ", max_depth,
                                 " levels deep, so it must be an object, or a dict whose keys are names"));
}

void Graph::check_size() const {
  if (items_.size() <= max_items && numbers_.size() <= 4 * max_items) return;
  throw Error(Errc::limit,
              cat(subject_, " has more than ", max_items,
                  " values outside its arrays; a tuple counts again in each place that holds it"));
}

// Each constant has two slots to choose from, so that two members of an enum seldom push each other out.
inline std::pair<const PyObject*, std::uint32_t>& Graph::recent_constant(const PyObject* object) {
  const auto slot =
      static_cast<std::size_t>(reinterpret_cast<std::uintptr_t>(object) * 0x9e3779b97f4a7c15U >> 59U);
  const PyObject* first = recent_constants_[slot].first;
  return recent_constants_[first == object || first == nullptr ? slot : slot ^ 1U];
}

// The caller holds `name`.
[[gnu::always_inline]] inline void Graph::add(PyObject* value, PyObject* name) {
  Item& item = items_.add() = {name, 0, Kind::none, Tag::end};
  if (PyFloat_CheckExact(value)) {
    item.kind = Kind::real;
    item.bits = std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(value));
  } else if (PyLong_CheckExact(value) && take_integer(value, item.bits)) {
    item.kind = Kind::integer;
  } else if (PyUnicode_CheckExact(value) && PyUnicode_IS_COMPACT_ASCII(value)) {
    item.kind = Kind::text;
    item.bits = reinterpret_cast<std::uintptr_t>(hold(value));
  } else if (PyUnicode_CheckExact(value) || PyLong_CheckExact(value)) {
    add_text(value, item);
  } else if (PyBool_Check(value)) {
    item.kind = Kind::boolean;
    item.bits = value == Py_True ? 1 : 0;
  } else if (const auto& recent = recent_constant(value); recent.first == value) {
    item.kind = Kind::node;
    item.bits = recent.second;
  } else if (value != Py_None) {
    add_object(value, true);
  }
}

// An integer that does not fit 64 bits is saved as hexadecimal text.
void Graph::add_text(PyObject* text, Item& item) {
  item.kind = PyLong_CheckExact(text) ? Kind::big_integer : Kind::text;
  py::object made;
  if (item.kind == Kind::big_integer) {
    made = checked(PyNumber_ToBase(text, 16));
  } else if (!PyUnicode_IS_COMPACT_ASCII(text) && PyUnicode_AsUTF8AndSize(text, nullptr) == nullptr) {
    PyErr_Clear();
    made = checked(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
  }
  item.bits = reinterpret_cast<std::uintptr_t>(hold(made ? made.ptr() : text));
}

// It fills in the last Item.
void Graph::add_object(PyObject* object, bool may_be_shared) {
  Item& item = items_.back();
  item.kind = Kind::node;
  item.bits = Node::none;
  const Class& type = class_of(hold(object));
  if (type.kind == Kind::none || type.kind == Kind::bytes) {
    item.kind = type.kind;
    item.bits = reinterpret_cast<std::uintptr_t>(object);
    return;
  }
  if (type.kind == Kind::numpy_number) {
    Py_buffer number;
    if (PyObject_GetBuffer(object, &number, PyBUF_FORMAT | PyBUF_ND) != 0) throw py::error_already_set();
    item = {item.name, 0, Kind::numpy_number, tag_of_buffer(number)};
    std::memcpy(&item.bits, number.buf, std::min(static_cast<std::size_t>(number.len), sizeof item.bits));
    return PyBuffer_Release(&number);
  }
  const auto number = static_cast<std::uint32_t>(nodes_.size());
  item.bits =
      may_be_shared && type.identity != Class::Identity::value ? addresses_.add(object, number) : number;
  if (item.bits != number) {
    if (type.identity == Class::Identity::object) item.kind = Kind::same_as;
    if (type.identity == Class::Identity::constant) recent_constant(object) = {object, item.bits};
    return;
  }
  const std::uint32_t depth = reading_ != Node::none ? nodes_[reading_].depth + 1 : 0;
  nodes_.add() = {object, &type, reading_, static_cast<std::uint32_t>(items_.size() - 1), depth, type.kind};
  // The contents of a converted object stay with it, and no constant has any depth.
  if (depth <= max_depth || !may_be_shared || type.identity == Class::Identity::constant) return;
  item.kind = Kind::same_as;
  nodes_.back().depth = 2;
  nodes_.back().path = static_cast<std::uint32_t>(paths_.size());
  paths_.push_back(cat(deep_member, '[', deep_.size(), ']'));
  deep_.push_back(number);
}

// Returns false if the Node must wait.
bool Graph::read_node(bool may_wait) {
  nodes_[reading_].first = items_.size();
  const Node node = nodes_[reading_];
  if (reading_ + 8 < nodes_.size()) __builtin_prefetch(nodes_[reading_ + 8].object);
  if (node.kind == Kind::list || node.kind == Kind::tuple) {
    if (read_numbers(node.object)) return true;
    for_each_element(node.object, [this](PyObject* element) { add(element); });
  } else if (node.kind == Kind::attributes) {
    read_attributes(node);
  } else if (node.kind == Kind::dict) {
    if (!read_dict(node.object, may_wait)) return false;
  } else if (node.kind == Kind::set || node.kind == Kind::frozenset) {
    if (!read_set(node.object, may_wait)) return false;
  } else if (node.kind == Kind::array && read_array(node.object)) {
    return true;
  } else {
    read_converted(node);
  }
  nodes_[reading_].size = items_.size() - node.first;
  return true;
}

void Graph::read_converted(const Node& node) {
  nodes_[reading_].kind = Kind::converted;
  if (node.depth > 2 * max_depth) throw_nests_too_deeply();
  const py::object contents = call_uninterrupted(node.type->save, node.object);
  if (!is_plain_scalar(contents.ptr())) {
    items_.add() = {};
    return add_object(contents.ptr(), false);
  }
  add(contents.ptr());
  if (node.type->identity != Class::Identity::constant || items_.back().kind != Kind::text) return;
  const std::string_view name = items_.back().text();
  Buffer bytes;
  for (const auto& [first, text] :
       {std::pair(std::uint8_t{3}, node.type->label), {static_cast<std::uint8_t>(Kind::text), name}}) {
    bytes.put(first);
    bytes.put(std::uint64_t{text.size()});
    bytes.append(bytes_of(text));
  }
  Constant constant{{}, bytes.size(), static_cast<std::uint32_t>(xxh3(name.data(), name.size()))};
  if (bytes.size() > constant.bytes.size()) return;
  std::memcpy(constant.bytes.data(), bytes.data(), bytes.size());
  nodes_[reading_].constant = static_cast<std::uint32_t>(constants_.size());
  constants_.push_back(constant);
}

// A list or a tuple of only floats, only integers or only bools is hashed as an array is.
bool Graph::read_numbers(PyObject* sequence) {
  const std::span elements(PySequence_Fast_ITEMS(sequence),
                           static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence)));
  if (elements.empty()) return false;
  PyTypeObject* type = Py_TYPE(elements[0]);
  if (type != &PyFloat_Type && type != &PyLong_Type && type != &PyBool_Type) return false;
  const std::size_t first = numbers_.size();
  std::uint64_t* number = &numbers_.add(elements.size());
  auto* flag = reinterpret_cast<std::uint8_t*>(number);
  for (PyObject* element : elements) {
    if (Py_TYPE(element) != type || (type == &PyLong_Type && !take_integer(element, *number++))) {
      numbers_.truncate(first);
      return false;
    }
    if (type == &PyFloat_Type) *number++ = std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(element));
    if (type == &PyBool_Type) *flag++ = element == Py_True ? 1 : 0;
  }
  Node& node = nodes_[reading_];
  node.numbers = type == &PyFloat_Type ? Tag::f64 : type == &PyLong_Type ? Tag::i64 : Tag::boolean;
  node.first = first;
  node.size = elements.size();
  return true;
}

bool Graph::read_set(PyObject* set, bool may_wait) {
  const std::size_t first = held_.size();
  for_each_element(set, [this](PyObject* element) { hold(element); });
  const std::size_t count = held_.size() - first;
  const unsigned objects_looked_into = may_wait ? 0 : 3;
  has_ranked_object_ = false;
  Ranking::Filler filler = ranking_.begin(count);
  for (std::size_t i = 0; i < count; ++i) {
    filler.add(rank_of(held_[first + i], max_depth, objects_looked_into), held_[first + i]);
    if (may_wait && has_ranked_object_) return false;
  }
  ranking_.sort(filler);
  for (std::size_t i = 0; i < count; ++i) add(held_[first + ranking_.origin(i)]);
  return true;
}

void Graph::read_attributes(const Node& node) {
  nodes_[reading_].is_structure = true;
  for_each_attribute(node.object, *node.type, [this](PyObject* name, PyObject* value) {
    if (!is_member_name(name) && (!PyUnicode_CheckExact(name) ||
                                  letters_of(name).find_first_of({".[\0", 3}) != std::string_view::npos))
      throw Error(Errc::misuse,
                  cat(subject_, " has an attribute that is no name: ", std::string(py::repr(name))));
    add(value, hold(name));
  });
}

bool Graph::read_dict(PyObject* dict, bool may_wait) {
  const std::size_t first = held_.size();
  bool has_names = static_cast<std::size_t>(PyDict_GET_SIZE(dict)) <= max_dict_members;
  for_each_entry(dict, [&](PyObject* key, PyObject* value) {
    has_names = has_names && is_member_name(key);
    hold(key);
    hold(value);
  });
  const std::size_t end = held_.size();
  for (std::size_t i = first; may_wait && !has_names && i < end; i += 2) {
    if (!needs_no_home(held_[i])) return false;
  }
  nodes_[reading_].is_structure = has_names;
  for (std::size_t i = first; i < end; i += 2) {
    if (!has_names) add(held_[i]);
    add(held_[i + 1], has_names ? held_[i] : nullptr);
  }
  return true;
}

inline bool Graph::is_member_name(PyObject* key) {
  if (!PyUnicode_CheckExact(key)) return false;
  const Py_hash_t hash = hash_of_text(key);
  Py_hash_t& known = known_names_[static_cast<std::size_t>(hash) % known_names_.size()];
  if ((known != hash || hash == 0) && !reads_as_name(key)) return false;
  known = hash;
  return true;
}

// Returns false if its elements are no plain numbers.
bool Graph::read_array(PyObject* array) {
  Py_buffer& buffer = arrays_.emplace_back();
  if (PyObject_GetBuffer(array, &buffer, PyBUF_FORMAT | PyBUF_STRIDES) != 0) {
    PyErr_Clear();
    return false;
  }
  if (tag_of_buffer(buffer) == Tag::end) return false;
  if (PyBuffer_IsContiguous(&buffer, 'C') == 0) return read_array(py::handle(array).attr("copy")().ptr());
  Node& node = nodes_[reading_];
  node.numbers = tag_of_buffer(buffer);
  node.first = arrays_.size() - 1;
  node.size = static_cast<std::size_t>(buffer.len / buffer.itemsize);
  return true;
}

}  // namespace steplog::detail::python
