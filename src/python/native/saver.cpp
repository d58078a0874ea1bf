#include "python/native/saver.hpp"

#include <bit>

#include "visit/engine_base.hpp"

namespace steplog::detail::python {
namespace {

// Tells an archive of a Graph that has been read. docs/format.md gives the bytes that are hashed.
template <class Archive>
class GraphSaver {
  enum class Job { any, rare, node, number_list, array, deep_nodes };

 public:
  static void save_root(Archive& ar, void* graph) {
    run<Job::any>(ar, *static_cast<Graph*>(graph), static_cast<Graph*>(graph)->root());
  }

 private:
  static constexpr bool encodes = std::is_same_v<Archive, Encoder>;
  static constexpr bool takes_fingerprints = std::is_same_v<Archive, FieldHasher>;

  GraphSaver(Archive& ar, Graph& graph) : ar_(ar), graph_(graph) {}

  // An archive that hashes is a few words. Each function that is not inlined works on a copy whose address it
  // keeps to itself, so that the compiler can hold those words in registers.
  template <Job job, class Part>
  STEPLOG_NOINLINE STEPLOG_FLATTEN static void run(Archive& outer, Graph& graph, const Part& part) {
    if constexpr (encodes) {
      GraphSaver(outer, graph).template work<job>(part);
    } else {
      Archive own = outer.copy();
      GraphSaver(own, graph).template work<job>(part);
      outer.take_back(own);
    }
  }
  template <Job job, class Part>
  void apart(const Part& part) {
    if constexpr (encodes) {
      run<job>(ar_, graph_, part);
    } else {
      Archive lent = ar_.copy();
      run<job>(lent, graph_, part);
      ar_.take_back(lent);
    }
  }

  // GCC would not flatten a call through a pointer to a member.
  template <Job job, class Part>
  void work(const Part& part) {
    if constexpr (job == Job::any) save_any(part);
    if constexpr (job == Job::rare) save_rare(part);
    if constexpr (job == Job::node) save_node(part);
    if constexpr (job == Job::number_list) save_number_list(part);
    if constexpr (job == Job::array) save_array(part);
    if constexpr (job == Job::deep_nodes) save_deep_nodes(part);
  }

  [[gnu::always_inline]] void save_any(const Item& item) {
    if (item.kind == Kind::real) return save_number_as(Kind::real, std::bit_cast<double>(item.bits));
    if (item.kind == Kind::integer)
      return save_number_as(Kind::integer, static_cast<std::int64_t>(item.bits));
    if (item.kind == Kind::boolean) return save_number_as(Kind::boolean, item.bits != 0);
    if (item.kind == Kind::text) return begin(Kind::text), ar_.on_text(item.text());
    if (item.kind != Kind::node) return apart<Job::rare>(item);
    const Node& node = graph_.node(item.bits);
    if constexpr (!encodes) {
      if (node.constant != Node::none) return hash_constant(node);
    }
    node.numbers != Tag::end&& node.kind != Kind::array ? apart<Job::number_list>(node)
                                                        : apart<Job::node>(node);
  }

  void begin(Kind kind) { ar_.on_hashed_byte(static_cast<std::uint8_t>(kind)); }
  void begin(const Node& node) {
    begin(node.kind);
    ar_.on_hashed_byte(static_cast<std::uint8_t>(node.is_structure ? Tag::structure : node.numbers));
  }

  template <class T>
  STEPLOG_FLATTEN void save_number_as(Kind kind, T number) {
    begin(kind);
    ar_.on_number(number);
    // The number is a copy, so a debugger has nothing to watch.
    if constexpr (encodes) ar_.correct_address(nullptr);
  }

  // It does what `save_node` would, but faster.
  STEPLOG_FLATTEN void hash_constant(const Node& node) {
    const Constant& constant = graph_.constant_of(node);
    ar_.put_front(constant.bytes, constant.size);
    if constexpr (takes_fingerprints) {
      PlaceCursor& cursor = ar_.cursor();
      const std::uint32_t row =
          cursor.to_alternative(reinterpret_cast<std::uintptr_t>(node.type->label.data()), node.type->label);
      cursor.add(cursor.place, constant.word);
      ar_.end_choice(row);
    }
  }

