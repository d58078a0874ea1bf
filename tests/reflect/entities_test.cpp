#include "support/states.hpp"

namespace steplog::test {

struct Figure {
  virtual ~Figure() = default;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(name), steplog::ref(CEREAL_NVP(friend_of)));
  }

  std::string name;
  const Figure* friend_of = nullptr;
};

struct Knight : Figure {
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::base_class<Figure>(this), steplog::ref(CEREAL_NVP(rival)));
  }

  Knight* rival = nullptr;
};

}  // namespace steplog::test

CEREAL_REGISTER_TYPE(steplog::test::Knight)

namespace steplog::test {
namespace {

struct Gun {
  int ammo = 0;
};

struct Trooper {
  Gun gun;
  std::uint32_t id = 0;
  int hp = 100;
  Trooper* target = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(gun), CEREAL_NVP(hp), steplog::ref(CEREAL_NVP(target)));
  }
};

struct Squad {
  Trooper* target = nullptr;
  const Gun* best_gun = nullptr;
  std::list<Trooper> units;
  std::vector<Trooper> reserve;

  Squad() = default;
  Squad(std::initializer_list<std::uint32_t> ids) {
    for (const std::uint32_t id : ids) units.push_back({{}, id});
  }
  Trooper& operator[](std::uint32_t id) {
    return *std::find_if(units.begin(), units.end(), [id](const Trooper& unit) { return unit.id == id; });
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(steplog::ref(CEREAL_NVP(target)), cereal::make_nvp("best_gun", steplog::ref(best_gun)),
       keyed(CEREAL_NVP(units), &Trooper::id), CEREAL_NVP(reserve));
  }
};

struct Court {
  std::vector<std::unique_ptr<Figure>> figures;
  std::shared_ptr<Figure> portrait;
  Figure* looked_at = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(unhashed(CEREAL_NVP(portrait)), unhashed(steplog::ref(CEREAL_NVP(looked_at))),
       keyed(CEREAL_NVP(figures), &Figure::name));
  }
};

struct Pebble {
  std::int64_t id;
  float weight;
};

struct Orchard {
  struct Tree {
    int height = 0;
  };
  struct Fruit {
    int sugar = 0;
  };
  // Only one of them has a fruit, and that is not the first.
  struct Basket {
    int weight = 0;
    bool is_full = false;
    Fruit fruit;

    template <class Archive>
    void serialize(Archive& ar) {
      ar(CEREAL_NVP(weight), unhashed(CEREAL_NVP(is_full)));
      if (is_full) ar(unhashed(CEREAL_NVP(fruit)));
    }
  };

  // Its two cases have the same names.
  struct Branch {
    struct Blossom {
      int sugar = 0;
    };

    bool has_fruit = false;
    Blossom blossom;
    Fruit fruit;

    template <class Archive>
    void serialize(Archive& ar) {
      ar(CEREAL_NVP(has_fruit));
      has_fruit ? ar(cereal::make_nvp("load", fruit)) : ar(cereal::make_nvp("load", blossom));
    }
  };

  std::array<Branch, 100> branches;
  Fruit* lowest = nullptr;
  std::array<Tree, 100> trees;
  std::array<Basket, 100> baskets;
  Tree* tallest = nullptr;
  Fruit* ripest = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(branches), steplog::ref(CEREAL_NVP(lowest)), CEREAL_NVP(trees), CEREAL_NVP(baskets),
       steplog::ref(CEREAL_NVP(tallest)), steplog::ref(CEREAL_NVP(ripest)));
  }
};

}  // namespace

TEST_CASE("keyed entities are compared by id, and their order has a path of its own") {
  const Squad expected{17, 4, 9, 30};
  Squad actual{17, 4, 9, 30};
  actual[17].hp = 99;
  CHECK(differences(expected, actual) == Strings{"units[#17].hp expected 100, actual 99"});
  CHECK(address_of(StateRef::to(actual), "units[#17].hp") == &actual[17].hp);
  CHECK(differences(expected, Squad{30, 4, 9}) ==
        Strings{"units[#17] #17 was removed: {gun: {ammo: 0}, hp: 100, target: null}"});
  CHECK_HAS(differences(Squad{}, Squad{5}).at(0), "units[#5] #5 was added");
  const Squad reordered{17, 9, 4, 30};
  CHECK(hash_state(reordered) != hash_state(expected));
  CHECK(differences(expected, reordered) == Strings{"units.keys.order expected [4, 9], actual [9, 4]"});
  CHECK(changed_fingerprints(StateRef::to(expected), StateRef::to(reordered)) == Strings{"units.keys.order"});

  Squad loaded{1};
  copy_state(StateRef::to(reordered), StateRef::loadable(loaded));
  CHECK((loaded.units.front().id == 17 && std::next(loaded.units.begin())->id == 9));
}

