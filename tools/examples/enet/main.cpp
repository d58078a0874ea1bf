// Two processes play the rollback example's duel over ENet, and find a desync during the match.
//
//   --host             waits for a guest, and prints its port
//   --join PORT        joins a host on this machine; with neither, it replays for the command line
//   --delay MS         for the guest: how long a datagram takes each way (default 50)
//   --loss PERCENT     for the guest: how many datagrams are lost (default 5)
//   --gloves           plants the desync: a setting that only this player has
//   --log FILE         where to save this side of a desync
//   --seed N, --steps N

#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>

#include "../arguments.hpp"
#include "../rollback/side.hpp"
#include "bad_line.hpp"

namespace duel {
namespace {

enum Channel : std::uint8_t { for_frames, for_desyncs, channels };

/// What each side sends on every frame. It may get lost, so it repeats all the pads that the other lacks.
struct Frame {
  static constexpr std::size_t max_guesses = 20;

  std::uint64_t pads_received = 0;
  std::uint64_t first_pad = 0;
  std::uint64_t pad_count = 0;
  std::array<std::array<std::int8_t, 2>, 2 * max_guesses> pads{};
  /// How many steps are confirmed, and the hash of the last of them.
  std::uint64_t confirmed = 0;
  std::uint64_t hash = 0;
  /// Whether this side has no more to wait for.
  std::uint64_t is_done = 0;
};

class Match {
 public:
  explicit Match(const examples::Arguments& given)
      : given_(given),
        side_(given.has("--host") ? 0 : 1, {.game = "duel", .clock = clock, .recent_steps = 240}, false),
        peer_(side_.session()),
        player_(given.number("--seed", 0) * 2 + (given.has("--host") ? 0 : 1)) {
    ENetAddress own = on_loopback(0);
    host_.reset(enet_host_create(&own, 1, channels, 0, 0));
    if (!host_) throw std::runtime_error("cannot open a port");
    if (given.has("--host")) {
      std::printf("port %u\n", unsigned{host_->address.port});
      std::fflush(stdout);
      return;
    }
    const auto number = [&given](const char* name, std::uint64_t usual) {
      return static_cast<std::uint16_t>(given.number(name, usual));
    };
    line_.emplace(number("--join", 0), number("--delay", 50), number("--loss", 5), given.number("--seed", 0));
    enet_host_connect(host_.get(), &line_->address(), channels, 0);
  }

  int play() {
    // Once both are done, some more frames let the other side learn that too.
    int last_frames = 30;
    for (auto due = std::chrono::steady_clock::now(); last_frames > 0;
         std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      receive();
      if (other_ == nullptr) due = std::chrono::steady_clock::now();
      if (other_ == nullptr || std::chrono::steady_clock::now() < due) continue;
      due += std::chrono::microseconds(1'000'000 / clock.steps_per_second);
      run_frame();
      if (is_done_ && theirs_.is_done != 0) --last_frames;
    }
    if (!peer_.desync())
      std::printf("in sync, by %llu hashes\n", static_cast<unsigned long long>(peer_.hashes_checked()));
    return peer_.desync() ? 1 : 0;
  }

 private:
  void receive() {
    if (line_) line_->pass_on();
    for (ENetEvent event; enet_host_service(host_.get(), &event, 0) > 0;) {
      if (event.type == ENET_EVENT_TYPE_DISCONNECT) throw std::runtime_error("the other side is gone");
      if (event.type == ENET_EVENT_TYPE_CONNECT) {
        other_ = event.peer;
        enet_peer_throttle_configure(other_, ENET_PEER_PACKET_THROTTLE_INTERVAL, 0,
                                     0);  // Or ENet drops frames itself.
        continue;
      }
      const std::span bytes(event.packet->data, event.packet->dataLength);
      if (event.channelID == for_frames) {
        take_frame(bytes);
      } else if (const std::optional<steplog::Error> error = peer_.add_packet(bytes)) {
        std::fprintf(stderr, "%s\n", error->what());
      }
      enet_packet_destroy(event.packet);
    }
  }