  void save_rare(const Item& item) {
    if (item.kind == Kind::none) return ar_.on_null();
    if (item.kind == Kind::same_as) {
      const auto choice = ar_.begin_derived(same_as_label);
      ar_.on_text(graph_.path_of(static_cast<std::uint32_t>(item.bits)));
      return ar_.end_choice(choice);
    }
    begin(item.kind);
    if (item.kind == Kind::bytes)
      return save_numbers(mark_of(item.kind), Tag::u8, item.text().data(), item.text().size());
    ar_.on_mark(mark_of(item.kind));
    if (item.kind == Kind::big_integer) return ar_.on_text(item.text());
    // The mark sets it apart from a neighbor in a list that is a plain integer.
    if constexpr (takes_fingerprints) ar_.on_token(Tag::minimal_version);
    ar_.on_hashed_byte(static_cast<std::uint8_t>(item.tag));
    std::uint64_t bits = item.bits;
    save_number(ar_, item.tag, &bits);
  }

  void save_node(const Node& node) {
    const bool is_labelled = node.kind == Kind::attributes || node.kind == Kind::converted;
    decltype(ar_.begin_derived("")) choice{};
    if (is_labelled) choice = ar_.begin_derived(node.type->label.data());
    if (node.kind == Kind::converted) {
      apart<Job::any>(graph_.items_of(node)[0]);
    } else {
      begin(node);
      node.is_structure          ? save_structure(node)
      : node.kind == Kind::array ? apart<Job::array>(node)
                                 : save_list(node);
    }
    if (is_labelled) ar_.end_choice(choice);
  }

  void save_number_list(const Node& node) {
    begin(node);
    save_numbers(mark_of(node.kind), node.numbers, graph_.numbers_of(node), node.size);
  }

  void save_numbers(Mark mark, Tag tag, const void* numbers, std::size_t count) {
    ar_.on_count(count);
    ar_.on_mark(mark);
    constexpr std::size_t few = 8;
    if (tag != Tag::f64 || count > few) return ar_.on_number_list(tag, numbers, count);
    auto list = ar_.begin_list(Tag::list);
    for (std::size_t i = 0; i < count; ++i) {
      ar_.begin_element(list);
      ar_.on_number(load_bytes<double>(static_cast<const std::uint8_t*>(numbers) + i * sizeof(double)));
      ar_.end_element(list);
    }
    ar_.end_list(list, count);
  }

  // An array of one dimension is a list. Any other is a structure, whose members are called as in NumPy.
  void save_array(const Node& node) {
    const Py_buffer& array = graph_.array_of(node);
    const Mark mark = mark_of(Kind::array, node.numbers);
    ar_.on_hashed_byte(static_cast<std::uint8_t>(array.ndim));
    if (array.ndim == 1) return save_numbers(mark, node.numbers, array.buf, node.size);
    const std::vector<std::int64_t> shape(array.shape, array.shape + array.ndim);
    save_members(mark, [&](const auto& begin_member) {
      begin_member("shape", 2);
      save_numbers(mark_of(Kind::tuple), Tag::i64, shape.data(), shape.size());
      begin_member("flat", 3);
      save_numbers(mark, node.numbers, array.buf, node.size);
    });
  }

  void save_structure(const Node& node) {
    const bool lists_deep = node.parent == Node::none && !graph_.deep_nodes().empty();
    ar_.on_count(node.size + (lists_deep ? 1 : 0));
    save_members(mark_of(node.kind), [&](const auto& begin_member) {
      for (const Item& item : graph_.items_of(node)) {
        begin_member(letters_of(item.name), takes_fingerprints ? hash_of_text(item.name) : 0);
        save_any(item);
      }
      if (!lists_deep) return;
      begin_member(deep_member, 4);
      apart<Job::deep_nodes>(graph_.deep_nodes());
    });
  }

