#include <glm/gtc/quaternion.hpp>
#include <glm/mat3x3.hpp>
#include <steplog/entt.hpp>

#include "layout/replays.hpp"
#include "support/states.hpp"

namespace steplog::test {
namespace {

struct Pose {
  glm::vec3 position{};
  glm::quat turn{1, 0, 0, 0};
};
struct Vigor {
  int hp = 100;
};
struct Tinted : glm::vec3 {
  int tint = 0;
};
struct Burning {};
struct Pinned {
  static constexpr bool in_place_delete = true;
  std::string name;
};

auto state_of(entt::registry& registry) { return entt_registry<Pose, Vigor, Burning, Pinned>(registry); }

void populate(entt::registry& registry, int count) {
  for (int i = 0; i < count; ++i) {
    const entt::entity entity = registry.create();
    registry.emplace<Pose>(entity, glm::vec3(i, 0, 1));
    if (i % 2 == 1) registry.emplace<Vigor>(entity);
    if (i % 3 == 0) registry.emplace<Burning>(entity);
    if (i % 4 == 0) registry.emplace<Pinned>(entity, "post");
  }
}

// A game whose state has the pools of `Saved`. All its commits have the same entities and components.
template <class... Saved>
struct Crowd {
  explicit Crowd(std::uint64_t bug_step = ~std::uint64_t{0}) : bug(bug_step) { populate(registry, 12); }

  void update(std::uint64_t step) {
    if (step == 15) registry.destroy(entt::entity{4});
    if (step == 25) populate(registry, 2);
    registry.view<Pose>().each([](Pose& pose) { pose.position.y += 1; });
    if (step == bug) --registry.get<Vigor>(entt::entity{3}).hp;
  }
  void visit(Visitor& v) { v.field("world", entt_registry<Saved...>(registry)); }

  entt::registry registry;
  std::uint64_t bug;
};

}  // namespace

TEST_CASE_METHOD(Commit,
                 "EnTT: an old log still judges a game that has gained, lost or reordered components") {
  options.first_index = GENERATE(0U, 20U);
  record_game(log, Crowd<Pose, Vigor, Burning>(), 40, options);
  const auto check_commit = [&]<class Game>(Game harmless, const Strings& changes) {
    const Finding finding = replay_game(log, std::move(harmless));
    INFO(finding.message);
    CHECK(finding.verdict == Verdict::match);
    CHECK(changes_of(finding) == changes);
    CHECK(replay_game(log, Game(30)).step == 30);
  };
  check_commit(Crowd<Pinned, Vigor, Burning, Pose>(), {"+world.Pinned", "world reordered"});
  check_commit(Crowd<Pose, Vigor>(), {"-world.Burning"});
}

TEST_CASE("glm's vectors, quaternions and matrices need no code") {
  check_type(glm::ivec2(1, 2), R"({"x":1,"y":2})");
  CHECK(hash_state(glm::quat(4, 1, 2, 3)) == hash_state(glm::vec4(1, 2, 3, 4)));
  CHECK(hash_state(*round_trip(glm::mat3(2))) == hash_state(std::array<float, 9>{2, 0, 0, 0, 2, 0, 0, 0, 2}));
  CHECK(!IsGlmVector<Tinted>);  // Its own members would be left out.
}

TEST_CASE("EnTT: a component is named by its type and its entity, and one death reads as one") {
  entt::registry expected;
  entt::registry actual;
  populate(expected, 60);
  populate(actual, 60);
  const entt::entity five{5};
  actual.get<Vigor>(five).hp = 99;
  CHECK(differences(state_of(expected), state_of(actual)) == Strings{"Vigor[#5].hp expected 100, actual 99"});
  CHECK(changed_fingerprints(StateRef::to(state_of(expected)), StateRef::to(state_of(actual))) ==
        Strings{"Vigor[].hp"});
  CHECK(address_of(StateRef::to(state_of(actual)), "Pose[#5].position.z") ==
        &actual.get<Pose>(five).position.z);
  actual.destroy(five);
  CHECK(differences(state_of(expected), state_of(actual)) ==
        Strings{"entities[#5] #5 was removed",
                "Pose[#5] #5 was removed: {position: {x: 5.0, y: 0.0, z: 1.0}, turn: {x: 0.0, y: 0.0, z: "
                "0.0, w: 1.0}}",
                "Vigor[#5] #5 was removed: {hp: 100}"});
}

TEST_CASE("EnTT: an entity that came and went unseen is a difference") {
  entt::registry expected;
  entt::registry actual;
  actual.destroy(actual.create());
  CHECK(hash_state(state_of(expected)) != hash_state(state_of(actual)));
  CHECK_HAS(differences(state_of(expected), state_of(actual)).at(0), "released_entities.size");
}

TEST_CASE("EnTT: a loaded registry iterates and makes entities as the saved one does") {
  SEEDED_RANDOM(random);
  entt::registry saved;
  entt::registry loaded;
  const int group = GENERATE(0, 1, 2);
  for (entt::registry* registry : {&saved, &loaded}) {
    if (group == 1) registry->group<Pose, Vigor>();
    if (group == 2) registry->group<Pose>(entt::get<Vigor>);
  }
  populate(loaded, 300);
  for (int round = 0; round < 5; ++round) {
    populate(saved, 40);
    for (int i = 0; i < 25; ++i)
      saved.destroy(saved.storage<Pose>().data()[random.below(saved.storage<Pose>().size())]);
  }
  auto into = state_of(loaded);
  copy_state(StateRef::to(state_of(saved)), StateRef::loadable(into));
  CHECK(std::ranges::equal(saved.view<Vigor>(), loaded.view<Vigor>()));
  for (int i = 0; i < 100; ++i) REQUIRE(saved.create() == loaded.create());
}

}  // namespace steplog::test