  void take_frame(std::span<const std::uint8_t> bytes) {
    Frame frame;
    if (bytes.size() != sizeof frame) return;
    std::memcpy(&frame, bytes.data(), sizeof frame);
    for (std::size_t i = 0; i < std::min<std::uint64_t>(frame.pad_count, frame.pads.size()); ++i) {
      if (frame.first_pad + i == side_.pads_received())
        side_.receive({frame.pads[i][0], frame.pads[i][1] != 0});
    }
    if (frame.confirmed != 0) peer_.add_hash(frame.confirmed - 1, frame.hash);
    theirs_.pads_received = std::max(theirs_.pads_received, frame.pads_received);
    theirs_.confirmed = std::max(theirs_.confirmed, frame.confirmed);
    theirs_.is_done |= frame.is_done;
  }

  void run_frame() {
    ++frames_;
    side_.catch_up();
    const std::size_t played = side_.own_pads().size();
    const std::uint64_t steps = given_.number("--steps", 600);
    if (played < steps && played - side_.first_unconfirmed() < Frame::max_guesses) {
      if (player_.chance(1, 8)) hand_ = {player_.between<std::int8_t>(-1, 1), player_.chance(1, 2)};
      side_.play(hand_);
      played_in_frame_.push_back(frames_);
    }

    peer_.check(side_.first_unconfirmed());
    send_packet();
    const std::optional<steplog::Desync> desync = peer_.desync();
    if (desync && desync->is_explained && !is_done_) report(*desync);
    is_done_ =
        desync ? desync->is_explained : side_.first_unconfirmed() == steps && theirs_.confirmed == steps;
    send_frame();
  }

  // A reliable channel would do too, but ENet takes up to a second to repeat what was lost.
  void send_packet() {
    std::vector<std::uint8_t> due = peer_.take_packet();
    const bool is_repeated = !packet_.empty() && theirs_.is_done == 0 && frames_ % 6 == 0;
    if (due.empty() && !is_repeated) return;
    if (!due.empty()) packet_ = std::move(due);
    enet_peer_send(other_, for_desyncs,
                   enet_packet_create(packet_.data(), packet_.size(), ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT));
  }

  void send_frame() {
    Frame frame{.pads_received = side_.pads_received(),
                .first_pad = theirs_.pads_received,
                .confirmed = side_.first_unconfirmed(),
                .is_done = is_done_ ? 1U : 0U};
    for (; frame.first_pad + frame.pad_count < side_.own_pads().size() && frame.pad_count < frame.pads.size();
         ++frame.pad_count) {
      const Pad& pad = side_.own_pads()[frame.first_pad + frame.pad_count];
      frame.pads[frame.pad_count] = {pad.walk, static_cast<std::int8_t>(pad.punch)};
    }
    if (frame.confirmed != 0) frame.hash = side_.session().hash_of(frame.confirmed - 1).value();
    enet_peer_send(other_, for_frames,
                   enet_packet_create(&frame, sizeof frame, ENET_PACKET_FLAG_UNSEQUENCED));
    enet_host_flush(host_.get());
  }

  void report(const steplog::Desync& desync) {
    std::printf("%s\nthat was known %u frames after the step\n", desync.message.c_str(),
                frames_ - played_in_frame_.at(desync.step));
    if (!given_.has("--log")) return;
    const std::optional<steplog::Error> error = peer_.save_log(given_.text("--log"));
    std::printf("%s\n", error ? error->what() : ("saved " + given_.text("--log")).c_str());
  }

  const examples::Arguments& given_;
  Side side_;
  steplog::Peer peer_;
  steplog::Random player_;
  Pad hand_;
  std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_{nullptr, enet_host_destroy};
  std::optional<BadLine> line_;
  ENetPeer* other_ = nullptr;
  /// The most that the other side's frames have said.
  Frame theirs_;
  /// The latest packet about a desync.
  std::vector<std::uint8_t> packet_;
  unsigned frames_ = 0;
  std::vector<unsigned> played_in_frame_;
  bool is_done_ = false;
};

}  // namespace
}  // namespace duel

int main(int argc, char** argv) try {
  const examples::Arguments given(argc, argv);
  duel::has_heavy_gloves = given.has("--gloves");
  if (!given.has("--host") && !given.has("--join")) return duel::replay("give --host or --join PORT");
  if (enet_initialize() != 0) throw std::runtime_error("cannot start ENet");
  return duel::Match(given).play();
} catch (const std::exception& error) {
  std::fprintf(stderr, "enet: %s\n", error.what());
  return 2;
}
