#include "cli/trace/variables.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "cli/machine/page_cache.hpp"
#include "cli/symbols/call_sites.hpp"

namespace steplog::cli {
namespace {

using TypeKind = Type::Kind;

/// Where DWARF says that a variable is: in memory at `number`, or nowhere but with that as its value.
struct Whereabouts {
  std::uint64_t number;
  bool is_value;
};

// It knows only the simple forms that compilers give to whole variables.
std::optional<Whereabouts> whereabouts_of(Dwarf_Die entry, unsigned name, const StackFrame& frame,
                                          std::uint64_t bias, std::optional<std::uint64_t> frame_base) {
  Dwarf_Attribute attribute;
  Dwarf_Op* first = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&entry, name, &attribute), frame.code - bias, &first, &count, 1) !=
          1 ||
      count == 0)
    return std::nullopt;
  const bool is_value = count == 2 && first[1].atom == DW_OP_stack_value;
  const auto plus = [&](std::optional<std::uint64_t> base, std::uint64_t offset, bool is_register = false) {
    return base && (count == 1 || is_value)
               ? std::optional(Whereabouts{*base + offset, is_value || is_register})
               : std::nullopt;
  };
  const unsigned operation = first->atom;
  if (operation - DW_OP_reg0 < frame.registers.size())
    return plus(frame.registers[operation - DW_OP_reg0], 0, true);
  if (operation - DW_OP_breg0 < frame.registers.size())
    return plus(frame.registers[operation - DW_OP_breg0], first->number);
  if (operation == DW_OP_fbreg) return plus(frame_base, first->number);
  if (operation == DW_OP_call_frame_cfa) return plus(frame.top, 0);
  if (operation == DW_OP_addr) return plus(bias, first->number);
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  const bool is_indexed = (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index) &&
                          dwarf_getlocation_attr(&attribute, first, &indexed) == 0 &&
                          dwarf_formaddr(&indexed, &address) == 0;
  return is_indexed ? plus(bias, address) : std::nullopt;
}

// The members that a standard library keeps to itself have names that are reserved for it.
std::string with_member(const std::string& name, std::string_view member) {
  if (member.empty() || member.starts_with("_M_") || member.starts_with("__")) return name;
  return cat(name, name.ends_with("::") ? "" : ".", member);
}

bool is_standard(const std::string& name) { return name.starts_with("std::") || name.starts_with("__"); }

// Looks through the objects that a game's variables lead to, nearest first, for the largest that holds an
// address.
class VariableSearch {
 public:
  VariableSearch(const Region& read, const std::set<std::uint32_t>& bases, const Tracee& game, CodeMap& map)
      : address_(read.address), read_size_(read.size), bases_(bases), memory_(game), map_(map) {}

  void add_frame(const StackFrame& frame) {
    const CodeAddress code = map_.locate(frame.code);
    if (code.module.empty() || is_system_module(code.module)) return;
    DebugInfo& file = DebugInfo::of(code.module);
    const std::uint64_t bias = frame.code - code.offset;
    files_.emplace(&file, bias);
    const std::vector<Dwarf_Die> scopes = file.scopes_at(code.offset);
    const std::optional<Whereabouts> base =
        !scopes.empty() ? whereabouts_of(scopes[0], DW_AT_frame_base, frame, bias, {}) : std::nullopt;
    std::string function;
    for (Dwarf_Die scope : scopes) {
      if (dwarf_tag(&scope) != DW_TAG_lexical_block) function = file.qualified_name(scope);
      for (Dwarf_Die entry : children_of(scope)) {
        const char* name = text_attribute(entry, DW_AT_name);
        const std::optional<Whereabouts> place = whereabouts_of(
            entry, DW_AT_location, frame, bias, base ? std::optional(base->number) : std::nullopt);
        if (name == nullptr || !place) continue;
        const Type type = Type::of(entry, file);
        SourceLine declared = declaration_of(entry);
        declared.function = function;
        if (!place->is_value) add({type, place->number, name, declared});
        if (place->is_value && type.kind() == TypeKind::pointer) follow(type.element(), place->number, name);
      }
    }
  }

  void add_globals() {
    for (const auto& [file, bias] : files_) {
      for (Dwarf_Die entry : file->variables()) {
        const std::optional<Whereabouts> place = whereabouts_of(entry, DW_AT_location, {}, bias, {});
        if (place)
          add({Type::of(entry, *file), place->number, file->qualified_name(entry), declaration_of(entry)});
      }
    }
  }

