#pragma once

#include <steplog/steplog.hpp>
#include <vector>

#include "vec2.hpp"

// A top-down shooter. All that decides the next step is in a `serialize`, in fixed-width types, and all
// chance comes from one seeded generator. That is the whole of what steplog asks.
namespace arena {

inline constexpr Vec2 field_size{640, 480};

struct Player {
  static constexpr float radius = 7;
  static constexpr std::int32_t full_health = 100;

  Vec2 position = field_size / 2;
  Vec2 aim{1, 0};
  std::int32_t health = full_health;
  std::int32_t bombs = 3;
  // Timers are the step that they end on, so they do not change, or cost log space, while they run.
  std::uint64_t reloaded_at = 0;
  std::uint64_t safe_until = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(position), CEREAL_NVP(aim), CEREAL_NVP(health), CEREAL_NVP(bombs), CEREAL_NVP(reloaded_at),
       CEREAL_NVP(safe_until));
  }
};

enum class Kind : std::uint32_t { drone, dart, brute };

struct Traits {
  float radius;
  float speed;
  std::int32_t hp;
  std::int32_t damage;
};

inline Traits traits_of(Kind kind) {
  if (kind == Kind::brute) return {12, 34, 14, 25};
  return kind == Kind::dart ? Traits{4, 105, 1, 5} : Traits{6, 42, 2, 10};
}

// With no padding and its fields listed in order, a vector of these is hashed as one block of memory.
struct Enemy {
  Vec2 position;
  Vec2 velocity;
  std::int32_t hp = 0;
  Kind kind = Kind::drone;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(position), CEREAL_NVP(velocity), CEREAL_NVP(hp), CEREAL_NVP(kind));
  }
};

struct Bullet {
  Vec2 position;
  Vec2 velocity;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(position), CEREAL_NVP(velocity));
  }
};

struct Blast {
  Vec2 position;
  float radius = 0;
  std::uint64_t began_at = 0;

  static constexpr std::uint64_t steps = 18;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(position), CEREAL_NVP(radius), CEREAL_NVP(began_at));
  }
};

/// What the player wants, whichever device said so.
struct Controls {
  Vec2 move;
  /// Zero when not firing.
  Vec2 fire;
  bool bomb = false;
};

Controls read_controls(const steplog::Input& input, Vec2 player_position);

class Arena {
 public:
  static constexpr std::string_view name = "arena";
  static constexpr std::string_view version = "1";
  /// Everything moves 60 times a second, and enemies think 20 times.
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 20};
  using Input = steplog::Input;

  /// `arena --bug` sets this, for the demo. See `knock_back`.
  static inline bool planted_bug = false;

  explicit Arena(std::uint64_t seed) : random_(seed) {}

  void update(const steplog::Step& step, const Input& input, steplog::Context& context);
  void draw(steplog::Image& image, const steplog::View& view) const;

  template <class Archive>
  void serialize(Archive& ar) {
    using cereal::make_nvp;
    ar(make_nvp("player", player_), make_nvp("enemies", enemies_), make_nvp("bullets", bullets_),
       make_nvp("medkits", medkits_), make_nvp("wave", wave_), make_nvp("next_wave_at", next_wave_at_),
       make_nvp("score", score_), make_nvp("best_score", best_score_), make_nvp("random", random_));
    // Only drawing reads these, so they are saved for seeking, and changing them breaks no recording.
    ar(steplog::unhashed(make_nvp("blasts", blasts_)), steplog::unhashed(make_nvp("now", now_)));
  }

 private:
  void start_wave(steplog::Context& context);
  void control_player(const Controls& controls, float dt);
  void detonate_bomb();
  void think();
  void move_bullets(float dt);
  void move_enemies(float dt);
  void bury_enemies();

  Player player_;
  std::vector<Enemy> enemies_;
  std::vector<Bullet> bullets_;
  std::vector<Vec2> medkits_;
  std::uint32_t wave_ = 0;
  std::uint64_t next_wave_at_ = 0;
  std::uint32_t score_ = 0;
  std::uint32_t best_score_ = 0;
  steplog::Random random_;
  std::vector<Blast> blasts_;
  std::uint64_t now_ = 0;
};

}  // namespace arena
