// What fresh heap holds, and which heap it comes from.

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "heap.hpp"
#include "probe.hpp"

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}

namespace probe {
namespace {

thread_local int steplog_depth;

void* game_block(std::size_t size) {
  return settings().active && steplog_depth == 0 ? heap_allocate(size) : nullptr;
}

void* filled(void* block, std::size_t from, std::size_t to) {
  // A huge block may be only a reservation, which filling would commit.
  to = std::min(to, std::size_t{64} << 20U);
  if (block != nullptr && settings().active && from < to) {
    std::memset(static_cast<char*>(block) + from, static_cast<int>(settings().fill), to - from);
  }
  return block;
}

}  // namespace
}  // namespace probe

/// The Session calls this with 1 as a call into it begins, and with -1 as that returns.
PROBE_EXPORT void steplog_probe_enter(int change) {
  static std::atomic<bool> is_reported;
  if (probe::settings().active && !is_reported.exchange(true)) probe::report("session\n");
  probe::steplog_depth += change;
}

PROBE_EXPORT std::size_t malloc_usable_size(void* block) noexcept {
  const std::size_t size = probe::heap_block_size(block);
  return size != 0 ? size : PROBE_REAL(malloc_usable_size)(block);
}

PROBE_EXPORT void* malloc(std::size_t size) noexcept {
  void* block = probe::game_block(size);
  return block != nullptr ? probe::filled(block, 0, probe::heap_block_size(block))
                          : probe::filled(__libc_malloc(size), 0, size);
}

PROBE_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  void* block = __builtin_mul_overflow(count, size, &total) ? nullptr : probe::game_block(total);
  return block != nullptr ? std::memset(block, 0, probe::heap_block_size(block)) : __libc_calloc(count, size);
}

// Filled too, so that reading a block after it is freed shows.
PROBE_EXPORT void free(void* block) noexcept {
  const std::size_t size = probe::heap_block_size(block);
  size != 0 ? probe::heap_free(probe::filled(block, 0, size)) : __libc_free(block);
}

PROBE_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr) return malloc(size);
  const std::size_t kept = malloc_usable_size(block);
  if (probe::heap_block_size(block) == 0) return probe::filled(__libc_realloc(block, size), kept, size);
  if (size != 0 && size <= kept) return block;
  void* moved = size == 0 ? nullptr : malloc(size);
  if (moved != nullptr) std::memcpy(moved, block, kept);
  if (moved != nullptr || size == 0) free(block);
  return moved;
}

PROBE_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return alignment <= 16 ? malloc(size) : probe::filled(__libc_memalign(alignment, size), 0, size);
}

PROBE_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

PROBE_EXPORT int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = memalign(alignment, size);
  return *block == nullptr ? ENOMEM : 0;
}