  std::optional<Variable> run() {
    for (; !waiting_.empty() && work_left_ > 0; waiting_.pop_front()) {
      const Object& object = waiting_.front();
      for (std::uint64_t i = 0; i < std::min(object.count.value_or(1), most_elements); ++i)
        follow_pointers(object.type, object.address + i * object.type.size(), object.name_of(i));
    }
    return best_ ? best_ : guess_;
  }

 private:
  static constexpr std::uint64_t most_elements = 64;

  struct Object {
    Type type;
    std::uint64_t address;
    std::string name;
    std::optional<SourceLine> declared{};
    /// How many there are in a row, if it is an array.
    std::optional<std::uint64_t> count{};

    [[nodiscard]] std::string name_of(std::uint64_t index) const {
      return count ? cat(name, '[', index, ']') : name;
    }
  };

  std::uint64_t pointer_at(std::uint64_t address) {
    std::uint64_t value = 0;
    return memory_.read(address, &value, sizeof value) ? value : 0;
  }

  // Returns false if the variable has no smaller part that holds the address.
  bool narrow(Variable& part) const {
    const std::uint64_t offset = address_ - part.memory.address;
    const Type whole = *part.type;
    if (whole.kind() == TypeKind::array && whole.element().size() != 0) {
      part.type = whole.element();
      part.name += cat('[', offset / part.type->size(), ']');
      part.memory = {address_ - offset % part.type->size(), part.type->size()};
      return true;
    }
    // An empty base class shares its address with the first member.
    const auto holder =
        std::find_if(whole.members().begin(), whole.members().end(), [offset](const Type::Member& member) {
          const bool is_empty = member.type.kind() == TypeKind::record && member.type.size() == 1 &&
                                member.type.members().empty();
          return !is_empty && offset - member.offset < member.type.size();
        });
    if (holder == whole.members().end()) return false;
    part.type = holder->type;
    if (std::string longer = with_member(part.name, holder->name); longer != part.name) {
      part.name = std::move(longer);
      part.declared = declaration_of(holder->entry);
      part.declared->function = whole.name();
    }
    part.memory = {address_ - offset + holder->offset, holder->type.size()};
    part.offsets.push_back(offset);
    return true;
  }

  [[nodiscard]] Variable part_of(const Object& object) const {
    const std::uint64_t size = object.type.size();
    const std::uint64_t index = (address_ - object.address) / size;
    Variable part{object.name_of(index),
                  {object.address + index * size, size},
                  object.type,
                  object.declared,
                  object.declared};
    while (narrow(part)) {
    }
    return part;
  }

  void add(const Object& object) {
    const std::uint64_t size = object.type.size() * object.count.value_or(1);
    if (object.type.size() == 0 || !seen_.emplace(object.address, object.type.identity(), size).second)
      return;
    if (address_ - object.address < size) {
      // A stale pointer may lead to an object of another type, whose members are unlikely to fit the read.
      Variable part = part_of(object);
      const std::tuple rank(part.memory == Region{address_, read_size_}, size, !part.name.starts_with('*'));
      if (rank > best_rank_) std::tie(best_, best_rank_) = std::pair(std::move(part), rank);
    }
    waiting_.push_back(object);
  }

  // A table of virtual functions has a symbol that names its class, and tells how far in the pointer points.
  std::optional<std::pair<Type, std::uint64_t>> whole_object_at(std::uint64_t address) {
    constexpr std::string_view title = "vtable for ";
    const std::uint64_t table = pointer_at(address);
    const DebugInfo::Symbol* symbol = map_.symbol_at(table);
    const std::string name = symbol != nullptr ? without_unnamed_namespaces(symbol->name()) : "";
    if (!name.starts_with(title) || is_system_module(map_.locate(table).module)) return std::nullopt;
    DebugInfo& file = DebugInfo::of(map_.locate(table).module);
    std::optional<Type> type = Type::named(name.substr(title.size()), file);
    for (std::uint64_t slot = table; !type && slot != table + 32; slot += 8) {
      file.scopes_at(map_.locate(pointer_at(slot)).offset);  // That reads the function's unit.
      type = Type::named(name.substr(title.size()), file);
    }
    return type ? std::optional(std::pair(*type, address + pointer_at(table - 16))) : std::nullopt;
  }

