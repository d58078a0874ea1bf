#include "base/kernels.inc"

namespace steplog::detail {

constinit const Kernels baseline_kernels = make_kernels("baseline");

const Kernels& kernels() {
#ifdef STEPLOG_HAS_AVX2_KERNELS
  static const Kernels& chosen = []() -> const Kernels& {
    __builtin_cpu_init();  // A state may be hashed before the run-time library's own constructors ran.
    return __builtin_cpu_supports("avx2") ? avx2_kernels : baseline_kernels;
  }();
  return chosen;
#else
  return baseline_kernels;
#endif
}

[[gnu::hot]] std::uint64_t xxh3(const void* data, std::size_t size) {
  // XXH3 uses no vectors up to this size, so choosing a kernel would only cost time.
  constexpr std::size_t longest_scalar_input = 240;
  return size <= longest_scalar_input ? hash(data, size) : kernels().hash(data, size);
}

}  // namespace steplog::detail
