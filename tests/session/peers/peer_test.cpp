// Two games in one process, with a line between them that the test controls.

#include "support/shell.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

Options peer_options(Options options = toy_options()) {
  options.recent_steps = 120;
  return options;
}

struct CountsWalks {
  int* walks;

  template <class Archive>
  void save(Archive& ar) const {
    ar(++*walks > 0);
  }
};

struct UnnamedMembers {
  std::int32_t first = 1, camera = 2, last = 3;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(first, unhashed(camera), last);
  }
};

struct ToyPlayer {
  explicit ToyPlayer(const toy::Faults& faults = {}, const Options& options = peer_options(),
                     std::uint64_t max_state_bytes = mebibyte)
      : session(options), peer(session, max_state_bytes), world(session.seed(), faults) {
    session.start(world);
  }
  void play_until(std::uint64_t end) { play_toy(session, world, end); }

  Session session;
  Peer peer;
  toy::World world;
};

// Tells each side the other's hash of a step, and passes packets until none is due.
void meet(ToyPlayer& a, ToyPlayer& b, std::uint64_t step) {
  a.peer.add_hash(step, b.session.hash_of(step).value());
  b.peer.add_hash(step, a.session.hash_of(step).value());
  for (int round = 0; round < 3; ++round) {
    a.peer.check();
    b.peer.check();
    for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      if (const std::vector<std::uint8_t> packet = from->peer.take_packet(); !packet.empty())
        REQUIRE(!to->peer.add_packet(packet));
    }
  }
}

}  // namespace

TEST_CASE("a recent step's hash is the log's, with or without a recording, and costs no second walk") {
  const TempFolder folder;
  Options options = peer_options();
  Session unrecorded(options);
  options.record = folder / "a";
  Session recorded(options);
  for (Session* session : {&recorded, &unrecorded}) {
    toy::World world(session->seed());
    session->start(world);
    play_toy(*session, world, 200);
    CHECK(session->hash_of(199) == hash_state(world));
    CHECK((!session->hash_of(79) && !session->hash_of(200) && !session->hash_of(toy::never)));
  }
  recorded.finish();
  const std::vector<Entry> entries = read_log(folder / "a").entries;
  for (std::uint64_t step = 80; step < 200; ++step) {
    CHECK(recorded.hash_of(step) == entries[step].hash);
    CHECK(unrecorded.hash_of(step) == entries[step].hash);
  }

  std::array<int, 2> walks{};
  for (const std::uint32_t recent : {0U, 1U}) {
    Session session(
        {.game = "counted", .clock = toy::clock, .record = folder / cat(recent), .recent_steps = recent});
    session.start(CountsWalks{&walks[recent]});
    for (int input = 0; session.begin_step(input).index < 10;) session.end_step(CountsWalks{&walks[recent]});
  }
  CHECK(walks[0] == walks[1]);
  Session forgetful(toy_options());
  CHECK(error_of([&] { static_cast<void>(forgetful.hash_of(0)); }).code() == Errc::misuse);
}

TEST_CASE("over a slow and lossy line, both peers name the step and both values within a second") {
  SEEDED_RANDOM(random);
  for (int match = 0; match < 30; ++match) {
    const std::uint64_t fault = random.below(100);
    const std::uint64_t hash_period = 1 + random.below(15);
    std::array<ToyPlayer, 2> players{ToyPlayer(), ToyPlayer({.wound = fault})};
    std::multimap<std::uint64_t, std::function<void()>> line;
    for (std::uint64_t now = 0; now < fault + 60; ++now) {
      for (std::size_t side = 0; side < 2; ++side) {
        ToyPlayer& own = players[side];
        Peer& other = players[1 - side].peer;
        own.play_until(now + 1 + 3 * side);  // One side is ahead, so its hashes may come early.
        const std::uint64_t step = now + 3 * side;
        const bool is_lost = hash_period < 4 && random.chance(1, 4);
        if (now % hash_period == 0 && !is_lost)
          line.emplace(now + 1 + random.below(10), [&other, step, hash = own.session.hash_of(step).value()] {
            other.add_hash(step, hash);
          });
        own.peer.check();
        const std::vector<std::uint8_t> packet = own.peer.take_packet();
        for (int copy = 0; copy < 2 && !packet.empty(); ++copy)
          line.emplace(now + 1 + random.below(10), [&other, packet] { REQUIRE(!other.add_packet(packet)); });
      }
      for (; !line.empty() && line.begin()->first <= now; line.erase(line.begin())) line.begin()->second();
    }
    CHECK(players[0].peer.desync().value().message ==
          cat("step ", fault, " differs from the peer's: units[17].hp is 40 here and 39 there"));
    CHECK(players[1].peer.desync().value().message ==
          cat("step ", fault, " differs from the peer's: units[17].hp is 39 here and 40 there"));
  }
}

