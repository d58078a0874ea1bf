#include "compare/values.hpp"

#include <random>

#include "cli/report/difference_json.hpp"
#include "games/toy_world.hpp"
#include "support/common.hpp"
#include "value/describe.hpp"
#include "value/lookup.hpp"

namespace steplog::test {
namespace {

template <class A, class B>
Strings differences(const A& a, const B& b) {
  const Comparison found = compare(Tree(encode(a)).root(), Tree(encode(b)).root());
  Strings lines;
  for (const auto* list : {&found.layout, &found.hashed}) {
    for (const Difference& difference : *list) {
      lines.push_back(
          cat(difference.path.text(), ": ", difference_json(difference).at("summary").get<std::string>()));
    }
  }
  return lines;
}

std::vector<toy::Unit> army(std::uint32_t count) {
  std::vector<toy::Unit> units;
  units.reserve(count);
  for (std::uint32_t id = 0; id < count; ++id) units.push_back({static_cast<float>(id) * 3, 40, id});
  return units;
}

}  // namespace

TEST_CASE("one inserted entity reads as one insertion") {
  const auto before = army(1000);
  auto after = before;
  after.insert(after.begin() + 9, {0.5F, 7, 5000});
  CHECK(differences(before, after) ==
        Strings{"size: expected 1000, actual 1001", "[9]: inserted: {x: 0.5, hp: 7, id: 5000}"});

  SECTION("with a removal and a change elsewhere") {
    after.erase(after.begin() + 501);
    after[700].hp = 39;
    CHECK(differences(before, after) == Strings{"[9]: inserted: {x: 0.5, hp: 7, id: 5000}",
                                                "[500]: removed: {x: 1500.0, hp: 40, id: 500}",
                                                "[700].hp: expected 40, actual 39"});
  }
  SECTION("when every other entity has changed too") {
    for (toy::Unit& unit : after) unit.hp = unit.id == 5000 ? 7 : 41;
    const Strings lines = differences(before, after);
    CHECK(lines.at(10) == "[9]: inserted: {x: 0.5, hp: 7, id: 5000}");
    CHECK(lines.at(11) == "[9].hp: expected 40, actual 41");
  }
}

TEST_CASE("a generator whose every word differs does not hide the field after it") {
  const Strings lines = differences(std::pair(std::mt19937(1), 5), std::pair(std::mt19937(2), 6));
  REQUIRE(lines.size() == 4);
  CHECK(lines[3] == "second: expected 5, actual 6");
}

TEST_CASE("maps are compared by key, and variants by what they hold") {
  using Map = std::map<std::string, std::variant<int, std::string>>;
  CHECK(differences(Map{{"a", 1}, {"b", 2}, {"c", 3}}, Map{{"b", "two"}, {"c", 4}, {"d", 5}}) ==
        Strings{R"(["a"]: removed: <0> 1)", R"(["b"]: expected <0> 2, actual <1> "two")",
                R"(["c"]: expected 3, actual 4)", R"(["d"]: inserted: <0> 5)"});
}

TEST_CASE("floats that differ show their bits and their distance") {
  CHECK(differences(1.0F, std::nextafter(1.0F, 2.0F)) ==
        Strings{": expected 1.0, actual 1.0000001  (bits 0x3f800000 and 0x3f800001, 1 ULP apart)"});
  CHECK_HAS(differences(-5e-324, 5e-324).at(0), "2 ULP");
  CHECK_HAS(differences(0.0, -0.0).at(0), "the sign of zero");
  CHECK(differences(NAN, -NAN).empty());
}

TEST_CASE("a width that differs is named once, however many elements have it") {
  CHECK(differences(std::vector<std::uint32_t>{1, 2}, std::vector<std::uint64_t>{1, 2}) ==
        Strings{"[]: its width differs: expected uint32, actual uint64"});
}

TEST_CASE("a field is found by its path") {
  const Tree tree(encode(std::pair(army(20), std::map<std::string, int>{{"a.b", 4}})));
  const auto at = [&](const std::string& path) {
    const std::optional<Value> value = value_at(tree.root(), FieldPath(path));
    return value ? describe(Tree(*value).root()) : "none";
  };
  CHECK(at("first[17].id") == "17");
  CHECK(at("first.size") == "20");
  CHECK(at(R"(second["a.b"])") == "4");
  CHECK(at("first[20]") == "none");
  CHECK(at("firs") == "none");
}

}  // namespace steplog::test
