// Sees whether one step calls the functions that differ between math libraries. It changes no result.

#include "probe.hpp"

namespace probe {
namespace {

void note_math(const char* function) {
  if (settings().libm_step != 0 && moment().half_steps == 2 * settings().libm_step - 1)
    note_site("libm", function);
}

}  // namespace
}  // namespace probe

// Declared here and not by <cmath>, whose overloads would make their names ambiguous.
#define PROBE_MATH(Result, name, parameters, arguments)                       \
  PROBE_EXPORT Result probed_##name parameters asm(#name);                    \
  Result probed_##name parameters {                                           \
    static std::atomic<void*> real;                                           \
    if (real.load() == nullptr) real = dlsym(RTLD_NEXT, #name);               \
    probe::note_math(#name);                                                  \
    return reinterpret_cast<decltype(&probed_##name)>(real.load()) arguments; \
  }
#define PROBE_UNARY(name) PROBE_MATH(double, name, (double x), (x)) PROBE_MATH(float, name##f, (float x), (x))
#define PROBE_BINARY(name)                               \
  PROBE_MATH(double, name, (double x, double y), (x, y)) \
  PROBE_MATH(float, name##f, (float x, float y), (x, y))

// clang-format off
PROBE_UNARY(sin) PROBE_UNARY(cos) PROBE_UNARY(tan) PROBE_UNARY(asin) PROBE_UNARY(acos) PROBE_UNARY(atan)
PROBE_UNARY(sinh) PROBE_UNARY(cosh) PROBE_UNARY(tanh) PROBE_UNARY(asinh) PROBE_UNARY(acosh) PROBE_UNARY(atanh)
PROBE_UNARY(exp) PROBE_UNARY(exp2) PROBE_UNARY(exp10) PROBE_UNARY(expm1) PROBE_UNARY(cbrt)
PROBE_UNARY(log) PROBE_UNARY(log2) PROBE_UNARY(log10) PROBE_UNARY(log1p)
PROBE_UNARY(erf) PROBE_UNARY(erfc) PROBE_UNARY(lgamma) PROBE_UNARY(tgamma)
PROBE_BINARY(pow) PROBE_BINARY(atan2) PROBE_BINARY(hypot)
PROBE_MATH(void, sincos, (double x, double* sine, double* cosine), (x, sine, cosine))
PROBE_MATH(void, sincosf, (float x, float* sine, float* cosine), (x, sine, cosine))
    // clang-format on
