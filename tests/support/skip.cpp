// Catch2 version 2 cannot skip a test, so CTest is told by a line in the output.

#include "support/common.hpp"

namespace steplog::test {
namespace {

std::string reasons_to_skip;

#if CATCH_VERSION_MAJOR >= 3
using ListenerBase = Catch::EventListenerBase;
#else
using ListenerBase = Catch::TestEventListenerBase;
#endif

class SkipReporter : public ListenerBase {
 public:
  using ListenerBase::ListenerBase;

  void testRunEnded(const Catch::TestRunStats& run) override {
    if (run.totals.assertions.failed == 0) std::fputs(reasons_to_skip.c_str(), stdout);
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(SkipReporter)

void skip_test(std::string_view reason) { reasons_to_skip += cat("SKIPPED TEST: ", reason, '\n'); }

}  // namespace steplog::test
