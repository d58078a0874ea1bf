#include "steplog/detail/base/bytes.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>

#include "steplog/error.hpp"

namespace steplog::detail {

Buffer::~Buffer() { std::free(data_); }

void Buffer::grow(std::size_t count) {
  constexpr std::size_t smallest = 64;
  if (count > std::numeric_limits<std::size_t>::max() - size_) throw std::bad_alloc();
  const std::size_t capacity = std::max({size_ + count, capacity_ + capacity_ / 2, smallest});
  void* grown = std::realloc(data_, capacity);
  if (grown == nullptr) throw std::bad_alloc();
  data_ = static_cast<std::uint8_t*>(grown);
  capacity_ = capacity;
}

void ByteReader::throw_short() { throw Error(Errc::damaged, "a length points past the end of the data"); }

}  // namespace steplog::detail