  void save_deep_nodes(const std::vector<std::uint32_t>& deep) {
    save_elements(Tag::list, mark_of(Kind::list), deep.size(), [&](std::size_t i) {
      save_any({nullptr, deep[i], Kind::node, Tag::end});
    });
  }

  // `walk` is given a function that begins a member. That takes its name, which ends with a zero, and a
  // number that no other name has. Unlike the name of a field in C++, the name is hashed.
  template <class Walk>
  void save_members(Mark mark, const Walk& walk) {
    ar_.on_mark(mark);
    [[maybe_unused]] Place* structure = nullptr;
    if constexpr (takes_fingerprints) structure = ar_.cursor().place;
    const auto open = ar_.begin_structure();
    walk([&](std::string_view name, [[maybe_unused]] Py_hash_t key) {
      if constexpr (encodes) {
        ar_.on_name(name.data());
      } else {
        ar_.put_short_text(name);
        if constexpr (takes_fingerprints)
          ar_.cursor().to_keyed_member(*structure, name, static_cast<std::uintptr_t>(key));
      }
    });
    ar_.end_structure(open);
  }

  void save_list(const Node& node) {
    const std::span<const Item> items = graph_.items_of(node);
    if (node.kind != Kind::dict)
      return save_elements(Tag::list, mark_of(node.kind), items.size(),
                           [&](std::size_t i) { save_any(items[i]); });
    save_elements(Tag::map, mark_of(node.kind), items.size() / 2, [&](std::size_t i) {
      const auto entry = ar_.begin_map_key();
      save_any(items[2 * i]);
      ar_.begin_map_value(entry);
      save_any(items[2 * i + 1]);
      ar_.end_map_entry(entry);
    });
  }

  template <class Save>
  void save_elements(Tag tag, Mark mark, std::size_t count, const Save& save_element) {
    ar_.on_count(count);
    ar_.on_mark(mark);
    auto list = ar_.begin_list(tag);
    for (std::size_t i = 0; i < count; ++i) {
      ar_.begin_element(list);
      save_element(i);
      ar_.end_element(list);
    }
    ar_.end_list(list, count);
  }

  Archive& ar_;
  Graph& graph_;
};

constexpr ValueFunctions graph_functions{GraphSaver<Hasher>::save_root, GraphSaver<FieldHasher>::save_root,
                                         [](Locator& /*ar*/, void* /*graph*/) {},
                                         GraphSaver<Encoder>::save_root, nullptr};

// Reads the value, and keeps its objects for as long as this lasts.
class Reading {
 public:
  explicit Reading(const void* object) : walked_(*static_cast<Walked*>(const_cast<void*>(object))) {
    if (std::exchange(walked_.is_being_walked, true))
      throw Error(Errc::misuse,
                  "a Session was called while it was hashing; only one thread may use it at a time");
    try {
      walked_.graph.read(walked_.value.ptr(), walked_.subject);
    } catch (...) {
      end();
      throw;
    }
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() { end(); }

  [[nodiscard]] const ErasedValue* value() const { return &value_; }

 private:
  void end() {
    walked_.graph.release();
    walked_.is_being_walked = false;
  }

  Walked& walked_;
  ErasedValue value_{&walked_.graph, &graph_functions};
};

}  // namespace

constinit const StateFunctions walked_functions{
    [](const void* object, HashStream& stream, Buffer* sink) {
      return hash_typed<ErasedValue>(Reading(object).value(), stream, sink);
    },
    [](const void* object, HashStream& stream, Place& root) {
      return hash_typed_fields<ErasedValue>(Reading(object).value(), stream, root);
    },
    [](const void* object, Encoder& encoder, Value& into, Fields fields) {
      encoder.encode(*Reading(object).value(), into, fields);
    }};

}  // namespace steplog::detail::python
