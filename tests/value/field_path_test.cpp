#include "value/field_path.hpp"

#include "support/common.hpp"
#include "value/lookup.hpp"

namespace steplog::test {
namespace {

struct Player {
  std::int32_t hp = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(hp));
  }
};

struct League {
  std::map<std::string, Player> players;
  std::vector<Player> bench{{1}, {2}};

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(players), CEREAL_NVP(bench));
  }
};

}  // namespace

TEST_CASE("a field path is taken apart at its dots and brackets") {
  const FieldPath path("units[17].hp");
  CHECK(path.parts() == Strings{"units", "[17]", "hp"});
  CHECK(path.prefixes() == std::vector{FieldPath("units"), FieldPath("units[17]"), path});
  CHECK(path.parent().text() == "units[17]");
  CHECK(FieldPath("units").parent().is_root());
  CHECK(path.general().text() == "units[].hp");
  CHECK((path.general().is_general() && !path.is_general()));
  CHECK((path.is_within(FieldPath("units")) && !path.is_within(FieldPath("unit"))));
  CHECK((FieldPath("units.size").is_size() && !FieldPath("batch_size").is_size()));
  CHECK(FieldPath("[3].x").shown() == "state[3].x");
  CHECK(FieldPath("open[bracket.x").parts() == Strings{"open", "[bracket", "x"});
}

TEST_CASE("a map's key stays one part of a path, whatever punctuation it holds") {
  const std::string key = GENERATE("ann", "", "a.b", "a]b", "a[0", "[]", "5\" tall", "say \"hi\"", "back\\");
  INFO(key);
  const Tree tree(encode(League{{{key, {7}}, {"other", {8}}}}));
  const FieldPath path(cat("players[\"", key, "\"].hp"));
  const std::optional<Field> field = field_at(tree.root(), path);
  REQUIRE(field.has_value());
  CHECK(field->signed_value() == 7);
  CHECK(path_to(tree.root(), *field) == path);
  CHECK(path.parts().size() == 3);
  CHECK(path.general().text() == "players[].hp");
  CHECK(!path.is_general());
}

TEST_CASE("a path finds an element or a size, and nothing that is not there") {
  const Tree tree(encode(League()));
  for (const char* path : {"bench[1].hp", ".bench[1].hp", "state.bench[1].hp"})
    CHECK(value_at(tree.root(), FieldPath(path)) == encode(std::int32_t{2}));
  CHECK(value_at(tree.root(), FieldPath("bench.size")) == encode(std::uint64_t{2}));
  const Tree list(encode(League().bench));
  for (const char* path : {"size", ".size", "state.size"})
    CHECK(value_at(list.root(), FieldPath(path)) == encode(std::uint64_t{2}));
  for (const char* path :
       {"bench[2].hp", "bench[].hp", "bench[1]hp", "bench[1", "bench[1].hp.size", "ben", ".", "bench."})
    CHECK(!value_at(tree.root(), FieldPath(path)));
}

}  // namespace steplog::test
