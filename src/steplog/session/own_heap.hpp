#pragma once

#include "steplog/base/system.hpp"

namespace steplog::detail {

/// While one lives, the probe of `steplog check` keeps this thread's allocations out of the game's heap, so
/// that the game's addresses are the same whatever the Session does. With no probe it does nothing.
class OwnHeap {
 public:
  OwnHeap() { enter(1); }
  OwnHeap(const OwnHeap&) = delete;
  OwnHeap& operator=(const OwnHeap&) = delete;
  ~OwnHeap() { enter(-1); }

 private:
  static void enter(int change) {
    static const auto probe = reinterpret_cast<void (*)(int)>(find_function("steplog_probe_enter"));
    if (probe != nullptr) probe(change);
  }
};

}  // namespace steplog::detail