TEST_CASE("keyed rows take vector code, whatever their ids and their order") {
  SEEDED_RANDOM(random);
  for (const std::uint64_t spread : {50U, 3000U, 1U << 30U}) {
    std::vector<Pebble> pebbles(1500);
    for (Pebble& pebble : pebbles)
      pebble = {static_cast<std::int64_t>(random.below(spread)) - 20, random.chance(1, 99) ? -NAN : 1};
    std::vector<Pebble> loaded;
    auto into = keyed(loaded, [](const Pebble& pebble) { return pebble.id; });
    copy_state(StateRef::to(keyed(pebbles, &Pebble::id)), StateRef::loadable(into));
    CHECK(hash_state(loaded) == hash_state(pebbles));
  }
}

TEST_CASE("a pointer hashes as the identity of its target, and is set again by loading") {
  Squad expected{17, 4, 9};
  expected.reserve.resize(3);
  expected.target = &expected[4];
  expected.best_gun = &expected[9].gun;
  expected[4].target = &expected[17];
  expected[17].target = &expected[4];
  expected[9].target = &expected.reserve[2];
  Squad actual;
  copy_state(StateRef::to(expected), StateRef::loadable(actual));
  CHECK((actual.target == &actual[4] && actual.best_gun == &actual[9].gun &&
         actual[9].target == &actual.reserve[2]));
  CHECK(address_of(StateRef::to(actual), "units[#4].target") == &actual[4].target);

  actual.target = nullptr;
  actual.best_gun = &actual[4].gun;
  actual[9].target = &actual.reserve[1];
  CHECK(differences(expected, actual) == Strings{"target expected units[#4], actual null",
                                                 "best_gun expected units[#9].gun, actual units[#4].gun",
                                                 "units[#9].target expected reserve[2], actual reserve[1]"});
  CHECK(changed_fingerprints(StateRef::to(expected), StateRef::to(actual)) ==
        Strings{"target", "best_gun", "units[].target"});
}

TEST_CASE("keyed entities may be optional or behind pointers, and get their ids back") {
  std::vector<std::optional<Trooper>> slots(2, Trooper{{}, 5});
  std::vector<std::optional<Trooper>> others(2, Trooper{{}, 6});
  slots[0].reset();
  others[0].reset();
  auto into = keyed(others, &Trooper::id);
  copy_state(StateRef::to(keyed(slots, [](const Trooper& unit) { return unit.id; })),
             StateRef::loadable(into));
  CHECK(others[1]->id == 5);
}

TEST_CASE("the first hash of a process finds the targets of every type") {
  struct Ant {
    Ant* next = nullptr;
    void visit(Visitor& v) const { v.field("next", steplog::ref(next)); }
  };
  struct Bee {
    Bee* next = nullptr;
    void visit(Visitor& v) const { v.field("next", steplog::ref(next)); }
  };
  std::pair<std::array<Ant, 2>, std::array<Bee, 2>> swarm;
  swarm.first[0].next = &swarm.first[1];
  swarm.second[0].next = &swarm.second[1];
  const std::uint64_t first = hash_state(swarm);
  CHECK(hash_state(swarm) == first);
}

TEST_CASE("a pointer finds its target in a long array of plain structs, also in a part that is not hashed") {
  Orchard orchard;
  orchard.tallest = &orchard.trees[70];
  orchard.baskets[80].is_full = true;
  orchard.ripest = &orchard.baskets[80].fruit;
  orchard.branches[90].has_fruit = true;
  orchard.lowest = &orchard.branches[90].fruit;
  Orchard loaded;
  copy_state(StateRef::to(orchard), StateRef::loadable(loaded));
  CHECK(loaded.lowest == &loaded.branches[90].fruit);
  CHECK(loaded.tallest == &loaded.trees[70]);
  CHECK(loaded.ripest == &loaded.baskets[80].fruit);

  // The first tree and the first fruit have one identity, and only their types tell them apart.
  orchard.tallest = orchard.trees.data();
  copy_state(StateRef::to(orchard), StateRef::loadable(loaded));
  CHECK((loaded.tallest == loaded.trees.data() && loaded.lowest == &loaded.branches[90].fruit));
}

