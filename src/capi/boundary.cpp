#include "capi/boundary.hpp"

#include <array>
#include <cstdio>

#include "os/system.hpp"
#include "steplog/allocator_hooks.hpp"

namespace steplog::detail {
namespace {

// Of a fixed size, since it may have to say that memory ran out.
thread_local std::array<char, 1024> last_message{};

steplog_status keep(steplog_status status, const char* message) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  return status;
}

}  // namespace

static_assert(static_cast<int>(Errc::invalid_rate) == STEPLOG_INVALID_RATE &&
              static_cast<int>(Errc::stalled) == STEPLOG_STALLED);

steplog_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return keep(static_cast<steplog_status>(error.code()), error.what());
  } catch (const std::exception& error) {
    return keep(STEPLOG_FAILED, error.what());
  } catch (...) {
    return keep(STEPLOG_FAILED, "a callback threw an exception");
  }
}

}  // namespace steplog::detail

const char* steplog_message() { return steplog::detail::last_message.data(); }
const char* steplog_version() { return steplog::detail::library_version(); }

void steplog_fresh_block(void* block, size_t size) { steplog::fresh_block(block, size); }
void steplog_freed_block(void* block, size_t size) { steplog::freed_block(block, size); }
