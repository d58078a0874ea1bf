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
  using Probe = void (*)(int);

  static Probe probe() {
    static const auto found = reinterpret_cast<Probe>(find_function("steplog_probe_enter"));
    return found;
  }
  void enter(int change) const {
    if (probe_ != nullptr) probe_(change);
  }

  Probe probe_ = probe();
};

}  // namespace steplog::detail
