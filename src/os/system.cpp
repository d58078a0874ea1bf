#include "os/system.hpp"

#include <algorithm>
#include <array>
#include <cfenv>

#if defined(__SSE__) || defined(_M_X64) || defined(_M_IX86)
#define STEPLOG_HAS_SSE
#include <xmmintrin.h>
#endif

#include "steplog/detail/base/compiler.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {
namespace {

constexpr std::uint32_t flush_to_zero = 4;
constexpr std::uint32_t denormals_are_zero = 8;

}  // namespace

[[gnu::hot]] std::uint32_t float_mode() {
#if defined(STEPLOG_HAS_SSE)
  const std::uint32_t control = _mm_getcsr();
  return ((control >> 13U) & 3U) | ((control & 0x8000U) != 0 ? flush_to_zero : 0) |
         ((control & 0x40U) != 0 ? denormals_are_zero : 0);
#else
  const int rounding = std::fegetround();
  std::uint32_t mode = rounding == FE_DOWNWARD     ? 1
                       : rounding == FE_UPWARD     ? 2
                       : rounding == FE_TOWARDZERO ? 3
                                                   : 0;
#if defined(__aarch64__)
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  if (((control >> 24U) & 1U) != 0) mode |= flush_to_zero | denormals_are_zero;
#endif
  return mode;
#endif
}

std::string describe_float_mode(std::uint32_t mode) {
  constexpr std::array<const char*, 4> roundings{"nearest", "downward", "upward", "toward zero"};
  std::string text = roundings[mode & 3U];
  if ((mode & flush_to_zero) != 0) text += ", flush to zero";
  if ((mode & denormals_are_zero) != 0) text += ", denormals are zero";
  return text;
}

std::uintptr_t lowest_safe_stack_address() {
  constexpr std::uintptr_t largest_margin = 128 * kibibyte;
  constexpr std::uintptr_t assumed_fiber_bytes = 256 * kibibyte;
  thread_local const StackBounds stack = stack_bounds();
  const auto here = reinterpret_cast<std::uintptr_t>(STEPLOG_FRAME_ADDRESS());
  if (here < stack.low || here >= stack.high) return here - std::min(here, assumed_fiber_bytes);
  return stack.low + std::min(largest_margin, (stack.high - stack.low) / 4);
}

const char* library_version() { return STEPLOG_VERSION; }

}  // namespace steplog::detail
