// The toy as a program that owns its loop. Its arguments are NAME=NUMBER: a fault and its step, or a setting.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "games/toy_world.hpp"

namespace {

enum Stage : std::uint64_t { checksum, bytes, fields, loading, constant };

class Settings {
 public:
  Settings(int argc, char** argv) {
    for (const std::string word : std::span(argv + 1, argv + argc)) {
      values_[word.substr(0, word.find('='))] = std::stoull(word.substr(word.find('=') + 1));
    }
  }

  void set(const std::string& name, std::uint64_t value) { values_[name] = value; }

  std::uint64_t operator()(const std::string& name, std::uint64_t otherwise = toy::never) const {
    return values_.contains(name) ? values_.at(name) : otherwise;
  }

 private:
  std::map<std::string, std::uint64_t> values_;
};

void misbehave(const Settings& given, std::uint64_t step) {
  if (step == given("kill")) std::raise(SIGKILL);
  if (step == given("exit")) std::exit(static_cast<int>(given("exit_code", 0)));
#ifndef _WIN32
  if (step == given("signal") && std::signal(SIGUSR1, [](int /*signal*/) {}) != SIG_ERR) std::raise(SIGUSR1);
  if (step == given("linger") && fork() == 0) {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    _exit(0);
  }
#endif
  if (step == given("hang")) std::this_thread::sleep_for(std::chrono::hours(1));
  if (step == given("abort")) {
    std::fputs("toy: the reactor melted\n", stderr);
    std::abort();
  }
  if (given("noisy", 0) != 0) std::printf("{\"verdict\": \"match\"} %0999d\n", 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(given("sleep_ms", 0)));
}

template <class Use>
void with_state(std::uint64_t stage, const toy::World& world, const Use& use) {
  if (stage == checksum) return use(steplog::hash_state(world));
  if (stage == bytes) return use(std::as_bytes(std::span(world.units)));
  return stage == constant ? use(7) : use(world);
}

int play(Settings given) {
  steplog::Options options =
      steplog::Options::from_environment(given("other_game", 0) != 0 ? "other" : "toy", toy::clock);
  options.clock.steps_per_second = static_cast<std::uint32_t>(given("rate", 60));
  options.content["levels"] = std::to_string(given("levels", 1));
  options.keep_last_seconds = static_cast<std::uint32_t>(given("keep", 0));
  steplog::Session session(options);
  if (given("by_seed", 0) != 0)
    given.set(std::array{"none", "wound", "abort", "hang"}[session.seed() % 4], 50);
  toy::World world(session.seed() + given("seed_slip", 0),
                   {given("wound"), given("blip"), given("nudge"), given("insert"), given("timer"),
                    given("wide"), given("extra")});
  const std::uint64_t stage = given("stage", loading);
  if (stage == loading) {
    session.start(world, steplog::with_loading);
  } else {
    with_state(stage, world, [&](const auto& state) { session.start(state); });
  }
  if (given("no_assets", 0) != 0) throw std::runtime_error("no assets");

  const std::uint64_t quit = given("quit", session.replaying() ? toy::never : 100);
  std::optional<toy::World> savestate;
  while (session.running() && session.clock().index() != quit) {
    if (session.clock().index() == given("save") && !savestate) savestate = world;
    if (session.clock().index() == given("load")) {
      session.rewind(given("save"), world = savestate.value());
      given.set("load", toy::never);
    }
    toy::Input input;
    input.left = session.clock().index() % 7 == 0;
    const steplog::Step step = session.begin_step(input);
    misbehave(given, step.index);
    if (step.index == given("leave")) break;
    world.update(step, input);
    if (given("capture") != toy::never && step.index % given("capture") == 5) {
      world.score +=
          session.capture("clock", [] { return static_cast<std::int32_t>(std::clock() % 100000); });
      session.mark("looked at the clock");
    }
    with_state(stage, world, [&](const auto& state) { session.end_step(state); });
  }
  const int code = session.finish().exit_code();
  if (given("abort_at_exit", 0) != 0) std::abort();
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return play({argc, argv});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "toy: %s\n", error.what());
    return 2;
  }
}
