#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <functional>

#include "base/text.hpp"
#include "base/verdict.hpp"
#include "os/file.hpp"
#include "steplog/error.hpp"

// What every part of the command uses, including the names in the library's `detail`.
namespace steplog::cli {

using namespace detail;

/// Is told the fraction of a job that is done, or a negative number if the size of the job is unknown. It may
/// be empty.
using OnProgress = std::function<void(double)>;

/// Throws `Errc::invalid_argument`, for something that the user typed or wrote.
[[noreturn]] inline void reject(const std::string& cause) { throw Error(Errc::invalid_argument, cause); }

}  // namespace steplog::cli
