#include "support/toy_runs.hpp"

namespace steplog::test {

Options toy_options() { return {.game = "toy", .clock = toy::clock, .seed = 5, .overwrite = true}; }

toy::Input toy_input(std::uint64_t step) {
  return {step % 7 == 0, static_cast<std::int8_t>(step / 5 % 3), 0.5F, 0, step % 50 == 3 ? "hi" : ""};
}

void play_toy(Session& session, toy::World& world, std::uint64_t end) {
  while (session.running() && session.clock().index() < end) {
    toy::Input input = session.replaying() ? toy::Input() : toy_input(session.clock().index());
    const Step step = session.begin_step(input);
    world.update(step, input);
    session.end_step(world);
  }
}

namespace {

Result run_toy(Options options, std::uint64_t end, const toy::Faults& faults) {
  Session session(std::move(options));
  toy::World world(session.seed(), faults);
  session.start(world, with_loading);
  play_toy(session, world, end);
  return session.finish();
}

}  // namespace

Result record_toy(const Path& path, std::uint64_t steps, Options options, const toy::Faults& faults) {
  options.record = path;
  return run_toy(options, steps, faults);
}

Result replay_toy(const Path& path, const toy::Faults& faults) {
  return run_toy({.game = "toy", .clock = toy::clock, .replay = path}, toy::never, faults);
}

WholeLog read_log(const Path& path) {
  LogReader reader(path);
  WholeLog log;
  for (Entry entry; reader.next(entry);) log.entries.push_back(entry);
  log.ending = reader.ending();
  return log;
}

bool same_entry(const Entry& a, const Entry& b) {
  const auto same_note = [](const Note& x, const Note& y) {
    return x.kind == y.kind && x.name == y.name && x.value == y.value;
  };
  return a.step == b.step && a.input == b.input && a.finished == b.finished && a.hash == b.hash &&
         a.fingerprints == b.fingerprints &&
         std::equal(a.notes.begin(), a.notes.end(), b.notes.begin(), b.notes.end(), same_note);
}

}  // namespace steplog::test
