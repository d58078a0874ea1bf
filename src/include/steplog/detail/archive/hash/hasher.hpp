#pragma once

#include "steplog/detail/archive/hash/hash_stream.hpp"

namespace steplog::detail {

/// The code that walks such a row is short.
template <class T>
concept IsSmallRow = MayBeRow<T> && sizeof(T) <= 16;

/// Whether a list is walked where it is met, since a call would cost as much.
template <class T>
constexpr bool is_short_list(std::size_t count) {
  return count < (IsSmallRow<T> ? 16 : 1);
}

/// What the two archives that hash have in common: they write a value's canonical bytes to a HashStream.
/// docs/format.md defines those bytes. Names, versions and nesting are not among them, so that a refactoring
/// keeps its recordings.
///
/// Such an archive is only a few words. Each loop over elements runs apart, in a function that has its own
/// copy and into which all else is inlined. The compiler can then keep those words in registers, and work out
/// the two counters below while it compiles.
template <class Derived>
class HashingSaver : public Saver<Derived> {
 public:
  static constexpr bool inlines_calls = true;

  HashingSaver(HashStream& stream, std::uint8_t* at) : stream_(&stream), at_(at) {}

  [[nodiscard]] std::uint8_t* at() const { return at_; }
  [[nodiscard]] HashStream& stream() const { return *stream_; }
  /// Goes on at `at`, after someone else has written to the stream.
  STEPLOG_INLINE void resume(std::uint8_t* at) {
    at_ = at;
    room_ = 0;
  }

  /// Calls `job(archive, object)` with a new archive, which is made from the other arguments.
  template <auto job, bool may_recurse, class... Cursor>
  STEPLOG_NOINLINE STEPLOG_FLATTEN static std::uint8_t* run_apart(HashStream& stream, std::uint8_t* at,
                                                                  const void* object, Cursor... cursor) {
    if constexpr (may_recurse) stream.check_stack(STEPLOG_FRAME_ADDRESS());
    Derived ar(stream, at, cursor...);
    job(ar, object);
    return ar.at();
  }

  // To name a polymorphic base, a `serialize` runs Cereal's code that registers it. That code is large, and
  // takes seconds to compile wherever it is flattened. So such a function is called and not flattened, and
  // what is flattened instead is its `ar(...)`.
  template <auto job, class... Cursor>
  static std::uint8_t* run_apart_unflattened(HashStream& stream, std::uint8_t* at, const void* object,
                                             Cursor... cursor) {
    stream.check_stack(STEPLOG_FRAME_ADDRESS());
    Derived ar(stream, at, cursor...);
    job(ar, object);
    return ar.at();
  }
  template <auto job>
  STEPLOG_INLINE void without_flattening(const void* object) {
    Derived copy = this->self().copy();
    run_as_it_is<job>(copy, object);
    this->self().take_back(copy);
  }
  /// Calls `job` in a function of its own, and goes on from where that has come.
  template <auto job>
  STEPLOG_INLINE void call_alone(const void* object) {
    Derived copy = this->self().copy();
    run_flattened<job>(copy, object);
    this->self().take_back(copy);
  }
  template <class... Members>
  STEPLOG_INLINE Derived& operator()(Members&&... members) {
    (this->member(members), ...);
    return this->self();
  }
  template <class... Members>
  requires(IsPolymorphicBase<std::remove_cvref_t<Members>> || ...) STEPLOG_FLATTEN STEPLOG_INLINE Derived&
  operator()(Members&&... members) {
    Derived copy = this->self().copy();
    (copy.member(members), ...);
    this->self().take_back(copy);
    return this->self();
  }

  WalkMemory& memory() { return stream_->memory; }
  [[nodiscard]] bool walks_unordered() const { return stream_->walks_unordered(); }

  template <class T, class Walk>
  STEPLOG_INLINE void on_members(const T& /*item*/, const Walk& walk) {
    // A `serialize` that follows a raw pointer may nest without ever running apart.
    constexpr unsigned unchecked_levels = 8;
    if (++depth_ > unchecked_levels) stream_->check_stack();
    walk();
    --depth_;
  }
  template <class Walk>
  STEPLOG_INLINE void on_shared(const Walk& walk) {
    ++stream_->shared_depth;
    walk();
    --stream_->shared_depth;
  }
  STEPLOG_INLINE void on_present() { put(std::uint8_t{1}); }
  STEPLOG_INLINE void on_hashed_byte(std::uint8_t byte) { put(byte); }
  STEPLOG_INLINE void on_count(std::size_t count) { put(std::uint64_t{count}); }
  STEPLOG_INLINE void on_reference(const void* pointer, TargetKey type) {
    const void* target = load_bytes<const void*>(pointer);
    this->self().on_number(target == nullptr ? null_identity : memory().targets.identity_of(target, type));
  }

