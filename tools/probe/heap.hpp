#pragma once

#include <cstddef>

// A heap for the game alone. In libc's, where a block lands depends on what steplog allocated before it,
// which differs between recording and replaying. Here it depends only on the game's own calls, and on a seed.
namespace probe {

/// Null if the block is too large for this heap, or the heap is full.
void* heap_allocate(std::size_t size);
/// 0 for a block that is not this heap's.
std::size_t heap_block_size(const void* block);
void heap_free(void* block);

}  // namespace probe
