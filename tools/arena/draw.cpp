#include <algorithm>

#include "arena.hpp"

namespace arena {
namespace {

using steplog::Color;

constexpr Color floor_color{18, 20, 32};
constexpr Color grid_color{30, 34, 52};
constexpr Color player_color{110, 230, 255};
constexpr Color bullet_color{255, 240, 170};
constexpr Color health_color{90, 220, 130};
constexpr Color text_color{225, 230, 245};

Color color_of(Kind kind) {
  return kind == Kind::brute  ? Color{175, 110, 255}
         : kind == Kind::dart ? Color{255, 175, 60}
                              : Color{240, 80, 100};
}

// Draws in field units on an image of any size.
class Canvas {
 public:
  Canvas(steplog::Image& image, Vec2 center, float zoom) : image_(image) {
    const Vec2 size{static_cast<float>(image.width()), static_cast<float>(image.height())};
    scale_ = zoom * std::min(size.x / field_size.x, size.y / field_size.y);
    origin_ = size / 2 - center * scale_;
  }

  void circle(Vec2 center, float radius, Color color) {
    const Vec2 at = origin_ + center * scale_;
    image_.fill_circle(pixel(at.x), pixel(at.y), pixel(radius * scale_), color);
  }

  void box(Vec2 corner, Vec2 size, Color color) {
    const Vec2 at = origin_ + corner * scale_;
    image_.fill_rect(pixel(at.x), pixel(at.y), std::max(pixel(size.x * scale_), 1),
                     std::max(pixel(size.y * scale_), 1), color);
  }

  // Left out where the letters would cover the game, as in a terminal.
  void text(Vec2 corner, float letter_scale, const std::string& words) {
    const Vec2 at = origin_ + corner * scale_;
    image_.draw_text(pixel(at.x), pixel(at.y), words, text_color, pixel(letter_scale * scale_));
  }

  // Covers what has been drawn outside the field.
  void trim() {
    constexpr float far = 4000;
    box({-far, -far}, {3 * far, far}, {});
    box({-far, field_size.y}, {3 * far, far}, {});
    box({-far, 0}, {far, far}, {});
    box({field_size.x, 0}, {far, far}, {});
  }

 private:
  static int pixel(float value) {
    return static_cast<int>(std::floor(std::clamp(value, -1e6F, 1e6F) + 0.5F));
  }

  steplog::Image& image_;
  float scale_;
  Vec2 origin_;
};

void draw_floor(Canvas& canvas) {
  constexpr int tile = 40;
  canvas.box({}, field_size, floor_color);
  for (int i = tile; i < static_cast<int>(field_size.x); i += tile) {
    const auto at = static_cast<float>(i);
    canvas.box({at, 0}, {1, field_size.y}, grid_color);
    if (at < field_size.y) canvas.box({0, at}, {field_size.x, 1}, grid_color);
  }
}

}  // namespace

void Arena::draw(steplog::Image& image, const steplog::View& view) const {
  const float ahead = static_cast<float>(view.blend) / static_cast<float>(clock.steps_per_second);
  const bool close_up = view.viewpoint == "player";
  Canvas canvas(image, close_up ? player_.position : field_size / 2, close_up ? 3 : 1);
  image.clear({});
  draw_floor(canvas);

  for (const Blast& blast : blasts_) {
    const float age = static_cast<float>(now_ - blast.began_at) / Blast::steps;
    canvas.circle(blast.position, blast.radius * (0.4F + 0.6F * age),
                  {255, 200, 120, static_cast<std::uint8_t>(130 * (1 - age))});
  }
  for (const Vec2 medkit : medkits_) {
    canvas.box(medkit - Vec2{6, 2}, {12, 4}, health_color);
    canvas.box(medkit - Vec2{2, 6}, {4, 12}, health_color);
  }
  for (const Enemy& enemy : enemies_) {
    const Traits traits = traits_of(enemy.kind);
    const Vec2 at = enemy.position + enemy.velocity * ahead;
    canvas.circle(at, traits.radius, color_of(enemy.kind));
    const float wounds = 1 - static_cast<float>(enemy.hp) / static_cast<float>(traits.hp);
    if (wounds > 0) canvas.circle(at, traits.radius * wounds * 0.8F, floor_color);
  }
  for (const Bullet& bullet : bullets_)
    canvas.circle(bullet.position + bullet.velocity * ahead, 2, bullet_color);
  if (player_.health > 0) {
    if (now_ < player_.safe_until) canvas.circle(player_.position, 2 * Player::radius, {255, 255, 255, 70});
    canvas.circle(player_.position, Player::radius, player_color);
    canvas.circle(player_.position + player_.aim * 9, 3, text_color);
  }
  canvas.trim();

  Canvas hud(image, field_size / 2, 1);
  hud.box({10, 10}, {150, 10}, grid_color);
  if (player_.health > 0) hud.box({10, 10}, {1.5F * static_cast<float>(player_.health), 10}, health_color);
  for (std::int32_t i = 0; i < player_.bombs; ++i)
    hud.circle({176 + 14 * static_cast<float>(i), 15}, 5, bullet_color);
  hud.text({262, 8}, 2,
           "WAVE " + std::to_string(wave_) + "  SCORE " + std::to_string(score_) + "  BEST " +
               std::to_string(best_score_));
  if (player_.health <= 0) hud.text({214, 220}, 4, "GAME OVER");
  if (now_ < 300) hud.text({14, 456}, 2, "WASD MOVE   MOUSE OR ARROWS FIRE   SPACE BOMB");
}

}  // namespace arena
