#pragma once

#include <random>
#include <steplog/steplog.hpp>

namespace steplog::test {

/// A value with one of most things that a state can hold.
struct Zoo {
  enum class Mood : std::uint8_t { calm, wild };

  bool fed = false;
  Mood mood = Mood::calm;
  std::int64_t age = 0;
  double weight = 0;
  std::string name;
  std::array<float, 3> at{};
  std::bitset<5> marks;
  std::vector<bool> days;
  std::map<std::string, std::int16_t> food;
  std::unordered_set<std::uint32_t> tags;
  std::variant<std::monostate, std::uint8_t, std::string> job;
  std::optional<std::pair<char, float>> toy;
  std::shared_ptr<std::string> keeper, vet;
  std::unique_ptr<Zoo> mate;
  std::vector<Zoo> young;

  static Zoo make(Random& r, int depth = 3) {
    const auto text = [&r] { return std::string(r.below(4), static_cast<char>(r.next())); };
    const auto real = [&r] {
      return std::bit_cast<float>(static_cast<std::uint32_t>(r.next() | (r.chance(1, 9) ? 0x7f800000U : 0U)));
    };
    Zoo zoo{r.chance(1, 2),
            static_cast<Mood>(r.below(2)),
            static_cast<std::int64_t>(r.next()),
            std::bit_cast<double>(r.next()),
            text(),
            {real(), real(), -0.0F},
            r.next(),
            std::vector<bool>(r.below(3), true),
            {},
            {},
            {},
            {},
            {},
            {},
            {},
            {}};
    while (r.chance(1, 2)) zoo.food[text()] = static_cast<std::int16_t>(r.next());
    while (r.chance(1, 2)) zoo.tags.insert(static_cast<std::uint32_t>(r.next()));
    if (r.chance(1, 2)) zoo.job = r.chance(1, 2) ? decltype(job)(text()) : std::uint8_t{7};
    if (r.chance(1, 2)) zoo.toy = {static_cast<char>(r.next()), real()};
    if (r.chance(1, 2)) zoo.keeper = std::make_shared<std::string>(text());
    if (r.chance(1, 2)) zoo.vet = zoo.keeper;
    if (depth > 0 && r.chance(1, 3)) zoo.mate = std::make_unique<Zoo>(make(r, depth - 1));
    while (depth > 0 && r.chance(1, 2)) zoo.young.push_back(make(r, depth - 1));
    return zoo;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(fed), CEREAL_NVP(mood), CEREAL_NVP(age), CEREAL_NVP(weight), CEREAL_NVP(name),
       CEREAL_NVP(at), CEREAL_NVP(marks), CEREAL_NVP(days), CEREAL_NVP(food), CEREAL_NVP(tags),
       CEREAL_NVP(job), CEREAL_NVP(toy), CEREAL_NVP(keeper), CEREAL_NVP(vet), CEREAL_NVP(mate),
       CEREAL_NVP(young));
  }
};

}  // namespace steplog::test
