#pragma once

// What compilers spell in different ways.

#if defined(__GNUC__) || defined(__clang__)
/// Inlines every call in a function's body.
#define STEPLOG_FLATTEN [[gnu::flatten]]
/// An address in the stack frame of the calling function.
#define STEPLOG_FRAME_ADDRESS() __builtin_frame_address(0)
#else
#include <intrin.h>
#define STEPLOG_FLATTEN
#define STEPLOG_FRAME_ADDRESS() _AddressOfReturnAddress()
#endif

/// The value of a macro, as a string literal.
#define STEPLOG_TEXT_OF(macro) STEPLOG_TEXT_OF_TOKENS(macro)
#define STEPLOG_TEXT_OF_TOKENS(tokens) #tokens
