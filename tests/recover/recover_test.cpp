#include "recover/recover.hpp"

#include <random>

#include "support/common.hpp"
#include "value/describe.hpp"

namespace steplog::test {
namespace {

struct Body {
  std::int32_t id = 0;
  float x = 0;
  double heat = 0;
  std::int16_t hp = 0;
  bool is_awake = false;
  std::optional<std::uint8_t> tag{};
};

struct Pool {
  std::vector<Body> bodies;
};

struct Meadow {
  std::string name = "meadow";
  std::vector<Body> bodies;
  std::vector<std::vector<float>> trails{{1, 2}, {3}};
  std::array<std::int32_t, 16> ore{};
  std::map<std::string, std::int64_t> scores{{"ann", 4}, {"bo", 9}};
  Random random;
};

struct KeyedBodies {
  std::vector<Body> bodies;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("bodies", keyed(bodies, &Body::id)));
  }
};

struct Hunter {
  Hunter* prey = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("prey", steplog::ref(prey)));
  }
};

struct Chase {
  std::vector<Hunter> hunters{5};
};

std::vector<Body> some_bodies(std::size_t count, Random& random) {
  std::vector<Body> bodies;
  for (std::int32_t id = 0; bodies.size() < count; ++id) {
    bodies.push_back({id, random.between(1.0F, 500.0F), random.unit_double(),
                      random.between<std::int16_t>(1, 900), random.chance(1, 2)});
    if (random.chance(1, 4)) bodies.back().tag = 3;
  }
  return bodies;
}

template <class State>
Value framed(const State& state) {
  Encoder encoder;
  encoder.note_framing(true);
  Value value;
  encoder.encode(state, value, Encoder::Fields::hashed, root_of(state));
  return value;
}

// The search gets only what a log would have of the player's state.
template <class State>
Recovery recovered(const State& players, const State& own, std::vector<Value> history = {},
                   double seconds = 20, std::size_t paths = 128) {
  StateDigest digest{hash_state(players), {}, {}};
  Fingerprinter fingerprinter(paths);
  if (paths != 0) {
    const std::span<const std::uint16_t> fingerprints = fingerprinter.take(framed(players));
    digest = {digest.hash, fingerprinter.paths(), {fingerprints.begin(), fingerprints.end()}};
  }
  return recover({framed(own), std::move(history)}, digest, seconds);
}

Strings told(const Recovery& recovery) {
  Strings lines;
  for (const Difference& field : recovery.fields)
    lines.push_back(cat(field.path.text(),
                        field.expected.empty() ? "" : " was " + describe(Tree(field.expected).root())));
  for (const auto& remark : recovery.remarks) lines.push_back(remark.second);
  if (!recovery.is_confirmed) lines.emplace_back("not confirmed");
  return lines;
}

float nudged(float value, std::int32_t ulps) {
  return std::bit_cast<float>(std::bit_cast<std::int32_t>(value) + ulps);
}

template <class Generator>
struct Holder {
  std::int32_t tick = 0;
  Generator generator;
};

// Plays some steps of a few draws each, and then gives the player `ahead` draws more.
template <class Generator, class Draw>
Strings told_of_generator(Generator generator, const Draw& draw, int ahead, bool with_history = true) {
  Holder<Generator> own{0, generator};
  std::vector<Value> history;
  for (int step = 0; step < 40; ++step) {
    for (int i = 0; i <= step % 3; ++i) draw(own.generator);
    history.push_back(encode(own));
  }
  Holder<Generator> players = own;
  for (int i = 0; i < 9; ++i) draw(own.generator);
  for (int i = 0; i < 9 + ahead; ++i) draw(players.generator);
  history.push_back(encode(own));
  return told(
      recovered(players, own, with_history ? history : std::vector<Value>(), with_history ? 20 : 0.2));
}

}  // namespace

TEST_CASE("any one number that is a little off is recovered, with its element and its value") {
  SEEDED_RANDOM(random);
  for (int round = 0; round < 30; ++round) {
    Meadow own;
    own.bodies = some_bodies(300, random);
    Meadow players = own;
    const std::size_t index = random.below(own.bodies.size());
    Body& body = players.bodies[index];
    const std::int32_t by = random.between(1, 60) * (random.chance(1, 2) ? 1 : -1);
    const std::string element = cat("bodies[", index, ']');
    std::string expected;
    switch (round % 7) {
      case 0: expected = cat(element, ".x was ", shortest(body.x = nudged(body.x, by))); break;
      case 1:
        expected = cat(element, ".heat was ", shortest(body.heat = std::nextafter(body.heat, 2)));
        break;
      case 2: expected = cat(element, ".hp was ", body.hp = static_cast<std::int16_t>(body.hp + by)); break;
      case 3:
        expected = cat(element, ".is_awake was ", (body.is_awake = !body.is_awake) ? "true" : "false");
        break;
      case 4: expected = cat("ore[", index % 16, "] was ", players.ore[index % 16] += by); break;
      case 5: expected = cat("scores[\"bo\"] was ", players.scores["bo"] += by); break;
      default: expected = cat("trails[1][0] was ", shortest(players.trails[1][0] = nudged(3, by)));
    }
    CHECK(told(recovered(players, own)) == Strings{expected});
  }
}

