// What fresh heap holds, and which heap it comes from. A block that is not the probe's goes to the allocator
// that the game would have had, which may be jemalloc or mimalloc and not libc's.

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "heap.hpp"
#include "memory.hpp"
#include "probe.hpp"

namespace probe {
namespace {

// The last block that was asked of the probe, from whichever heap it came.
thread_local std::uintptr_t last_block;
thread_local std::size_t last_size;

void report_once(std::atomic<bool>& is_reported, const char* line) {
  if (settings().active && !is_reported.exchange(true)) report("%s\n", line);
}

}  // namespace

void* filled(void* block, std::size_t from, std::size_t to) {
  // A huge block may be only a reservation, which filling would commit.
  to = std::min(to, std::size_t{64} << 20U);
  if (block != nullptr && settings().active && from < to)
    std::memset(static_cast<char*>(block) + from, static_cast<int>(settings().fill), to - from);
  return block;
}

void* game_block(std::size_t size, std::size_t alignment) {
  // A read just past the end then finds the fill, and not the heap's own notes.
  constexpr std::size_t margin = 32;
  void* block = settings().active && settings().heap != 0 && !is_inside_steplog()
                    ? heap_allocate(std::max(size, size + margin), alignment)
                    : nullptr;
  return filled(block, 0, heap_block_size(block));
}

void* other_block(void* block, std::size_t size) {
  last_block = reinterpret_cast<std::uintptr_t>(block);
  last_size = size;
  return filled(block, 0, size);
}

// It is filled too, so that reading a block after it is freed shows.
bool free_game_block(void* block) {
  const std::size_t size = heap_block_size(block);
  if (size != 0) heap_free(filled(block, 0, size));
  return size != 0;
}

void test_block(const void* block) {
  static std::atomic<bool> is_reported;
  // An allocator that only puts a header before each block still gets its blocks from the probe.
  constexpr std::size_t largest_wrapped = 1024;
  const bool is_seen =
      heap_block_size(block) != 0 ||
      (last_size < largest_wrapped && reinterpret_cast<std::uintptr_t>(block) - last_block < last_size);
  if (!is_seen) report_once(is_reported, "hidden heap");
}

void test_allocators() {
  const auto test = [](const char* allocate_name, const char* free_name) {
    const auto allocate = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_DEFAULT, allocate_name));
    const auto release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, free_name));
    if (allocate == nullptr || release == nullptr) return;
    void* block = allocate(24);
    test_block(block);
    release(block);
  };
  test("malloc", "free");
  test("_Znw" PROBE_SIZE_T, "_ZdlPv");
}

}  // namespace probe

/// The Session passes a block that it has just had from `new`, which may be another than the one that is
/// exported.
PROBE_EXPORT void steplog_probe_test_block(const void* block) { probe::test_block(block); }

/// A game's own allocator passes each block that it hands out or takes back.
PROBE_EXPORT void steplog_probe_fill(void* block, std::size_t size) {
  static std::atomic<bool> is_reported;
  probe::report_once(is_reported, "hooks");
  probe::filled(block, 0, size);
}

PROBE_EXPORT int steplog_probe_is_freed(const void* block) { return probe::heap_has_freed(block) ? 1 : 0; }

PROBE_EXPORT std::size_t malloc_usable_size(void* block) noexcept {
  const std::size_t size = probe::heap_block_size(block);
  return size != 0 ? size : PROBE_REAL(malloc_usable_size)(block);
}

PROBE_EXPORT void* malloc(std::size_t size) noexcept {
  void* block = probe::game_block(size, 1);
  return block != nullptr ? block : probe::other_block(PROBE_REAL(malloc)(size), size);
}

PROBE_EXPORT void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  void* block = __builtin_mul_overflow(count, size, &total) ? nullptr : probe::game_block(total, 1);
  if (block != nullptr) return std::memset(block, 0, total);
  // Before glibc 2.34, dlsym calls calloc, and does without if that fails.
  static thread_local bool is_looking;
  if (std::exchange(is_looking, true)) return nullptr;
  const auto real = PROBE_REAL(calloc);
  is_looking = false;
  return real(count, size);
}

PROBE_EXPORT void free(void* block) noexcept {
  if (block != nullptr && !probe::free_game_block(block)) PROBE_REAL(free)(block);
}

PROBE_EXPORT void* realloc(void* block, std::size_t size) noexcept {
  if (block == nullptr) return malloc(size);
  const std::size_t kept = malloc_usable_size(block);
  if (probe::heap_block_size(block) == 0) return probe::filled(PROBE_REAL(realloc)(block, size), kept, size);
  if (size != 0 && size <= kept) return block;
  void* moved = size == 0 ? nullptr : malloc(size);
  if (moved != nullptr) std::memcpy(moved, block, kept);
  if (moved != nullptr || size == 0) free(block);
  return moved;
}

// Some allocators have one of their own, which would be handed a block of the probe's.
PROBE_EXPORT void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t total = 0;
  return realloc(block, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

PROBE_EXPORT void* memalign(std::size_t alignment, std::size_t size) noexcept {
  void* block = probe::game_block(size, alignment);
  return block != nullptr ? block : probe::other_block(PROBE_REAL(memalign)(alignment, size), size);
}

PROBE_EXPORT void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return memalign(alignment, size);
}

PROBE_EXPORT int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = memalign(alignment, size);
  return *block == nullptr ? ENOMEM : 0;
}
