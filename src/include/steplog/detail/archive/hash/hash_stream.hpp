#pragma once

#include "steplog/detail/archive/hash/rows.hpp"
#include "steplog/detail/archive/walk_memory.hpp"

namespace steplog::detail {

/// Collects the bytes that a walk writes, and feeds them to XXH3 a chunk at a time.
///
/// The walk keeps its own pointer into the chunk, in a register. It passes that to each call here as `at`,
/// and goes on with the one that is returned.
class HashStream {
 public:
  /// `plain` takes no fast path, and is what they are tested against. `rank` is for `rank_of`.
  enum class Mode { fast, plain, rank };

  /// Small enough to stay in the first-level cache between being written and being hashed.
  static constexpr std::size_t chunk_bytes = 16 * std::size_t{1024};
  /// What may be written after a `make_room`.
  static constexpr std::size_t slack_bytes = 512;

  // It leaves the chunk unset, which `= default` would not always do.
  HashStream() {}  // NOLINT(*-use-equals-default)
  HashStream(const HashStream&) = delete;
  HashStream& operator=(const HashStream&) = delete;

  /// With a `sink`, the bytes are appended there and `end` gives 0.
  std::uint8_t* begin(const Root& root, Mode mode = Mode::fast, Buffer* sink = nullptr);
  std::uint64_t end(std::uint8_t* at);

  [[nodiscard]] bool takes_fast_paths() const { return mode_ != Mode::plain; }
  /// A shared object may lead back to the container being ranked, which would then be ranked for ever.
  [[nodiscard]] bool walks_unordered() const { return mode_ != Mode::rank || shared_depth == 0; }

  [[nodiscard]] STEPLOG_INLINE bool has_room(const std::uint8_t* at) const {
    return at <= chunk_.data() + chunk_bytes;
  }
  STEPLOG_INLINE std::uint8_t* make_room(std::uint8_t* at) {
    if (!has_room(at)) [[unlikely]]
      return flush(at);
    return at;
  }
  /// After this, no `make_room` flushes until more than `size` bytes are written. That is at most a chunk.
  std::uint8_t* make_room_for(std::uint8_t* at, std::size_t size) {
    return at + size > chunk_.data() + chunk_bytes ? flush(at) : at;
  }

  std::uint8_t* add_bytes(std::uint8_t* at, const void* bytes, std::size_t size);
  /// Adds the size too.
  std::uint8_t* add_text(std::uint8_t* at, const char* text, std::size_t size);
  /// If `element` is given, it is the place of the numbers, which then count towards it.
  std::uint8_t* add_numbers(std::uint8_t* at, Tag tag, const void* numbers, std::size_t count,
                            Place* element = nullptr, std::uint32_t position = 0);
  /// Adds rows that are packed and scannable. If `plan` is given, it takes their fingerprints.
  std::uint8_t* add_rows(std::uint8_t* at, const void* rows, std::size_t count, const RowLayout& layout,
                         RowPlan* plan = nullptr, std::uint32_t position = 0);

  /// Throws `Errc::limit` if the stack is about to overflow.
  void check_stack() const;
  STEPLOG_INLINE void check_stack(const void* frame) const {
    if (reinterpret_cast<std::uintptr_t>(frame) < stack_floor_) [[unlikely]]
      check_stack();
  }

  WalkMemory memory;
  unsigned shared_depth = 0;

 private:
  std::uint8_t* flush(std::uint8_t* at);
  void take(const void* bytes, std::size_t size);
  std::uint8_t* add_integers(std::uint8_t* at, ByteSpan bytes, Place& element, std::uint32_t position);

  Mode mode_ = Mode::fast;
  Buffer* sink_ = nullptr;
  std::uintptr_t stack_floor_ = 0;
  bool streaming_ = false;
  HashState stream_;
  alignas(64) std::array<std::uint8_t, chunk_bytes + slack_bytes> chunk_;
};

/// Throws `Errc::limit` for a value that nests so deeply that the stack would overflow.
[[noreturn]] void throw_stack_too_small();

}  // namespace steplog::detail
