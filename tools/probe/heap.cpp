#include "heap.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <utility>

#include "probe.hpp"

namespace probe {
namespace {

constexpr std::size_t largest_block = std::size_t{1} << (sizeof(void*) == 8 ? 26U : 20U);
constexpr std::size_t region_bytes = std::size_t{1} << (sizeof(void*) == 8 ? 34U : 28U);

// It stands before each block, so that nothing is kept in a block that is free.
struct alignas(16) Head {
  std::size_t size;
  /// In a free block, the next on its list. In an over-aligned one, the head of the block that it was cut
  /// from.
  Head* link;
  enum class Use : std::uint64_t { whole = 0x6c6976652d626c6b, part, freed } use;
};

struct SizeClass {
  Head* first_free;
  std::array<Head*, 32> spares;
};

std::atomic<char*> region;
std::size_t region_used;
std::array<SizeClass, 96> size_classes;
std::uint64_t shuffles;
std::atomic_flag is_locked;

void lock_heap() {
  while (is_locked.test_and_set(std::memory_order_acquire)) sched_yield();
}
void unlock_heap() { is_locked.clear(std::memory_order_release); }

__attribute__((constructor)) void guard_forks() { pthread_atfork(lock_heap, unlock_heap, unlock_heap); }

// Sizes go up by 16 to 128, and then by a quarter of a doubling. Returns the class and its size.
std::pair<std::size_t, std::size_t> classify(std::size_t size) {
  const std::size_t last = size == 0 ? 0 : size - 1;
  const auto shift = static_cast<std::size_t>(last < 128 ? 4 : std::bit_width(last) - 3);
  return {4 * (shift - 4) + (last >> shift), ((last >> shift) + 1) << shift};
}

Head* take_block(SizeClass& size_class, std::size_t size) {
  if (size_class.first_free != nullptr)
    return std::exchange(size_class.first_free, size_class.first_free->link);
  if (region == nullptr) {
    // Far from all else, so that it is free, and the same in every run.
    void* wanted = reinterpret_cast<void*>(
        static_cast<std::uintptr_t>(sizeof(void*) == 8 ? 0x2000000000U : 0x20000000U));
    void* mapped = mmap(wanted, region_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    region = static_cast<char*>(mapped);
  }
  // An odd gap now and then changes the low bits of addresses, which a hash of them goes by.
  if (settings().shuffle != 0) region_used += alignof(Head) * (mix(settings().shuffle, ++shuffles) % 4);
  if (region_used + sizeof(Head) + size > region_bytes) return nullptr;
  auto* head =
      reinterpret_cast<Head*>(region + std::exchange(region_used, region_used + sizeof(Head) + size));
  head->size = size;
  return head;
}

// Blocks of all sizes are made ahead, in a random order, so that objects of two types change places too.
void scatter_spares() {
  constexpr std::size_t small_classes = 20;
  for (std::size_t i = 0; i < 8 * small_classes * size_classes[0].spares.size(); ++i) {
    const std::uint64_t luck = mix(settings().shuffle, ++shuffles);
    const auto [number, size] =
        classify(static_cast<std::size_t>(luck % (std::size_t{16} << (luck >> 8U) % 7)));
    Head*& spare = size_classes[number].spares[(luck >> 32U) % size_classes[number].spares.size()];
    if (spare == nullptr) spare = take_block(size_classes[number], size);
  }
}

Head* take_shuffled(SizeClass& size_class, std::size_t size) {
  if (shuffles == 0) scatter_spares();
  const std::size_t choices = size > 65536 ? 4 : size_class.spares.size();
  for (std::size_t i = 0; i < choices; ++i) {
    if (size_class.spares[i] == nullptr) size_class.spares[i] = take_block(size_class, size);
  }
  return std::exchange(size_class.spares[mix(settings().shuffle, ++shuffles) % choices], nullptr);
}

Head* head_of(const void* block) {
  const char* first = region;
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(first);
  return first != nullptr && offset >= sizeof(Head) && offset < region_bytes
             ? const_cast<Head*>(static_cast<const Head*>(block) - 1)
             : nullptr;
}

}  // namespace

void* heap_allocate(std::size_t size, std::size_t alignment) {
  const std::size_t slack = alignment > alignof(Head) ? sizeof(Head) + alignment : 0;
  if (size > largest_block || slack > largest_block) return nullptr;
  const auto [number, rounded] = classify(size + slack);
  lock_heap();
  Head* head = (settings().shuffle != 0 ? take_shuffled : take_block)(size_classes[number], rounded);
  unlock_heap();
  if (head == nullptr) return nullptr;
  head->use = Head::Use::whole;
  if (slack == 0) return head + 1;
  const std::uintptr_t aligned =
      (reinterpret_cast<std::uintptr_t>(head + 2) + alignment - 1) / alignment * alignment;
  Head* part = reinterpret_cast<Head*>(aligned) - 1;
  *part = {size == 0 ? 1 : size, head, Head::Use::part};
  return part + 1;
}

std::size_t heap_block_size(const void* block) {
  const Head* head = head_of(block);
  return head != nullptr ? head->size : 0;
}

void heap_free(void* block) {
  Head* head = head_of(block);
  if (std::exchange(head->use, Head::Use::freed) == Head::Use::part) head = head->link;
  lock_heap();
  head->link = std::exchange(size_classes[classify(head->size).first].first_free, head);
  unlock_heap();
}

bool heap_has_freed(const void* block) {
  const Head* head = reinterpret_cast<std::uintptr_t>(block) % alignof(Head) == 0 ? head_of(block) : nullptr;
  return head != nullptr && head->use == Head::Use::freed;
}

}  // namespace probe