TEST_CASE("several numbers are recovered together, and a value that is nowhere near") {
  Random random(5);
  Pool own{some_bodies(10'000, random)};
  Pool players = own;
  players.bodies[7000].x = nudged(own.bodies[7000].x, 3000);
  players.bodies[7000].hp = static_cast<std::int16_t>(own.bodies[7000].hp - 40);
  CHECK(told(recovered(players, own)).size() == 2);

  own.bodies.resize(100);
  players = own;
  for (const std::size_t index : {3U, 90U}) players.bodies[index].x = nudged(own.bodies[index].x, 1);
  CHECK(told(recovered(players, own)) == Strings{cat("bodies[3].x was ", shortest(players.bodies[3].x)),
                                                 cat("bodies[90].x was ", shortest(players.bodies[90].x))});

  players = own;
  players.bodies[60].x = 123.456F;
  CHECK(told(recovered(players, own)) == Strings{"bodies[60].x was 123.456"});
}

TEST_CASE("a pointer is recovered with the name of its target") {
  Chase own;
  Chase players;
  for (Chase* chase : {&own, &players}) chase->hunters[0].prey = &chase->hunters[3];
  players.hunters[2].prey = &players.hunters[3];
  CHECK(told(recovered(players, own)) == Strings{"hunters[2].prey was hunters[3]"});
}

TEST_CASE("values are recovered from a log with few fingerprints, or with only the hash") {
  Random random(6);
  const Pool own{some_bodies(200, random)};
  Pool players = own;
  players.bodies[150].hp = static_cast<std::int16_t>(own.bodies[150].hp + 9);
  const std::size_t paths = GENERATE(0U, 1U);
  CHECK(told(recovered(players, own, {}, 20, paths)) ==
        Strings{cat("bodies[150].hp was ", players.bodies[150].hp)});
}

TEST_CASE("an element that the player lacks is named, in a list and among entities") {
  Random random(7);
  const Pool own{some_bodies(5000, random)};
  Pool players = own;
  players.bodies.erase(players.bodies.begin() + 12);
  CHECK(told(recovered(players, own)) ==
        Strings{"bodies.size was 4999", "bodies[12]", "the log lacks element 12"});

  KeyedBodies entities{some_bodies(50, random)};
  random.shuffle(entities.bodies);
  KeyedBodies fewer = entities;
  std::erase_if(fewer.bodies, [](const Body& body) { return body.id == 17; });
  const Strings lines = told(recovered(fewer, entities));
  CHECK(std::count(lines.begin(), lines.end(), "bodies[#17]") == 1);
  CHECK(lines.back() == "the log lacks this entry");
}

TEST_CASE("what cannot be recovered is never called confirmed") {
  Random random(8);
  Meadow own;
  own.bodies = some_bodies(40, random);
  Meadow players = own;
  players.name = "marsh";
  players.random.next();
  players.bodies.push_back({40, 1, 2, 3});
  const Strings lines = told(recovered(players, own, {}, 0.3));
  CHECK(lines.back() == "not confirmed");
  CHECK(std::count(lines.begin(), lines.end(), "bodies.size was 41") == 1);
  CHECK(std::count(lines.begin(), lines.end(), "in the log, the generator is one draw ahead") == 1);
}

TEST_CASE("large numbers that move by little are not taken for a generator") {
  std::vector<Value> history;
  Holder<std::array<std::int32_t, 12>> own{};
  auto players = own;
  for (std::int32_t step = 0; step < 20; ++step) {
    players = own;
    for (std::size_t i = 0; i < own.generator.size(); ++i)
      own.generator[i] = 40'000'000 + step * 7919 * static_cast<std::int32_t>(i + 1);
    history.push_back(encode(own));
  }
  for (const std::string& line : told(recovered(players, own, history, 0.2))) CHECK_LACKS(line, "draws");
}

TEST_CASE("the draws of a generator are counted, whatever its constants") {
  const int ahead = GENERATE(1, -3);
  const std::string remark = ahead == 1 ? "in the log, the generator is one draw ahead"
                                        : "in the log, the generator is 3 draws behind";
  const auto call = [](auto& generator) { generator(); };
  const auto odd_lcg = [](std::uint64_t& x) { x = x * 0xd1342543de82ef95U + 0x1234567; };
  const auto odd_xorshift = [](std::uint64_t& x) { x ^= x << 21U, x ^= x >> 35U, x ^= x << 4U; };
  const auto odd_lehmer = [](std::uint32_t& x) {
    x = static_cast<std::uint32_t>(std::uint64_t{x} * 69621 % 0x7fffffff);
  };
  const auto pcg = [](std::array<std::uint64_t, 2>& s) { s[0] = s[0] * 6364136223846793005U + (s[1] | 1U); };
  const auto xoshiro = [](std::array<std::uint64_t, 4>& s) {
    s = {s[0] ^ s[3] ^ s[1], s[1] ^ s[2] ^ s[0], s[2] ^ s[0] ^ (s[1] << 17U), std::rotl(s[3] ^ s[1], 45)};
  };
  constexpr std::uint64_t seed = 0x853c49e6748fea9bU;
  CHECK(told_of_generator(
            Random(1), [](Random& random) { random.next(); }, ahead, false)
            .back() == remark);
  CHECK(told_of_generator(std::mt19937(1), call, ahead).back() == remark);
  CHECK(told_of_generator(std::mt19937_64(1), call, ahead).size() == 2);
  CHECK(told_of_generator(seed, odd_lcg, ahead).back() == remark);
  CHECK(told_of_generator(seed, odd_lcg, ahead, false).back() == "not confirmed");
  CHECK(told_of_generator(seed, odd_xorshift, ahead).back() == remark);
  CHECK(told_of_generator(std::uint32_t{12345}, odd_lehmer, ahead).back() == remark);
  CHECK(told_of_generator(std::array<std::uint64_t, 2>{seed, 77}, pcg, ahead).back() == remark);
  CHECK(told_of_generator(std::array{seed, ~seed, 3 * seed, 5 * seed}, xoshiro, ahead).back() == remark);
}

}  // namespace steplog::test
