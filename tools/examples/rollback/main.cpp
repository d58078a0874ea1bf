// Two peers play over a slow line. Each guesses the other's pad, and rolls back when the truth arrives.
//
//   --a FILE --b FILE  their logs; with neither, it replays for the command line
//   --latency N        packets take from 1 to N steps (default 6)
//   --seed N, --steps N
//   --desync           plants a bug that only a rollback brings out

#include <cstdio>
#include <deque>

#include "../arguments.hpp"
#include "duel.hpp"

namespace duel {
namespace {

class Peer {
 public:
  Peer(std::size_t side, const std::string& log, bool has_bug)
      : side_(side),
        has_bug_(has_bug),
        session_({.game = "duel", .clock = clock, .record = log, .overwrite = true}) {
    session_.start(world_);
  }

  void play(const Pad& own) {
    own_.push_back(own);
    step();
  }

  /// The other's pads come in order.
  void receive(const Pad& theirs) { theirs_.push_back(theirs); }

  /// Runs again all that was guessed, if more is known now.
  void catch_up() {
    const std::size_t known = std::min(theirs_.size(), own_.size());
    if (known == confirmed_) return;
    world_ = before_.front();
    before_.clear();
    session_.rewind(confirmed_, world_);
    ++rollbacks;
    while (session_.clock().index() < own_.size()) step();
    for (; confirmed_ < known; ++confirmed_) before_.pop_front();
  }

  int finish() { return session_.finish().exit_code(); }

  unsigned rollbacks = 0;

 private:
  void step() {
    const auto index = static_cast<std::size_t>(session_.clock().index());
    Pads pads;
    pads[side_] = own_[index];
    pads[1 - side_] = theirs_.empty() ? Pad() : theirs_[std::min(index, theirs_.size() - 1)];
    before_.push_back(world_);
    session_.begin_step(pads);
    world_.update(pads, has_bug_ ? &punches_ : nullptr);
    session_.end_step(world_);
  }

  std::size_t side_;
  bool has_bug_;
  steplog::Session session_;
  World world_;
  std::int32_t punches_ = 0;
  std::vector<Pad> own_, theirs_;
  /// The world before each step from the first that is not confirmed.
  std::deque<World> before_;
  std::size_t confirmed_ = 0;
};

int play_match(const examples::Arguments& given) {
  struct Packet {
    std::uint64_t due;
    Pad pad;
  };
  const std::uint64_t steps = given.number("--steps", 600);
  const std::uint64_t latency = given.number("--latency", 6);
  std::array peers{Peer(0, given.text("--a"), given.has("--desync")),
                   Peer(1, given.text("--b"), given.has("--desync"))};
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
  std::printf("the peers rolled back %u and %u times\n", peers[0].rollbacks, peers[1].rollbacks);
  return std::max(peers[0].finish(), peers[1].finish());
}

// A log holds the final timeline, so its replay needs no peer and no rollback.
int replay() {
  steplog::Session session(steplog::Options::from_environment("duel", clock));
  if (!session.replaying())
    throw std::invalid_argument("give --a FILE --b FILE, or run this through steplog verify");
  World world;
  session.start(world, steplog::with_loading);
  for (Pads pads; session.running(); session.end_step(world)) {
    session.begin_step(pads);
    world.update(pads);
  }
  return session.finish().exit_code();
}

}  // namespace
}  // namespace duel

int main(int argc, char** argv) try {
  const examples::Arguments given(argc, argv);
  return given.has("--a") || given.has("--b") ? duel::play_match(given) : duel::replay();
} catch (const std::exception& error) {
  std::fprintf(stderr, "rollback: %s\n", error.what());
  return 2;
}
