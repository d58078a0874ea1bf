#include "fingerprint/fingerprint.hpp"

#include "archive/rows.hpp"
#include "compare/checkpoints.hpp"

namespace steplog::test {
namespace {

struct Battle {
  std::vector<Padded> units;
  std::map<std::string, int> scores;
  std::optional<Packed> boss;
  std::string title;
  std::vector<std::uint8_t> tiles;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(units), CEREAL_NVP(scores), CEREAL_NVP(boss), CEREAL_NVP(title), CEREAL_NVP(tiles));
  }
};

Battle make_battle(Random& random) {
  return {make_rows<Padded>(random, 300, false),
          {{"ann", 1}, {"bo", 2}},
          Packed::make(random, false),
          "dusk",
          {1, 2, 3}};
}

Strings changed(const Battle& a, const Battle& b, std::size_t budget_a = 128, std::size_t budget_b = 128) {
  Fingerprinter x(budget_a);
  Fingerprinter y(budget_b);
  const auto fingerprints_a = x.take(encode(a));
  const auto fingerprints_b = y.take(encode(b));
  Strings paths;
  for (const FieldPath& path : changed_paths({x.paths(), fingerprints_a}, {y.paths(), fingerprints_b}))
    paths.push_back(path.text());
  return paths;
}

}  // namespace

TEST_CASE("changing any one field changes the hash, and is the field named") {
  SEEDED_RANDOM(random);
  const std::vector<std::pair<std::string, std::function<void(Battle&, Padded&)>>> changes{
      {"units[].alive", [](Battle&, Padded& unit) { unit.alive = !unit.alive; }},
      {"units[].mass", [](Battle&, Padded& unit) { unit.mass = std::nextafter(unit.mass, 99); }},
      {"units[].hp", [](Battle&, Padded& unit) { --unit.hp; }},
      {"units[].x", [](Battle&, Padded& unit) { unit.x = -unit.x; }},
      {"units[].x", [](Battle& battle, Padded& unit) { std::swap(unit.x, battle.units.back().x); }},
      {"scores[]", [](Battle& battle, Padded&) { ++battle.scores["bo"]; }},
      {"scores.keys",
       [](Battle& battle, Padded&) {
         battle.scores = {{"ann", 1}, {"cy", 2}};
       }},
      {"boss.at[]", [](Battle& battle, Padded&) { battle.boss->at[1] += 1; }},
      {"title", [](Battle& battle, Padded&) { battle.title = "dawn"; }},
      {"tiles[]", [](Battle& battle, Padded&) { ++battle.tiles[2]; }}};
  for (int trial = 0; trial < 10; ++trial) {
    const Battle before = make_battle(random);
    for (const auto& [path, change] : changes) {
      Battle after = before;
      change(after, after.units[random.below(299)]);
      REQUIRE(hash_state(after) != hash_state(before));
      REQUIRE(changed(before, after) == Strings{path});
    }
  }
}

TEST_CASE("a changed size is named first") {
  SEEDED_RANDOM(random);
  const Battle before = make_battle(random);
  Battle after = before;
  after.units[0].x = 0;
  after.tiles.pop_back();
  CHECK(changed(before, after) == Strings{"tiles.size", "units[].x", "tiles[]"});
}

TEST_CASE("a small budget names the nearest path above, even against a larger table") {
  SEEDED_RANDOM(random);
  const Battle before = make_battle(random);
  Battle after = before;
  ++after.units[4].hp;
  CHECK(changed(before, after, 6, 6) == Strings{"units"});
  CHECK(changed(before, after, 1, 128) == Strings{""});
  CHECK(changed(before, before, 6, 128).empty());
}

TEST_CASE("the room that is held back goes to fields that appear later, though other lists are still empty") {
  struct Wide {
    std::tuple<int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int, int,
               int>
        numbers;
    std::vector<Packed> late, never;
  };
  Fingerprinter fingerprinter(24);
  Wide wide{};
  fingerprinter.take(encode(wide));
  wide.late.emplace_back();
  fingerprinter.take(encode(wide));
  CHECK(std::count(fingerprinter.paths().begin(), fingerprinter.paths().end(), "late[].hp") == 1);
}

TEST_CASE("the table grows when a list gets its first element, and keeps its order") {
  SEEDED_RANDOM(random);
  Fingerprinter fingerprinter(32);
  fingerprinter.take(encode(Battle()));
  const Strings first = fingerprinter.paths();
  CHECK(std::count(first.begin(), first.end(), "units[].hp") == 0);
  fingerprinter.take(encode(make_battle(random)));
  const Strings& grown = fingerprinter.paths();
  CHECK(std::equal(first.begin(), first.end(), grown.begin()));
  CHECK(std::count(grown.begin(), grown.end(), "units[].hp") == 1);
  CHECK(grown.size() <= 32);
}

}  // namespace steplog::test
