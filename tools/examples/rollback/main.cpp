// Two peers play over a slow line. Each guesses the other's pad, and rolls back when the truth arrives.
//
//   --a FILE --b FILE  their logs; with neither, it replays for the command line
//   --latency N        packets take from 1 to N steps (default 6)
//   --seed N, --steps N
//   --desync           plants a bug that only a rollback brings out

#include <cstdio>
#include <deque>

#include "../arguments.hpp"
#include "side.hpp"

namespace duel {
namespace {

int play_match(const examples::Arguments& given) {
  struct Packet {
    std::uint64_t due;
    Pad pad;
  };
  const std::uint64_t steps = given.number("--steps", 600);
  const std::uint64_t latency = given.number("--latency", 6);
  const auto make_side = [&given](std::size_t side, const char* option) {
    return Side(side, {.game = "duel", .clock = clock, .record = given.text(option), .overwrite = true},
                given.has("--desync"));
  };
  std::array peers{make_side(0, "--a"), make_side(1, "--b")};
  std::array<std::deque<Packet>, 2> on_the_way;
  Pads hands;
  steplog::Random players(given.number("--seed", 0));
  steplog::Random line(latency);

  for (std::uint64_t now = 0; now <= steps + latency; ++now) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (auto& packets = on_the_way[side]; !packets.empty() && packets.front().due <= now;
           packets.pop_front())
        peers[side].receive(packets.front().pad);
      peers[side].catch_up();
      if (now >= steps) continue;
      if (players.chance(1, 8)) hands[side] = {players.between<std::int8_t>(-1, 1), players.chance(1, 3)};
      peers[side].play(hands[side]);
      on_the_way[1 - side].push_back({now + 1 + line.below(latency), hands[side]});
    }
  }
  std::printf("the peers rolled back %u and %u times\n", peers[0].rollbacks(), peers[1].rollbacks());
  return std::max(peers[0].session().finish().exit_code(), peers[1].session().finish().exit_code());
}

}  // namespace
}  // namespace duel

int main(int argc, char** argv) try {
  const examples::Arguments given(argc, argv);
  return given.has("--a") || given.has("--b") ? duel::play_match(given)
                                              : duel::replay("give --a FILE --b FILE");
} catch (const std::exception& error) {
  std::fprintf(stderr, "rollback: %s\n", error.what());
  return 2;
}
