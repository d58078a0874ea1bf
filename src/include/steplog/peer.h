/* Compares a run with that of another player, during the match. This is steplog::Peer for C, and
 * steplog/peer.hpp gives the details. The rules at the top of steplog.h hold here too. */
#ifndef STEPLOG_PEER_H
#define STEPLOG_PEER_H

#include "steplog/steplog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No packet is longer than this. */
enum { STEPLOG_MAX_PACKET_BYTES = 8192 };

typedef struct steplog_peer steplog_peer;

/* What is known of a difference between the two games. Set `struct_size` before passing it. Its text belongs
 * to the peer, and lasts until the next steplog_peer_check or steplog_peer_destroy. */
typedef struct steplog_desync {
  size_t struct_size;
  /* How many of the peer's hashes were compared, and how many could not be. */
  uint64_t hashes_checked, hashes_missed;
  /* 0 while the two games agree. The members below are then 0 or empty. */
  uint32_t has_desync;
  /* Whether the peer's packet for the step has been read. */
  uint32_t is_explained;
  uint64_t step, earliest_step;
  const char* message;
  /* Three texts for each field that differs: its path, this game's value, and the peer's. The values are
   * empty if they are not known. The list ends with NULL. */
  const char* const* fields;
} steplog_desync;

/* Stores the hash of the state after a recent step. Fails with STEPLOG_INVALID_ARGUMENT if the session has no
 * such hash, and with STEPLOG_MISUSE unless the option `recent_steps` is set. */
steplog_status steplog_hash_of(steplog_session* session, uint64_t step, uint64_t* hash);
/* Stores the latest step before `first_unconfirmed` that has such a hash, and that hash. It fails in the same
 * ways. */
steplog_status steplog_last_hash(steplog_session* session, uint64_t first_unconfirmed, uint64_t* step,
                                 uint64_t* hash);

/* Makes a peer, which the caller must destroy. The session then keeps its recent states in up to
 * `max_state_bytes` of memory; the default in C++ is 128 MiB. With 0 it keeps none, and no field can be
 * named. On failure, `*peer` is NULL. */
steplog_status steplog_peer_create(steplog_session* session, uint64_t max_state_bytes, steplog_peer** peer);
/* Frees a peer. It accepts NULL, and is the only call that may come after the session is destroyed. */
void steplog_peer_destroy(steplog_peer* peer);

/* These two take what the other game has sent. The second fails for bytes that are no packet. */
steplog_status steplog_peer_add_hash(steplog_peer* peer, uint64_t step, uint64_t hash);
steplog_status steplog_peer_add_packet(steplog_peer* peer, const void* bytes, size_t count);

/* Compares all that has been added, and fills in `desync`. A rollback game passes the first step that it may
 * still take back, and any other game passes UINT64_MAX. */
steplog_status steplog_peer_check(steplog_peer* peer, uint64_t first_unconfirmed, steplog_desync* desync);
/* Copies a packet to send into `bytes`, which must have room for STEPLOG_MAX_PACKET_BYTES. `*count` becomes
 * its length, or 0 if no packet is due. */
steplog_status steplog_peer_take_packet(steplog_peer* peer, void* bytes, size_t* count);
/* Writes this game's side of the desync as a log for `steplog why`. */
steplog_status steplog_peer_save_log(steplog_peer* peer, const char* path);

#ifdef __cplusplus
}
#endif
#endif
