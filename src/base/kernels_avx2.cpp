#include "base/kernels.inc"

namespace steplog::detail {

constinit const Kernels avx2_kernels = make_kernels("avx2");

}  // namespace steplog::detail
