#include "steplog/detail/value/shape.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

[[noreturn]] void malformed(std::string_view what) {
  throw Error(Errc::damaged, cat("a value is malformed: ", what));
}

void give_unique_names(std::vector<Node>& members) {
  std::unordered_map<std::string, unsigned> uses;
  unsigned unnamed = 0;
  for (Node& member : members) {
    if (!member.named) member.name = cat("value", unnamed++);
    if (const unsigned use = ++uses[member.name]; use > 1) member.name += cat('#', use);
  }
}

bool is_keyed_entry(const Node& entry) {
  const Node& key = entry.children[0];
  return key.tag == Tag::structure && key.children.size() == 2 && key.children[1].tag == Tag::u32;
}

Mark mark_of(const Node& node) {
  const Mark mark{node.minimal_version};
  if (mark >= Mark::first_enum) return is_scalar(node.tag) ? Mark::first_enum : Mark::none;
  if (mark >= Mark::reference) return node.tag == Tag::u64 ? Mark::reference : Mark::none;
  if (mark >= Mark::first_python && mark <= Mark::last_python) return Mark::dynamic;
  const bool is_keyed = mark == Mark::keyed && node.tag == Tag::map &&
                        std::all_of(node.children.begin(), node.children.end(), is_keyed_entry);
  return is_keyed || mark == Mark::dynamic || mark == Mark::follows_ids ? mark : Mark::none;
}

class Parser {
 public:
  Parser(ByteSpan tokens, std::forward_list<Labels>& labels) : in_(tokens), all_labels_(labels) {}

  Node whole() {
    Node root = node(0);
    if (!in_.empty()) malformed("its shape goes on past its end");
    return root;
  }

 private:
  std::string_view label() { return text_of(in_.take(in_.get<std::uint16_t>())); }

  bool accept(Tag tag) {
    if (in_.empty() || in_.rest().front() != static_cast<std::uint8_t>(tag)) return false;
    in_.take(1);
    return true;
  }

  void attributes(Node& into) {
    Labels* own_labels = nullptr;
    for (std::string_view last_name;;) {
      if (accept(Tag::name)) {
        if (into.named && own_labels == nullptr) labels_ = own_labels = &all_labels_.emplace_front();
        if (into.named) read_label(last_name, *own_labels);
        into.name = last_name = label();
        into.named = true;
      } else if (accept(Tag::unhashed)) {
        into.unhashed = true;
      } else if (accept(Tag::enumeration)) {
        into.enumeration = true;
      } else if (accept(Tag::minimal_version)) {
        take_mark(in_.get<std::uint32_t>(), into);
      } else {
        return;
      }
    }
  }

  static void take_mark(std::uint32_t mark, Node& into) {
    const auto low_byte = static_cast<std::uint8_t>(mark);
    if (mark - low_byte == hashed_byte_mark) {
      into.hashed_bytes += static_cast<char>(low_byte);
    } else if (mark - low_byte == framing_mark) {
      into.framing |= low_byte;
    } else {
      into.minimal_version = mark;
    }
  }

  Node node(std::size_t depth) {
    if (depth > max_nesting)
      throw Error(Errc::limit, cat("a value nests more than ", max_nesting, " levels"));
    if (++nodes_ > max_shape_nodes) {
      throw Error(Errc::limit,
                  cat("a value has more than ", max_shape_nodes, " separately described fields"));
    }
    Node made;
    const Labels* outer_labels = labels_;
    attributes(made);
    made.labels = labels_;
    const ByteSpan first = in_.rest();
    made.tag = in_.get<Tag>();
    switch (made.tag) {
      case Tag::text: break;
      case Tag::null: made.fixed_size = 1; break;
      case Tag::same_as: made.fixed_size = 4; break;
      case Tag::structure: structure(made, depth); break;
      case Tag::array: array(made); break;
      case Tag::list:
      case Tag::map: list(made, depth); break;
      case Tag::choice:
        made.label = label();
        made.children.push_back(node(depth + 1));
        made.fixed_size = made.children[0].fixed_size;
        break;
      default:
        if (!is_scalar(made.tag)) malformed("its shape has an unknown token");
        made.fixed_size = width_of(made.tag);
    }
    made.tokens = first.first(first.size() - in_.rest().size());
    made.mark = mark_of(made);
    made.holds_labelled = made.mark >= Mark::reference;
    for (const Node& child : made.children) {
      made.holds_labelled = made.holds_labelled || child.holds_labelled;
      made.holds_unhashed = made.holds_unhashed || child.holds_unhashed || child.unhashed;
      made.holds_framing = made.holds_framing || child.holds_framing || child.is_framed();
    }
    labels_ = outer_labels;
    return made;
  }