TEST_CASE("a pointer to an entity stays the same when another entity goes") {
  Squad expected{1, 2, 3};
  Squad actual{3, 2};
  for (Squad* squad : {&expected, &actual}) {
    squad->target = &(*squad)[3];
    squad->best_gun = &(*squad)[2].gun;
  }
  CHECK(differences(expected, actual).size() == 1);
}

TEST_CASE("a pointer to nothing in the state is reported, and is never followed") {
  Squad expected{1};
  Squad actual{1};
  actual.target = reinterpret_cast<Trooper*>(std::uintptr_t{64});
  CHECK(differences(expected, actual) == Strings{"target expected null, actual outside the state"});
  CurrentState state;
  state.reset(StateRef::to(actual));
  state.snapshot();
  CHECK_HAS(state.remarks().warnings().at(0), "points to nothing in the state");
  expected.target = &expected[1];
  restore_state(saved_state(StateRef::to(actual)), StateRef::loadable(expected), mebibyte);
  CHECK(expected.target == nullptr);
  CHECK_HAS(error_of([&] { encode(actual); }).what(), "not of an input");
}

TEST_CASE("pointers reach derived types, bases and unhashed objects") {
  Court court;
  for (const char* name : {"kay", "bors"})
    court.figures.emplace_back(std::make_unique<Knight>())->name = name;
  court.figures.emplace_back();
  court.portrait = std::make_shared<Figure>();
  court.looked_at = court.portrait.get();
  court.figures[0]->friend_of = court.figures[1].get();
  dynamic_cast<Knight&>(*court.figures[1]).rival = dynamic_cast<Knight*>(court.figures[0].get());
  Court loaded;
  copy_state(StateRef::to(court), StateRef::loadable(loaded));
  CHECK(
      (loaded.looked_at == loaded.portrait.get() && loaded.figures[0]->friend_of == loaded.figures[1].get()));
  dynamic_cast<Knight&>(*loaded.figures[1]).rival = nullptr;
  CHECK(differences(court, loaded) ==
        Strings{R"(figures[#"bors"].rival expected figures[#"kay"], actual null)"});
  loaded.portrait = nullptr;
  court.figures[1]->name = loaded.figures[1]->name;
  dynamic_cast<Knight&>(*court.figures[1]).rival = nullptr;
  CHECK(hash_state(loaded) == hash_state(court));
}

TEST_CASE("a saved state cannot point a pointer at another type, or put two entities in one place") {
  Squad squad{1, 2};
  squad.best_gun = &squad[1].gun;
  Value value = saved_state(StateRef::to(squad));
  const auto refusal = [&](const Value& changed) {
    Squad loaded;
    return std::string(
        error_of([&] { restore_state(changed, StateRef::loadable(loaded), mebibyte); }).what());
  };
  Value wrong_target = value;
  store_bytes(wrong_target.data.data(), std::uint64_t{12345});
  CHECK_HAS(refusal(wrong_target), "a saved pointer has no target");
  // A gun and its trooper have one address and one identity, so this names the trooper.
  std::memcpy(value.data.data(), value.data.data() + 8, 8);
  Squad loaded;
  restore_state(value, StateRef::loadable(loaded), mebibyte);
  CHECK(loaded.target == &loaded[1]);
  const Tree tree(value);
  const Field order = (*tree.root().member("units")->children()).first().second();
  store_bytes(value.data.data() + (order.data() - tree.root().data()), std::uint32_t{1});
  CHECK_HAS(refusal(value), "its place in the order is not a free one");
}

TEST_CASE("a ring of a million pointers does not overflow the stack") {
  Squad squad;
  squad.reserve.resize(1'000'000);
  for (std::size_t i = 0; i < squad.reserve.size(); ++i)
    squad.reserve[i].target = &squad.reserve[(i + 1) % squad.reserve.size()];
  const std::uint64_t ring = hash_state(squad);
  squad.reserve.back().target = &squad.reserve[1];
  CHECK(hash_state(squad) != ring);
}

}  // namespace steplog::test