  // The short paths of a visitor, which may be taken only while `has_open_items` is false.

  /// Writes a named number and returns true, unless that would need a call.
  template <class Bits>
  STEPLOG_INLINE bool try_named_number(const char* /*name*/, Bits bits) {
    if (room_ < sizeof bits) return false;
    put(bits);
    return true;
  }

  /// Does the same for the name alone.
  static bool try_name(const char* /*name*/) { return true; }
  /// Does the same for the start of an element that is not the first. If `is_marked`, a byte of 1 comes
  /// first.
  template <class List>
  STEPLOG_INLINE bool try_element(List& /*list*/, bool is_marked) {
    if (!stream_->has_room(at_)) return false;
    room_ = HashStream::slack_bytes;
    if (is_marked) put(std::uint8_t{1});
    return true;
  }
  static void end_plain_structure(const Nothing& /*structure*/) {}
  static bool has_open_items() { return false; }

  /// Writes to the hash alone.
  template <class Bits>
  STEPLOG_INLINE void put(Bits bits) {
    store_bytes(room_for(sizeof bits), bits);
  }

  /// Does the same for the first `count` bytes of `bytes`.
  template <std::size_t size>
  STEPLOG_INLINE void put_front(const std::array<std::uint8_t, size>& bytes, std::size_t count) {
    store_bytes(room_for(size), bytes);
    at_ -= size - count;
    room_ += size - count;
  }
  /// Does the same for a text and its size. It makes no call if the text is short.
  STEPLOG_INLINE void put_short_text(std::string_view text) {
    if (text.size() > max_inline_bytes) return put_text(text);
    put(std::uint64_t{text.size()});
    std::memcpy(room_for(text.size()), text.data(), text.size());
  }

 protected:
  /// What is longer than this goes through the stream.
  static constexpr std::size_t max_inline_bytes = 64;

  STEPLOG_INLINE void make_room() {
    at_ = stream_->make_room(at_);
    room_ = HashStream::slack_bytes;
  }
  STEPLOG_INLINE std::uint8_t* room_for(std::size_t size) {
    if (room_ < size) make_room();
    room_ -= size;
    at_ += size;
    return at_ - size;
  }
  STEPLOG_INLINE void put_text(std::string_view text) {
    resume(stream_->add_text(at_, text.data(), text.size()));
  }
  STEPLOG_INLINE void put_derived(std::string_view name) {
    put(std::uint8_t{3});
    put_short_text(name);
  }

 private:
  template <auto job>
  STEPLOG_NOINLINE static void run_as_it_is(Derived& ar, const void* object) {
    ar.stream().check_stack(STEPLOG_FRAME_ADDRESS());
    job(ar, object);
  }

  template <auto job>
  STEPLOG_NOINLINE STEPLOG_FLATTEN static void run_flattened(Derived& ar, const void* object) {
    ar.stream().check_stack(STEPLOG_FRAME_ADDRESS());
    Derived copy = ar.copy();
    job(copy, object);
    ar.take_back(copy);
  }

  HashStream* stream_;
  std::uint8_t* at_;
  /// How many bytes are known to fit.
  std::size_t room_ = 0;
  unsigned depth_ = 0;
};

/// The archive that takes the hash alone.
class Hasher : public HashingSaver<Hasher> {
 public:
  using Mode = HashStream::Mode;
  using HashingSaver::HashingSaver;

  /// Throws `Errc::limit` if `item` nests so deeply that the stack would overflow.
  template <class T>
  static std::uint64_t hash(const T& item, HashStream& stream, const Root& root, Mode mode = Mode::fast,
                            Buffer* sink = nullptr) {
    Hasher hasher(stream, stream.begin(root, mode, sink));
    hasher.value(item);
    return hasher.finish();
  }
  std::uint64_t finish();

  [[nodiscard]] STEPLOG_INLINE Hasher copy() const { return {stream(), at()}; }
  STEPLOG_INLINE void take_back(const Hasher& copy) { resume(copy.at()); }

