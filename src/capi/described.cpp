#include "capi/described.hpp"

#include "session/current_state.hpp"

namespace steplog::detail {
namespace {

// One entry of a table, in one struct.
class Member {
 public:
  Member(const steplog_field* field, std::uint8_t* base)
      : field_(sized(field, "a steplog_field")), base_(base) {
    const auto tag = static_cast<Tag>(field_.type);
    const bool is_number = field_.type <= STEPLOG_F64 && is_scalar(tag);
    given(field_.name, "a field's name");
    if (!is_number && field_.type != STEPLOG_TEXT && field_.type != STEPLOG_STRUCT)
      refuse("has no known type");
    if (is_number ? field_.bytes != width_of(tag) : field_.bytes == 0)
      refuse(cat("takes ", counted(field_.bytes, "byte"), ", which its type does not"));
    if ((field_.type == STEPLOG_STRUCT) != (field_.members != nullptr))
      refuse("must have members if it is a struct, and else none");
    if (field_.members != nullptr && field_.members->owner_bytes != 0 &&
        field_.members->owner_bytes != field_.bytes)
      refuse("is not as large as the struct that its members are of; an array needs STEPLOG_ARRAY");
    if (field_.length_bytes > sizeof(std::uint64_t)) refuse("has a length that is no integer");
  }

  const steplog_field* operator->() const { return &field_; }
  [[nodiscard]] bool is_list() const { return field_.length_bytes != 0; }
  [[nodiscard]] bool is_single() const { return field_.count == 0 && !is_list(); }

  [[nodiscard]] std::size_t length() const {
    std::uint64_t used = is_list() ? 0 : std::max<std::size_t>(field_.count, 1);
    std::memcpy(&used, base_ + field_.length_offset, field_.length_bytes);
    if (is_list() && used > field_.count) refuse(cat("has ", used, " elements, and room for ", field_.count));
    return static_cast<std::size_t>(used);
  }
  void set_length(std::uint64_t used) const {
    std::memcpy(base_ + field_.length_offset, &used, field_.length_bytes);
  }

  [[nodiscard]] std::uint8_t* element(std::size_t index) const {
    std::uint8_t* first = base_ + field_.offset;
    if ((field_.flags & STEPLOG_POINTER) != 0) first = load_bytes<std::uint8_t*>(first);
    if (first == nullptr) refuse("is NULL");
    return first + index * field_.bytes;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(Errc::invalid_argument, cat("the field '", field_.name, "' ", problem));
  }

  const steplog_field& field_;
  std::uint8_t* base_;
};

template <class Visit>
void each_member(const steplog_field* table, void* base, std::size_t depth, const Visit& visit) {
  if (depth > max_nesting)
    throw Error(Errc::limit, cat("fields nest more than ", max_nesting, " levels deep"));
  for (; table->struct_size != 0; table = reinterpret_cast<const steplog_field*>(
                                      reinterpret_cast<const char*>(table) + table->struct_size)) {
    visit(Member(table, static_cast<std::uint8_t*>(base)));
  }
}

// Found while recording, a mistake would only stop the recording. A table may lead back to itself.
void check_tables(const steplog_field* table, std::vector<const steplog_field*>& seen) {
  if (table == nullptr || std::find(seen.begin(), seen.end(), table) != seen.end()) return;
  seen.push_back(table);
  each_member(table, nullptr, 0, [&](const Member& member) { check_tables(member->members, seen); });
}

// Calls `use` with a pointer to the C++ type of a number.
template <class Use>
void as_number(std::uint32_t type, std::uint8_t* at, const Use& use) {
  const auto one_of = [&]<class... Numbers>(Numbers... /*samples*/) {
    ((static_cast<Tag>(type) == tag_of<Numbers>() ? use(reinterpret_cast<Numbers*>(at)) : void()), ...);
  };
  one_of(false, '\0', std::uint8_t{}, std::int8_t{}, std::uint16_t{}, std::int16_t{}, std::uint32_t{},
         std::int32_t{}, std::uint64_t{}, std::int64_t{}, 0.0F, 0.0);
}

template <class Archive>
void save_members(Archive& ar, const steplog_field* table, void* base, std::size_t depth);

template <class Archive>
void save_element(Archive& ar, const Member& member, std::uint8_t* at, std::size_t depth) {
  if (member->type == STEPLOG_STRUCT)
    return ar.on_structure([&] { save_members(ar, member->members, at, depth + 1); });
  if (member->type == STEPLOG_TEXT) return ar.on_text(text_of({at, std::find(at, at + member->bytes, 0)}));
  as_number(member->type, at, [&](const auto* number) { ar.on_number(*number); });
}

template <class Archive>
void save_member(Archive& ar, const Member& member, std::size_t depth) {
  ar.on_name(member->name);
  if (member.is_single()) return save_element(ar, member, member.element(0), depth);
  const std::size_t length = member.length();
  if (member->type <= STEPLOG_F64 && length != 0) {
    return as_number(member->type, member.element(0), [&](const auto* numbers) {
      member.is_list() ? ar.on_rows(numbers, length, Length::varying) : ar.on_array(numbers, length);
    });
  }
  ar.on_sequence(Tag::list, member.is_list() ? Length::varying : Length::fixed, length, [&] {
    for (std::size_t i = 0; i < length; ++i)
      ar.on_element([&] { save_element(ar, member, member.element(i), depth); });
  });
}

template <class Archive>
void save_members(Archive& ar, const steplog_field* table, void* base, std::size_t depth) {
  each_member(table, base, depth, [&](const Member& member) {
    const auto save = [&] { save_member(ar, member, depth); };
    (member->flags & STEPLOG_UNHASHED) != 0 ? ar.on_unhashed(save) : save();
  });
}

// Its destructor keeps the fast paths, which are for plain numbers, from being tried on it.
struct Saved {
  const steplog_value& value;

