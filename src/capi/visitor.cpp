#include "capi/handles.hpp"
#include "capi/table_walk.hpp"
#include "visit/saving_engine.hpp"

using namespace steplog;
using namespace steplog::detail;

namespace {

// A steplog_visitor is the engine that the visit began with.
GuardedEngine& first_engine(steplog_visitor* visitor) { return *reinterpret_cast<GuardedEngine*>(visitor); }
Visitor& visitor_of(steplog_visitor* visitor) { return first_engine(visitor).visitor(); }
VisitEngine& engine(steplog_visitor* visitor) { return engine_of(visitor_of(visitor)); }

// Gives `call` the engine as its own type if it hashes, so that the calls that are made most are inlined.
template <class Call>
STEPLOG_INLINE auto with_engine(steplog_visitor* visitor, const Call& call) {
  GuardedEngine& first = first_engine(visitor);
  if (first.shortcut == Shortcut::field_hasher) [[likely]]
    return call(static_cast<SavingEngine<FieldHasher>&>(first));
  if (first.shortcut == Shortcut::hasher) return call(static_cast<SavingEngine<Hasher>&>(first));
  return call(engine(visitor));
}

// A type that is no number becomes a tag that the engine refuses.
Tag tag_of_type(std::uint32_t type) { return type <= STEPLOG_F64 ? static_cast<Tag>(type) : Tag::end; }

bool require(steplog_visitor* visitor, bool condition, const char* problem) {
  if (!condition) engine(visitor).fail(problem);
  return condition;
}

// This is FNV-1a, which is quick for a short text. The key is never saved.
TargetKey key_of_kind(const char* kind) {
  TargetKey key = 0xcbf29ce484222325U;
  for (; kind != nullptr && *kind != '\0'; ++kind)
    key = (key ^ static_cast<unsigned char>(*kind)) * 0x100000001b3U;
  return key;
}

// Returns null after it has made the visit fail.
const Table* table_of(steplog_visitor* visitor, const steplog_field* fields) {
  const Table* table = nullptr;
  auto& tables = *static_cast<TableCache*>(first_engine(visitor).context);
  const steplog_status status = guarded([&] { table = &tables.get(given(fields, "the table"))->root(); });
  if (status != STEPLOG_OK) engine(visitor).fail(steplog_message());
  return table;
}

struct MemberWalker {
  const TableMember& member;
  std::uint8_t* base;

  template <class Archive>
  void save(Archive& ar) const {
    save_member(ar, member, base);
  }
  void load(Loader& loader, const Field& field) const { load_member(loader.source(), field, member, base); }
};

struct RowsWalker {
  TableRows rows;
  const char* kind;

  template <class Archive>
  void save(Archive& ar) const {
    ar.on_count(rows.count);
    save_rows(ar, rows);
  }
  void save(Locator& ar) const {
    const TargetKey key = key_of_kind(kind);
    Nothing list = ar.begin_list(Tag::list);
    for (std::size_t i = 0; kind != nullptr && i < rows.count; ++i) {
      ar.begin_element(list);
      ar.on_target(rows.first + i * rows.stride, key);
    }
    ar.end_list(list, rows.count);
  }
  void load(Loader& loader, const Field& field) const {
    for (std::size_t i = 0; const Field& element : loader.source().elements(field, rows.count))
      load_struct(loader.source(), element, *rows.table, rows.first + i++ * rows.stride);
  }
};

constexpr ValueFunctions member_functions = functions_of_walker<MemberWalker>();
constexpr ValueFunctions rows_functions = functions_of_walker<RowsWalker>();

}  // namespace

int steplog_loading(steplog_visitor* visitor) { return engine(visitor).is_loading ? 1 : 0; }

STEPLOG_FLATTEN void steplog_visit_number(steplog_visitor* visitor, const char* name, uint32_t type,
                                          void* number) {
  with_engine(visitor, [&](auto& typed) { typed.number(name, tag_of_type(type), number); });
}

void steplog_visit_enum(steplog_visitor* visitor, const char* name, uint32_t type, void* number,
                        const char* const* names, size_t count) {
  engine(visitor).enumeration(name, tag_of_type(type), number, {{names, names != nullptr ? count : 0}});
}

void steplog_visit_array(steplog_visitor* visitor, const char* name, uint32_t type, void* first,
                         size_t count) {
  NumberSpan numbers{tag_of_type(type), first, count};
  if (require(visitor, is_scalar(numbers.tag), "an array has no known type of number"))
    engine(visitor).value(name, {&numbers, &number_array_functions});
}

