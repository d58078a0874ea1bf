#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "steplog/clock.hpp"
#include "steplog/detail/base/bytes.hpp"
#include "steplog/error.hpp"
#include "steplog/steplog.h"

// What every function of the C API does at the border.
namespace steplog::detail {

/// Keeps the message of the exception that is being handled, and gives its status.
steplog_status status_of_exception() noexcept;

template <class Call>
steplog_status guarded(const Call& call) noexcept {
  try {
    call();
    return STEPLOG_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class Pointer>
Pointer given(Pointer pointer, std::string_view name) {
  if (pointer == nullptr) throw Error(Errc::invalid_argument, cat(name, " is NULL"));
  return pointer;
}

/// Throws unless the caller's struct has room for this version's members.
template <class Sized>
void require_size(const Sized* theirs, std::string_view name) {
  if (given(theirs, name)->struct_size < sizeof(Sized))
    throw Error(Errc::invalid_argument,
                cat(name, " has a struct_size of ", theirs->struct_size, "; set it to its sizeof"));
}

/// Checks the size of a struct from the caller. A struct from a newer header is accepted if the members that
/// this version lacks are zero.
template <class Sized>
const Sized& sized(const Sized* theirs, std::string_view name) {
  require_size(theirs, name);
  const ByteSpan rest = bytes_at(theirs + 1, theirs->struct_size - sizeof(Sized));
  if (std::any_of(rest.begin(), rest.end(), [](std::uint8_t byte) { return byte != 0; })) {
    throw Error(Errc::unsupported_format,
                cat(name, " uses a member that needs a newer steplog, or its struct_size is not its sizeof"));
  }
  return *theirs;
}

inline void throw_if(const std::optional<Error>& error) {
  if (error) throw Error(*error);
}

/// Keeps texts that the caller is given pointers to.
class LentTexts {
 public:
  /// Returns the texts as a list for C, which ends with NULL and lasts until the next call.
  const char* const* lend(std::vector<std::string> texts) {
    texts_ = std::move(texts);
    list_.assign(texts_.size() + 1, nullptr);
    for (std::size_t i = 0; i < texts_.size(); ++i) list_[i] = texts_[i].c_str();
    return list_.data();
  }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> list_;
};

inline void give(const Step& step, steplog_step* into) {
  if (into != nullptr)
    *into = {step.index, step.source_frame, step.phase, step.dt_numerator, step.dt_denominator};
}

inline void give(const Plan& plan, steplog_plan* into) {
  if (into != nullptr) *into = {plan.steps, plan.dropped_steps};
}

inline ClockConfig from_c(const steplog_clock_config& config) {
  return {config.steps_per_second, config.source_frames_per_second, config.max_catch_up_steps};
}

}  // namespace steplog::detail
