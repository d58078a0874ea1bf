#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "steplog/error.hpp"

namespace steplog {

class Session;
namespace detail {
class PeerImpl;
inline constexpr std::uint64_t default_peer_state_bytes = std::uint64_t{128} << 20U;
}  // namespace detail

/// The hash of the state after a step.
struct StepHash {
  std::uint64_t step;
  std::uint64_t hash;
};

/// What is known of a difference between this game and a peer's.
struct Desync {
  struct Field {
    /// Such as `units[#17].hp`. It is a general path, such as `units[].hp`, if the elements are not known. A
    /// difference in the step's input begins with `input`.
    std::string path;
    /// The two values as text. Both are empty if they are not known.
    std::string own_value;
    std::string peer_value;
  };

  /// The first step that is known to differ. It moves back whenever a hash shows an earlier one.
  std::uint64_t step = 0;
  /// The first step that may differ. It is earlier than `step` if the steps between could not be compared.
  std::uint64_t earliest_step = 0;
  /// Whether the peer's packet for this step has been read. It becomes false again if a late hash shows
  /// that an earlier step differed too, though the two games agreed again in between.
  bool is_explained = false;
  /// Up to 64 of the fields that differ.
  std::vector<Field> fields{};
  /// All that in one line, for a person.
  std::string message{};
};

/// Compares a Session's run with that of one other player, during the match. It sends nothing itself: the
/// game carries the hashes and the packets, in any way that it likes. docs/peers.md has an example.
///
/// Hashes and packets may come late, twice, out of order, or before this game has run their step. A lost hash
/// does no harm, but a packet must arrive in the end. Use a Peer on the Session's thread, and not after the
/// Session is destroyed. If the game goes back behind a step that it has checked, as when it loads the host's
/// state after a desync, make a new Peer.
class Peer {
 public:
  /// No packet is longer than this.
  static constexpr std::size_t max_packet_bytes = 8192;

  /// While a Peer lives, the Session keeps a copy of the state for each of its recent steps. Make it before
  /// `Session::start`, so that the first state is among them. The copies take up to `max_state_bytes`, which
  /// all Peers share; one that has found a desync also holds on to those that lead up to it. With 0 none are
  /// kept, and a desync has only its step. Throws `Errc::misuse` unless `Options::recent_steps` is set.
  explicit Peer(Session& session, std::uint64_t max_state_bytes = detail::default_peer_state_bytes);
  Peer(Peer&& other) noexcept;
  Peer& operator=(Peer&& other) noexcept;
  ~Peer();

  /// Takes what `Session::hash_of` or `Session::last_hash` returned in the peer's game.
  void add_hash(std::uint64_t step, std::uint64_t hash);
  /// Takes what `take_packet` returned in the peer's game. The bytes may come from anyone. If they are no
  /// such packet, it changes nothing and returns `Errc::damaged`, `Errc::limit` or
  /// `Errc::unsupported_format`.
  std::optional<Error> add_packet(std::span<const std::uint8_t> bytes);

  /// Compares all that has been added with this game's own steps. Call it once a frame. A rollback game
  /// passes the first step that it may still take back, and the hashes of that step and of later ones then
  /// wait.
  void check(std::uint64_t first_unconfirmed = ~std::uint64_t{0});

  /// Returns a packet to send to the peer, or no bytes if none is due. One falls due when `check` finds a
  /// desync, and again if its step moves back.
  [[nodiscard]] std::vector<std::uint8_t> take_packet();
  /// Returns what `check` has found, or nothing while the two games agree.
  [[nodiscard]] std::optional<Desync> desync() const;

  /// These return how many of the peer's hashes were compared, and how many could not be, because this game
  /// has no hash of their step any more or is too far from it.
  [[nodiscard]] std::uint64_t hashes_checked() const;
  [[nodiscard]] std::uint64_t hashes_missed() const;

  /// Writes this game's side of the desync as a log for `steplog why`, with the message as a marker at its
  /// end. If the Session is recording, that is the recording so far. Otherwise it is the last few steps up to
  /// the desync, which replay only in a game that can load. Returns nothing on success, and otherwise the
  /// error, such as `Errc::exists`, or `Errc::misuse` if there is no desync.
  std::optional<Error> save_log(const std::filesystem::path& path);

 private:
  std::unique_ptr<detail::PeerImpl> impl_;
};

}  // namespace steplog
