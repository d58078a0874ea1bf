#include "layout/declarations.hpp"

#include <algorithm>
#include <list>

#include "steplog/detail/archive/encoder.hpp"

namespace steplog::detail {
namespace {

bool is_declared(const FieldPath& path, const Declarations& declared) {
  return declared.renamed.contains(path.text()) || declared.removes(path);
}

void add_declared_fields(const Node& node, const FieldPath& path, const Declarations& declared,
                         std::vector<FieldPath>& into) {
  for (const Node& child : node.children) {
    if (node.tag == Tag::structure) {
      if (is_declared(path.member(child.name), declared)) into.push_back(path.member(child.name));
      add_declared_fields(child, path.member(child.name), declared, into);
    } else if (node.tag == Tag::map) {
      add_declared_fields(child.children[0], path.keys(), declared, into);
      add_declared_fields(child.children[1], path.all_elements(), declared, into);
    } else {
      add_declared_fields(child, node.tag == Tag::choice ? path : path.all_elements(), declared, into);
    }
  }
}

// Where a field is in the log, and where it goes.
struct Route {
  FieldPath from;
  FieldPath to;
};

// A member of the new value: a field of the old one, or a struct that is being put together.
struct NewMember {
  std::string name;
  std::optional<Field> field{};
  Route route{};
  bool was_renamed = false;
  /// For a struct, the one that it stands for, if there is one.
  const Node* old_struct = nullptr;
  std::list<NewMember> members{};
};

class Rewriter {
 public:
  Rewriter(const Declarations& declared, Encoder& encoder) : declared_(declared), encoder_(encoder) {}

  void write(const Field& field, const Route& route) {
    write_marks(field.node());
    if (field.tag() == Tag::array || declared_fields(field.node(), route.from, declared_).empty())
      return encoder_.on_encoded(field.node().tokens, field.bytes());
    if (field.tag() == Tag::structure) {
      NewMember whole{.name = "", .old_struct = &field.node()};
      place_members(field, route, route.to, whole);
      write_struct(whole);
    } else if (field.tag() == Tag::choice) {
      const Nothing choice = encoder_.begin_choice(field.node().label);
      write(field.first(), route);
      encoder_.end_choice(choice);
    } else {
      write_list(field, route);
    }
  }

 private:
  void write_marks(const Node& node) {
    if (node.unhashed) encoder_.on_token(Tag::unhashed);
    if (node.enumeration) encoder_.on_token(Tag::enumeration);
    if (node.minimal_version != 0) encoder_.on_mark(Mark{node.minimal_version});
  }

  void write_list(const Field& list, const Route& route) {
    const Route elements{route.from.all_elements(), route.to.all_elements()};
    encoder_.begin_list(list.tag());
    for (const Field& element : list.children()) {
      encoder_.on_element([&] {
        if (list.tag() != Tag::map) return write(element, elements);
        const Encoder::Structure entry = encoder_.begin_map_key();
        write(element.first(), {route.from.keys(), route.to.keys()});
        encoder_.begin_map_value(entry);
        write(element.second(), elements);
        encoder_.end_map_entry(entry);
      });
    }
    encoder_.end_list();
  }

  // Finds or makes the member at the path `to`, within the struct at `record`.
  static NewMember& member_at(const FieldPath& to, const FieldPath& record, NewMember& whole) {
    const std::vector<std::string> parts = to.parts();
    NewMember* at = &whole;
    for (std::size_t i = record.parts().size(); i < parts.size(); ++i) {
      const auto found = std::find_if(at->members.begin(), at->members.end(),
                                      [&](const NewMember& member) { return member.name == parts[i]; });
      at = found != at->members.end() ? &*found : &at->members.emplace_back(NewMember{parts[i]});
    }
    return *at;
  }

  void place_members(const Field& structure, const Route& route, const FieldPath& record,
                     NewMember& whole) const {
    for (const Field& child : structure.children()) {
      Route own{route.from.member(child.node().name), route.to.member(child.node().name)};
      const auto renamed = declared_.renamed.find(own.from.text());
      const bool is_renamed = renamed != declared_.renamed.end() &&
                              FieldPath(renamed->second).is_within(record) &&
                              FieldPath(renamed->second) != record;
      if (is_renamed) own.to = FieldPath(renamed->second);
      if (renamed == declared_.renamed.end() && is_declared(own.from, declared_)) continue;
      NewMember& member = member_at(own.to, record, whole);
      if (child.tag() == Tag::structure && child.node().mark == Mark::none && child.size() != 0) {
        member.old_struct = &child.node();
        place_members(child, own, record, whole);
      } else if (!member.was_renamed) {
        member = {member.name, child, own, is_renamed};
      }
    }
  }

  // A struct whose members have all moved out is gone.
  static bool is_gone(const NewMember& member) {
    return !member.field && std::all_of(member.members.begin(), member.members.end(), is_gone);
  }

  void write_struct(const NewMember& structure) {
    encoder_.on_structure([&] {
      if (structure.old_struct != nullptr) {
        for (const std::uint32_t version : structure.old_struct->versions) {
          encoder_.on_token(Tag::version);
          encoder_.on_encoded(bytes_at(&version, sizeof version), {});
        }
      }
      for (const NewMember& member : structure.members) {
        if (is_gone(member)) continue;
        encoder_.on_name(member.name.c_str());
        if (!member.field && member.old_struct != nullptr) write_marks(*member.old_struct);
        member.field ? write(*member.field, member.route) : write_struct(member);
      }
    });
  }

  const Declarations& declared_;
  Encoder& encoder_;
};

void pair_by_position(const Node& logged, const Node& loaded, const Route& route,
                      std::map<std::string, std::string>& into) {
  if (logged.tag != loaded.tag || logged.children.size() != loaded.children.size() ||
      logged.mark == Mark::dynamic)
    return;
  for (std::size_t i = 0; i < logged.children.size(); ++i) {
    const Node& from = logged.children[i];
    const Node& to = loaded.children[i];
    if (logged.tag == Tag::structure) {
      const Route member{route.from.member(from.name), route.to.member(to.name)};
      if (from.name != to.name && from.named) into.emplace(member.from.text(), member.to.text());
      pair_by_position(from, to, member, into);
    } else if (logged.tag == Tag::choice) {
      pair_by_position(from, to, route, into);
    } else {
      const bool is_map = logged.tag == Tag::map;
      pair_by_position(is_map ? from.children[1] : from, is_map ? to.children[1] : to,
                       {route.from.all_elements(), route.to.all_elements()}, into);
    }
  }
}

}  // namespace

std::vector<FieldPath> declared_fields(const Node& node, const FieldPath& path,
                                       const Declarations& declared) {
  std::vector<FieldPath> found;
  if (!declared.empty()) add_declared_fields(node, path, declared, found);
  return found;
}

Value apply_declarations(const Field& value, const FieldPath& path, const Declarations& declared) {
  Value made;
  Encoder encoder;
  encoder.build(made, [&] {
    Buffer labels;
    put_labels_of(value, labels);
    encoder.on_encoded(labels, {});
    Rewriter(declared, encoder).write(value, {path, path});
  });
  return made;
}

std::map<std::string, std::string> fields_taken_by_position(const Node& logged, const Node& loaded,
                                                            const FieldPath& path) {
  std::map<std::string, std::string> fields;
  pair_by_position(logged, loaded, {path, path}, fields);
  return fields;
}

}  // namespace steplog::detail
