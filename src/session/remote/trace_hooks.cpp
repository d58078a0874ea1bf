#include "session/remote/trace_hooks.hpp"

#include "session/core.hpp"
#include "session/remote/located_state.hpp"

namespace steplog::detail {
namespace {

template <class Items>
TraceStop::Bytes bytes_for_tracer(const Items& items) {
  return {reinterpret_cast<std::uintptr_t>(items.data()), items.size() * sizeof *items.data()};
}

// FNV-1a. It must be the same in every build, which std::hash is not.
std::uint64_t hash_of_path(const FieldPath& path) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char letter : path.text()) hash = (hash ^ static_cast<std::uint8_t>(letter)) * 0x100000001b3U;
  return hash;
}

}  // namespace

void TraceHooks::stop(TraceStop::Kind kind, std::uint64_t index) {
  stop_.kind = kind;
  stop_.index = index;
#if defined(__linux__) && defined(__x86_64__)
  asm volatile("int3" : : "a"(trace_stop_mark), "D"(&stop_) : "memory");
#endif
}

void TraceHooks::set_up_begins() { stop(TraceStop::Kind::set_up_begins, 0); }

void TraceHooks::set_up_ended(const SessionCore& core) { stop(TraceStop::Kind::work_ends, core.index()); }

void TraceHooks::run_started(const SessionCore& core) { stop_judged(core, core.index()); }

void TraceHooks::before_step(const SessionCore& core, const InputRef& /*input*/) {
  if (core.index() >= first_ && !core.past_end()) stop(TraceStop::Kind::step_begins, core.index());
}

void TraceHooks::step_returned(std::uint64_t index) {
  if (index + 1 >= first_) stop(TraceStop::Kind::work_ends, index + 1);
}

void TraceHooks::step_completed(const SessionCore& core, std::uint64_t index, const Entry* /*replayed*/) {
  if (index + 1 >= first_) stop_judged(core, index + 1);
}

void TraceHooks::stop_judged(const SessionCore& core, std::uint64_t index) {
  std::vector<std::uint64_t> fields;
  if (const Finding* failure = core.failure()) {
    for (const Difference& field : failure->fields) fields.push_back(hash_of_path(field.path.general()));
  }
  stop_.hash = core.state().hash();
  stop_.has_failed = core.failure() != nullptr ? 1 : 0;
  stop_.differing_fields = bytes_for_tracer(fields);
  stop(TraceStop::Kind::judged, index);
  if (std::exchange(stop_.wants_places, 0) != 0) stop_located(core, index);
}

void TraceHooks::stop_located(const SessionCore& core, std::uint64_t index) {
  const LocatedState state(core.state().ref());
  const Value value = state.root().to_value();
  stop_.shape = bytes_for_tracer(value.shape);
  stop_.data = bytes_for_tracer(value.data);
  stop_.addresses = bytes_for_tracer(state.addresses());
  stop(TraceStop::Kind::located, index);
}

}  // namespace steplog::detail