  using Apart = std::uint8_t* (*)(HashStream& stream, std::uint8_t* at, const void* object);
  STEPLOG_INLINE void call_apart(Apart function, const void* object) {
    resume(function(stream(), at(), object));
  }

  template <class T>
  STEPLOG_INLINE void on_number(const T& number) {
    put(canonical_bits(number));
  }
  STEPLOG_INLINE void on_size_tag(std::uint64_t size) { put(size); }
  STEPLOG_INLINE void on_text(std::string_view text) { put_text(text); }
  template <class T>
  STEPLOG_INLINE void on_array(const T* numbers, std::size_t count) {
    if (count * sizeof(T) > max_inline_bytes) return on_number_array(tag_of<T>(), numbers, count);
    for (std::size_t i = 0; i < count; ++i) on_number(numbers[i]);
  }
  STEPLOG_INLINE void on_number_array(Tag tag, const void* numbers, std::size_t count) {
    resume(stream().add_numbers(at(), tag, numbers, count));
  }
  STEPLOG_INLINE void on_number_list(Tag tag, const void* numbers, std::size_t count) {
    if (count != 0) on_number_array(tag, numbers, count);
  }

  STEPLOG_INLINE void begin_element(Nothing& /*list*/) { make_room(); }
  STEPLOG_INLINE void end_list(const Nothing& /*list*/, std::size_t /*count*/) { resume(at()); }

  template <class T>
  STEPLOG_INLINE void on_rows(const T* rows, std::size_t count) {
    if constexpr (PlainNumber<T>) {
      on_number_list(tag_of_plain<T>(), rows, count);
    } else if (is_short_list<T>(count)) {
      if constexpr (IsSmallRow<T>) each_row(std::span(rows, count));
    } else {
      const std::span<const T> all(rows, count);
      apart<&Hasher::walk_rows<T>, !MayBeRow<T>>(&all);
    }
  }

  STEPLOG_INLINE void on_null() { put(std::uint8_t{0}); }
  STEPLOG_INLINE void on_same_as(std::uint32_t number) {
    put(std::uint8_t{2});
    put(number);
  }
  STEPLOG_INLINE Nothing begin_derived(const char* name) {
    put_derived(name);
    return {};
  }
  STEPLOG_INLINE Nothing begin_alternative(std::uint32_t index, std::string_view /*label*/) {
    put(index);
    return {};
  }
  void serializeDeferments();

  /// Walks `*object`, which is a span of T. If they are flat and not packed, it only writes to the chunk.
  template <class T>
  static void walk_rows(Hasher& ar, const void* object) {
    const auto rows = *static_cast<const std::span<const T>*>(object);
    if constexpr (MayBeRow<T>) {
      if (rows.size_bytes() >= min_bulk_bytes && ar.stream().takes_fast_paths()) {
        const RowLayout layout = inspect_rows(rows.data(), rows.size());
        if (layout.is_bulk()) {
          const RowLayout copy = layout;  // The layout itself stays known to the compiler.
          return ar.resume(ar.stream().add_rows(ar.at(), rows.data(), rows.size(), copy));
        }
      }
    }
    ar.each_row(rows);
  }
  /// Walks `*object`, which is a SortedEntries.
  template <class Entries>
  static void walk_entries(Hasher& ar, const void* object) {
    ar.each_row(Entries(*static_cast<const Entries*>(object)), Tag::map);
  }
  template <class Entries>
  STEPLOG_INLINE void on_entries(const Entries& entries) {
    apart<&Hasher::walk_entries<Entries>, !Entries::may_be_rows>(&entries);
  }

  /// Fewer bytes of rows are written one by one faster than they are scanned for NaNs.
  static constexpr std::size_t min_bulk_bytes = 512;
};

std::uint64_t rank_by_hash(const void* item, void (*walk)(Hasher& ar, const void* item));

template <class T>
std::uint64_t rank_of(const T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return rank_of_integer(value);
  } else if constexpr (kind_of<T, Hasher>() == Kind::text) {
    return xxh3(value.data(), value.size());
  } else {
    if constexpr (constexpr std::size_t small_bytes = 512; MayBeRow<T> && sizeof(T) <= small_bytes) {
      std::array<std::uint8_t, small_bytes> bytes;
      if (const std::size_t size = write_if_flat(value, bytes)) return xxh3(bytes.data(), size);
    }
    return rank_by_hash(std::addressof(value),
                        [](Hasher& ar, const void* item) { ar.value(*static_cast<const T*>(item)); });
  }
}

}  // namespace steplog::detail