void steplog_visit_bytes(steplog_visitor* visitor, const char* name, void* block, size_t size) {
  visitor_of(visitor).bytes(name, block, size);
}

void steplog_visit_text(steplog_visitor* visitor, const char* name, char* letters, size_t room) {
  visitor_of(visitor).text(name, letters, room);
}

const char* steplog_visit_string(steplog_visitor* visitor, const char* name, const char* text) {
  const std::string_view saved = engine(visitor).text(name, text != nullptr ? text : "", uncounted);
  return saved.data();
}

void steplog_visit_ref(steplog_visitor* visitor, const char* name, void* pointer, const char* kind) {
  engine(visitor).reference(name, pointer, key_of_kind(kind));
}

void steplog_visit_target(steplog_visitor* visitor, const void* object, const char* kind) {
  if (!engine(visitor).reads_values) engine(visitor).target(object, key_of_kind(kind));
}

void steplog_visit_fields(steplog_visitor* visitor, void* object, const steplog_field* fields) {
  // A table holds no pointers and no targets.
  const Table* table = engine(visitor).reads_values ? table_of(visitor, fields) : nullptr;
  if (table == nullptr) return;
  for (const TableMember& member : table->members) {
    MemberWalker walker{member, static_cast<std::uint8_t*>(object)};
    if (!member.is_hashed()) engine(visitor).begin_unhashed();
    is_scalar(member.tag) && member.is_single() && !member.is_pointer()
        ? steplog_visit_number(visitor, member.field.name, member.field.type,
                               walker.base + member.field.offset)
        : engine(visitor).value(member.field.name, {&walker, &member_functions});
    if (!member.is_hashed()) engine(visitor).end();
  }
}

void steplog_visit_numbers(steplog_visitor* visitor, uint32_t type, void* first, size_t count) {
  NumberSpan numbers{tag_of_type(type), first, count};
  if (!require(visitor, is_scalar(numbers.tag), "a list has no known type of number") ||
      engine(visitor).whole_list({&numbers, &number_list_functions}, count))
    return;
  for (std::size_t i = 0; i < count; ++i)
    engine(visitor).number(nullptr, numbers.tag,
                           static_cast<std::uint8_t*>(first) + i * width_of(numbers.tag));
}

void steplog_visit_structs(steplog_visitor* visitor, const steplog_field* fields, void* first, size_t count,
                           const char* kind) {
  const Table* table = table_of(visitor, fields);
  if (table == nullptr || !require(visitor, fields->struct_size != 0 && fields->owner_bytes != 0,
                                   "steplog_visit_structs needs a table that gives the size of its struct"))
    return;
  RowsWalker walker{{table, static_cast<std::uint8_t*>(first), count, fields->owner_bytes}, kind};
  if (engine(visitor).whole_list({&walker, &rows_functions}, count)) return;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint8_t* row = walker.rows.first + i * walker.rows.stride;
    steplog_begin_object(visitor, nullptr);
    if (kind != nullptr) steplog_visit_target(visitor, row, kind);
    steplog_visit_fields(visitor, row, fields);
    steplog_end(visitor);
  }
}

STEPLOG_FLATTEN int steplog_begin_object(steplog_visitor* visitor, const char* name) {
  return with_engine(visitor, [&](auto& typed) { return typed.begin_object(name); }) ? 1 : 0;
}

size_t steplog_begin_list(steplog_visitor* visitor, const char* name, size_t count) {
  return visitor_of(visitor).begin_list(name, count);
}

size_t steplog_begin_map(steplog_visitor* visitor, const char* name, size_t count) {
  return visitor_of(visitor).begin_map(name, count);
}

size_t steplog_begin_keyed(steplog_visitor* visitor, const char* name, size_t count) {
  return visitor_of(visitor).begin_keyed(name, count);
}

size_t steplog_begin_choice(steplog_visitor* visitor, const char* name, size_t index,
                            const char* const* names, size_t count) {
  return engine(visitor).begin_choice(name, index, count, {{names, names != nullptr ? count : 0}}, true);
}

int steplog_visit_optional(steplog_visitor* visitor, const char* name, int is_present) {
  return visitor_of(visitor).optional(name, is_present != 0) ? 1 : 0;
}

int steplog_begin_unhashed(steplog_visitor* visitor) { return visitor_of(visitor).begin_unhashed() ? 1 : 0; }

STEPLOG_FLATTEN void steplog_end(steplog_visitor* visitor) {
  with_engine(visitor, [](auto& typed) { typed.end(); });
}

void steplog_visit_fail(steplog_visitor* visitor, const char* problem) { visitor_of(visitor).fail(problem); }