  ~Saved() {}  // NOLINT(*-use-equals-default)

  template <class Archive>
  void save(Archive& ar) const {
    if (value.fields != nullptr) save_members(ar, value.fields, value.data, 0);
    if (value.bytes != 0) ar(cereal::make_nvp("bytes", bytes_at(value.data, value.bytes)));
    if (value.checksum != nullptr) ar(cereal::make_nvp("checksum", value.checksum(value.data)));
    if (value.save == nullptr) return;
    ar.on_unhashed([&] {
      Buffer own;
      if (value.save(value.data, reinterpret_cast<steplog_writer*>(&own)) != 0) throw CannotSaveNow();
      ar(cereal::make_nvp("saved", text_of(own)));
    });
  }
};

void load_members(FieldSource& source, const Field& from, const steplog_field* table, void* base,
                  std::size_t depth);

void load_element(FieldSource& source, const Field& from, const Member& member, std::uint8_t* at,
                  std::size_t depth) {
  if (member->type == STEPLOG_STRUCT) return load_members(source, from, member->members, at, depth + 1);
  if (member->type == STEPLOG_TEXT) {
    const std::string text = source.text(from);
    if (text.size() >= member->bytes)
      source.fail(from, cat("there is room for ", counted(member->bytes - 1, "letter")));
    return void(std::memcpy(at, text.c_str(), text.size() + 1));
  }
  as_number(member->type, at, [&]<class T>(T* number) {
    if constexpr (std::is_floating_point_v<T>) {
      source.load_float(from, tag_of<T>(), number);
    } else {
      store_bytes(number, source.number<T>(from));
    }
  });
}

void load_members(FieldSource& source, const Field& from, const steplog_field* table, void* base,
                  std::size_t depth) {
  source.enter(from);
  each_member(table, base, depth, [&](const Member& member) {
    const std::optional<Field> field = source.take(member->name);
    if (!field) return;
    if (member.is_single()) return load_element(source, *field, member, member.element(0), depth);
    const Children elements =
        member.is_list() ? source.elements(*field) : source.elements(*field, member->count);
    if (elements.left() > member->count)
      source.fail(*field, cat("there is room for ", counted(member->count, "element")));
    member.set_length(elements.left());
    for (std::size_t i = 0; const Field& element : elements)
      load_element(source, element, member, member.element(i++), depth);
  });
  source.leave();
}

void load_value(void* object, Loader& /*loader*/, const Field& from, Fit fit, std::uint64_t budget) {
  const steplog_value& value = *static_cast<const steplog_value*>(object);
  FieldSource source;
  source.begin(from, fit, budget);
  if (value.load != nullptr) {
    const std::optional<Field> saved = from.member("saved");
    if (!saved) source.fail(from, "it was recorded with no save callback");
    const std::string bytes = source.text(*saved);
    if (value.load(value.data, bytes.data(), bytes.size()) != 0)
      throw Error(Errc::not_loadable, "the game's load has refused it");
    return;
  }
  if (value.checksum != nullptr)
    throw Error(Errc::not_loadable, "a checksum cannot be loaded without save and load callbacks");
  const std::array<steplog_field, 2> as_bytes{
      {{sizeof(steplog_field), "bytes", STEPLOG_U8, 0, nullptr, 0, 1, value.bytes, 0, 0, 0}, {}}};
  load_members(source, from, value.fields != nullptr ? value.fields : as_bytes.data(), value.data, 0);
}

void encode_value(const void* object, Encoder& encoder, Value& into, Encoder::Fields fields) {
  encoder.encode(Saved{*static_cast<const steplog_value*>(object)}, into, fields);
}

void zero_members(const steplog_field* table, void* base, std::size_t depth) {
  each_member(table, base, depth, [&](const Member& member) {
    member.set_length(0);
    for (std::size_t i = 0; i < member.length(); ++i) {
      member->type == STEPLOG_STRUCT ? zero_members(member->members, member.element(i), depth + 1)
                                     : void(std::memset(member.element(i), 0, member->bytes));
    }
  });
}

void zero_value(void* object) {
  const steplog_value& value = *static_cast<const steplog_value*>(object);
  value.fields != nullptr ? zero_members(value.fields, value.data, 0)
                          : void(std::memset(value.data, 0, value.bytes));
}

}  // namespace

Described::Described(const steplog_value* value) : value_(sized(value, "a steplog_value")) {
  const std::array forms{value_.fields != nullptr, value_.bytes != 0, value_.checksum != nullptr};
  if (std::count(forms.begin(), forms.end(), true) != 1)
    throw Error(Errc::invalid_argument, "a steplog_value needs just one of fields, bytes and checksum");
  if (value_.load != nullptr && value_.save == nullptr)
    throw Error(Errc::invalid_argument, "a steplog_value with load needs save");
  if (value_.checksum == nullptr) given(value_.data, "a steplog_value's data");
  std::vector<const steplog_field*> seen;
  check_tables(value_.fields, seen);
}

StateRef Described::state() const {
  const auto hash = [](const void* object, Buffer* sink) {
    return Hasher::hash(Saved{*static_cast<const steplog_value*>(object)}, Hasher::Mode::fast, sink);
  };
  return {&value_,
          hash,
          encode_value,
          value_.loadable != 0 || value_.load != nullptr ? load_value : nullptr,
          &typeid(steplog_value),
          false,
          value_.data,
          true};
}

StateRef Described::lasting_state() const {
  StateRef ref = state();
  ref.may_last = true;
  ref.is_still_there = [](const void* object) {
    const auto& self = *static_cast<const Described*>(object);
    return self.is_in_use(self.value_.data) && self.is_in_use(self.value_.fields);
  };
  return ref;
}

// C does not tell a temporary by its type. But a local of a function that has returned lies below the
// caller's frame, and the probe of `check` knows a block that was freed.
bool Described::is_in_use(const void* memory) const {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  thread_local const StackBounds stack = stack_bounds();
  if (stack.low != 0 && address >= stack.low && address < stack.high &&
      address < reinterpret_cast<std::uintptr_t>(caller_frame_))
    return false;
  static const auto is_freed =
      reinterpret_cast<int (*)(const void*)>(find_function("steplog_probe_is_freed"));
  return is_freed == nullptr || is_freed(memory) == 0;
}

InputRef Described::input() {
  if (value_.checksum != nullptr || value_.save != nullptr)
    throw Error(Errc::invalid_argument, "an input or a capture is fields or bytes, with no callbacks");
  static constexpr InputRef::Functions functions{
      encode_value,
      load_value,
      zero_value,
      nullptr,
      [](const void* /*object*/, Buffer* /*data*/) { return std::uint64_t{0}; },
      [](void* /*object*/, ByteSpan /*data*/) { return std::uint64_t{0}; }};
  return {&value_, &functions};
}

}  // namespace steplog::detail

using namespace steplog::detail;

steplog_status steplog_write(steplog_writer* writer, const void* bytes, size_t count) {
  return guarded([&] {
    reinterpret_cast<Buffer*>(given(writer, "the writer"))
        ->append(bytes_at(count != 0 ? given(bytes, "the bytes") : bytes, count));
  });
}

steplog_status steplog_hash_state(const steplog_value* state, uint64_t* hash) {
  return guarded([&] {
    const Described described(state);
    *given(hash, "the place for the hash") = described.state().hash(described.state().object, nullptr);
  });
}
