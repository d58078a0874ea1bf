#include "steplog/allocator_hooks.hpp"

#include "os/system.hpp"

namespace steplog::detail {

void (*const fill_block)(void*, std::size_t) =
    reinterpret_cast<void (*)(void*, std::size_t)>(find_function("steplog_probe_fill"));

}  // namespace steplog::detail
