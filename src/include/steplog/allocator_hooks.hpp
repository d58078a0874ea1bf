#pragma once

#include <cstddef>

// `steplog check` fills fresh and freed memory with one pattern and then another, to find a field that is
// read before it is set, or after it is freed. It does that by itself for malloc and new. A game that has
// pools or an allocator of its own makes these two calls. Outside `check`, each is a test of one pointer. Any
// thread may call them.
namespace steplog {

namespace detail {
/// The probe's function, or null if no probe is loaded.
extern void (*const fill_block)(void* block, std::size_t size);
}  // namespace detail

/// Call this just before a block is handed out. It may overwrite the block.
inline void fresh_block(void* block, std::size_t size) {
  if (detail::fill_block != nullptr) detail::fill_block(block, size);
}

/// Call this as a block is taken back, before the allocator stores anything of its own in it. It may
/// overwrite the block.
inline void freed_block(void* block, std::size_t size) { fresh_block(block, size); }

}  // namespace steplog
