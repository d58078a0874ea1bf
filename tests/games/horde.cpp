// Ten thousand entities with ids, of which one dies and one is born on each step. With the argument "bug",
// #9000 takes a wound at step 100, and two more fields go wrong at step 101.

#include <steplog/steplog.hpp>

namespace horde {

enum class Kind : std::uint8_t { walker, runner };

struct Orders {
  std::int8_t push = 0;
  std::string shout;
};

struct Zombie {
  std::uint32_t id = 0;
  float x = 0, y = 0, speed_x = 0, speed_y = 0;
  std::int32_t hp = 40;
  Kind kind = Kind::walker;
};

struct Game {
  static constexpr std::string_view name = "horde";
  static constexpr steplog::ClockConfig clock{60, 60};
  using Input = Orders;
  static inline bool has_bug = false;

  explicit Game(std::uint64_t seed) : random(seed) {
    while (zombies.size() < 10000) spawn();
  }

  void spawn() {
    zombies.push_back({born, random.between(0.0F, 900.0F), random.between(0.0F, 900.0F),
                       random.between(-1.0F, 1.0F), random.between(-1.0F, 1.0F), 40,
                       born % 2 == 0 ? Kind::walker : Kind::runner});
    ++born;
  }

  void update(const steplog::Step& step, const Orders& orders, steplog::Context& context) {
    zombies.erase(zombies.begin());
    spawn();
    for (Zombie& zombie : zombies) {
      zombie.x += zombie.speed_x + static_cast<float>(orders.push);
      zombie.y += zombie.speed_y;
      if (has_bug && step.index == 100 && zombie.id == 9000) --zombie.hp;
    }
    if (has_bug && step.index == 101) {
      bounty = std::int64_t{7};
      ++loot.begin()->second;
    }
    if (orders.shout.empty()) return;
    ++shouts[orders.shout];
    context.mark(orders.shout);
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("zombies", steplog::keyed(zombies, &Zombie::id)), CEREAL_NVP(born),
       CEREAL_NVP(random), CEREAL_NVP(shouts), CEREAL_NVP(huge), CEREAL_NVP(debt), CEREAL_NVP(bounty),
       CEREAL_NVP(loot));
  }

  std::vector<Zombie> zombies;
  std::uint32_t born = 0;
  steplog::Random random;
  std::map<std::string, std::int32_t> shouts;
  std::variant<std::int32_t, std::int64_t> bounty = 7;
  std::multimap<std::int32_t, std::int32_t> loot{{5, 1}, {5, 2}};
  /// A double cannot hold these two.
  std::uint64_t huge = 18446744073709551615U;
  std::int64_t debt = -9007199254740993;
};

}  // namespace horde

int main(int argc, char** argv) {
  horde::Game::has_bug = argc > 1 && std::string_view(argv[1]) == "bug";
  return steplog::run<horde::Game>(argc, argv);
}
