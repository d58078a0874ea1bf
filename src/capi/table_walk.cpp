// Saving and loading, member by member. table_hash.cpp has the hashing.

#include "capi/table_walk.hpp"

#include "visit/engine_base.hpp"

namespace steplog::detail {
namespace {

void save_element(Encoder& ar, const TableMember& member, std::uint8_t* at) {
  if (member.tag == Tag::structure) return save_struct(ar, *member.members, at);
  member.tag == Tag::text ? ar.on_text(member.text_at(at)) : save_number(ar, member.tag, at);
}

void load_element(FieldSource& source, const Field& from, const TableMember& member, std::uint8_t* at) {
  if (member.tag == Tag::structure) return load_struct(source, from, *member.members, at);
  if (member.tag != Tag::text) return load_number(source, from, member.tag, at);
  const std::string text = source.text(from);
  if (text.size() >= member.field.bytes)
    source.fail(from, cat("there is room for ", counted(member.field.bytes - 1, "letter")));
  std::memcpy(at, text.c_str(), text.size() + 1);
}

}  // namespace

void save_member(Encoder& ar, const TableMember& member, std::uint8_t* base) {
  if (member.is_single()) return save_element(ar, member, member.first(base));
  const std::size_t length = member.length(base);
  std::uint8_t* first = length != 0 ? member.first(base) : nullptr;
  if (member.is_list()) ar.on_count(length);
  if (is_scalar(member.tag))
    return member.is_list() ? ar.on_number_list(member.tag, first, length)
                            : ar.on_number_array(member.tag, first, length);
  ar.begin_list(Tag::list);
  for (std::size_t i = 0; i < length; ++i)
    ar.on_element([&] { save_element(ar, member, first + i * member.field.bytes); });
  ar.end_list();
}

void save_members(Encoder& ar, const Table& table, std::uint8_t* base) {
  for (const TableMember& member : table.members) {
    const auto save = [&] {
      ar.on_name(member.field.name);
      save_member(ar, member, base);
    };
    member.is_hashed() ? save() : ar.on_unhashed(save);
  }
}

void save_struct(Encoder& ar, const Table& table, std::uint8_t* base) {
  ar.on_structure([&] { save_members(ar, table, base); });
}

void save_rows(Encoder& ar, const TableRows& rows) {
  ar.begin_list(Tag::list);
  for (std::size_t i = 0; i < rows.count; ++i)
    ar.on_element([&] { save_struct(ar, *rows.table, rows.first + i * rows.stride); });
  ar.end_list();
}

void load_member(FieldSource& source, const Field& from, const TableMember& member, std::uint8_t* base) {
  if (member.is_single()) return load_element(source, from, member, member.first(base));
  const std::size_t room = member.field.count;
  const Children elements = member.is_list() ? source.elements(from) : source.elements(from, room);
  if (elements.left() > room) source.fail(from, cat("there is room for ", counted(room, "element")));
  member.set_length(base, elements.left());
  if (elements.left() == 0) return;
  std::uint8_t* at = member.first(base);
  if (is_scalar(member.tag)) return load_numbers(source, from, {member.tag, at, elements.left()});
  for (const Field& element : elements)
    load_element(source, element, member, std::exchange(at, at + member.field.bytes));
}

void load_struct(FieldSource& source, const Field& from, const Table& table, std::uint8_t* base) {
  source.enter(from);
  for (const TableMember& member : table.members) {
    if (const std::optional<Field> field = source.take(member.field.name))
      load_member(source, *field, member, base);
  }
  source.leave();
}

void zero_struct(const Table& table, std::uint8_t* base, std::size_t depth) {
  if (depth > max_nesting) throw_nests_too_deeply();
  for (const TableMember& member : table.members) {
    member.set_length(base, 0);
    for (std::size_t i = 0; i < member.length(base); ++i) {
      std::uint8_t* at = member.first(base) + i * member.field.bytes;
      member.tag == Tag::structure ? zero_struct(*member.members, at, depth + 1)
                                   : void(std::memset(at, 0, member.field.bytes));
    }
  }
}

}  // namespace steplog::detail
