// One game at each commit of its history. Its arguments are NAME=NUMBER: `commit`, and `bug` for the step of
// a regression. Each commit has the changes of those before it.

#include <steplog/steplog.hpp>

namespace {

enum Commit : std::uint64_t {
  first,
  adds_lives,         // A new member of the whole state.
  adds_mana,          // A new member in the middle of each unit.
  reorders,           // The members of the whole state and of each unit change places.
  widens,             // Numbers get more bits, also in the shots, of which there are none at the start.
  adds_bounces,       // A new member of each shot.
  adds_pickups,       // New entities come before the units, which pointers point to.
  removes_distance,   // A member of the whole state is gone, and so is one of each shot.
  renames_and_moves,  // `hp` becomes `health`, and `x` moves into a struct.
};

std::map<std::string, std::uint64_t> arguments{{"commit", first}, {"bug", ~std::uint64_t{0}}, {"fire", 0}};
bool has(Commit commit) { return arguments.at("commit") >= commit; }

// Gives a number the type that it had before it was widened.
template <class Narrow, class Archive, class Wide>
void widened(Archive& ar, const char* name, Wide& number) {
  if (has(widens)) return void(ar(cereal::make_nvp(name, number)));
  auto narrow = static_cast<Narrow>(number);
  ar(cereal::make_nvp(name, narrow));
  if constexpr (Archive::is_loading::value) number = narrow;
}

struct Controls {
  bool left = false;
  bool fire = false;
  bool jump = false;

  // With `fire=1` that button is renamed, with 2 it is gone, and with 3 it is renamed as a button is added.
  template <class Archive>
  void serialize(Archive& ar) {
    const std::uint64_t change = arguments.at("fire");
    ar(CEREAL_NVP(left));
    if (change == 3) ar(CEREAL_NVP(jump));
    if (change != 2) ar(cereal::make_nvp(change == 0 ? "fire" : "shoot", fire));
  }
};

struct Place {
  float& x;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x));
  }
};

struct Unit {
  std::uint32_t id = 0;
  float x = 0;
  std::int64_t hp = 40;
  std::int32_t mana = 7;
  Unit* target = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    Place place{x};
    if (!has(reorders)) ar(CEREAL_NVP(x));
    if (has(adds_mana)) ar(CEREAL_NVP(mana));
    widened<std::int16_t>(ar, has(renames_and_moves) ? "health" : "hp", hp);
    ar(steplog::ref(CEREAL_NVP(target)));
    if (has(reorders)) has(renames_and_moves) ? ar(CEREAL_NVP(place)) : ar(CEREAL_NVP(x));
  }
};

struct Shot {
  double speed = 1.5;
  std::int32_t age = -3;
  std::uint8_t bounces = 2;
  std::string owner = "player";

  template <class Archive>
  void serialize(Archive& ar) {
    widened<float>(ar, "speed", speed);
    if (has(adds_bounces)) ar(CEREAL_NVP(bounces));
    widened<std::int8_t>(ar, "age", age);
    if (!has(removes_distance)) ar(CEREAL_NVP(owner));
  }
};

struct Game {
  static constexpr std::string_view name = "commits";
  static constexpr steplog::ClockConfig clock{20, 20};
  using Input = Controls;

  static void configure(steplog::Options& options) {
    options.tags["level"] = "meadow";
    options.keyframe_every = static_cast<std::uint32_t>(arguments.emplace("keyframes", 4096).first->second);
  }

  Game(std::uint64_t seed, const steplog::Tags& tags) : random(seed) {
    for (std::uint32_t id = 0; id < tags.get("level").size(); ++id)
      units.push_back({id, random.between(0.0F, 9.0F)});
    pickups.push_back({100});
  }

  void update(const steplog::Step& step, const Input& input) {
    Unit& unit = units[random.below(3)];
    unit.x += input.left ? -0.25F : 0.5F;
    unit.hp -= step.index % 9 == 0 ? 1 : 0;
    ++unit.mana;
    if (step.index % 7 == 3) unit.target = &units[random.below(3)];
    // There are shots only now and then, so a log that starts in the middle of a game may start with none.
    if (step.index % 50 == 20) shots.resize(5);
    if (step.index % 50 == 40) shots.clear();
    for (Shot& shot : shots) {
      shot.speed += 0.5;
      ++shot.age;
      ++shot.bounces;
    }
    score += input.fire ? 10 : 1;
    distance += 2;
    lives = 3 + static_cast<std::int32_t>(step.index / 30);
    if (step.index == arguments.at("bug")) shots.empty() ? --units[1].hp : ++shots[2].age;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    if (has(adds_pickups)) ar(steplog::keyed(CEREAL_NVP(pickups), &Unit::id));
    if (has(reorders)) ar(CEREAL_NVP(random));
    ar(steplog::keyed(CEREAL_NVP(units), &Unit::id));
    if (has(adds_lives)) ar(CEREAL_NVP(lives));
    ar(CEREAL_NVP(shots));
    if (!has(reorders)) ar(CEREAL_NVP(random));
    widened<std::uint16_t>(ar, "score", score);
    if (!has(removes_distance)) ar(CEREAL_NVP(distance));
    if (Archive::is_loading::value && arguments.contains("forgets")) distance = 0;
  }

  steplog::Random random;
  std::vector<Unit> units;
  std::vector<Unit> pickups;
  std::vector<Shot> shots;
  std::uint64_t score = 0;
  std::int32_t distance = 0;
  std::int32_t lives = 3;
};

}  // namespace

int main(int argc, char** argv) {
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const std::size_t split = word.find('=');
    if (split != std::string::npos) arguments[word.substr(0, split)] = std::stoull(word.substr(split + 1));
  }
  return steplog::run<Game>(argc, argv);
}
