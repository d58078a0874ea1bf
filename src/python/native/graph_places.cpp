// The part of the Graph that spells where its objects are, and puts the elements of a set in order.

#include <bit>

#include "base/mix.hpp"
#include "base/text.hpp"
#include "python/native/children.hpp"
#include "python/native/graph.hpp"

namespace steplog::detail::python {
namespace {

std::uint64_t rank_of_text(std::string_view text) { return xxh3(text.data(), text.size()); }

}  // namespace

std::string Graph::step_to(const Node& parent, std::uint32_t item) const {
  const std::size_t index = item - parent.first;
  if (parent.kind == Kind::converted) return {};
  if (parent.is_structure) return cat('.', letters_of(items_[item].name));
  if (parent.kind != Kind::dict) return cat('[', index, ']');
  if (index % 2 == 0) return cat(".keys[", index / 2, ']');
  const Item& key = items_[item - 1];
  if (key.kind == Kind::integer) return cat('[', static_cast<std::int64_t>(key.bits), ']');
  if (key.kind == Kind::text && key.text().find('"') == std::string_view::npos)
    return cat("[\"", key.text(), "\"]");
  return cat("[entry ", index / 2, ']');
}

STEPLOG_NOINLINE const std::string& Graph::path_of(std::uint32_t number) {
  if (nodes_[number].path != Node::none) return paths_[nodes_[number].path];
  const Node& node = nodes_[number];
  std::string path =
      node.parent != Node::none ? path_of(node.parent) + step_to(nodes_[node.parent], node.home) : "";
  if (path.starts_with('.')) path.erase(0, 1);
  nodes_[number].path = static_cast<std::uint32_t>(paths_.size());
  return paths_.emplace_back(std::move(path));
}

// Integers go by their values. An object goes by its home if it has one yet, and all else by a hash of its
// contents, down to a few levels of objects.
std::uint64_t Graph::rank_of(PyObject* value, unsigned levels_left, unsigned objects_left) {
  std::uint64_t bits = 0;
  if (PyLong_CheckExact(value) && take_integer(value, bits))
    return rank_of_integer(static_cast<std::int64_t>(bits));
  // A cell of a grid is by far the most usual element that is no scalar.
  if (PyTuple_CheckExact(value)) {
    std::uint64_t rank = 0;
    Py_ssize_t left = PyTuple_GET_SIZE(value);
    for (; left != 0 && PyLong_CheckExact(PyTuple_GET_ITEM(value, left - 1)) &&
           take_integer(PyTuple_GET_ITEM(value, left - 1), bits);
         --left)
      rank = mix64(rank + bits + 1);
    if (left == 0) return rank;
  }
  if (PyLong_CheckExact(value) || PyUnicode_CheckExact(value)) {
    Item text{};
    add_text(value, text);
    return rank_of_text(text.text());
  }
  if (PyFloat_CheckExact(value))
    return mix64(fold_nan(std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(value))) + 4);
  if (is_plain_scalar(value)) return value == Py_None ? 1 : value == Py_False ? 2 : 3;

  const Class& type = class_of(hold(value));
  std::uint64_t rank = !type.label.empty() ? rank_of_text(type.label) : static_cast<std::uint64_t>(type.kind);
  if (type.identity == Class::Identity::object) {
    has_ranked_object_ = true;
    const std::uint32_t home = addresses_.find(value);
    if (home != Node::none) return mix64(rank_of_text(path_of(home)));
    if (objects_left-- == 0) return rank;
  }
  if (levels_left-- == 0) return rank;
  const auto rank_within = [&](PyObject* part) { return rank_of(part, levels_left, objects_left); };
  const auto add_part = [&](PyObject* part) { rank = mix64(mix64(rank) + rank_within(part)); };
  const auto add_entry = [&](PyObject* key, PyObject* held) { hold(held), add_part(key), add_part(held); };
  switch (type.kind) {
    case Kind::list:
    case Kind::tuple: for_each_element(value, add_part); break;
    case Kind::set:
    case Kind::frozenset:
      for_each_element(value, [&](PyObject* part) { rank += mix64(rank_within(part)); });
      break;
    case Kind::dict: for_each_entry(value, add_entry); break;
    case Kind::attributes: for_each_attribute(value, type, add_entry); break;
    case Kind::bytes: return rank + rank_of_text(letters_of(value));
    case Kind::array:
    case Kind::numpy_number: add_part(py::handle(value).attr("tolist")().ptr()); break;
    case Kind::converted: add_part(call_uninterrupted(type.save, value).ptr()); break;
    default: break;
  }
  return rank;
}

}  // namespace steplog::detail::python
