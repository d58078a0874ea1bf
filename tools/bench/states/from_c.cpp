// States that C describes: tables against their C++ twins, and a visitor against a hand-written hash.

#include "capi/described.hpp"
#include "contest.hpp"
#include "rts.hpp"

namespace bench {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays)
const steplog_field vec2_fields[] = {STEPLOG_MEMBER(Vec2, x, STEPLOG_F32, nullptr, 0),
                                     STEPLOG_MEMBER(Vec2, y, STEPLOG_F32, nullptr, 0), STEPLOG_END};
const steplog_field order_fields[] = {STEPLOG_MEMBER(rts::Order, verb, STEPLOG_U32, nullptr, 0),
                                      STEPLOG_MEMBER(rts::Order, goal, STEPLOG_STRUCT, vec2_fields, 0),
                                      STEPLOG_END};
const steplog_field tile_fields[] = {STEPLOG_MEMBER(rts::Tile, ground, STEPLOG_U8, nullptr, 0),
                                     STEPLOG_MEMBER(rts::Tile, height, STEPLOG_U8, nullptr, 0),
                                     STEPLOG_MEMBER(rts::Tile, occupant, STEPLOG_U16, nullptr, 0),
                                     STEPLOG_END};

// It has padding, and so cannot be hashed where it lies.
struct Mob {
  bool is_alive;
  Vec2 position, velocity;
  std::int16_t hp;
  std::uint32_t id;
  std::uint8_t team;
};
const steplog_field mob_fields[] = {STEPLOG_MEMBER(Mob, is_alive, STEPLOG_BOOL, nullptr, 0),
                                    STEPLOG_MEMBER(Mob, position, STEPLOG_STRUCT, vec2_fields, 0),
                                    STEPLOG_MEMBER(Mob, velocity, STEPLOG_STRUCT, vec2_fields, 0),
                                    STEPLOG_MEMBER(Mob, hp, STEPLOG_I16, nullptr, 0),
                                    STEPLOG_MEMBER(Mob, id, STEPLOG_U32, nullptr, 0),
                                    STEPLOG_MEMBER(Mob, team, STEPLOG_U8, nullptr, 0),
                                    STEPLOG_END};

struct CUnit {
  std::uint32_t id;
  std::uint8_t owner;
  Vec2 position, velocity;
  std::int32_t hp;
  std::uint32_t order_count;
  rts::Order orders[4];
  char name[16];
};
const steplog_field unit_fields[] = {
    STEPLOG_MEMBER(CUnit, id, STEPLOG_U32, nullptr, 0),
    STEPLOG_MEMBER(CUnit, owner, STEPLOG_U8, nullptr, 0),
    STEPLOG_MEMBER(CUnit, position, STEPLOG_STRUCT, vec2_fields, 0),
    STEPLOG_MEMBER(CUnit, velocity, STEPLOG_STRUCT, vec2_fields, 0),
    STEPLOG_MEMBER(CUnit, hp, STEPLOG_I32, nullptr, 0),
    STEPLOG_LIST(CUnit, orders, STEPLOG_STRUCT, order_fields, 0, order_count, 4),
    STEPLOG_MEMBER(CUnit, name, STEPLOG_TEXT, nullptr, 0),
    STEPLOG_END};

