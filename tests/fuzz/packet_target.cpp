// A peer's packet, read by a game that has just found a desync.

#include "fuzz/targets.hpp"
#include "games/toy_world.hpp"
#include "steplog/detail/base/kernels.hpp"

namespace steplog::test {
namespace {

using namespace detail;

struct PacketReader {
  explicit PacketReader(const toy::Faults& faults) : world(1, faults) {
    session.start(world);
    for (toy::Input input; session.clock().index() < 4; session.end_step(world))
      world.update(session.begin_step(input), input);
  }

  Session session{{.game = "toy", .clock = toy::clock, .note_environment = false, .recent_steps = 8}};
  Peer peer{session};
  toy::World world;
};

}  // namespace

// The checksum is added here, so that a mutation gets past it.
bool run_packet(ByteSpan bytes) {
  static PacketReader game({});
  Buffer packet(bytes);
  packet.put(xxh3(bytes.data(), bytes.size()));
  Peer peer(game.session);
  if (peer.add_packet(packet)) return false;
  peer.check();
  if (peer.take_packet().size() > Peer::max_packet_bytes) std::abort();
  return true;
}

std::vector<Buffer> packet_seeds() {
  std::vector<Buffer> seeds;
  for (const toy::Faults& faults :
       {toy::Faults{.wound = 3}, toy::Faults{.blip = 3}, toy::Faults{.insert = 3}}) {
    PacketReader other(faults);
    other.peer.add_hash(3, 0);
    other.peer.check();
    const std::vector<std::uint8_t> packet = other.peer.take_packet();
    seeds.emplace_back(std::span(packet).first(packet.size() - sizeof(std::uint64_t)));
  }
  return seeds;
}

}  // namespace steplog::test
