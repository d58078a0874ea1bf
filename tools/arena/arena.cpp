#include "arena.hpp"

#include <algorithm>
#include <array>

namespace arena {
namespace {

constexpr std::uint64_t second = Arena::clock.steps_per_second;
constexpr std::size_t max_enemies = 400;

bool on_field(Vec2 at) { return at.x >= 0 && at.y >= 0 && at.x < field_size.x && at.y < field_size.y; }

// Each draw has a statement of its own: compilers differ in the order that they evaluate arguments.
Vec2 point_outside_field(steplog::Random& random) {
  const float along = random.unit();
  const float beyond = random.between(12.0F, 380.0F);
  switch (random.below(4)) {
    case 0: return {along * field_size.x, -beyond};
    case 1: return {along * field_size.x, field_size.y + beyond};
    case 2: return {-beyond, along * field_size.y};
    default: return {field_size.x + beyond, along * field_size.y};
  }
}

void knock_back(Enemy& enemy, const Bullet& bullet) {
  const float mass = enemy.kind == Kind::brute ? 37 : 7;
  // The planted bug is the classic harmless optimization: for brutes, a division becomes a multiplication.
  const bool optimized = Arena::planted_bug && enemy.kind == Kind::brute;
  enemy.velocity += optimized ? bullet.velocity * (1 / mass) : bullet.velocity / mass;
}

// Where the enemies are, in coarse cells, so that each can shy from its neighbors without visiting them.
class Crowd {
 public:
  explicit Crowd(const std::vector<Enemy>& enemies) {
    for (const Enemy& enemy : enemies) {
      if (!on_field(enemy.position)) continue;
      Cell& cell = cells_[index_of(enemy.position)];
      cell.sum += enemy.position;
      ++cell.count;
    }
  }

  [[nodiscard]] Vec2 push_at(Vec2 position) const {
    if (!on_field(position)) return {};
    const Cell& cell = cells_[index_of(position)];
    return normalized(position - cell.sum / cell.count) * std::min(cell.count - 1, 3.0F);
  }

 private:
  struct Cell {
    Vec2 sum;
    float count = 0;
  };
  static constexpr std::size_t side = 32;
  static constexpr std::size_t columns = 20;
  static constexpr std::size_t rows = 15;

  static std::size_t index_of(Vec2 at) {
    return static_cast<std::size_t>(at.y) / side * columns + static_cast<std::size_t>(at.x) / side;
  }

