// A replay by common fields, after the strategy game's state has gained or lost a member.

#include "contest.hpp"
#include "rts.hpp"

namespace bench {
namespace {

enum class Commit { adds_to_state, adds_to_unit, removes_from_unit };

// These two describe the game's own objects as a commit would have them.
template <Commit commit>
struct UnitAt {
  rts::Unit& unit;

  template <class Archive>
  void serialize(Archive& ar) {
    auto& [id, owner, job, position, velocity, hp, reload, orders, target, name] = unit;
    ar(CEREAL_NVP(id), CEREAL_NVP(owner), CEREAL_NVP(job), CEREAL_NVP(position), CEREAL_NVP(velocity),
       CEREAL_NVP(hp));
    if constexpr (commit == Commit::adds_to_unit) ar(cereal::make_nvp("mana", hp));
    if constexpr (commit != Commit::removes_from_unit) ar(CEREAL_NVP(reload));
    ar(CEREAL_NVP(orders), CEREAL_NVP(target), CEREAL_NVP(name));
  }
};

template <Commit commit>
struct StateAt {
  explicit StateAt(rts::State& described) : state(described) {
    for (rts::Unit& unit : state.units) units.push_back({unit});
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("random", state.random), CEREAL_NVP(units));
    if constexpr (commit == Commit::adds_to_state) ar(cereal::make_nvp("lives", state.units[0].hp));
    ar(cereal::make_nvp("stock", state.stock), cereal::make_nvp("tiles", state.tiles));
  }

  rts::State& state;
  std::vector<UnitAt<commit>> units;
};

void replay_after_commits(benchmark::State& loop) {
  {
    rts::State state;
    Contest first([] {});
    first.add_recording("first", StateRef::to(state));
    first.run(loop, [&] { state.update(); });
  }
  rts::State state;
  const StateAt<Commit::adds_to_state> lives(state);
  const StateAt<Commit::adds_to_unit> mana(state);
  const StateAt<Commit::removes_from_unit> no_reload(state);
  Warmer warmer;
  CerealHasher cereal;
  Contest contest([&] { warmer(state); });
  const RunMode by_common_fields{.layout = {true}};
  contest.add("cereal", [&] { benchmark::DoNotOptimize(cereal(state)); });
  contest.add_replay("plain", StateRef::to(state), "first");
  contest.add_replay("same", StateRef::to(state), "first", by_common_fields);
  contest.add_replay("lives", StateRef::to(lives), "first", by_common_fields);
  contest.add_replay("mana", StateRef::to(mana), "first", by_common_fields);
  contest.add_replay("no-reload", StateRef::to(no_reload), "first", by_common_fields);
  while (loop.KeepRunning()) contest.run(loop, [&] { state.update(); });
}

const auto layouts = slow("states/layouts", replay_after_commits, 3);

}  // namespace
}  // namespace bench
