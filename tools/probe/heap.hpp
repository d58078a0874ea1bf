#pragma once

#include <cstddef>

// A heap for the game alone. In libc's, where a block lands depends on what steplog allocated before it,
// which differs between recording and replaying. Here it depends only on the game's own calls, and on a seed.
namespace probe {

/// Null if the block is too large for this heap, or the heap is full.
void* heap_allocate(std::size_t size, std::size_t alignment);
/// 0 for a block that is not this heap's.
std::size_t heap_block_size(const void* block);
void heap_free(void* block);
/// Whether `block` was given out by this heap, and has been freed. It may be any address.
bool heap_has_freed(const void* block);

/// Reports if `malloc` or `new`, as the game has them, do not come to the probe.
void test_allocators();

}  // namespace probe
