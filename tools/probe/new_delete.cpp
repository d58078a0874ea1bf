// Every form of operator new and operator delete. The C++ library's own call malloc, but those of mimalloc,
// jemalloc and tcmalloc do not. They are defined by their symbols, since the probe has no C++ library.

#include <cstdlib>

#include "memory.hpp"
#include "probe.hpp"

namespace probe {
namespace {

// If the program has an operator new of its own, the other forms lead to that, and must stay as they are.
bool owns_new() {
  static std::atomic<int> known;
  if (known == 0) {
    Dl_info own{};
    Dl_info found{};
    dladdr(&known, &own);
    dladdr(dlsym(RTLD_DEFAULT, "_Znw" PROBE_SIZE_T), &found);
    known = own.dli_fbase == found.dli_fbase ? 1 : 2;
  }
  return known == 1;
}

// It is null if only a plug-in has loaded the C++ library.
template <class Function>
Function next_function(std::atomic<void*>& known, const char* symbol) {
  if (known.load() == nullptr) known = dlsym(RTLD_NEXT, symbol);
  return reinterpret_cast<Function>(known.load());
}

}  // namespace
}  // namespace probe

// An alignment is passed as a size_t, and std::nothrow as a pointer. `parameters` come after the size or the
// block.
#define PROBE_SPREAD(...) __VA_ARGS__
#define PROBE_NEW(name, symbol, alignment, parameters, arguments)                                  \
  PROBE_EXPORT void* name(std::size_t size PROBE_SPREAD parameters) asm(symbol);                   \
  void* name(std::size_t size PROBE_SPREAD parameters) {                                           \
    static std::atomic<void*> known;                                                               \
    const auto real = probe::next_function<decltype(&(name))>(known, symbol);                      \
    if (real == nullptr) return std::aligned_alloc(alignment, size);                               \
    if (!probe::owns_new()) return real(size PROBE_SPREAD arguments);                              \
    void* block = probe::game_block(size, alignment);                                              \
    return block != nullptr ? block : probe::other_block(real(size PROBE_SPREAD arguments), size); \
  }
#define PROBE_DELETE(name, symbol, parameters, arguments)                                         \
  PROBE_EXPORT void name(void* block PROBE_SPREAD parameters) asm(symbol);                        \
  void name(void* block PROBE_SPREAD parameters) {                                                \
    static std::atomic<void*> known;                                                              \
    const auto real = probe::next_function<decltype(&(name))>(known, symbol);                     \
    if (real == nullptr) return std::free(block);                                                 \
    if (!probe::owns_new() || !probe::free_game_block(block)) real(block PROBE_SPREAD arguments); \
  }

#define PROBE_ALIGNED "St11align_val_t"
#define PROBE_NOTHROW "RKSt9nothrow_t"
#define PROBE_OPERATORS(kind, new_symbol, delete_symbol)                                                 \
  PROBE_NEW(new_##kind, new_symbol PROBE_SIZE_T, 16, (), ())                                             \
  PROBE_NEW(new_nothrow_##kind, new_symbol PROBE_SIZE_T PROBE_NOTHROW, 16, (, const void* tag), (, tag)) \
  PROBE_NEW(new_aligned_##kind, new_symbol PROBE_SIZE_T PROBE_ALIGNED, align, (, std::size_t align),     \
            (, align))                                                                                   \
  PROBE_NEW(new_aligned_nothrow_##kind, new_symbol PROBE_SIZE_T PROBE_ALIGNED PROBE_NOTHROW, align,      \
            (, std::size_t align, const void* tag), (, align, tag))                                      \
  PROBE_DELETE(delete_##kind, delete_symbol, (), ())                                                     \
  PROBE_DELETE(delete_nothrow_##kind, delete_symbol PROBE_NOTHROW, (, const void* tag), (, tag))         \
  PROBE_DELETE(delete_sized_##kind, delete_symbol PROBE_SIZE_T, (, std::size_t size), (, size))          \
  PROBE_DELETE(delete_aligned_##kind, delete_symbol PROBE_ALIGNED, (, std::size_t align), (, align))     \
  PROBE_DELETE(delete_aligned_nothrow_##kind, delete_symbol PROBE_ALIGNED PROBE_NOTHROW,                 \
               (, std::size_t align, const void* tag), (, align, tag))                                   \
  PROBE_DELETE(delete_sized_aligned_##kind, delete_symbol PROBE_SIZE_T PROBE_ALIGNED,                    \
               (, std::size_t size, std::size_t align), (, size, align))

PROBE_OPERATORS(object, "_Znw", "_ZdlPv")
PROBE_OPERATORS(array, "_Zna", "_ZdaPv")
