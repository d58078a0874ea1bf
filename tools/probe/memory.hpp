#pragma once

#include <cstddef>

// What malloc and operator new share.

/// How a C++ symbol spells size_t.
#if __SIZEOF_SIZE_T__ == 8
#define PROBE_SIZE_T "m"
#else
#define PROBE_SIZE_T "j"
#endif

namespace probe {

/// Returns a filled block from the probe's heap, or null if the block must come from the game's allocator.
void* game_block(std::size_t size, std::size_t alignment);
/// Fills a block that has come from there, and returns it.
void* other_block(void* block, std::size_t size);
/// Returns false if the block is not from the probe's heap.
bool free_game_block(void* block);

void* filled(void* block, std::size_t from, std::size_t to);
void test_block(const void* block);

}  // namespace probe
