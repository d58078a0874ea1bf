#include "steplog/detail/base/bytes.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <new>

#include "steplog/detail/base/kernels.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

struct Buffer::Shared {
  Buffer bytes;
  std::uint64_t digest = 0;
};

Buffer::~Buffer() {
  if (!shared_) std::free(data_);
}

std::uint64_t Buffer::digest() const { return shared_ ? shared_->digest : xxh3(data_, size_); }

void Buffer::share_if_large() {
  constexpr std::size_t largest_copied = 4096;
  if (shared_ || size_ <= largest_copied) return;
  auto shared = std::make_shared<Shared>();
  shared->digest = digest();
  shared->bytes.swap(*this);
  share(std::move(shared));
}

void Buffer::share(std::shared_ptr<Shared> bytes) {
  if (!shared_) std::free(data_);
  shared_ = std::move(bytes);
  data_ = shared_->bytes.data_;
  size_ = capacity_ = shared_->bytes.size_;
}

void Buffer::stop_sharing(std::size_t kept) { *this = Buffer(span().first(kept)); }

void Buffer::grow(std::size_t count) {
  if (shared_) stop_sharing(size_);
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
