#include "capi/tables.hpp"

#include "os/system.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {
namespace {

const steplog_field* next_entry(const steplog_field* entry) {
  return reinterpret_cast<const steplog_field*>(reinterpret_cast<const char*>(entry) + entry->struct_size);
}

void check_member(const TableMember& member) {
  const steplog_field& field = member.field;
  const bool is_number = field.type <= STEPLOG_F64 && is_scalar(member.tag);
  given(field.name, "a field's name");
  if (!is_number && field.type != STEPLOG_TEXT && field.type != STEPLOG_STRUCT)
    member.refuse("has no known type");
  if (is_number ? field.bytes != width_of(member.tag) : field.bytes == 0)
    member.refuse(cat("takes ", counted(field.bytes, "byte"), ", which its type does not"));
  if ((field.type == STEPLOG_STRUCT) != (field.members != nullptr))
    member.refuse("must have members if it is a struct, and else none");
  if (field.members != nullptr && field.members->owner_bytes != 0 &&
      field.members->owner_bytes != field.bytes)
    member.refuse("is not as large as the struct that its members are of; an array needs STEPLOG_ARRAY");
  if (field.length_bytes > sizeof(std::uint64_t)) member.refuse("has a length that is no integer");
}

void add_to_steps(Table& into, const TableMember& member, std::size_t offset) {
  const std::size_t width = member.field.bytes;
  const std::size_t size = width * std::max<std::size_t>(member.field.count, 1);
  const Table::Step* last = into.steps.empty() ? nullptr : &into.steps.back();
  if (last == nullptr || last->member != nullptr || last->offset + last->size != offset ||
      last->size + size > Table::max_run_bytes)
    into.steps.push_back({offset, 0, nullptr, {}});
  Table::Step& run = into.steps.back();
  for (std::size_t at = offset; is_float(member.tag) && at < offset + size; at += width) {
    run.floats.push_back({at - run.offset, width == 8});
    into.is_scannable = into.is_scannable && at % 4 == 0 && at + width <= 4 * max_row_words;
    if (into.is_scannable)
      (width == 8 ? into.double_halves : into.floats) |= std::uint64_t{1} << ((at + width) / 4 - 1);
  }
  run.size += size;
  into.run_bytes += size;
}

// `described` collects what the signature is of.
void add_steps(Table& into, const Table& table, std::size_t offset, std::size_t depth, Buffer& described) {
  if (depth > max_nesting)
    throw Error(Errc::limit, cat("fields nest more than ", max_nesting, " levels deep"));
  for (const TableMember& member : table.members) {
    if (!member.is_hashed()) continue;
    described.put_text(member.field.name);
    described.put(std::array<std::uint64_t, 5>{member.field.type, member.field.offset, member.field.count,
                                               depth, Table::is_inline(member)});
    if (!Table::is_inline(member)) {
      into.steps.push_back({offset, 0, &member, {}});
      into.is_flat = false;
    } else if (member.tag == Tag::structure) {
      add_steps(into, *member.members, offset + member.field.offset, depth + 1, described);
    } else {
      add_to_steps(into, member, offset + member.field.offset);
    }
  }
}

// The table must be flat, so that it does not lead back to itself.
bool has_only_words(const Table& table) {
  return std::all_of(table.members.begin(), table.members.end(), [](const TableMember& member) {
    return member.is_hashed() && member.is_single() &&
           (member.tag == Tag::structure ? has_only_words(*member.members) : member.field.bytes == 4);
  });
}

Table::Sort sort_of(const TableMember& member) {
  if (member.tag == Tag::text && member.is_single() && !member.is_pointer()) return Table::Sort::text;
  const Table* rows = member.members;
  const bool is_one_run = rows != nullptr && member.is_list() && rows->is_flat && rows->steps.size() == 1 &&
                          rows->run_bytes == member.field.bytes;
  return is_one_run && has_only_words(*rows) ? Table::Sort::list_of_words : Table::Sort::other;
}

void choose_shortcut(Table::Step& step) {
  const TableMember& member = *step.member;
  step.sort = sort_of(member);
  if (step.sort != Table::Sort::list_of_words || member.is_pointer() ||
      member.field.count > Table::max_small_bytes / member.field.bytes)
    return;
  const std::size_t words = member.field.bytes / 4;
  for (std::size_t i = 0; i < member.field.count * words; ++i)
    step.float_masks.push_back((member.members->floats >> i % words & 1U) != 0 ? ~std::uint32_t{0} : 0);
}

}  // namespace

void TableMember::refuse(std::string_view problem) const {
  throw Error(Errc::invalid_argument, cat("the field '", field.name, "' ", problem));
}

void TableMember::refuse_length(std::uint64_t used) const {
  refuse(cat("has ", used, " elements, and room for ", field.count));
}

TableSet::TableSet(const steplog_field* root) {
  read(root);
  for (Source& source : sources_) {
    Buffer described;
    add_steps(source.table, source.table, 0, 0, described);
    source.table.signature = described.digest();
  }
  for (Source& source : sources_) {
    for (Table::Step& step : source.table.steps) {
      if (step.member != nullptr) choose_shortcut(step);
    }
  }
}

// A table may lead back to itself.
const Table& TableSet::read(const steplog_field* entries) {
  for (const Source& known : sources_) {
    if (known.entries == entries) return known.table;
  }
  Source& source = sources_.emplace_back(Source{entries});
  is_constant_ = is_constant_ && is_constant_memory(entries);
  for (const steplog_field* entry = entries; entry->struct_size != 0; entry = next_entry(entry)) {
    TableMember member{sized(entry, "a steplog_field"), static_cast<Tag>(entry->type), nullptr};
    check_member(member);
    if (entry->members != nullptr) member.members = &read(entry->members);
    source.table.members.push_back(member);
    source.names.emplace_back(entry->name);
    is_constant_ = is_constant_ && is_constant_memory(entry->name);
  }
  return source.table;
}

// A table is looked at only once the entry that leads to it is known to be the same.
bool TableSet::is_current() const {
  return is_constant_ || std::all_of(sources_.begin(), sources_.end(), [](const Source& source) {
           const steplog_field* entry = source.entries;
           for (std::size_t i = 0; i < source.names.size(); ++i, entry = next_entry(entry)) {
             if (entry->struct_size != sizeof *entry ||
                 !same_bytes(bytes_at(entry, sizeof *entry),
                             bytes_at(&source.table.members[i].field, sizeof *entry)) ||
                 source.names[i] != entry->name)
               return false;
           }
           return entry->struct_size == 0;
         });
}

const std::shared_ptr<const TableSet>& TableCache::get(const steplog_field* root) {
  // Tables that are made anew for each call may lie somewhere else each time.
  constexpr std::size_t max_sets = 256;
  const auto found = sets_.find(root);
  if (found != sets_.end() && found->second->is_current()) return found->second;
  auto made = std::make_shared<const TableSet>(root);
  if (sets_.size() == max_sets) sets_.clear();
  return sets_[root] = std::move(made);
}

}  // namespace steplog::detail
