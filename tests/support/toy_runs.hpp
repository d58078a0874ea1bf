#pragma once

#include "games/toy_world.hpp"
#include "log/reader.hpp"
#include "support/common.hpp"

// The toy, run inside the test's own process.
namespace steplog::test {

Options toy_options();
toy::Input toy_input(std::uint64_t step);

/// Plays a started session until it stops or reaches step `end`.
void play_toy(Session& session, toy::World& world, std::uint64_t end);
Result record_toy(const Path& path, std::uint64_t steps, Options options = toy_options(),
                  const toy::Faults& faults = {});
Result replay_toy(const Path& path, const toy::Faults& faults = {});

struct WholeLog {
  std::vector<Entry> entries;
  Ending ending;
};
WholeLog read_log(const Path& path);

bool same_entry(const Entry& a, const Entry& b);

}  // namespace steplog::test
