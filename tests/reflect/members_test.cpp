#include "support/states.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace other_library {

class Spring {
 public:
  explicit Spring(float rest = 1) : length(rest) {}

  float length;
  float cached_force = 0;
};

}  // namespace other_library

STEPLOG_FIELDS(other_library::Spring, length)

namespace steplog::test {
namespace {

enum class Weapon : std::uint8_t { pistol, rocket, last = 200 };
enum Slope { down = -1, level, flag = 1 << 20 };

struct Spot {
  float x, y;
};

struct Soldier {
  std::int32_t hp = 100;
  Weapon kind = Weapon::pistol;
  Spot spots[2] = {};
  std::uint8_t map[40][50] = {};
  std::string name;
  std::optional<Spot> goal;
  Random dice;
};

struct Army {
  std::vector<Soldier> units;
  std::map<Weapon, Slope> stock;
};

struct NeedsArguments {
  other_library::Spring spring;
  const int constant = 3;
  std::unique_ptr<Spot> spot;
};

struct WithFunction {
  int listed = 0, ignored = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(listed));
  }
};
STEPLOG_FIELDS(WithFunction, ignored)

struct Flags : Spot {
  unsigned is_open : 1 = 0;
  int tilt : 5 = 0;
  Weapon weapon : 8 = Weapon::pistol;
};
// GCC loses the macro's own pragma if the macro comes from a precompiled header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
STEPLOG_FIELDS(Flags, y, is_open, tilt, weapon);
#pragma GCC diagnostic pop

struct Heir : WithFunction {
  int own = 0;
};
STEPLOG_FIELDS(Heir, listed, own)

struct [[gnu::packed]] Header {
  std::uint8_t version = 0;
  std::uint32_t length = 0;
};
STEPLOG_FIELDS(Header, version, length)

struct Walker {
  int steps = 0;

  void visit(Visitor& visitor) { visitor.field("steps", steps); }
};
struct Twin : Walker {};
struct Runner : Walker {
  int breath = 0;
};
STEPLOG_FIELDS(Runner, steps, breath)

class Vault {
 public:
  explicit Vault(int code = 0) : code_(code) {}

 private:
  friend STEPLOG_FIELDS(Vault, code_)

      int code_;
};
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace

TEST_CASE("a plain struct needs no code, and hashes like a serialize of all its members") {
  Army army{std::vector<Soldier>(4), {{Weapon::rocket, down}}};
  Soldier& unit = army.units[3];
  unit = {7, Weapon::rocket, {{1, 2}, {3, 4}}, {{5}}, "ann", Spot{8, 9}, Random(10)};
  const std::array<std::array<std::uint8_t, 50>, 40> map{{{5}}};
  CHECK(hash_state(unit) ==
        hash_state(std::tuple(7, Weapon::rocket, std::array{1.F, 2.F, 3.F, 4.F}, map, std::string("ann"),
                              std::optional(std::pair(8.F, 9.F)), std::uint64_t{10})));
  Army loaded;
  copy_state(StateRef::to(army), StateRef::loadable(loaded));
  loaded.units[3].hp = 6;
  loaded.units[0].spots[1].y = 1;
  CHECK(differences(army, loaded)[1] == "units[3].hp expected 7, actual 6");
  CHECK(changed_fingerprints(StateRef::to(army), StateRef::to(loaded)) ==
        Strings{"units[].hp", "units[].spots[].y"});
  CHECK(address_of(StateRef::to(army), "units[3].goal.y") == &unit.goal->y);
  CHECK(json_of(NeedsArguments{other_library::Spring(2), 3, nullptr}) ==
        R"({"spring":{"length":2.0},"constant":3,"spot":null})");
  round_trip(NeedsArguments{other_library::Spring(2), 3, std::make_unique<Spot>()});
}

TEST_CASE("a plain struct may be an input, and takes the fast path") {
  Spot input{1, 2};
  Buffer data;
  const InputRef ref = InputRef::to(input);
  const std::uint64_t signature = ref.functions->write_flat(&input, &data);
  REQUIRE(signature != 0);
  Spot read{};
  CHECK(ref.functions->read_flat(&read, data) == signature);
  CHECK(read.y == 2);
}

TEST_CASE("STEPLOG_FIELDS lists inherited members, bit-fields and private ones, and a Cereal function wins") {
  Flags flags;
  flags.x = 1;
  flags.y = 2;
  flags.is_open = 1;
  flags.tilt = -3;
  flags.weapon = Weapon::rocket;
  check_type(flags, R"({"y":2.0,"is_open":1,"tilt":-3,"weapon":1})");
  CHECK(hash_state(std::vector(100, flags)) ==
        hash_state(std::vector(100, std::tuple(2.F, 1U, -3, Weapon::rocket))));
  CHECK(address_of(StateRef::to(flags), "y") == &flags.y);
  check_type(Vault(5), R"({"code_":5})");
  check_type(WithFunction{1, 2}, R"({"listed":1})");
  check_type(Heir{{1, 2}, 3}, R"({"listed":1,"own":3})");
}

TEST_CASE(
    "STEPLOG_FIELDS takes a packed struct, and a visit is inherited only by a class that adds nothing") {
  check_type(Header{1, 70000}, R"({"version":1,"length":70000})");
  check_type(Twin{{2}}, R"({"steps":2})");
  check_type(Runner{{2}, 3}, R"({"steps":2,"breath":3})");
  CHECK(!HasVisit<Runner>);
}

TEST_CASE("an enum is reported by name, and stays a number in paths and in JSON") {
  Army expected{std::vector<Soldier>(40), {{Weapon::rocket, down}}};
  Army actual = expected;
  expected.units[30].kind = Weapon::rocket;
  expected.units[31].kind = Weapon::last;
  actual.units[31].kind = Weapon{77};
  actual.stock[Weapon::rocket] = flag;
  CHECK(differences(expected, actual) == Strings{"units[30].kind expected rocket, actual pistol",
                                                 "units[31].kind expected last, actual 77",
                                                 "stock[1] expected down, actual flag"});
  CHECK(address_of(StateRef::to(actual), "units[30].kind") == &actual.units[30].kind);
  const Tree saved(saved_state(StateRef::to(actual)));
  CHECK(to_json(*saved.root().member("stock")).dump() == R"([{"key":1,"value":1048576}])");
  // An input is saved as release 1 saved it.
  CHECK(text_of(encode(Weapon::rocket).shape) == "\x22\x03");
}

}  // namespace steplog::test
