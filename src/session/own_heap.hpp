#pragma once

#include "os/system.hpp"

namespace steplog::detail {

/// While one of these exists, the probe of `steplog check` keeps this thread's allocations out of the game's
/// heap. The game's addresses are then the same whatever the Session does. It does nothing if no probe is
/// loaded.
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