  void structure(Node& made, std::size_t depth) {
    bool fixed = true;
    while (!accept(Tag::end)) {
      if (accept(Tag::version)) {
        made.versions.push_back(in_.get<std::uint32_t>());
        continue;
      }
      made.children.push_back(node(depth + 1));
      fixed = fixed && made.children.back().fixed_size != 0;
      made.fixed_size += made.children.back().fixed_size;
    }
    made.fixed_size = made.children.empty() ? 1 : fixed ? made.fixed_size : 0;
    give_unique_names(made.children);
  }

  void array(Node& made) {
    made.length = in_.get<std::uint32_t>();
    Node& element = made.children.emplace_back();
    element.tokens = in_.take(1);
    element.tag = static_cast<Tag>(element.tokens[0]);
    if (made.length == 0 || !is_scalar(element.tag)) malformed("an array holds no numbers");
    element.fixed_size = width_of(element.tag);
    made.fixed_size = made.length * element.fixed_size;
  }

  void list(Node& made, std::size_t depth) {
    while (!accept(Tag::end)) {
      const Node& form = made.children.emplace_back(node(depth + 1));
      if (made.tag == Tag::map && (form.tag != Tag::structure || form.children.size() != 2)) {
        malformed("a map entry is not a key and a value");
      }
    }
  }

  ByteReader in_;
  std::size_t nodes_ = 0;
  std::forward_list<Labels>& all_labels_;
  const Labels* labels_ = nullptr;
};

void check_data(const Node& node, ByteReader& in);

void check_runs(const Node& node, ByteReader& in) {
  for (auto left = in.get<std::uint32_t>(); left > 0;) {
    const auto length = in.get<std::uint32_t>();
    const auto number = in.get<std::uint32_t>();
    if (length == 0 || length > left || number >= node.children.size()) malformed("a list has a bad run");
    left -= length;
    const Node& form = node.children[number];
    if (form.fixed_size > in.rest().size() / length) malformed("a list is longer than its data");
    if (form.fixed_size != 0) {
      in.take(length * form.fixed_size);
    } else {
      for (std::uint32_t i = 0; i < length; ++i) check_data(form, in);
    }
  }
}

void check_data(const Node& node, ByteReader& in) {
  if (node.fixed_size != 0) {
    in.take(node.fixed_size);
  } else if (node.tag == Tag::text) {
    in.get_sized();
  } else if (is_sequence(node.tag)) {
    check_runs(node, in);
  } else {
    for (const Node& child : node.children)
      child.fixed_size != 0 ? void(in.take(child.fixed_size)) : check_data(child, in);
  }
}

}  // namespace

Shape::Shape(Buffer tokens) : tokens_(std::move(tokens)), root_(Parser(tokens_, labels_).whole()) {}

void Shape::check(ByteSpan data) const {
  ByteReader in(data);
  check_data(root_, in);
  if (!in.empty()) malformed("its data goes on past its end");
}

std::string_view type_name(Tag tag) {
  constexpr std::array<std::string_view, 12> scalars{"bool",   "char",  "uint8",   "int8",
                                                     "uint16", "int16", "uint32",  "int32",
                                                     "uint64", "int64", "float32", "float64"};
  constexpr std::array<std::string_view, 8> others{"string", "struct",  "array", "list",
                                                   "map",    "variant", "null",  "shared pointer"};
  const auto number = static_cast<std::size_t>(tag);
  return is_scalar(tag) ? scalars[number - 1] : others.at(number - static_cast<std::size_t>(Tag::text));
}

}  // namespace steplog::detail
