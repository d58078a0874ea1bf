// A steplog_clock is a Clock by another name.

#include "capi/boundary.hpp"

using namespace steplog;
using namespace steplog::detail;

namespace {
Clock& clock_of(steplog_clock* clock) { return *reinterpret_cast<Clock*>(given(clock, "the clock")); }
}  // namespace

steplog_status steplog_clock_create(const steplog_clock_config* config, uint64_t first_index,
                                    steplog_clock** clock) {
  return guarded([&] {
    *given(clock, "the place for the clock") = nullptr;
    *clock = reinterpret_cast<steplog_clock*>(new Clock(from_c(*given(config, "the config")), first_index));
  });
}

void steplog_clock_destroy(steplog_clock* clock) { delete reinterpret_cast<Clock*>(clock); }

steplog_status steplog_clock_offer_elapsed(steplog_clock* clock, uint64_t elapsed_ns, steplog_plan* plan) {
  return guarded([&] { give(clock_of(clock).offer_elapsed(elapsed_ns), plan); });
}

steplog_status steplog_clock_next(steplog_clock* clock, steplog_step* step) {
  return guarded([&] { give(clock_of(clock).next(), step); });
}

steplog_status steplog_clock_command_step(steplog_clock* clock, steplog_step* step) {
  return guarded([&] { give(clock_of(clock).command_step(), step); });
}

uint64_t steplog_clock_index(const steplog_clock* clock) {
  return clock != nullptr ? reinterpret_cast<const Clock*>(clock)->index() : 0;
}

double steplog_clock_blend(const steplog_clock* clock) {
  return clock != nullptr ? reinterpret_cast<const Clock*>(clock)->blend() : 0;
}