TEST_CASE("a hash waits until its step is confirmed, so a wrong guess is no desync") {
  ToyPlayer right;
  ToyPlayer guessing;
  right.play_until(20);
  guessing.play_until(10);
  const toy::World saved = guessing.world;
  guessing.world.faults.wound = 12;
  guessing.play_until(20);
  guessing.peer.add_hash(15, right.session.hash_of(15).value());
  guessing.peer.check(10);
  CHECK(guessing.peer.hashes_checked() == 0);

  const bool rolls_back = GENERATE(true, false);
  if (rolls_back) {
    guessing.session.rewind(10, guessing.world = saved);
    CHECK(!guessing.session.hash_of(10));
    guessing.play_until(20);
  }
  guessing.peer.check(20);
  CHECK(guessing.peer.hashes_checked() == 1);
  CHECK(guessing.peer.desync().has_value() == !rolls_back);
}

TEST_CASE("a hash that cannot be compared is counted, and a flood of them takes bounded room") {
  ToyPlayer player;
  player.play_until(200);
  player.peer.add_hash(3, 1);
  for (std::uint64_t step = 0; step < 10000; ++step) player.peer.add_hash(toy::never - step, 1);
  player.peer.add_hash(199, player.session.hash_of(199).value());
  player.peer.check();
  CHECK(player.peer.hashes_checked() == 1);
  CHECK(player.peer.hashes_missed() == 1 + 10002 - 8192);
  CHECK(!player.peer.desync());
}

TEST_CASE("a desync says what it cannot know") {
  SECTION("the state was let go, to stay within the memory") {
    ToyPlayer a({}, peer_options(), 4000);
    ToyPlayer b({.wound = 5});
    a.play_until(50);
    b.play_until(50);
    meet(a, b, 49);
    CHECK(
        a.peer.desync()->message ==
        "step 5 differs from the peer's; the fields are not known, since this game has not kept that state");
    CHECK_HAS(b.peer.desync()->message, "since the peer has not kept");
  }
  SECTION("only some steps are hashed") {
    Options options = peer_options();
    options.hash_every = 10;
    ToyPlayer a({}, options);
    ToyPlayer b({.wound = 25}, options);
    a.play_until(50);
    b.play_until(50);
    meet(a, b, 49);
    CHECK_HAS(a.peer.desync()->message,
              "one of steps 20 to 29 differs from the peer's: units[17].hp is 40 here");
  }
}

TEST_CASE("a desync is still explained when its packet comes after the Session has forgotten the step") {
  ToyPlayer a;
  ToyPlayer b({.wound = 5});
  a.play_until(10);
  b.play_until(10);
  a.peer.add_hash(5, b.session.hash_of(5).value());
  b.peer.add_hash(5, a.session.hash_of(5).value());
  a.peer.check();
  b.peer.check();
  CHECK(!a.peer.desync()->is_explained);
  a.play_until(500);
  REQUIRE(!a.peer.add_packet(b.peer.take_packet()));
  a.peer.check();
  CHECK(a.peer.desync()->fields.at(0).peer_value == "39");
}

TEST_CASE("a packet about a step that the other side has forgotten still gets its answer") {
  ToyPlayer a;
  ToyPlayer b({.blip = 5});
  a.play_until(10);
  b.play_until(10);
  a.peer.add_hash(5, b.session.hash_of(5).value());
  a.peer.check();
  a.play_until(500);
  b.play_until(500);
  meet(a, b, 499);
  for (const ToyPlayer* side : {&a, &b})
    CHECK((side->peer.desync().value().step == 5 && side->peer.desync()->is_explained));
}

TEST_CASE("a field has one name, whether or not its step is a keyframe on one side") {
  std::array<Session, 2> sessions{Session(peer_options()), Session(peer_options())};
  std::array<Peer, 2> peers{Peer(sessions[0]), Peer(sessions[1])};
  for (std::size_t side = 0; side < 2; ++side) {
    UnnamedMembers state;
    sessions[side].start(state);
    for (int input = 0; sessions[side].clock().index() < 16; sessions[side].end_step(state)) {
      const std::uint64_t step = sessions[side].begin_step(input).index;
      sessions[side].set_can_save(side == 0);
      if (step == 15 && side == 1) state.last = 9;
    }
    peers[side].add_hash(15, 0);
    peers[side].check();
  }
  REQUIRE(!peers[0].add_packet(peers[1].take_packet()));
  peers[0].check();
  CHECK(peers[0].desync()->message == "step 15 differs from the peer's: value1 is 3 here and 9 there");
}

