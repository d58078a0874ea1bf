#include "steplog/detail/session/build_facts.hpp"

#include <clocale>
#include <locale>
#include <memory>

#include "base/text.hpp"
#include "os/system.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::detail {
namespace {

std::string cpu() {
#if defined(__x86_64__) || defined(_M_X64)
  return "x86_64";
#elif defined(__i386__) || defined(_M_IX86)
  return "x86";
#elif defined(__aarch64__) || defined(_M_ARM64)
  return "aarch64";
#else
  return "other";
#endif
}

// Those by which a math library chooses its code.
std::string cpu_features() {
  std::string features;
#if defined(__x86_64__) || defined(__i386__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2")) features += " avx2";
  if (__builtin_cpu_supports("fma")) features += " fma";
  if (__builtin_cpu_supports("avx512f")) features += " avx512f";
#elif defined(_M_X64) || defined(_M_IX86)
  features = " unknown";
#endif
  return features.empty() ? "none" : features.substr(1);
}

std::string operating_system() {
#if defined(_WIN32)
  return "windows";
#elif defined(__linux__)
  return "linux";
#elif defined(__APPLE__)
  return "macos";
#else
  return "other";
#endif
}

// The decimal marks that C and C++ code would parse with now.
std::string locale() {
  const char* name = std::setlocale(LC_NUMERIC, nullptr);
  std::string text = cat(name == nullptr ? "C" : name, ", decimal '", std::localeconv()->decimal_point, "'");
  const char mark = std::use_facet<std::numpunct<char>>(std::locale()).decimal_point();
  if (mark != *std::localeconv()->decimal_point) text += cat(", in streams '", mark, "'");
  return text;
}

template <class Array>
std::uint64_t digest(const Array& results) {
  return xxh3(results.data(), sizeof results);
}

}  // namespace

std::map<std::string, std::string> describe_build(InspectBuild inspect) {
  const auto facts = std::make_unique<BuildFacts>();
  inspect(*facts);
  const auto yes_no = [](bool yes) { return yes ? "yes" : "no"; };
  const std::string_view compiler = facts->compiler;
  return {
      // What follows the version may be the address of the compiler's sources.
      {"compiler", std::string(compiler.substr(0, compiler.find(' ', compiler.find(' ') + 1)))},
      {"standard_library", cat(facts->standard_library, ' ', facts->standard_library_version)},
      {"os", operating_system()},
      {"cpu", cpu()},
      {"cpu_features", cpu_features()},
      {"type_widths", cat("long ", 8 * sizeof(long), ", size_t ", 8 * sizeof(std::size_t), ", wchar_t ",
                          8 * sizeof(wchar_t))},
      {"char_sign", facts->char_is_signed ? "signed" : "unsigned"},
      {"locale", locale()},
      {"optimized", yes_no(facts->optimized)},
      {"fast_math", yes_no(facts->fast_math)},
      {"float_mode", describe_float_mode(float_mode())},
      {"fused_multiply_add", yes_no(facts->fuses)},
      {"arithmetic_fingerprint", hex(digest(facts->arithmetic), 8)},
      {"libm_fingerprint", hex(digest(facts->libm) ^ digest(facts->libm_float), 8)},
      {"steplog", library_version()},
  };
}

}  // namespace steplog::detail
