#pragma once

// What compilers spell in different ways.

#if defined(__GNUC__) || defined(__clang__)
/// Inlines every call in a function's body.
#define STEPLOG_FLATTEN [[gnu::flatten]]
#define STEPLOG_NOINLINE [[gnu::noinline]]
/// An address in the stack frame of the calling function.
#define STEPLOG_FRAME_ADDRESS() __builtin_frame_address(0)
/// The name of the enclosing function, with its template arguments.
#define STEPLOG_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
#else
#include <intrin.h>
#define STEPLOG_FLATTEN
#define STEPLOG_NOINLINE __declspec(noinline)
#define STEPLOG_FRAME_ADDRESS() _AddressOfReturnAddress()
#define STEPLOG_FUNCTION_SIGNATURE __FUNCSIG__
#endif

/// Clang flattens only one level of calls, so the small functions of a walk ask to be inlined. GCC must not
/// be asked, since it does not flatten through such a function.
/// STEPLOG_INLINE_CALLS inlines what a function calls, which reaches the game's own `serialize`.
/// Both are off under a sanitizer, where the inlined code would take minutes to compile.
#if defined(__clang__) && defined(__OPTIMIZE__)
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer) && \
    !__has_feature(memory_sanitizer) && !__has_feature(undefined_behavior_sanitizer)
#define STEPLOG_ASKS_TO_INLINE
#endif
#endif
#ifdef STEPLOG_ASKS_TO_INLINE
#define STEPLOG_INLINE __attribute__((always_inline))
#define STEPLOG_INLINE_CALLS __attribute__((flatten))
#else
#define STEPLOG_INLINE
#define STEPLOG_INLINE_CALLS
#endif

/// Whether Cereal can be used, which needs both exceptions and run-time type information.
#if (defined(__cpp_exceptions) || defined(_CPPUNWIND)) && (defined(__cpp_rtti) || defined(_CPPRTTI))
#define STEPLOG_HAS_CEREAL 1
#else
#define STEPLOG_HAS_CEREAL 0
#endif

/// The value of a macro, as a string literal.
#define STEPLOG_TEXT_OF(macro) STEPLOG_TEXT_OF_TOKENS(macro)
#define STEPLOG_TEXT_OF_TOKENS(tokens) #tokens
