#include <regex>

#include "support/lines.hpp"

namespace steplog::test {
namespace {

struct EnetMatch : Shell {
  // Returns false, and skips the test, if the example was not built.
  [[nodiscard]] bool play(const std::string& both, const std::string& guest_only) const {
    if (run("command -v example_enet").code != 0) {
      skip_test("this needs ENet: run tools/setup examples");
      return false;
    }
    must(cat("timeout 60 example_enet --host --log host.steplog ", both,
             " > host & until test -s host; do sleep 0.05; done; ",
             "timeout 60 example_enet --join $(sed -n 's/^port //p' host) --loss 10 --log guest.steplog ",
             both, ' ', guest_only, " > guest; wait"));
    return true;
  }
};

}  // namespace

TEST_CASE_METHOD(EnetMatch, "two processes that roll back over a bad line stay in sync") {
  if (!play("--steps 90", "")) return;
  for (const char* side : {"host", "guest"})
    CHECK(std::regex_search(read_text(*this / side), std::regex("in sync, by [1-9]")));
}

TEST_CASE_METHOD(EnetMatch,
                 "both processes name a planted desync, and why finds its cause in the guest's log") {
  if (!play("", "--gloves")) return;
  std::smatch seen;
  const std::string host = read_text(*this / "host");
  REQUIRE(std::regex_search(
      host, seen,
      std::regex(
          R"((step \d+ differs from the peer's: fighters\[.\].damage is )(\d+) here and (\d+) there)")));
  CHECK_HAS(read_text(*this / "guest"), cat(seen.str(1), seen.str(3), " here and ", seen.str(2), " there"));
  verdict("verify --game example_enet host.steplog", "match");
  const Json result = verdict("why --game example_enet guest.steplog", "diverged");
  CHECK(result.at("fields")[0].at("expected") == std::stoi(seen.str(3)));
  if (!is_sanitized && tracing_obstacle().empty())
    CHECK_HAS(result.at("findings").dump(), "has_heavy_gloves");
}

}  // namespace steplog::test
