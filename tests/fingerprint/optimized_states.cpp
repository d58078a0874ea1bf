#include "fingerprint/optimized_states.hpp"

#include <cmath>

#include "archive/zoo.hpp"

namespace steplog::test {

struct Beast {
  virtual ~Beast() = default;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(legs), CEREAL_NVP(speed));
  }

  std::uint8_t legs = 4;
  double speed = 0;
};

struct Wolf : Beast {
  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::base_class<Beast>(this), CEREAL_NVP(howl), CEREAL_NVP(speed));
    if (legs % 2 == 0) ar(CEREAL_NVP(fangs), fangs);
    ar(CEREAL_NVP(hunger));
  }

  std::string howl = "oo";
  std::int64_t fangs = -2;
  float hunger = 0;
};

}  // namespace steplog::test

CEREAL_REGISTER_TYPE(steplog::test::Wolf)

namespace steplog::test {
namespace {

struct Patch {
  std::uint8_t soil, water;
  std::uint16_t plant;
};

struct Track {
  std::uint32_t id = 0;
  std::array<float, 2> at{};
  std::optional<Patch> rest;
  double age = 0;
};

struct Park {
  std::vector<Zoo> zoos;
  std::vector<std::unique_ptr<Beast>> beasts;
  std::vector<Patch> ground = std::vector<Patch>(5000);
  std::vector<Track> tracks;
  std::unordered_map<std::int32_t, Patch> seeds;
};

}  // namespace

void with_optimized_states(Random& random, const std::function<void(const detail::StateRef&)>& check) {
  Park park;
  for (std::uint32_t round = 0; round < 40; ++round) {
    check(detail::StateRef::to(park));
    if (round % 3 == 0) park.zoos.push_back(Zoo::make(random));
    const Patch patch{static_cast<std::uint8_t>(random.next()), 1, static_cast<std::uint16_t>(random.next())};
    for (std::uint64_t changes = round % 16 == 9 ? 3000 : 5; changes > 0; --changes)
      park.ground[random.below(5000)] = patch;
    for (int i = 0; i < 20; ++i) {
      park.beasts.push_back(random.chance(1, 5)   ? nullptr
                            : random.chance(1, 3) ? std::make_unique<Beast>()
                                                  : std::make_unique<Wolf>());
      if (Beast* beast = park.beasts.back().get()) {
        beast->legs = static_cast<std::uint8_t>(random.next());
        beast->speed = random.chance(1, 9) ? -std::nan("7") : random.unit_double();
      }
      park.tracks.push_back({round,
                             {random.unit(), random.chance(1, 9) ? -NAN : 1},
                             random.chance(1, 2) ? std::optional(patch) : std::nullopt,
                             1});
      park.seeds[random.between(-900, 900)] = patch;
    }
  }
}

}  // namespace steplog::test
