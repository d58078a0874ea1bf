#include <steplog/peer.h>

#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct CPlayer {
  struct State {
    std::int32_t score;
  };

  CPlayer() {
    steplog_options options = steplog_options_from_environment("c", 60, 20);
    options.use_environment = 0;
    options.recent_steps = 60;
    REQUIRE(steplog_session_create(&options, &session) == STEPLOG_OK);
    REQUIRE(steplog_peer_create(session, mebibyte, &peer) == STEPLOG_OK);
    REQUIRE(steplog_start(session, &value) == STEPLOG_OK);
  }
  CPlayer(const CPlayer&) = delete;
  ~CPlayer() {
    steplog_session_destroy(session);
    steplog_peer_destroy(peer);
  }

  void step(std::int32_t gain) {
    std::uint8_t input = 0;
    const steplog_value pad{sizeof(steplog_value), &input, nullptr, 1, nullptr, 0, nullptr, nullptr, nullptr};
    REQUIRE(steplog_begin_step(session, &pad, nullptr) == STEPLOG_OK);
    state.score += gain;
    REQUIRE(steplog_end_step(session, &value) == STEPLOG_OK);
  }

  void check_and_tell(const CPlayer& other) {
    REQUIRE(steplog_peer_check(peer, UINT64_MAX, &desync) == STEPLOG_OK);
    std::array<std::uint8_t, STEPLOG_MAX_PACKET_BYTES> packet{};
    std::size_t size = 0;
    REQUIRE(steplog_peer_take_packet(peer, packet.data(), &size) == STEPLOG_OK);
    if (size != 0) REQUIRE(steplog_peer_add_packet(other.peer, packet.data(), size) == STEPLOG_OK);
  }

  State state{};
  std::array<steplog_field, 2> fields{{STEPLOG_MEMBER(State, score, STEPLOG_I32, nullptr, 0), STEPLOG_END}};
  steplog_value value{sizeof(steplog_value), &state, fields.data(), 0, nullptr, 1, nullptr, nullptr, nullptr};
  steplog_session* session = nullptr;
  steplog_peer* peer = nullptr;
  steplog_desync desync{sizeof(steplog_desync), 0, 0, 0, 0, 0, 0, nullptr, nullptr};
};

}  // namespace

TEST_CASE("two peers in C name a desync, though only one has sent a hash") {
  CPlayer a;
  CPlayer b;
  for (int i = 0; i < 10; ++i) {
    a.step(1);
    b.step(i == 4 ? 3 : 1);
  }
  a.check_and_tell(b);
  CHECK(a.desync.has_desync == 0);
  std::uint64_t hash = 0;
  CHECK(steplog_hash_of(b.session, 10, &hash) == STEPLOG_INVALID_ARGUMENT);
  std::uint64_t step = 0;
  std::uint64_t last = 0;
  REQUIRE(steplog_last_hash(b.session, UINT64_MAX, &step, &last) == STEPLOG_OK);
  REQUIRE(steplog_hash_of(b.session, 9, &hash) == STEPLOG_OK);
  CHECK((step == 9 && last == hash));
  REQUIRE(steplog_peer_add_hash(a.peer, 9, hash) == STEPLOG_OK);
  for (int round = 0; round < 3; ++round) {
    a.check_and_tell(b);
    b.check_and_tell(a);
  }
  REQUIRE((a.desync.is_explained != 0 && b.desync.is_explained != 0));
  CHECK(a.desync.step == 4);
  CHECK(Strings(a.desync.fields, a.desync.fields + 3) == Strings{"score", "5", "7"});
  CHECK(a.desync.fields[3] == nullptr);
  CHECK_HAS(b.desync.message, "score is 7 here and 5 there");
  CHECK(steplog_peer_add_packet(a.peer, "junk", 4) == STEPLOG_DAMAGED);

  const Shell shell;
  REQUIRE(steplog_peer_save_log(a.peer, (shell / "a").c_str()) == STEPLOG_OK);
  CHECK_HAS(shell.must("steplog dump a --state 4"), "score");
}

}  // namespace steplog::test
