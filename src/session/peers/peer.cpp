#include "steplog/peer.hpp"

#include "session/peers/peer_impl.hpp"
#include "steplog/session.hpp"

namespace steplog {

Peer::Peer(Session& session, std::uint64_t max_state_bytes)
    : impl_(std::make_unique<detail::PeerImpl>(session.impl(), max_state_bytes)) {}
Peer::Peer(Peer&& other) noexcept = default;
Peer& Peer::operator=(Peer&& other) noexcept = default;
Peer::~Peer() = default;

void Peer::add_hash(std::uint64_t step, std::uint64_t hash) { impl_->add_hash(step, hash); }
std::optional<Error> Peer::add_packet(std::span<const std::uint8_t> bytes) {
  return impl_->add_packet(bytes);
}
void Peer::check(std::uint64_t first_unconfirmed) { impl_->check(first_unconfirmed); }

std::vector<std::uint8_t> Peer::take_packet() {
  const detail::Buffer packet = impl_->take_packet();
  return {packet.data(), packet.data() + packet.size()};
}

std::optional<Desync> Peer::desync() const { return impl_->desync(); }
std::uint64_t Peer::hashes_checked() const { return impl_->hashes_checked(); }
std::uint64_t Peer::hashes_missed() const { return impl_->hashes_missed(); }
std::optional<Error> Peer::save_log(const std::filesystem::path& path) { return impl_->save_log(path); }

}  // namespace steplog
