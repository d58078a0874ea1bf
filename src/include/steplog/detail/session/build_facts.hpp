#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

#include "steplog/detail/base/compiler.hpp"

namespace steplog::detail {

/// Facts about a build that only code compiled with the game's own flags can find out.
struct BuildFacts {
  static constexpr std::size_t samples = 2048;

  const char* compiler = "unknown";
  const char* standard_library = "unknown";
  long standard_library_version = 0;
  bool optimized = false;
  bool fast_math = false;
  bool char_is_signed = false;
  bool fuses = false;
  std::array<float, 64> arithmetic{};
  // Two builds of libm differ in under one result in a thousand, so it takes many to tell them apart.
  std::array<double, 5 * samples> libm{};
  std::array<float, 4 * samples> libm_float{};
};

using InspectBuild = void (*)(BuildFacts& facts);

/// Fills in the facts. This function is static, so that each file that makes a Session compiles a copy of its
/// own. The inputs are volatile, so that the arithmetic is really run.
[[maybe_unused]] static void inspect_build(BuildFacts& facts) {
#if defined(__clang__)
  facts.compiler = "clang " __clang_version__;
#elif defined(__GNUC__)
  facts.compiler = "gcc " __VERSION__;
#elif defined(_MSC_FULL_VER)
  facts.compiler = "msvc " STEPLOG_TEXT_OF(_MSC_FULL_VER);
#endif
#if defined(_LIBCPP_VERSION)
  facts.standard_library = "libc++";
  facts.standard_library_version = _LIBCPP_VERSION;
#elif defined(_GLIBCXX_RELEASE)
  facts.standard_library = "libstdc++";
  facts.standard_library_version = _GLIBCXX_RELEASE;
#elif defined(_MSVC_STL_VERSION)
  facts.standard_library = "msvc-stl";
  facts.standard_library_version = _MSVC_STL_VERSION;
#endif
// MSVC has no macro for its optimizer, so the choice of run-time library stands for it.
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__) && !defined(_DEBUG))
  facts.optimized = true;
#endif
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
  facts.fast_math = true;
#endif
  facts.char_is_signed = static_cast<char>(-1) < 0;

  // The product's last bit survives only if it is not rounded before the sum.
  const volatile float near_one = 1 + 0x1p-12F;
  const volatile float minus_square = -(1 + 0x1p-11F);
  facts.fuses = near_one * near_one + minus_square != 0;

  // A rotation, which a vectorizer may fuse even when told not to, and a division, a root and a sum.
  const volatile float volatile_cosine = 0.8253356F;
  const volatile float volatile_sine = 0.5646425F;
  const float cosine = volatile_cosine;
  const float sine = volatile_sine;
  auto& xy = facts.arithmetic;
  for (std::size_t i = 0; i < xy.size(); ++i)
    xy[i] = std::sqrt(static_cast<float>(i) + sine) / cosine + sine + cosine;
  for (std::size_t i = 0; i < xy.size(); i += 2) {
    const float x = xy[i];
    const float y = xy[i + 1];
    xy[i] = x * cosine - y * sine;
    xy[i + 1] = x * sine + y * cosine;
  }

  const volatile double step = 0x1.3c6ef372p-8;
  for (std::size_t i = 0; i < BuildFacts::samples; ++i) {
    const volatile double x = static_cast<double>(i + 1) * step;
    const volatile auto f = static_cast<float>(x);
    const std::array doubles{std::sin(x), std::cos(x), std::exp(x), std::log(x), std::pow(x, 1.7)};
    const std::array floats{std::sin(f), std::cos(f), std::exp(f), std::atan2(f, sine)};
    for (std::size_t k = 0; k < doubles.size(); ++k) facts.libm[doubles.size() * i + k] = doubles[k];
    for (std::size_t k = 0; k < floats.size(); ++k) facts.libm_float[floats.size() * i + k] = floats[k];
  }
}

/// The build as a log's header holds it. It has no user name, host name or path.
std::map<std::string, std::string> describe_build(InspectBuild inspect);

}  // namespace steplog::detail