  std::array<Cell, columns * rows> cells_{};
};

}  // namespace

void Arena::update(const steplog::Step& step, const Input& input, steplog::Context& context) {
  const float dt = static_cast<float>(step.dt_numerator) / static_cast<float>(step.dt_denominator);
  now_ = step.index;
  if (now_ >= next_wave_at_) start_wave(context);
  if (player_.health > 0) control_player(read_controls(input, player_.position), dt);
  if (step.phase == 0) think();
  move_bullets(dt);
  move_enemies(dt);
  bury_enemies();
  std::erase_if(blasts_, [this](const Blast& blast) { return now_ >= blast.began_at + Blast::steps; });
}

void Arena::start_wave(steplog::Context& context) {
  if (player_.health <= 0) {
    context.mark("new game");
    player_ = {};
    enemies_.clear();
    medkits_.clear();
    wave_ = score_ = 0;
  }
  ++wave_;
  context.mark("wave " + std::to_string(wave_));
  next_wave_at_ = now_ + 20 * second;
  player_.bombs = std::min(player_.bombs + 1, 5);
  for (std::uint32_t left = 90 + 40 * wave_; left > 0 && enemies_.size() < max_enemies; --left) {
    const std::uint64_t roll = random_.below(100);
    const Kind kind = roll < 4 + wave_ ? Kind::brute : roll < 8 + 6 * wave_ ? Kind::dart : Kind::drone;
    enemies_.push_back({point_outside_field(random_), {}, traits_of(kind).hp, kind});
  }
}

void Arena::control_player(const Controls& controls, float dt) {
  constexpr float speed = 150;
  constexpr float muzzle_speed = 420;
  player_.position += controls.move * (speed * dt);
  player_.position.x = std::clamp(player_.position.x, Player::radius, field_size.x - Player::radius);
  player_.position.y = std::clamp(player_.position.y, Player::radius, field_size.y - Player::radius);

  if (length_squared(controls.fire) > 0 && now_ >= player_.reloaded_at) {
    player_.aim = normalized(controls.fire);
    player_.reloaded_at = now_ + 6;
    for (const float spread : {-0.12F, 0.0F, 0.12F}) {
      bullets_.push_back(
          {player_.position, (player_.aim + perpendicular(player_.aim) * spread) * muzzle_speed});
    }
  }
  if (controls.bomb && player_.bombs > 0) detonate_bomb();

  const auto taken = std::erase_if(medkits_, [this](Vec2 at) { return within(at, player_.position, 14); });
  player_.health = std::min(player_.health + 25 * static_cast<std::int32_t>(taken), Player::full_health);
}

void Arena::detonate_bomb() {
  constexpr float reach = 130;
  --player_.bombs;
  blasts_.push_back({player_.position, reach, now_});
  for (Enemy& enemy : enemies_) {
    if (!within(enemy.position, player_.position, reach)) continue;
    enemy.hp -= 4;
    enemy.velocity += normalized(enemy.position - player_.position) * 260;
  }
}

void Arena::think() {
  constexpr float agility = 0.14F;
  const Crowd crowd(enemies_);
  for (Enemy& enemy : enemies_) {
    Vec2 heading = normalized(player_.position - enemy.position);
    if (enemy.kind == Kind::dart) heading = normalized(heading + perpendicular(heading) * 0.9F);
    if (player_.health <= 0) heading = heading * -1;
    const Vec2 wanted = (heading + crowd.push_at(enemy.position) * 0.45F) * traits_of(enemy.kind).speed;
    enemy.velocity += (wanted - enemy.velocity) * agility;
  }
}

void Arena::move_bullets(float dt) {
  for (Bullet& bullet : bullets_) {
    bullet.position += bullet.velocity * dt;
    const auto hit = std::find_if(enemies_.begin(), enemies_.end(), [&bullet](const Enemy& enemy) {
      return within(enemy.position, bullet.position, traits_of(enemy.kind).radius + 3) && enemy.hp > 0;
    });
    if (hit == enemies_.end()) continue;
    --hit->hp;
    knock_back(*hit, bullet);
    bullet.position = {-1, -1};
  }
  std::erase_if(bullets_, [](const Bullet& bullet) { return !on_field(bullet.position); });
}

void Arena::move_enemies(float dt) {
  for (Enemy& enemy : enemies_) {
    enemy.position += enemy.velocity * dt;
    const Traits traits = traits_of(enemy.kind);
    if (player_.health <= 0 || !within(enemy.position, player_.position, traits.radius + Player::radius))
      continue;
    enemy.velocity = normalized(enemy.position - player_.position) * 160;
    if (now_ < player_.safe_until) continue;
    player_.health -= traits.damage;
    player_.safe_until = now_ + second * 2 / 3;
    if (player_.health > 0) continue;
    blasts_.push_back({player_.position, 60, now_});
    next_wave_at_ = now_ + 3 * second;
  }
}

void Arena::bury_enemies() {
  for (const Enemy& enemy : enemies_) {
    if (enemy.hp > 0) continue;
    const Traits traits = traits_of(enemy.kind);
    score_ += static_cast<std::uint32_t>(10 * traits.hp);
    blasts_.push_back({enemy.position, 2.5F * traits.radius, now_});
    if (enemy.kind == Kind::brute && on_field(enemy.position) && random_.chance(1, 2))
      medkits_.push_back(enemy.position);
  }
  std::erase_if(enemies_, [](const Enemy& enemy) { return enemy.hp <= 0; });
  best_score_ = std::max(best_score_, score_);
  if (enemies_.empty() && player_.health > 0) next_wave_at_ = std::min(next_wave_at_, now_ + second);
}

}  // namespace arena
