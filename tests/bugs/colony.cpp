#include "bugs/colony.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace colony {
namespace {

std::map<std::string, Bug>& bugs() {
  static std::map<std::string, Bug> all;
  return all;
}

// It goes past the probe, which drops the writes of some runs.
void count_steps(const Run& run) {
  if (!run.settings.contains("count")) return;
  const auto file = static_cast<int>(
      ::syscall(SYS_openat, AT_FDCWD, run.settings.at("count").c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600));
  const std::string line = std::to_string(run.steps_run) + '\n';
  if (::write(file, line.data(), line.size()) < 0) std::abort();
  ::close(file);
}

void update(World& world, const Pad& pad) {
  Ant& ant = world.ants[world.random.below(world.ants.size())];
  ant.x += pad.move;
  world.gold += world.bonus + (pad.fire ? 1 : 0);
}

int play(int argc, char** argv) {
  const Bug& bug = bugs().at(argv[1]);
  Run run;
  for (const std::string word : std::span(argv, static_cast<std::size_t>(argc)).subspan(2))
    run.settings[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  run.due = run.number("at", 83);

  steplog::Options options = steplog::Options::from_environment("colony", {60, 60});
  options.keyframe_every = static_cast<std::uint32_t>(run.number("keyframes", options.keyframe_every));
  options.hash_every = static_cast<std::uint32_t>(run.number("hash_every", 1));
  options.note_changes = run.number("notes", 1) != 0;
  if (run.number("files", 1) != 0) options.files = {"mods", "rules.txt"};
  steplog::Session session(options);
  run.is_live = !session.replaying();
  if (bug.at_boot) bug.at_boot(run);
  if (bug.in_frame)
    session.on_draw([&](steplog::Image& /*image*/, const steplog::View& /*view*/) { bug.in_frame(run); });
  run.number("loads", 1) != 0 ? session.start(run.world, steplog::with_loading) : session.start(run.world);

  const timespec delay{0, static_cast<long>(run.number("slow")) * 1'000'000};
  for (const std::uint64_t steps = run.number("steps", 200);
       session.running() && (!run.is_live || run.step + 1 < steps);) {
    run.step = session.clock().index();
    // A traced run is killed after the step that fails, so it counts its steps before.
    if (run.step + 1 == run.due) count_steps(run), run.steps_run = 0;
    if (bug.between_steps) bug.between_steps(run);
    if (bug.in_frame && run.is_live) bug.in_frame(run);
    run.pad = {run.step % 4 == 3, static_cast<std::int8_t>(run.step % 3)};
    session.begin_step(run.pad, run.world);
    ++run.steps_run;
    if (bug.in_step) bug.in_step(run);
    update(run.world, run.pad);
    if (delay.tv_nsec != 0) ::syscall(SYS_nanosleep, &delay, nullptr);
    session.end_step(run.world);
  }
  count_steps(run);
  return session.finish(run.world).exit_code();
}

}  // namespace

std::uint64_t Run::number(const std::string& name, std::uint64_t otherwise) const {
  return settings.contains(name) ? std::stoull(settings.at(name)) : otherwise;
}

void Run::crash() const {
  count_steps(*this);
  std::abort();
}

bool add(const char* name, Bug bug) {
  return bugs().emplace(name, std::move(bug)).second && add_game(name, play);
}

}  // namespace colony