TEST_CASE("the last hash is of a step that is hashed and confirmed, and states are copied only for a Peer") {
  int walks = 0;
  Session session({.game = "counted", .clock = toy::clock, .hash_every = 4, .recent_steps = 60});
  std::optional<Peer> peer(std::in_place, session);
  session.start(CountsWalks{&walks});
  CHECK(!session.last_hash());
  const auto walks_in_ten_steps = [&] {
    walks = 0;
    for (int i = 0; i < 10; session.end_step(CountsWalks{&walks}), ++i) session.begin_step(i);
    return walks;
  };
  const int with_peer = walks_in_ten_steps();
  CHECK(session.last_hash()->step == 7);
  CHECK(session.last_hash(7)->step == 3);
  CHECK(session.last_hash(8)->hash == session.hash_of(7));
  peer.reset();
  CHECK(walks_in_ten_steps() < with_peer);
}

TEST_CASE("bytes that are no packet are refused, and change nothing") {
  ToyPlayer a;
  ToyPlayer b({.wound = 5});
  a.play_until(10);
  b.play_until(10);
  b.peer.add_hash(9, 0);
  b.peer.check();
  std::vector<std::uint8_t> packet = b.peer.take_packet();
  CHECK(b.peer.take_packet().empty());
  CHECK(a.peer.add_packet(std::span(packet).first(100))->code() == Errc::damaged);
  CHECK(a.peer.add_packet({})->code() == Errc::damaged);
  CHECK(a.peer.add_packet(std::vector<std::uint8_t>(Peer::max_packet_bytes + 1))->code() == Errc::limit);
  ++packet[3000];
  CHECK_HAS(a.peer.add_packet(packet)->what(), "fails its checksum");
  a.peer.check();
  CHECK(!a.peer.desync());
}

TEST_CASE("each side saves a log that why takes, whether or not it is recording") {
  const Shell shell;
  Options options = peer_options();
  if (GENERATE(false, true)) options.record = shell / "whole";
  ToyPlayer a;
  ToyPlayer b({.wound = 150}, options);
  CHECK(a.peer.save_log(shell / "a")->code() == Errc::misuse);
  a.play_until(160);
  b.play_until(160);
  meet(a, b, 159);
  REQUIRE(!a.peer.save_log(shell / "a"));
  REQUIRE(!b.peer.save_log(shell / "b"));
  CHECK(b.peer.save_log(shell / "a")->code() == Errc::exists);
  shell.verdict("verify --game toy a", "match");
  CHECK_HAS(shell.must("steplog info a"), "units[17].hp is 40 here and 39 there");
  CHECK_HAS(shell.must("steplog info b"), "units[17].hp is 39 here and 40 there");
  const Json result = shell.verdict("why --game toy --budget 5 b", "diverged");
  CHECK(result.at("step") == 150);
  CHECK(paths_of(result) == Strings{"units[17].hp"});
}

TEST_CASE("a game that rolls back on every frame can still save a log from memory") {
  const TempFolder folder;
  ToyPlayer player;
  for (std::uint64_t confirmed = 1; confirmed <= 200; ++confirmed) {
    player.play_until(confirmed);
    const toy::World saved = player.world;
    player.play_until(confirmed + 15);
    player.session.rewind(confirmed, player.world = saved);
  }
  player.peer.add_hash(198, player.session.hash_of(198).value());
  player.peer.add_hash(199, 0);
  player.peer.check();
  REQUIRE(!player.peer.save_log(folder / "a"));
  CHECK(replay_toy(folder / "a").verdict == Verdict::match);
}

TEST_CASE("a log from memory has the captures and the stages that its replay needs") {
  const TempFolder folder;
  const auto play = [](Session& session, std::uint64_t end) {
    std::int64_t total = session.capture("bias", [&] { return session.replaying() ? 0 : 7; });
    const std::int64_t bias = total;
    Stage stage = session.add_stage("sum", total);
    session.start_stages();
    for (int input = 1; session.running() && session.clock().index() < end;) {
      const std::int64_t time = session.capture("time", [&] { return session.replaying() ? 0 : 100; });
      const std::uint64_t index = session.begin_step(input).index;
      stage.begin_step(index, input);
      total += input + time + bias;
      stage.end_step(index);
    }
  };
  Session live({.game = "sum", .clock = toy::clock, .recent_steps = 20});
  Peer peer(live);
  play(live, 100);
  peer.add_hash(98, live.hash_of(98).value());
  peer.add_hash(99, 0);
  peer.check();
  REQUIRE(!peer.save_log(folder / "a"));
  Session replay({.game = "sum", .clock = toy::clock, .replay = folder / "a"});
  play(replay, toy::never);
  const Result result = replay.finish();
  CHECK(result.verdict == Verdict::match);
  CHECK(result.steps_checked == 4);
}

}  // namespace steplog::test
