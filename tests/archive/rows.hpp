#pragma once

#include "support/common.hpp"

// Element types that take each of the fast paths, or just miss one.
namespace steplog::test {

/// Mostly ordinary numbers, with NaNs of every kind, infinities and zeros among them.
template <class Float>
Float any_float(Random& random, bool with_nans) {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  if (!with_nans || !random.chance(1, 300)) return static_cast<Float>(random.between(-9.0, 9.0));
  const Bits payload = random.chance(1, 4) ? 0 : static_cast<Bits>(random.next() >> random.below(64));
  return std::bit_cast<Float>(payload | std::bit_cast<Bits>(std::numeric_limits<Float>::infinity()));
}

enum class Team : std::int32_t { red, blue };

struct Packed {
  std::array<float, 2> at;
  std::int32_t hp;
  Team team;

  static Packed make(Random& r, bool nans) {
    return {{any_float<float>(r, nans), any_float<float>(r, nans)}, r.between(-5, 5), Team{r.between(0, 1)}};
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(at), CEREAL_NVP(hp), CEREAL_NVP(team));
  }
};

struct Doubles {
  double mass;
  std::int64_t id;
  float x, y;

  static Doubles make(Random& r, bool nans) {
    return {any_float<double>(r, nans), r.between(-5, 5), any_float<float>(r, nans),
            any_float<float>(r, nans)};
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(mass), CEREAL_NVP(id), CEREAL_NVP(x), CEREAL_NVP(y));
  }
};

struct Padded {
  bool alive;
  double mass;
  std::int16_t hp;
  float x;

  static Padded make(Random& r, bool nans) {
    Padded made;
    std::memset(&made, r.between(0, 255), sizeof made);
    made.alive = r.chance(1, 2);
    made.mass = any_float<double>(r, nans);
    made.hp = r.between<std::int16_t>(-5, 5);
    made.x = any_float<float>(r, nans);
    return made;
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(alive), CEREAL_NVP(mass), CEREAL_NVP(hp), CEREAL_NVP(x));
  }
};

/// Rarely, it lists its fields in another order, which a probe of the first element alone would miss.
struct Branching {
  std::int32_t kind, a;
  float b;

  static Branching make(Random& r, bool nans) {
    return {r.chance(1, 500) ? 1 : 0, r.between(1, 9), any_float<float>(r, nans)};
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(kind));
    kind == 0 ? ar(CEREAL_NVP(a), CEREAL_NVP(b)) : ar(CEREAL_NVP(b), CEREAL_NVP(a));
  }
};

struct PartlyHashed {
  float x;
  std::int32_t cache, hp;

  static PartlyHashed make(Random& r, bool nans) {
    return {any_float<float>(r, nans), r.between(0, 99), r.between(0, 9)};
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), unhashed(CEREAL_NVP(cache)), CEREAL_NVP(hp));
  }
};

template <class Row>
std::vector<Row> make_rows(Random& random, std::size_t count, bool with_nans) {
  std::vector<Row> rows;
  rows.reserve(count);
  while (rows.size() < count) rows.push_back(Row::make(random, with_nans));
  return rows;
}

}  // namespace steplog::test
