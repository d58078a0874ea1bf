#pragma once

#include <benchmark/benchmark.h>

#include <msgpack.hpp>
#include <steplog/steplog.hpp>

// Each state has a `write` function of its own, as a studio would write it. These are what it writes to.
namespace bench {

/// A careful hand-written hash, which knows nothing of fields. Small things are copied to a buffer, large
/// arrays are hashed where they lie, and the entries of a hash map are summed and not sorted.
class HandHash {
 public:
  template <class State>
  std::uint64_t operator()(const State& state) {
    rewind();
    state.write(*this);
    return hash_since(buffer_.data());
  }

  template <class... Plain>
  void put(const Plain&... values) {
    std::uint8_t* to = room_for((sizeof values + ...));
    ((std::memcpy(to, &values, sizeof values), to += sizeof values), ...);
  }
  template <class Array>
  void array(const Array& items) {
    const std::size_t size = items.size() * sizeof items[0];
    if (size >= 4096) return put(steplog::detail::xxh3(items.data(), size));
    put(static_cast<std::uint32_t>(items.size()));
    if (size != 0) std::memcpy(room_for(size), items.data(), size);
  }
  template <class Map, class WriteEntry>
  void hash_map(const Map& map, const WriteEntry& write_entry) {
    std::uint64_t sum = 0;
    for (std::uint8_t* const start = at_; const auto& [key, value] : map) {
      write_entry(key, value);
      sum += hash_since(start);
      at_ = start;
    }
    put(sum);
  }

 protected:
  void rewind() { at_ = buffer_.data(); }

 private:
  std::uint8_t* room_for(std::size_t size) {
    if (size > static_cast<std::size_t>(buffer_.data() + buffer_.size() - at_)) std::abort();
    return std::exchange(at_, at_ + size);
  }
  [[nodiscard]] std::uint64_t hash_since(const std::uint8_t* start) const {
    return steplog::detail::xxh3(start, static_cast<std::size_t>(at_ - start));
  }

  std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(std::size_t{2} << 20U);
  std::uint8_t* at_ = nullptr;
};

/// Reads a state into the cache. It is a type of its own so that it runs other code than HandHash does, and
/// does not teach the CPU that contender's branches.
struct Warmer : HandHash {
  template <class State>
  void operator()(const State& state) {
    rewind();
    state.write(*this);
    benchmark::ClobberMemory();
  }
};

/// MessagePack, at its fastest: into a buffer that is kept, with no names, and with plain structs and arrays
/// as bytes.
class MessagePackHash {
 public:
  template <class State>
  std::uint64_t operator()(const State& state) {
    buffer_.clear();
    state.write(*this);
    return steplog::detail::xxh3(buffer_.data(), buffer_.size());
  }

  template <class... Plain>
  void put(const Plain&... values) {
    (put_one(values), ...);
  }
  template <class Array>
  void array(const Array& items) {
    put_bytes(items.data(), items.size() * sizeof items[0]);
  }
  template <class Map, class WriteEntry>
  void hash_map(const Map& map, const WriteEntry& write_entry) {
    packer_.pack_map(static_cast<std::uint32_t>(map.size()));
    for (const auto& [key, value] : map) write_entry(key, value);
  }

 private:
  template <class Plain>
  void put_one(const Plain& value) {
    if constexpr (std::is_arithmetic_v<Plain>) {
      packer_.pack(value);
    } else {
      put_bytes(&value, sizeof value);
    }
  }
  void put_bytes(const void* bytes, std::size_t size) {
    packer_.pack_bin(static_cast<std::uint32_t>(size));
    if (size != 0) packer_.pack_bin_body(static_cast<const char*>(bytes), static_cast<std::uint32_t>(size));
  }

  msgpack::sbuffer buffer_;
  msgpack::packer<msgpack::sbuffer> packer_{buffer_};
};

/// The states have Cereal functions, so that Cereal's own archive can be measured on them too.
#define BENCH_FIELDS(...)       \
  template <class Archive>      \
  void serialize(Archive& ar) { \
    ar(__VA_ARGS__);            \
  }

struct Vec2 {
  float x = 0, y = 0;
  BENCH_FIELDS(CEREAL_NVP(x), CEREAL_NVP(y))
};

struct Vec3 {
  float x = 0, y = 0, z = 0;
  BENCH_FIELDS(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(z))
};

}  // namespace bench