template <class Item>
struct CList {
  std::size_t count;
  Item* items;
};
const steplog_field mob_list_fields[] = {
    STEPLOG_LIST(CList<Mob>, items, STEPLOG_STRUCT, mob_fields, STEPLOG_POINTER, count, 10'000), STEPLOG_END};
const steplog_field unit_list_fields[] = {
    STEPLOG_LIST(CList<CUnit>, items, STEPLOG_STRUCT, unit_fields, STEPLOG_POINTER, count, 10'000),
    STEPLOG_END};
// NOLINTEND(modernize-avoid-c-arrays)

struct TwinUnit {
  std::uint32_t id;
  std::uint8_t owner;
  Vec2 position, velocity;
  std::int32_t hp;
  std::vector<rts::Order> orders;
  std::string name;
};

template <class Item, class Twin>
void table_contest(benchmark::State& loop, const steplog_field* fields, std::vector<Item>& items,
                   std::vector<Twin>& twins) {
  CList<Item> list{items.size(), items.data()};
  const steplog_value value{sizeof value, &list, fields, 0, nullptr, 0, nullptr, nullptr, nullptr};
  TableCache cache;
  const Described described(&value, cache);
  std::uint64_t hash = 0;
  Contest contest([&] {
    if (steplog_hash_state(&value, &hash) != STEPLOG_OK || hash != hash_state(twins))
      throw std::runtime_error("they are no twins");
  });
  for (const Detail detail : {Detail::fields, Detail::hash}) {
    contest.add_recording(detail == Detail::hash ? "table-hash" : "table", described.state(), detail);
    contest.add_recording(detail == Detail::hash ? "twin-hash" : "twin", StateRef::to(twins), detail);
  }
  while (loop.KeepRunning()) {
    contest.run(loop, [&] {
      for (std::size_t i = 0; i < items.size(); ++i)
        twins[i].position.x = items[i].position.x + 1, items[i].position.x = twins[i].position.x;
    });
  }
}

void flat_table(benchmark::State& loop) {
  Random random;
  std::vector<Mob> mobs;
  for (std::uint32_t id = 0; id < 10'000; ++id)
    mobs.push_back({true, {random.unit(), 0}, {1, random.unit()}, 100, id, 1});
  std::vector<Mob> twins = mobs;
  table_contest(loop, mob_list_fields, mobs, twins);
}

void nested_table(benchmark::State& loop) {
  std::vector<CUnit> units;
  std::vector<TwinUnit> twins;
  for (const rts::State state; const rts::Unit& unit : state.units) {
    twins.push_back({unit.id, unit.owner, unit.position, unit.velocity, unit.hp, unit.orders, unit.name});
    units.push_back({unit.id,
                     unit.owner,
                     unit.position,
                     unit.velocity,
                     unit.hp,
                     static_cast<std::uint32_t>(unit.orders.size()),
                     {},
                     {}});
    std::copy(unit.orders.begin(), unit.orders.end(), units.back().orders);
    unit.name.copy(units.back().name, 15);
  }
  table_contest(loop, unit_list_fields, units, twins);
}

void visit_vec2(steplog_visitor* v, const char* name, Vec2* vector) {
  steplog_begin_object(v, name);
  STEPLOG_VISIT_MEMBER(v, vector, x);
  STEPLOG_VISIT_MEMBER(v, vector, y);
  steplog_end(v);
}

void visit_unit(steplog_visitor* v, rts::Unit* unit) {
  steplog_begin_object(v, nullptr);
  STEPLOG_VISIT_MEMBER(v, unit, id);
  STEPLOG_VISIT_MEMBER(v, unit, owner);
  STEPLOG_VISIT_MEMBER(v, unit, job);
  visit_vec2(v, "position", &unit->position);
  visit_vec2(v, "velocity", &unit->velocity);
  STEPLOG_VISIT_MEMBER(v, unit, hp);
  STEPLOG_VISIT_MEMBER(v, unit, reload);
  steplog_begin_list(v, "orders", unit->orders.size());
  for (rts::Order& order : unit->orders) {
    steplog_begin_object(v, nullptr);
    STEPLOG_VISIT_MEMBER(v, &order, verb);
    visit_vec2(v, "goal", &order.goal);
    steplog_end(v);
  }
  steplog_end(v);
  if (steplog_visit_optional(v, "target", unit->target ? 1 : 0) != 0)
    steplog_visit_number(v, nullptr, STEPLOG_U32, &*unit->target);
  steplog_visit_string(v, "name", unit->name.c_str());
  steplog_end(v);
}

// Each member of each unit has a call of its own. The tiles have a table.
void visit_rts(void* data, steplog_visitor* v) {
  rts::State& state = *static_cast<rts::State*>(data);
  steplog_visit_number(v, "random", STEPLOG_U64, &state.random);
  steplog_begin_list(v, "units", state.units.size());
  for (rts::Unit& unit : state.units) visit_unit(v, &unit);
  steplog_end(v);
  steplog_begin_map(v, "stock", state.stock.size());
  for (auto& [name, amount] : state.stock) {
    steplog_visit_string(v, nullptr, name.c_str());
    STEPLOG_VISIT(v, amount);
  }
  steplog_end(v);
  steplog_begin_list(v, "tiles", state.tiles.size());
  steplog_visit_structs(v, tile_fields, state.tiles.data(), state.tiles.size(), nullptr);
  steplog_end(v);
}

void visited_rts(benchmark::State& loop) {
  rts::State state;
  const steplog_value value{sizeof value, &state, nullptr, 0, nullptr, 0, nullptr, nullptr, visit_rts};
  std::uint64_t hash = 0;
  if (steplog_hash_state(&value, &hash) != STEPLOG_OK || hash != hash_state(state))
    throw std::runtime_error("the visit is of another state");
  TableCache cache;
  const Described described(&value, cache);
  Warmer warmer;
  HandHash hand;
  Contest contest([&] { warmer(state); });
  contest.add("hand", [&] { benchmark::DoNotOptimize(hand(state)); });
  contest.add_recording("visitor", described.state());
  while (loop.KeepRunning()) contest.run(loop, [&] { state.update(); });
}

const std::array from_c{slow("states/c/flat", flat_table, 3), slow("states/c/nested", nested_table, 3),
                        slow("states/c/visitor", visited_rts, 3)};

}  // namespace
}  // namespace bench
