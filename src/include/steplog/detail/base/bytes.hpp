#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace steplog::detail {

static_assert(std::endian::native == std::endian::little, "steplog needs a little-endian CPU");

using ByteSpan = std::span<const std::uint8_t>;

template <class T>
T load_bytes(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store_bytes(void* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

inline ByteSpan bytes_at(const void* data, std::size_t size) {
  return {static_cast<const std::uint8_t*>(data), size};
}
inline ByteSpan bytes_of(std::string_view text) { return bytes_at(text.data(), text.size()); }
inline std::string_view text_of(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline bool same_bytes(ByteSpan a, ByteSpan b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

/// A growable array of bytes. Unlike a vector, it does not zero bytes that are about to be overwritten. That
/// cost would be noticeable, because a whole state is encoded on every step.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(ByteSpan bytes) { append(bytes); }
  Buffer(const Buffer& other) { *this = other; }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(const Buffer& other) {
    if (this != &other) other.shared_ ? share(other.shared_) : assign(other);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  [[nodiscard]] std::uint8_t* data() { return data_; }
  [[nodiscard]] const std::uint8_t* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] ByteSpan span() const { return {data_, size_}; }
  operator ByteSpan() const { return span(); }  // NOLINT(google-explicit-constructor)

  void clear() { truncate(0); }
  void truncate(std::size_t size) {
    if (shared_) stop_sharing(size);
    size_ = size;
  }

  /// If the buffer is large, lets its copies share its bytes until one of them is changed, so that copying
  /// and comparing it take no time. A log gives one input for many steps, however large that input is. Do not
  /// write through `data` after this.
  void share_if_large();
  /// Returns the XXH3 of the bytes.
  [[nodiscard]] std::uint64_t digest() const;

  /// Adds `count` bytes, which the caller must fill, and returns the first.
  std::uint8_t* extend(std::size_t count) {
    if (count > capacity_ - size_) grow(count);
    size_ += count;
    return data_ + (size_ - count);
  }
  void append(ByteSpan bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void assign(ByteSpan bytes) {
    clear();
    append(bytes);
  }
  template <class T>
  void put(T value) {
    store_bytes(extend(sizeof value), value);
  }
  /// A 32-bit length, then the bytes.
  void put_sized(ByteSpan bytes) {
    put(static_cast<std::uint32_t>(bytes.size()));
    append(bytes);
  }
  void put_text(std::string_view text) { put_sized(bytes_of(text)); }

  friend bool operator==(const Buffer& a, const Buffer& b) {
    return a.shared_ && b.shared_ ? a.size_ == b.size_ && a.digest() == b.digest() : same_bytes(a, b);
  }

 private:
  struct Shared;

  void share(std::shared_ptr<Shared> bytes);
  void stop_sharing(std::size_t kept);
  void grow(std::size_t count);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    shared_.swap(other.shared_);
  }

  std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  /// If this is set, it owns `data_`, and there is no room to spare.
  std::shared_ptr<Shared> shared_;
};

/// Reads untrusted bytes. Running past their end throws `Errc::damaged`.
class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : rest_(bytes) {}

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] ByteSpan rest() const { return rest_; }

  ByteSpan take(std::uint64_t count) {
    if (count > rest_.size()) throw_short();
    const ByteSpan taken = rest_.first(static_cast<std::size_t>(count));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  template <class T>
  T get() {
    return load_bytes<T>(take(sizeof(T)).data());
  }
  ByteSpan get_sized() { return take(get<std::uint32_t>()); }
  std::string_view get_text() { return text_of(get_sized()); }

 private:
  [[noreturn]] static void throw_short();

  ByteSpan rest_;
};

/// An input, a state or a captured value. `shape` names and types the fields and `data` holds them,
/// so it can be read without the game. The two are apart because the shape rarely changes.
struct Value {
  Buffer shape;
  Buffer data;

  [[nodiscard]] bool empty() const { return shape.empty(); }
  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{shape.size()} + data.size(); }
  void clear() {
    shape.clear();
    data.clear();
  }
  friend bool operator==(const Value&, const Value&) = default;
};

}  // namespace steplog::detail
