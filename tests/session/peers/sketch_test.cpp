#include "session/peers/sketch.hpp"

#include "session/current_state.hpp"
#include "session/peers/packet.hpp"
#include "support/common.hpp"

namespace steplog::test {
namespace sketched {

enum class Weapon : std::uint8_t { pistol, rocket };

struct Soldier {
  std::uint32_t id = 0;
  float x = 0;
  std::int32_t hp = 40;
  Weapon weapon = Weapon::pistol;
};

struct Army {
  explicit Army(std::uint32_t size) {
    for (std::uint32_t id = 0; id < size; ++id) soldiers.push_back({id, static_cast<float>(id)});
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("soldiers", keyed(soldiers, &Soldier::id)), CEREAL_NVP(gold), CEREAL_NVP(motto),
       unhashed(CEREAL_NVP(camera)));
  }

  std::vector<Soldier> soldiers;
  std::int64_t gold = -5;
  std::string motto = "onward";
  float camera = 0;
};

struct Wide {
  std::int32_t value;

  template <class Archive>
  void serialize(Archive& ar) {
    for (int i = 0; i < 120; ++i) ar(value);
  }
};

struct Seen {
  Strings fields;
  bool is_complete;
};

Seen seen_by(const Army& own, const Army& peers, std::int32_t own_input = 0) {
  CurrentState current;
  current.reset(StateRef::to(own));
  const Value& state = current.fields();
  const Value input = encode(own_input);
  const SketchDifferences found = compare_sketches(
      make_sketch(state, input), make_sketch(encode(peers), encode(std::int32_t{0})), state, input);
  Seen seen{{}, found.is_complete};
  for (const Desync::Field& field : found.fields)
    seen.fields.push_back(cat(field.path, ": ", field.own_value, " / ", field.peer_value));
  return seen;
}

TEST_CASE("a sketch gives both values of each kind of field, among ten thousand entities") {
  const Army own(10000);
  Army peers = own;
  peers.camera = 1;
  CHECK(seen_by(own, peers).fields.empty());
  peers.gold = std::numeric_limits<std::int64_t>::min();
  peers.motto = "back";
  peers.soldiers[9].x = std::nextafter(9.0F, 10.0F);
  peers.soldiers[9000].hp = -1;
  peers.soldiers[17].weapon = Weapon::rocket;
  const Seen seen = seen_by(peers, own, 3);
  CHECK(seen.is_complete);
  CHECK(seen.fields == Strings{"gold: -9223372036854775808 / -5", R"(motto: "back" / another value)",
                               "input: 3 / 0", "soldiers[#9].x: 9.000001 / 9.0",
                               "soldiers[#17].weapon: rocket / pistol", "soldiers[#9000].hp: -1 / 40"});
}

TEST_CASE("a sketch names an entity that the peer lacks, and an order that differs") {
  const Army own(50);
  Army peers = own;
  std::swap(peers.soldiers[3], peers.soldiers[4]);
  CHECK(seen_by(own, peers).fields == Strings{"soldiers.keys.order: one order / another order"});
  peers.soldiers.erase(peers.soldiers.begin() + 7);
  const Strings fields = seen_by(own, peers).fields;
  REQUIRE(fields.size() == 5);
  CHECK(fields[0] == "soldiers.size: 50 / 49");
  CHECK(fields[3] == "soldiers[#7].hp: 40 / absent");
  CHECK(seen_by(peers, own).fields == Strings{"soldiers.size: 49 / 50"});
}

TEST_CASE("however many elements differ, a sketch names their column, and gives no value that is wrong") {
  SEEDED_RANDOM(random);
  const Army own(3000);
  for (const std::size_t count : {1U, 4U, 20U, 100U, 700U, 3000U}) {
    Army peers = own;
    for (std::size_t i = 0; i < count; ++i) peers.soldiers[count == 3000 ? i : random.below(3000)].hp = 39;
    const Seen seen = seen_by(own, peers);
    INFO(count);
    REQUIRE(!seen.fields.empty());
    if (count > 20) CHECK(!seen.is_complete);
    for (const std::string& field : seen.fields) {
      if (field == "soldiers[].hp:  / ") continue;
      CHECK(field.ends_with("].hp: 40 / 39"));
      CHECK(peers.soldiers.at(std::stoul(field.substr(field.find('#') + 1))).hp == 39);
    }
    if (count == 100) CHECK_HAS(seen.fields[0], "40 / 39");
  }
}

TEST_CASE("a sketch tells equal keys apart, gives examples of many plain fields, and needs no input") {
  const auto first_field = [](const Value& own, const Value& peers, const Value& input = {}) {
    const std::vector<Desync::Field> fields =
        compare_sketches(make_sketch(own, input), make_sketch(peers, {}), own, input).fields;
    return fields.empty() ? "none"
                          : cat(fields[0].path, ": ", fields[0].own_value, " / ", fields[0].peer_value);
  };
  using Twice = std::multimap<std::int32_t, std::int32_t>;
  CHECK(first_field(encode(Twice{{1, 5}, {1, 6}}), encode(Twice{{1, 7}, {1, 8}})) == "state[1]: 5 / 7");
  CHECK(first_field(encode(Wide{1}), encode(Wide{2})).ends_with(": 1 / 2"));
  CHECK(first_field(encode(Wide{1}), encode(Wide{1}), encode(5)) == "none");
}

TEST_CASE("a packet has the same bytes in every release") {
  const Buffer bytes = encode_packet({9, {{7, 70}, {9, 90}}, make_sketch(encode(Army(30)), encode(true))});
  CHECK(bytes.size() == 5167);
  CHECK(hex(xxh3(bytes.data(), bytes.size())) == "60d412d52cf3b24f");
  CHECK(encode_packet(decode_packet(bytes)) == bytes);
}

}  // namespace sketched
}  // namespace steplog::test
