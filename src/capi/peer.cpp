#include "steplog/peer.h"

#include "capi/handles.hpp"
#include "session/peers/peer_impl.hpp"

using namespace steplog;
using namespace steplog::detail;

static_assert(STEPLOG_MAX_PACKET_BYTES == Peer::max_packet_bytes);

struct steplog_peer {
  PeerImpl impl;
  LentTexts lent{};
};

steplog_status steplog_hash_of(steplog_session* session, uint64_t step, uint64_t* hash) {
  return guarded([&] {
    const std::optional<std::uint64_t> known = impl_of(session).hash_of(step);
    if (!known) throw Error(Errc::invalid_argument, cat("the session has no hash of step ", step));
    *given(hash, "the place for the hash") = *known;
  });
}

steplog_status steplog_last_hash(steplog_session* session, uint64_t first_unconfirmed, uint64_t* step,
                                 uint64_t* hash) {
  return guarded([&] {
    const std::optional<StepHash> last = impl_of(session).last_hash(first_unconfirmed);
    if (!last) throw Error(Errc::invalid_argument, "the session has no hash of such a step");
    *given(step, "the place for the step") = last->step;
    *given(hash, "the place for the hash") = last->hash;
  });
}

steplog_status steplog_peer_create(steplog_session* session, uint64_t max_state_bytes, steplog_peer** peer) {
  return guarded([&] {
    *given(peer, "the place for the peer") = nullptr;
    *peer = new steplog_peer{PeerImpl(impl_of(session), max_state_bytes)};
  });
}

void steplog_peer_destroy(steplog_peer* peer) { delete peer; }

steplog_status steplog_peer_add_hash(steplog_peer* peer, uint64_t step, uint64_t hash) {
  return guarded([&] { given(peer, "the peer")->impl.add_hash(step, hash); });
}

steplog_status steplog_peer_add_packet(steplog_peer* peer, const void* bytes, size_t count) {
  return guarded([&] {
    throw_if(given(peer, "the peer")->impl.add_packet(bytes_at(given(bytes, "the packet"), count)));
  });
}

steplog_status steplog_peer_check(steplog_peer* peer, uint64_t first_unconfirmed, steplog_desync* desync) {
  return guarded([&] {
    require_size(desync, "steplog_desync");
    PeerImpl& impl = given(peer, "the peer")->impl;
    impl.check(first_unconfirmed);
    const Desync found = impl.desync().value_or(Desync());
    std::vector<std::string> texts{found.message};
    for (const Desync::Field& field : found.fields)
      texts.insert(texts.end(), {field.path, field.own_value, field.peer_value});
    const char* const* lent = peer->lent.lend(std::move(texts));
    *desync = {desync->struct_size,
               impl.hashes_checked(),
               impl.hashes_missed(),
               impl.desync() ? 1U : 0U,
               found.is_explained ? 1U : 0U,
               found.step,
               found.earliest_step,
               lent[0],
               lent + 1};
  });
}

steplog_status steplog_peer_take_packet(steplog_peer* peer, void* bytes, size_t* count) {
  return guarded([&] {
    auto* into = static_cast<std::uint8_t*>(given(bytes, "the place for the packet"));
    *given(count, "the place for its length") = 0;
    const Buffer packet = given(peer, "the peer")->impl.take_packet();
    std::copy_n(packet.data(), packet.size(), into);
    *count = packet.size();
  });
}

steplog_status steplog_peer_save_log(steplog_peer* peer, const char* path) {
  return guarded(
      [&] { throw_if(given(peer, "the peer")->impl.save_log(from_utf8(given(path, "the path")))); });
}
