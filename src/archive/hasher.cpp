#include "steplog/detail/archive/hasher.hpp"

#include <algorithm>
#include <cereal/details/util.hpp>

#include "base/text.hpp"
#include "os/system.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

namespace {

// Arithmetic makes only the quiet NaN that has no payload, and the signaling NaN that marks unset numbers is
// positive.
template <class Bits>
bool has_strange_nan(const std::uint8_t* bytes, std::size_t count, Bits negative_quiet_nan) {
  for (std::size_t i = 0; i < count; ++i) {
    if (load_bytes<Bits>(bytes + i * sizeof(Bits)) > negative_quiet_nan) return true;
  }
  return false;
}

}  // namespace

bool is_array_of(Tag tag, const void* data, std::size_t size) {
  if (size % width_of(tag) != 0) return false;
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  if (tag == Tag::boolean)
    return std::all_of(bytes, bytes + size, [](std::uint8_t byte) { return byte <= 1; });
  if (tag == tag_of<float>()) return !has_strange_nan<std::uint32_t>(bytes, size / 4, 0xffc00000);
  return tag != tag_of<double>() || !has_strange_nan<std::uint64_t>(bytes, size / 8, 0xfff8000000000000);
}

void throw_unregistered(const std::type_info& type) {
  throw Error(Errc::misuse, cat("the polymorphic type ", cereal::util::demangle(type.name()),
                                " is not registered: write CEREAL_REGISTER_TYPE for it, after including "
                                "<steplog/steplog.hpp>"));
}

Hasher::Hasher(Mode mode, Buffer* sink)
    : mode_(mode), sink_(sink), stack_floor_(lowest_safe_stack_address()) {}

void Hasher::throw_too_deep() {
  throw Error(Errc::limit,
              "a value nests too deeply for the stack; serialize a long chain of pointers as a list, or "
              "with cereal::defer");
}

void Hasher::serializeDeferments() {
  deferments_.drain([](const std::function<void()>& walk) { walk(); });
}

void Hasher::feed(const void* bytes, std::size_t size) {
  constexpr std::size_t worth_copying = 1024;
  if (size == 0) return;
  if (size <= worth_copying) {
    std::memcpy(room_for(size), bytes, size);
  } else {
    flush();
    take(bytes, size);
  }
}

bool Hasher::feed_unless_nan(const void* rows, std::size_t count, const RowLayout& layout) {
  constexpr std::size_t worth_scanning = 512;
  const std::size_t size = count * layout.bytes;
  if (size < worth_scanning || !layout.scannable) return false;
  if (layout.bytes % 4 != 0 || layout.bytes > 4 * max_row_words) return false;
  const WordRows words{static_cast<const std::uint8_t*>(rows), count, layout.bytes / 4, layout.floats,
                       layout.double_halves};
  if (kernels().may_hold_nan(words)) return false;
  feed(rows, size);
  return true;
}

void Hasher::take(const void* bytes, std::size_t size) {
  if (sink_ != nullptr) return sink_->append(bytes_at(bytes, size));
  if (!std::exchange(streaming_, true)) kernels().hash_begin(stream_);
  kernels().hash_more(stream_, bytes, size);
}

void Hasher::flush() {
  if (used_ != 0) take(chunk_.data(), std::exchange(used_, 0));
}

std::uint64_t Hasher::digest() {
  if (!streaming_ && sink_ == nullptr) return xxh3(chunk_.data(), used_);
  flush();
  return streaming_ ? kernels().hash_end(stream_) : 0;
}

}  // namespace steplog::detail
