#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("the clock gives every answer in the vectors") {
  std::optional<Clock> clock;
  std::size_t count = 0;
  for (const std::string& line : lines_of(read_text(source_path("tests/clock/vectors.txt")))) {
    INFO("line " << ++count << ": " << line);
    std::istringstream words(line);
    std::string verb;
    std::string answer;
    words >> verb;
    if (verb == "init") {
      ClockConfig config;
      std::uint64_t first = 0;
      words >> config.steps_per_second >> config.source_frames_per_second >> config.max_catch_up_steps >>
          first;
      try {
        clock.emplace(config, first);
        answer = "ok";
      } catch (const Error& error) {
        answer = error.code() == Errc::invalid_rate           ? "InvalidRate"
                 : error.code() == Errc::non_integral_cadence ? "NonIntegralCadence"
                                                              : "?";
      }
    } else if (verb == "offer") {
      std::uint64_t elapsed_ns = 0;
      words >> elapsed_ns;
      const Plan plan = clock->offer_elapsed(elapsed_ns);
      answer = cat(plan.steps, ' ', plan.dropped_steps);
    } else {
      const Step step = verb == "next" ? clock->next() : clock->command_step();
      answer = cat(step.index, ' ', step.source_frame, ' ', step.phase, ' ', step.dt_numerator, ' ',
                   step.dt_denominator);
    }
    REQUIRE(answer == line.substr(line.find("-> ") + 3));
  }
  CHECK(count == 998);
}

TEST_CASE("the clock refuses calls out of order, and is unchanged by them") {
  Clock clock({60, 20});
  CHECK(error_of([&] { clock.next(); }).code() == Errc::misuse);
  REQUIRE(clock.offer_elapsed(25'000'000) == Plan{1, 0});
  CHECK(error_of([&] { clock.offer_elapsed(1'000'000'000); }).code() == Errc::misuse);
  CHECK(error_of([&] { clock.command_step(); }).code() == Errc::misuse);
  CHECK(clock.next().index == 0);
  CHECK(clock.blend() == 0.5);
  CHECK(clock.index() == 1);
}

TEST_CASE("the clock does not wrap around") {
  Clock clock({60, 20}, ~std::uint64_t{0} - 1);
  CHECK(clock.command_step().index == ~std::uint64_t{0} - 1);
  CHECK(error_of([&] { clock.command_step(); }).code() == Errc::limit);
}

}  // namespace steplog::test
