#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "os/system.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

enum Activity : std::size_t { stepping, keyframe, rewinding, turnover, closing, activities };
constexpr std::array activity_names{"a step", "a keyframe", "a rewind", "a turnover", "closing"};

// What the victim has told its Session, in memory that outlives it. The log must end with moment `done`, or
// with the other if a call was under way.
struct Witness {
  struct Moment {
    std::uint64_t next_index;
    std::uint64_t hash;
  };
  std::array<Moment, 2> moments;
  std::atomic<std::size_t> done;
  std::atomic<bool> underway;
  std::atomic<Activity> activity;
  /// How long each took the last time, in this victim or one before, so that kills fall all over it.
  std::array<std::uint64_t, activities> took_ns;
};

// A timer sends the signal, so it comes at an instant that the process has no say in.
void kill_self_in(std::uint64_t ns) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  const itimerspec when{{}, {0, static_cast<long>(ns)}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &when, nullptr) != 0)
    _exit(1);
}

[[noreturn]] void be_victim(Options options, Activity aim, Random random, Witness& witness) {
  constexpr std::uint64_t kept = 60;
  options.keyframe_every = 25;
  options.keep_last_seconds = aim == turnover || aim == activities || random.chance(1, 3) ? 1 : 0;
  Session session(options);
  toy::World world(session.seed());
  world.units.resize(200);
  session.start(world);
  witness.moments[0] = {0, hash_state(world)};

  std::uint64_t chances_left = aim == closing ? 1 : 2 + random.below(3);
  const auto witnessed = [&](Activity activity, std::uint64_t next_index, const auto& call) {
    witness.moments[1 - witness.done] = {next_index, hash_state(world)};
    if (activity == aim && --chances_left == 0)
      kill_self_in(1 + random.below(std::clamp<std::uint64_t>(witness.took_ns.at(activity), 1, 900'000'000)));
    witness.underway = true;
    witness.activity = activity;
    const auto began = std::chrono::steady_clock::now();
    call();
    witness.took_ns.at(activity) =
        static_cast<std::uint64_t>((std::chrono::steady_clock::now() - began) / std::chrono::nanoseconds(1));
    witness.done = 1 - witness.done;
    witness.underway = false;
    witness.activity = stepping;
  };
  std::vector<toy::World> before;
  for (std::uint64_t newest = 0; before.size() < 5 * kept + 10;) {
    before.push_back(world);
    toy::Input input = toy_input(random.next());
    world.update(session.begin_step(input), input);
    const std::uint64_t next = before.size();
    const bool turns_over = options.keep_last_seconds != 0 && next % kept == 0;
    witnessed(turns_over       ? turnover
              : next % 25 == 0 ? keyframe
                               : stepping,
              next, [&] { session.end_step(world); });
    if (next <= newest || !random.chance(1, 20)) continue;
    newest = next;
    const std::size_t back_to = next - 1 - random.below(std::min<std::uint64_t>(next, 8));
    world = before[back_to];
    before.resize(back_to, world);
    witnessed(rewinding, back_to, [&] { session.rewind(back_to, world); });
  }
  witnessed(closing, before.size(), [&] { session.finish(); });
  std::raise(SIGKILL);
  _exit(1);
}

}  // namespace

// STEPLOG_TEST_KILLS sets how many.
TEST_CASE("kill -9 at a random instant loses no finished step") {
  SEEDED_RANDOM(random);
  const std::uint64_t kills = parse_decimal(get_environment("STEPLOG_TEST_KILLS").value_or("")).value_or(100);
  void* shared = mmap(nullptr, sizeof(Witness), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  REQUIRE(shared != MAP_FAILED);
  Witness& witness = *new (shared) Witness{};
  std::array<int, activities> hits{};
  // The first victim is not aimed at, and only takes the times.
  for (std::uint64_t kill = 0; kill <= kills; ++kill) {
    INFO("kill " << kill);
    const TempFolder folder;
    Options options = toy_options();
    options.record = folder / "a.steplog";
    witness.done = 0;
    witness.underway = false;
    witness.activity = stepping;
    const Random own(random.next());
    const pid_t victim = fork();
    if (victim == 0)
      be_victim(options, kill == 0 ? activities : static_cast<Activity>(kill % activities), own, witness);
    int status = 0;
    REQUIRE(waitpid(victim, &status, 0) == victim);
    REQUIRE((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    hits.at(witness.activity) += kill != 0 ? 1 : 0;

    LogReader log(options.record);
    Witness::Moment last{log.start().index, log.start().hash.value()};
    for (Entry entry; log.next(entry) && entry.finished;) last = {log.position(), entry.hash.value()};
    const auto is_last = [&last](const Witness::Moment& moment) {
      return moment.next_index == last.next_index && moment.hash == last.hash;
    };
    REQUIRE((is_last(witness.moments.at(witness.done)) ||
             (witness.underway && is_last(witness.moments.at(1 - witness.done)))));
    REQUIRE(last.next_index - log.start().index >= std::min<std::uint64_t>(last.next_index, 60 - 8));

    Session replay({.game = "toy", .clock = toy::clock, .replay = options.record});
    toy::World world(replay.seed());
    world.units.resize(200);
    replay.start(world, with_loading);
    play_toy(replay, world, toy::never);
    const Result result = replay.finish();
    REQUIRE((result.verdict == Verdict::incomplete ||
             (result.verdict == Verdict::match && last.next_index == 310)));
    REQUIRE(result.steps_checked == last.next_index - log.start().index);
  }
  munmap(shared, sizeof(Witness));
  for (std::size_t i = 0; i < activities; ++i) {
    INFO(hits.at(i) << " kills in " << activity_names.at(i));
    CHECK(hits.at(i) > 0);
  }
}

}  // namespace steplog::test
