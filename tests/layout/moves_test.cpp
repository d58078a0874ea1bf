// Commits that move a field, or change what holds it, from step 0 and from the middle of a game.

#include "layout/replays.hpp"

namespace steplog::test {
namespace {

enum class Edit {
  none,
  groups_place,
  renames_captain,
  renames_ships,
  keys_ships,
  removes_wake,
  removes_alias,
  widens_flag,
};

struct Spot {
  std::int32_t x = 0;
  std::int32_t y = 0;
};

template <Edit change>
struct Ship {
  std::int32_t id = 0;
  Spot spot{};
  std::int32_t fuel = 50;
  std::int32_t crew = 4;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(id));
    change == Edit::groups_place ? ar(CEREAL_NVP(crew), CEREAL_NVP(spot))
                                 : ar(cereal::make_nvp("x", spot.x), cereal::make_nvp("y", spot.y));
    ar(CEREAL_NVP(fuel));
  }
};

// It is saved with names, and loaded without.
struct Purse {
  std::int32_t gold = 0;

  template <class Archive>
  void save(Archive& ar) const {
    ar(CEREAL_NVP(gold));
  }
  template <class Archive>
  void load(Archive& ar) {
    ar(gold);
  }
};

struct Captain {
  std::int32_t hp = 9;
};
struct Admiral {
  std::int32_t medals = 0;
  std::int32_t hp = 9;
};

template <Edit change>
struct Fleet {
  bool has_flagship = true;
  std::string bug{};
  std::uint64_t bug_step = 30;
  std::vector<Spot> wake{};
  std::vector<Ship<change>> ships{};
  std::conditional_t<change == Edit::renames_captain, Admiral, Captain> captain{};
  std::shared_ptr<Purse> purse = std::make_shared<Purse>();
  std::shared_ptr<Purse> loot = purse;
  std::conditional_t<change == Edit::widens_flag, std::int32_t, bool> is_at_sea{};
  Ship<change>* flagship = nullptr;

  void update(std::uint64_t step) {
    const auto goes_wrong = [&](std::string_view where) { return step == bug_step && bug == where ? 1 : 0; };
    if (step == 5) ships = {{7}, {3, {}, 50 + goes_wrong("fuel")}};
    for (Ship<change>& ship : ships) ship.spot = {ship.spot.x + 1 + goes_wrong("x"), ship.id};
    if (step >= 5 && has_flagship) flagship = &ships[static_cast<std::size_t>(goes_wrong("flagship"))];
    wake.resize(step % 3);
    captain.hp += goes_wrong("hp");
    purse->gold += (step == 10 ? 5 : 0) + goes_wrong("gold");
    is_at_sea = step > 8;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    if (change != Edit::removes_wake) ar(CEREAL_NVP(wake));
    change == Edit::keys_ships
        ? ar(keyed(CEREAL_NVP(ships), &Ship<change>::id))
        : ar(cereal::make_nvp(change == Edit::renames_ships ? "boats" : "ships", ships));
    ar(CEREAL_NVP(is_at_sea),
       cereal::make_nvp(change == Edit::renames_captain ? "admiral" : "captain", captain));
    ar(CEREAL_NVP(purse), ref(CEREAL_NVP(flagship)));
    if (change != Edit::removes_alias) ar(CEREAL_NVP(loot));
  }
};

template <Edit change>
void check_fleet(const Path& log, const std::string& bug, const Strings& changes) {
  const bool has_flagship = change != Edit::keys_ships;
  const Finding harmless = replay_game(log, Fleet<change>{has_flagship});
  INFO(bug << ": " << harmless.message);
  CHECK(harmless.verdict == Verdict::match);
  CHECK(changes_of(harmless) == changes);
  CHECK(replay_game(log, Fleet<change>{has_flagship, bug}).step == 30);
}

}  // namespace

TEST_CASE_METHOD(Commit,
                 "fields that have moved or are held otherwise are still compared, with no declaration") {
  options.first_index = GENERATE(0U, 20U);
  INFO(options.first_index);
  record_game(log, Fleet<Edit::none>(), 40, options);
  check_fleet<Edit::groups_place>(log, "x",
                                  {"+ships[].crew", "ships[].x=ships[].spot.x", "ships[].y=ships[].spot.y"});
  check_fleet<Edit::renames_captain>(log, "hp", {"+admiral.medals", "captain=admiral"});
  check_fleet<Edit::removes_wake>(log, "flagship", {"-wake"});
  check_fleet<Edit::removes_alias>(log, "gold", {"-loot"});
  check_fleet<Edit::widens_flag>(log, "gold", {"is_at_sea:bool"});

  // A pointer that was saved in a plain list cannot be loaded into a keyed one.
  record_game(log, Fleet<Edit::none>{false}, 40, options);
  check_fleet<Edit::keys_ships>(log, "x", {"ships:list"});
}

TEST_CASE_METHOD(Commit, "a list that was renamed is compared from the step on which it first has elements") {
  const Finding finding = judge(Fleet<Edit::none>(), Fleet<Edit::renames_ships>{true, "fuel", 5});
  CHECK(finding.step == 5);
  CHECK(changes_of(finding) == Strings{"ships=boats"});
}

}  // namespace steplog::test