  void follow(Type type, std::uint64_t address, const std::string& holder) {
    if (address < 4096) return;
    if (const auto whole = type.is_polymorphic() ? whole_object_at(address) : std::nullopt)
      std::tie(type, address) = *whole;
    if (type.size() == 0) return;
    const std::string name = type.kind() == TypeKind::record ? type.name() : "";
    if (name.starts_with("steplog::detail")) return;
    // The variables of a library's own functions have names that would mean nothing to the game's author.
    const bool goes_by_class = !name.empty() && (!is_standard(name) || holder.starts_with("__"));
    add({type, address,
         goes_by_class                     ? name + "::"
         : type.kind() == TypeKind::record ? holder
                                           : '*' + holder});
    const bool may_be_element = address_ >= address + type.size() && address_ - address < guess_distance_ &&
                                bases_.contains(static_cast<std::uint32_t>(address));
    if (!may_be_element) return;
    guess_ = part_of({type, address, holder, {}, 1});
    guess_distance_ = address_ - address;
  }

  // Both standard libraries begin a vector with the pointers to its first element and past its last.
  void follow_vector(const Type& vector, std::uint64_t address, const std::string& name) {
    Type first = vector;
    while (first.kind() == TypeKind::record && !first.members().empty()) {
      const auto& members = first.members();
      const auto filled = std::find_if(members.begin(), members.end(),
                                       [](const Type::Member& member) { return member.type.size() >= 8; });
      first = (filled != members.end() ? *filled : members[0]).type;
    }
    const std::uint64_t begin = pointer_at(address);
    const std::uint64_t end = pointer_at(address + 8);
    if (first.kind() != TypeKind::pointer || first.element().size() == 0 || begin == 0 || end < begin) return;
    const Object elements{first.element(), begin, name, {}, (end - begin) / first.element().size()};
    add(elements);
    if (address_ < end || address_ - begin >= guess_distance_ ||
        !bases_.contains(static_cast<std::uint32_t>(begin)))
      return;
    guess_ = part_of(elements);
    guess_->past_size = elements.count;
    guess_distance_ = address_ - begin;
  }

  void follow_pointers(const Type& type, std::uint64_t address, const std::string& name) {
    if (--work_left_ <= 0) return;
    if (type.kind() == TypeKind::pointer) return follow(type.element(), pointer_at(address), name);
    if (type.kind() == TypeKind::array) {
      const Type element = type.element();
      if (element.size() != 0 && (element.kind() == TypeKind::pointer || element.kind() == TypeKind::record))
        add({element, address, name, {}, type.size() / element.size()});
    }
    if (type.kind() != TypeKind::record || type.is_union()) return;
    if (const std::string own = type.name();
        is_standard(own) && own.substr(0, own.find('<')).ends_with("::vector"))
      return follow_vector(type, address, name);
    for (const Type::Member& member : type.members()) {
      if (member.type.kind() >= TypeKind::pointer && !member.name.starts_with("_vptr"))
        follow_pointers(member.type, address + member.offset, with_member(name, member.name));
    }
  }

  const std::uint64_t address_;
  const std::uint64_t read_size_;
  const std::set<std::uint32_t>& bases_;
  PageCache memory_;
  CodeMap& map_;
  /// The files that have frames, each with the amount by which it was moved when it was loaded.
  std::map<DebugInfo*, std::uint64_t> files_;
  std::deque<Object> waiting_;
  std::set<std::tuple<std::uint64_t, const void*, std::uint64_t>> seen_;
  int work_left_ = 50'000;
  std::optional<Variable> best_;
  std::tuple<bool, std::uint64_t, bool> best_rank_;
  /// The nearest array that may go on as far as the address, though its length says otherwise or is not
  /// known.
  std::optional<Variable> guess_;
  std::uint64_t guess_distance_ = 1U << 24U;
};

}  // namespace

std::optional<Variable> variable_at(const Region& read, const std::set<std::uint32_t>& bases,
                                    const Tracee& game, CodeMap& map) {
  const std::uint64_t address = read.address;
  VariableSearch search(read, bases, game, map);
  for (const StackFrame& frame : map.unwind(game)) search.add_frame(frame);
  search.add_globals();
  if (std::optional<Variable> variable = search.run()) return variable;
  const DebugInfo::Symbol* symbol = map.symbol_at(address);
  if (symbol == nullptr) return std::nullopt;
  const std::uint64_t offset = map.locate(address).offset - symbol->start;
  return Variable{offset == 0 ? symbol->name() : fmt::format("byte {} of {}", offset, symbol->name()),
                  {address, 0}};
}

}  // namespace steplog::cli
