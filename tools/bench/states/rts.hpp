#pragma once

#include <map>
#include <optional>

#include "writers.hpp"

// A strategy game: 5,000 units with lists of orders, names and optional targets, on a map of 65,536 tiles.
namespace bench::rts {

enum class Job : std::uint8_t { miner, guard, scout, catapult };

struct Order {
  std::uint32_t verb;
  Vec2 goal;
  BENCH_FIELDS(CEREAL_NVP(verb), CEREAL_NVP(goal))
};

struct Unit {
  std::uint32_t id = 0;
  std::uint8_t owner = 0;
  Job job = Job::miner;
  Vec2 position, velocity;
  std::int32_t hp = 100;
  float reload = 0;
  std::vector<Order> orders;
  std::optional<std::uint32_t> target;
  std::string name;
  BENCH_FIELDS(CEREAL_NVP(id), CEREAL_NVP(owner), CEREAL_NVP(job), CEREAL_NVP(position), CEREAL_NVP(velocity),
               CEREAL_NVP(hp), CEREAL_NVP(reload), CEREAL_NVP(orders), CEREAL_NVP(target), CEREAL_NVP(name))
};

struct Tile {
  std::uint8_t ground, height;
  std::uint16_t occupant;
  BENCH_FIELDS(CEREAL_NVP(ground), CEREAL_NVP(height), CEREAL_NVP(occupant))
};

struct State {
  static constexpr std::uint32_t unit_count = 5000;

  steplog::Random random;
  std::vector<Unit> units = std::vector<Unit>(unit_count);
  std::map<std::string, std::int32_t> stock{{"gold", 0}, {"grain", 0}, {"iron", 0}, {"timber", 0}};
  std::vector<Tile> tiles;
  BENCH_FIELDS(CEREAL_NVP(random), CEREAL_NVP(units), CEREAL_NVP(stock), CEREAL_NVP(tiles))

  State() {
    const std::array names{"miner", "gate guard", "scout", "heavy catapult"};
    for (std::uint32_t id = 0; Unit & unit : units) {
      const auto job = random.between<std::uint8_t>(0, 3);
      unit = {id++,      random.between<std::uint8_t>(0, 7), Job{job}, somewhere(), {}, 100, 0, {}, {},
              names[job]};
      command(unit);
    }
    while (tiles.size() < 65536)
      tiles.push_back({random.between<std::uint8_t>(0, 5), random.between<std::uint8_t>(0, 15), 0});
  }

  Vec2 somewhere() { return {random.between(0.F, 256.F), random.between(0.F, 256.F)}; }
  Tile& tile_at(Vec2 at) {
    return tiles[(static_cast<unsigned>(at.y + 256) & 255U) * 256 +
                 (static_cast<unsigned>(at.x + 256) & 255U)];
  }

  void command(Unit& unit) {
    unit.orders.resize(random.below(4));
    for (Order& order : unit.orders) order = {random.between(0U, 4U), somewhere()};
    unit.target = random.chance(1, 3) ? std::optional(random.between(0U, unit_count - 1)) : std::nullopt;
    unit.velocity = {random.between(-.05F, .05F), random.between(-.05F, .05F)};
  }

  void update() {
    for (Unit& unit : units) {
      if (unit.target) unit.reload += .1F;
      if (unit.orders.empty()) continue;
      tile_at(unit.position).occupant = 0;
      unit.position = {unit.position.x + unit.velocity.x, unit.position.y + unit.velocity.y};
      tile_at(unit.position).occupant = static_cast<std::uint16_t>(unit.id);
    }
    for (int i = 0; i < 50; ++i) command(units[random.below(unit_count)]);
    ++stock["gold"];
  }

  template <class Writer>
  void write(Writer& out) const {
    out.put(random, units.size());
    for (const Unit& unit : units) {
      out.put(unit.id, unit.owner, unit.job, unit.position, unit.velocity, unit.hp, unit.reload,
              unit.target.has_value(), unit.target.value_or(0));
      out.array(unit.orders);
      out.array(unit.name);
    }
    for (const auto& [name, amount] : stock) {
      out.array(name);
      out.put(amount);
    }
    out.array(tiles);
  }
};

}  // namespace bench::rts
