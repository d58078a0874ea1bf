#pragma once

#include <deque>
#include <span>

#include "python/native/classes.hpp"
#include "steplog/detail/reflect/ranking.hpp"

namespace steplog::detail::python {

/// A list of plain structs whose `add` is always inlined, which that of a vector is not.
template <class T>
class Pile {
 public:
  /// Returns the first of some new elements, which the caller must fill in.
  [[gnu::always_inline]] T& add(std::size_t count = 1) {
    size_ += count;
    if (size_ > room_.size()) [[unlikely]]
      grow();
    return room_[size_ - count];
  }
  void truncate(std::size_t size) { size_ = size; }
  void clear() { truncate(0); }

  [[nodiscard]] std::size_t size() const { return size_; }
  T& back() { return room_[size_ - 1]; }
  T& operator[](std::size_t index) { return room_[index]; }
  const T& operator[](std::size_t index) const { return room_[index]; }
  [[nodiscard]] std::span<const T> all() const { return {room_.data(), size_}; }

 private:
  // If memory runs out, the size must not stay above the room.
  STEPLOG_NOINLINE void grow() {
    const std::size_t wanted = std::exchange(size_, 0);
    room_.resize(2 * wanted);
    size_ = wanted;
  }

  std::vector<T> room_;
  std::size_t size_ = 0;
};

/// One element, key or value within a Node.
struct Item {
  /// Its name, if its Node is a structure.
  PyObject* name;
  /// The bits of a number, the address of a text's object, or the number of a Node.
  std::uint64_t bits;
  Kind kind;
  /// The type of a `numpy_number`.
  Tag tag;

  [[nodiscard]] std::string_view text() const {
    return letters_of(reinterpret_cast<PyObject*>(static_cast<std::uintptr_t>(bits)));
  }
};

/// One container or other object. Its home is the Item at which it is saved.
struct Node {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  PyObject* object;
  const Class* type;
  std::uint32_t parent;
  std::uint32_t home;
  std::uint32_t depth;
  Kind kind;
  /// Unless this is `end`, the Node holds only numbers of this type, and has no Items.
  Tag numbers = Tag::end;
  /// Whether a dict or an object has an Item with a name for each entry. Otherwise it has two Items for each.
  bool is_structure = false;
  /// Where its Items or its numbers begin, or which array it is.
  std::size_t first = 0;
  std::size_t size = 0;
  std::uint32_t path = none;
  std::uint32_t constant = none;
};

/// What the hash and a fingerprint take in for a constant with a short name. A map of tiles has thousands of
/// each.
struct Constant {
  std::array<std::uint8_t, 64> bytes;
  std::size_t size;
  std::uint32_t word;
};

/// Lists all that a Python value leads to, in an order that depends on no address and on no hash seed.
///
/// An object may be held in many places, as when units point to each other. Its home is the place that is
/// nearest to the whole value, so the Graph is read breadth first. The other places hold the path of that
/// home. Reading may call Python code, but saving what was read never does.
///
/// A Graph keeps its memory from one `read` to the next. The caller must hold the GIL.
class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { release(); }

  /// Throws `Errc::misuse` with the path of a value that cannot be hashed, or `Errc::limit`. Messages call
  /// the whole value `subject`.
  void read(PyObject* value, const char* subject);
  /// Lets go of the objects that were read.
  void release();

  [[nodiscard]] const Item& root() const { return items_[0]; }
  [[nodiscard]] const Node& node(std::uint64_t number) const {
    return nodes_[static_cast<std::size_t>(number)];
  }
  [[nodiscard]] std::span<const Item> items_of(const Node& node) const {
    return items_.all().subspan(node.first, node.size);
  }
  [[nodiscard]] const void* numbers_of(const Node& node) const { return &numbers_[node.first]; }
  [[nodiscard]] const Py_buffer& array_of(const Node& node) const { return arrays_[node.first]; }
  [[nodiscard]] const Constant& constant_of(const Node& node) const { return constants_[node.constant]; }
  /// The Nodes that lie too deep to be saved in their place.
  [[nodiscard]] const std::vector<std::uint32_t>& deep_nodes() const { return deep_; }
  /// Whether `object` was met.
  [[nodiscard]] bool holds(const PyObject* object) const;

  /// Returns the path of a Node's home, which lasts until the next `read`. It is empty for the whole value.
  /// steplog/_loading.py spells paths in the same way.
  const std::string& path_of(std::uint32_t number);

 private:
  /// Finds the Node of an object by its address.
  class Addresses {
   public:
    void clear();
    [[nodiscard]] std::uint32_t find(const PyObject* object) const;
    /// Returns the number that `object` has already, or else gives it `number`.
    std::uint32_t add(const PyObject* object, std::uint32_t number);

   private:
    struct Slot {
      const PyObject* object;
      std::uint32_t number;
    };
    [[nodiscard]] std::size_t slot_of(const PyObject* object) const;

    std::vector<Slot> slots_ = std::vector<Slot>(64);
    std::size_t used_ = 0;
  };

  [[gnu::always_inline]] PyObject* hold(PyObject* object) {
    held_.add() = object;
    Py_INCREF(object);
    return object;
  }
  std::pair<const PyObject*, std::uint32_t>& recent_constant(const PyObject* object);
  void add(PyObject* value, PyObject* name = nullptr);
  void add_text(PyObject* text, Item& item);
  void add_object(PyObject* object, bool may_be_shared);
  bool read_node(bool may_wait);
  void read_converted(const Node& node);
  bool read_numbers(PyObject* sequence);
  bool read_set(PyObject* set, bool may_wait);
  void read_attributes(const Node& node);
  bool read_dict(PyObject* dict, bool may_wait);
  bool read_array(PyObject* array);
  bool is_member_name(PyObject* key);
  std::uint64_t rank_of(PyObject* value, unsigned levels_left, unsigned objects_left);
  std::string step_to(const Node& parent, std::uint32_t item) const;
  void check_size() const;

  const char* subject_ = "";
  Pile<Item> items_;
  Pile<Node> nodes_;
  /// The Node that is being read.
  std::uint32_t reading_ = Node::none;
  std::vector<std::uint32_t> deep_;
  Pile<std::uint64_t> numbers_;
  std::vector<Constant> constants_;
  /// Some of the constants that were met, and their Nodes.
  std::array<std::pair<const PyObject*, std::uint32_t>, 32> recent_constants_{};
  std::deque<Py_buffer> arrays_;
  std::deque<std::string> paths_;
  /// The objects that it has a reference to, since another thread may drop them while Python code runs.
  Pile<PyObject*> held_;
  Addresses addresses_;
  Ranking ranking_;
  /// Whether `rank_of` has met an object that may have a home elsewhere.
  bool has_ranked_object_ = false;
  /// The hashes of some keys that `is_member_name` has accepted.
  std::array<Py_hash_t, 256> known_names_{};
};

/// Returns the type of a buffer's numbers, or `end` if a log has no such type.
Tag tag_of_buffer(const Py_buffer& buffer);

}  // namespace steplog::detail::python
