#pragma once

#include <set>

#include "session/peers/packet.hpp"
#include "session/peers/recent_steps.hpp"

namespace steplog::detail {

class SessionImpl;

/// Does the work of a Peer, for C++ and for C. steplog/peer.hpp describes the calls.
///
/// Each game tells the other the first step that it knows to differ, with its hashes before that one and a
/// sketch of it. Those hashes may show an earlier step, and then another packet falls due. The step only
/// moves back, so both games end with a sketch of the same one.
class PeerImpl {
 public:
  PeerImpl(SessionImpl& session, std::uint64_t max_state_bytes);

  void add_hash(std::uint64_t step, std::uint64_t hash);
  std::optional<Error> add_packet(ByteSpan bytes);
  void check(std::uint64_t first_unconfirmed);
  Buffer take_packet() { return std::exchange(packet_due_, {}); }
  [[nodiscard]] const std::optional<Desync>& desync() const { return desync_; }
  [[nodiscard]] std::uint64_t hashes_checked() const { return checked_; }
  [[nodiscard]] std::uint64_t hashes_missed() const { return missed_; }
  std::optional<Error> save_log(const Path& path);

 private:
  /// Returns the first step that differs among the waiting hashes before step `end`.
  std::optional<std::uint64_t> compare_hashes(const RecentSteps& recent, std::uint64_t end);
  /// Returns the step of the peer's packet, if that is before step `end` and this game cannot compare it.
  std::optional<std::uint64_t> step_taken_on_trust(const RecentSteps& recent, std::uint64_t end);
  /// Returns nothing if neither the Session nor this remembers it.
  [[nodiscard]] std::optional<std::uint64_t> own_hash(const RecentSteps& recent, std::uint64_t step) const;
  [[nodiscard]] std::uint64_t step_after_agreement(std::uint64_t differing_step) const;
  void prepare_packet();
  void read_packet();

  SessionImpl& session_;
  std::shared_ptr<void> wish_for_states_;
  /// The peer's hashes that are still to be compared, by their steps.
  std::map<std::uint64_t, std::uint64_t> waiting_;
  /// The latest steps that have been found to agree.
  std::set<std::uint64_t> agreed_;
  std::uint64_t checked_ = 0;
  std::uint64_t missed_ = 0;

  std::optional<Desync> desync_;
  /// The steps up to the desync, which the Session would soon forget.
  RecentStepMap kept_;
  std::optional<Sketch> own_sketch_;
  Buffer packet_due_;
  /// Of the peer's packets that are still to be read, the one with the earliest step.
  std::optional<Packet> received_;
};

}  // namespace steplog::detail
