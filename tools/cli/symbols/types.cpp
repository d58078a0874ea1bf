#include "cli/symbols/types.hpp"

#ifdef STEPLOG_HAS_LIBDW

#include <algorithm>
#include <bit>

namespace steplog::cli {
namespace {

Type::Kind kind_of_number(Dwarf_Die entry) {
  switch (number_attribute(entry, DW_AT_encoding).value_or(DW_ATE_unsigned)) {
    case DW_ATE_boolean: return Type::Kind::boolean;
    case DW_ATE_float: return Type::Kind::real;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return Type::Kind::signed_integer;
    default: return Type::Kind::unsigned_integer;
  }
}

Type::Kind kind_of_type(Dwarf_Die entry) {
  switch (entry.addr != nullptr ? dwarf_tag(&entry) : 0) {
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type: return kind_of_number(entry);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return Type::Kind::pointer;
    case DW_TAG_array_type: return Type::Kind::array;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return Type::Kind::record;
    default: return Type::Kind::other;
  }
}

}  // namespace

Type::Type(Dwarf_Die entry, DebugInfo& file) : entry_(entry), file_(&file), kind_(kind_of_type(entry)) {
  Dwarf_Word size = 0;
  if (kind_ != Kind::other && dwarf_aggregate_size(&entry_, &size) == 0) size_ = size;
}

// A unit may have only the declaration of a class that another unit defines.
Type Type::of(Dwarf_Die entry, DebugInfo& file) {
  std::optional<Dwarf_Die> type = entry_attribute(entry, DW_AT_type);
  const char* alias = nullptr;
  for (std::optional<Dwarf_Die> link = type; link && alias == nullptr && kind_of_type(*link) == Kind::other;
       link = entry_attribute(*link, DW_AT_type))
    alias = text_attribute(*link, DW_AT_name);
  if (!type || dwarf_peel_type(&*type, &*type) != 0) return {Dwarf_Die{}, file};
  if (dwarf_hasattr(&*type, DW_AT_declaration) != 0)
    type = file.class_named(file.qualified_name(*type)).value_or(*type);
  Type result(*type, file);
  result.alias_ = alias;
  return result;
}

std::optional<Type> Type::named(const std::string& name, DebugInfo& file) {
  const std::optional<Dwarf_Die> entry = file.class_named(name);
  return entry ? std::optional(Type(*entry, file)) : std::nullopt;
}

std::string Type::name() const {
  if (kind_ != Kind::other && text_attribute(entry_, DW_AT_name) != nullptr)
    return file_->qualified_name(entry_);
  return alias_ != nullptr ? alias_ : "";
}

const std::vector<Type::Member>& Type::members() const {
  static std::unordered_map<const void*, std::vector<Member>> all;
  const auto [known, is_new] = all.try_emplace(identity());
  std::vector<Member>& members = known->second;
  if (!is_new || kind_ != Kind::record) return members;
  for (Dwarf_Die child : children_of(entry_)) {
    const int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(&child, DW_AT_declaration) != 0)
      continue;
    // The members of a union have no offset, and that of a virtual base is no constant.
    const std::optional<std::uint64_t> offset = number_attribute(child, DW_AT_data_member_location);
    const char* name = text_attribute(child, DW_AT_name);
    if (offset || tag == DW_TAG_member) {
      members.push_back({name != nullptr ? name : "",
                         offset.value_or(number_attribute(child, DW_AT_data_bit_offset).value_or(0) / 8),
                         of(child, *file_), child});
    }
  }
  return members;
}

bool Type::is_union() const {
  Dwarf_Die entry = entry_;
  return kind_ == Kind::record && dwarf_tag(&entry) == DW_TAG_union_type;
}

bool Type::is_polymorphic() const {
  return std::any_of(members().begin(), members().end(), [](const Member& member) {
    return member.offset == 0 &&
           (member.name.starts_with("_vptr") || (member.name.empty() && member.type.is_polymorphic()));
  });
}

std::string Type::describe(std::uint64_t bits) const {
  const std::uint64_t unused = size_ - 1 < 8 ? 64 - 8 * size_ : 0;
  Dwarf_Die entry = entry_;
  if (kind_ != Kind::other && dwarf_tag(&entry) == DW_TAG_enumeration_type) {
    for (Dwarf_Die enumerator : children_of(entry)) {
      const std::optional<std::uint64_t> value = number_attribute(enumerator, DW_AT_const_value);
      const char* name = text_attribute(enumerator, DW_AT_name);
      if (name != nullptr && value && *value << unused == bits << unused) return name;
    }
  }
  if (kind_ == Kind::boolean && bits <= 1) return bits != 0 ? "true" : "false";
  if (kind_ == Kind::real && size_ == 4)
    return shortest(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (kind_ == Kind::real && size_ == 8) return shortest(std::bit_cast<double>(bits));
  if (kind_ == Kind::signed_integer)
    return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
  return kind_ == Kind::pointer ? fmt::format("{:#x}", bits) : std::to_string(bits);
}

}  // namespace steplog::cli

#endif
