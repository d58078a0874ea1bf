#pragma once

#include <memory>
#include <vector>

#include "session/peers/recent_steps.hpp"
#include "session/record/log_recorder.hpp"
#include "session/replay/verifier.hpp"

namespace steplog::detail {

/// The observers of one run, in the order that they are called. Any of them may be absent. The first
/// three work on every step of ordinary play, so they keep their own types and need no virtual call.
struct Observers {
  std::unique_ptr<Verifier> verifier;
  std::unique_ptr<LogRecorder> recorder;
  std::unique_ptr<RecentSteps> recent;
  /// The link to the command comes after those that find something, so that it reports all of that.
  std::vector<std::shared_ptr<StepObserver>> others;

  template <class Event>
  void notify(const Event& event) const {
    if (verifier) event(*verifier);
    if (recorder) event(*recorder);
    if (recent) event(*recent);
    for (const auto& observer : others) event(*observer);
  }
};

}  // namespace steplog::detail
