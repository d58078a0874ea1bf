#include "steplog/detail/archive/hash/hash_stream.hpp"

#include <algorithm>

#include "os/system.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

template <class Bits>
void fold_nan_at(std::uint8_t* at) {
  store_bytes(at, fold_nan(load_bytes<Bits>(at)));
}

void fold_nans(std::uint8_t* rows, std::size_t count, const RowLayout& layout) {
  for (std::size_t word = 0; word < layout.bytes / 4; ++word) {
    const bool is_float = (layout.floats >> word & 1U) != 0;
    if (!is_float && (layout.double_halves >> word & 1U) == 0) continue;
    for (std::uint8_t* at = rows + 4 * word; at < rows + count * layout.bytes; at += layout.bytes)
      is_float ? fold_nan_at<std::uint32_t>(at) : fold_nan_at<std::uint64_t>(at - 4);
  }
}

}  // namespace

void throw_stack_too_small() {
  throw Error(Errc::limit,
              "a value nests too deeply for the stack; serialize a long chain of pointers as a list, or "
              "with cereal::defer");
}

[[gnu::hot]] std::uint8_t* HashStream::begin(const Root& root, Mode mode, Buffer* sink) {
  memory.begin(root);
  shared_depth = 0;
  mode_ = mode;
  sink_ = sink;
  stack_floor_ = lowest_safe_stack_address();
  streaming_ = false;
  return chunk_.data();
}

[[gnu::hot]] std::uint64_t HashStream::end(std::uint8_t* at) {
  memory.shared_objects.clear();  // It keeps the game's objects alive.
  if (!streaming_ && sink_ == nullptr)
    return xxh3(chunk_.data(), static_cast<std::size_t>(at - chunk_.data()));
  flush(at);
  return streaming_ ? kernels().hash_end(stream_) : 0;
}

void HashStream::check_stack() const {
  if (reinterpret_cast<std::uintptr_t>(STEPLOG_FRAME_ADDRESS()) < stack_floor_) throw_stack_too_small();
}

void HashStream::take(const void* bytes, std::size_t size) {
  if (sink_ != nullptr) return sink_->append(bytes_at(bytes, size));
  if (!std::exchange(streaming_, true)) kernels().hash_begin(stream_);
  kernels().hash_more(stream_, bytes, size);
}

std::uint8_t* HashStream::flush(std::uint8_t* at) {
  if (at != chunk_.data()) take(chunk_.data(), static_cast<std::size_t>(at - chunk_.data()));
  return chunk_.data();
}

std::uint8_t* HashStream::add_bytes(std::uint8_t* at, const void* bytes, std::size_t size) {
  if (constexpr std::size_t worth_copying = 1024; size > worth_copying) {
    at = flush(at);
    take(bytes, size);
    return at;
  }
  at = make_room_for(at, size);
  if (size != 0) std::memcpy(at, bytes, size);
  return at + size;
}

std::uint8_t* HashStream::add_text(std::uint8_t* at, const char* text, std::size_t size) {
  at = make_room(at);
  store_bytes(at, std::uint64_t{size});
  at += sizeof(std::uint64_t);
  if (size == 0 || size > slack_bytes - sizeof(std::uint64_t)) return add_bytes(at, text, size);
  return static_cast<std::uint8_t*>(std::memcpy(at, text, size)) + size;
}

// The fingerprint of integers is a second XXH3. The two go through each chunk while it is in the cache.
std::uint8_t* HashStream::add_integers(std::uint8_t* at, ByteSpan bytes, Place& element,
                                       std::uint32_t position) {
  at = flush(at);
  HashState own;
  kernels().hash_begin(own);
  for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
    const std::size_t size = std::min(chunk_bytes, bytes.size() - done);
    take(bytes.data() + done, size);
    kernels().hash_more(own, bytes.data() + done, size);
  }
  add_word(element, position, static_cast<std::uint32_t>(kernels().hash_end(own)));
  return at;
}

std::uint8_t* HashStream::add_numbers(std::uint8_t* at, Tag tag, const void* numbers, std::size_t count,
                                      Place* element, std::uint32_t position) {
  const std::size_t width = width_of(tag);
  if (element != nullptr && !is_float(tag) && count * width > chunk_bytes)
    return add_integers(at, bytes_at(numbers, count * width), *element, position);
  if (element != nullptr) add_number_array(*element, position, tag, numbers, count);
  if (!is_float(tag)) return add_bytes(at, numbers, count * width);
  return add_rows(
      at, numbers, count,
      {.bytes = width, .floats = tag == Tag::f32 ? 1U : 0U, .double_halves = tag == Tag::f64 ? 2U : 0U});
}

std::uint8_t* HashStream::add_rows(std::uint8_t* at, const void* rows, std::size_t count,
                                   const RowLayout& layout, RowPlan* plan, std::uint32_t position) {
  const bool has_floats = (layout.floats | layout.double_halves) != 0;
  if (!has_floats && plan == nullptr) return add_bytes(at, rows, count * layout.bytes);
  const std::size_t chunk_rows =
      count * layout.bytes <= chunk_bytes ? count : std::max<std::size_t>(chunk_bytes / layout.bytes, 1);
  for (std::size_t first = 0; first < count; first += chunk_rows) {
    const std::size_t length = std::min(chunk_rows, count - first);
    const std::size_t size = length * layout.bytes;
    const std::uint8_t* some = static_cast<const std::uint8_t*>(rows) + first * layout.bytes;
    constexpr std::size_t worth_scanning = 128;
    if (has_floats &&
        (size < worth_scanning || !takes_fast_paths() ||
         kernels().may_hold_nan({some, length, layout.bytes / 4, layout.floats, layout.double_halves}))) {
      at = make_room_for(at, size);
      std::memcpy(at, some, size);
      fold_nans(at, length, layout);
      some = at;
      at += size;
    } else {
      at = add_bytes(at, some, size);
    }
    if (plan != nullptr)
      plan->add(some, length, position + static_cast<std::uint32_t>(first) * key_stride, false);
  }
  return at;
}

}  // namespace steplog::detail
