// 4 MiB of bytes in a game that is built with -O0, against the same with -O2.

#include "contest.hpp"
#include "unoptimized.hpp"

namespace bench {
namespace {

void debug_build(benchmark::State& loop) {
  std::vector<signed char> slow_memory(std::size_t{4} << 20U, 1);
  std::vector<std::uint8_t> memory(slow_memory.size(), 1);
  Contest contest([] {});
  contest.add_recording("O0", unoptimized_state(slow_memory));
  contest.add_recording("O2", StateRef::to(memory));
  while (loop.KeepRunning()) contest.run(loop, [&] { ++memory[9], ++slow_memory[9]; });
}

const bool debug_build_is_registered = slow("states/bytes", debug_build, 3);

}  // namespace
}  // namespace bench
