#include "capi/described.hpp"

#include "capi/handles.hpp"
#include "capi/table_walk.hpp"
#include "session/current_state.hpp"
#include "visit/engine_base.hpp"

namespace steplog::detail {
namespace {

// The members of a steplog_value up to `load`.
constexpr std::size_t release_1_value_bytes = offsetof(steplog_value, visit);

}  // namespace

// The whole value is a structure: its fields, its bytes or its checksum, and then what its `save` gives.
struct Described::Walker {
  const Described& described;

  [[nodiscard]] const steplog_value& value() const { return described.value_; }
  [[nodiscard]] std::uint8_t* data() const { return static_cast<std::uint8_t*>(value().data); }

  static void visit(void* walker, Visitor& visitor) {
    const Described& self = static_cast<const Walker*>(walker)->described;
    GuardedEngine& engine = GuardedEngine::of(visitor);
    engine.context = self.cache_;
    self.value_.visit(self.value_.data, reinterpret_cast<steplog_visitor*>(&engine));
  }

  template <class Archive>
  void save(Archive& ar) {
    constexpr bool is_encoder = std::is_same_v<Archive, Encoder>;
    if constexpr (std::is_base_of_v<HashingSaver<Archive>, Archive>) {
      if (value().fields != nullptr) return save_struct(ar, described.tables_->root(), data());
    }
    ar.on_structure([&] {
      if (value().visit != nullptr) run_visit(ar, this, visit);
      if (value().bytes != 0) ar.named("bytes", bytes_at(data(), value().bytes));
      if (value().checksum != nullptr) ar.named("checksum", value().checksum(value().data));
      if constexpr (is_encoder) {
        if (value().fields != nullptr) save_members(ar, described.tables_->root(), data());
        if (value().save != nullptr) ar.on_unhashed([&] { save_own_format(ar); });
      }
    });
  }

  void save_own_format(Encoder& ar) const {
    Buffer own;
    if (value().save(value().data, reinterpret_cast<steplog_writer*>(&own)) != 0) throw CannotSaveNow();
    ar.named("saved", text_of(own));
  }

  void load(Loader& loader, const Field& from) {
    FieldSource& source = loader.source();
    if (value().load != nullptr) return load_own_format(source, from);
    if (value().checksum != nullptr)
      throw Error(Errc::not_loadable, "a checksum cannot be loaded without save and load callbacks");
    if (value().fields != nullptr) return load_struct(source, from, described.tables_->root(), data());
    source.enter(from);
    if (value().visit != nullptr) {
      run_visit(loader, this, visit);
    } else if (const std::optional<Field> bytes = source.take("bytes")) {
      load_numbers(source, *bytes, {Tag::u8, data(), value().bytes});
    }
    source.leave();
  }

  void load_own_format(const FieldSource& source, const Field& from) const {
    const std::optional<Field> saved = from.member("saved");
    if (!saved) source.fail(from, "it was recorded with no save callback");
    const std::string bytes = source.text(*saved);
    if (value().load(value().data, bytes.data(), bytes.size()) != 0)
      throw Error(Errc::not_loadable, "the game's load has refused it");
  }

  // Calls `function`, which is one for an ErasedValue, on the Described at `object`.
  template <auto function, class... Arguments>
  static auto call(const void* object, Arguments... arguments) {
    static constexpr ValueFunctions functions = functions_of_walker<Walker>();
    Walker walker{*static_cast<const Described*>(object)};
    ErasedValue value{&walker, &functions};
    return function(&value, arguments...);
  }
  template <auto function>
  static void call_load(void* object, Loader& loader, const Field& from, Fit fit, std::uint64_t budget) {
    call<function, Loader&, const Field&>(object, loader, from, fit, budget);
  }
};

steplog_value whole_value(const steplog_value* theirs) {
  if (given(theirs, "a steplog_value")->struct_size != release_1_value_bytes)
    return sized(theirs, "a steplog_value");
  steplog_value value{};
  std::memcpy(&value, theirs, release_1_value_bytes);
  value.struct_size = sizeof value;
  return value;
}

Described::Described(const steplog_value* value, TableCache& cache)
    : value_(whole_value(value)), cache_(&cache) {
  const std::array forms{value_.fields != nullptr, value_.bytes != 0, value_.checksum != nullptr,
                         value_.visit != nullptr};
  if (std::count(forms.begin(), forms.end(), true) != 1)
    throw Error(Errc::invalid_argument,
                "a steplog_value needs just one of fields, bytes, checksum and visit");
  if (value_.load != nullptr && value_.save == nullptr)
    throw Error(Errc::invalid_argument, "a steplog_value with load needs save");
  if (value_.checksum == nullptr && value_.visit == nullptr) given(value_.data, "a steplog_value's data");
  // Found while recording, a mistake in a table would only stop the recording.
  if (value_.fields != nullptr) tables_ = cache.get(value_.fields);
}

StateRef Described::state() const {
  static constexpr StateFunctions functions{
      Walker::call<hash_typed<ErasedValue>, HashStream&, Buffer*>,
      Walker::call<hash_typed_fields<ErasedValue>, HashStream&, Place&>,
      Walker::call<encode_state<ErasedValue>, Encoder&, Value&, Fields>};
  const bool is_loadable = value_.loadable != 0 || value_.load != nullptr;
  return {this,
          &functions,
          is_loadable ? Walker::call_load<load_state<ErasedValue>> : nullptr,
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
  if (value_.checksum != nullptr || value_.save != nullptr || value_.visit != nullptr)
    throw Error(Errc::invalid_argument, "an input or a capture is fields or bytes, with no callbacks");
  constexpr auto zero = [](void* object) {
    const auto& self = *static_cast<const Described*>(object);
    auto* data = static_cast<std::uint8_t*>(self.value_.data);
    self.tables_ ? zero_struct(self.tables_->root(), data) : void(std::memset(data, 0, self.value_.bytes));
  };
  static constexpr InputRef::Functions functions{
      {Walker::call<encode_input<ErasedValue>, Encoder&, Value&, Fields>,
       Walker::call_load<load_input<ErasedValue>>,
       [](const void* /*object*/, Buffer* /*data*/) { return std::uint64_t{0}; },
       [](void* /*object*/, ByteSpan /*data*/) { return std::uint64_t{0}; }},
      zero,
      nullptr};
  return {this, &functions};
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
    TableCache cache;
    const Described described(state, cache);
    HashStream stream;
    *given(hash, "the place for the hash") = described.state().functions->hash(&described, stream, nullptr);
  });
}
