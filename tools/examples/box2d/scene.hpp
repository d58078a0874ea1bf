#pragma once

#include <box2d/box2d.h>

#include <steplog/steplog.hpp>

// A pyramid of crates, and a ball to roll into it with the arrow keys.
namespace crates {

struct Body {
  float x = 0, y = 0, angle = 0, vx = 0, vy = 0, spin = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(angle), CEREAL_NVP(vx), CEREAL_NVP(vy), CEREAL_NVP(spin));
  }
};

/// It is saved as most games save physics: by positions and velocities. Box2D also remembers contacts and
/// their impulses, so a loaded scene has the right hash and then goes another way, which `steplog check`
/// finds.
class Scene {
 public:
  Scene() {
    std::vector<Body> bodies{{-9, 0.5F}};
    for (int row = 0; row < 6; ++row) {
      for (int column = row; column < 6; ++column)
        bodies.push_back({1.1F * static_cast<float>(column) - 0.55F * static_cast<float>(row),
                          0.52F + 1.02F * static_cast<float>(row)});
    }
    build(bodies);
  }

  void update(const steplog::Step& step, const steplog::Input& input) {
    using enum steplog::Key;
    const auto push = static_cast<float>(input.keys.is_down(right) - input.keys.is_down(left));
    bodies_[0]->ApplyForceToCenter({90 * push, 0}, true);
    if (input.keys.was_pressed(up)) bodies_[0]->ApplyLinearImpulseToCenter({0, 30}, true);
    world_->Step(static_cast<float>(step.dt_numerator) / static_cast<float>(step.dt_denominator), 8, 3);
  }

  void draw(steplog::Image& image) const {
    const float scale = static_cast<float>(image.width()) / (2 * half_width);
    image.clear({24, 28, 40});
    for (b2Body* body : bodies_) {
      const steplog::Color color =
          body == bodies_[0] ? steplog::Color{110, 200, 255} : steplog::Color{200, 150, 80};
      const int reach = static_cast<int>(scale);
      const int middle_x = static_cast<int>((body->GetPosition().x + half_width) * scale);
      const int middle_y = static_cast<int>(body->GetPosition().y * scale);
      for (int y = middle_y - reach; y <= middle_y + reach; ++y) {
        for (int x = middle_x - reach; x <= middle_x + reach; ++x) {
          const b2Vec2 point{static_cast<float>(x) / scale - half_width, static_cast<float>(y) / scale};
          if (body->GetFixtureList()->TestPoint(point)) image.fill_rect(x, image.height() - y, 1, 1, color);
        }
      }
    }
  }

  template <class Archive>
  void save(Archive& ar) const {
    std::vector<Body> bodies(bodies_.size());
    std::transform(bodies_.begin(), bodies_.end(), bodies.begin(), [](const b2Body* body) {
      return Body{body->GetPosition().x,       body->GetPosition().y,       body->GetAngle(),
                  body->GetLinearVelocity().x, body->GetLinearVelocity().y, body->GetAngularVelocity()};
    });
    ar(CEREAL_NVP(bodies));
  }

  template <class Archive>
  void load(Archive& ar) {
    std::vector<Body> bodies;
    ar(CEREAL_NVP(bodies));
    if (bodies.size() != bodies_.size()) throw cereal::Exception("it has another number of bodies");
    build(bodies);
  }

 private:
  static constexpr float half_width = 12;

  void build(const std::vector<Body>& bodies) {
    world_ = std::make_unique<b2World>(b2Vec2{0, -10});
    const std::array<b2Vec2, 4> corners{
        {{-half_width, 0}, {-half_width, 18}, {half_width, 18}, {half_width, 0}}};
    b2ChainShape walls;
    walls.CreateLoop(corners.data(), corners.size());
    const b2BodyDef still;
    world_->CreateBody(&still)->CreateFixture(&walls, 0);

    b2CircleShape ball;
    ball.m_radius = 0.5F;
    b2PolygonShape crate;
    crate.SetAsBox(0.5F, 0.5F);
    bodies_.clear();
    for (const Body& body : bodies) {
      b2BodyDef moving;
      moving.type = b2_dynamicBody;
      moving.position = {body.x, body.y};
      moving.angle = body.angle;
      moving.linearVelocity = {body.vx, body.vy};
      moving.angularVelocity = body.spin;
      b2Body* made = bodies_.emplace_back(world_->CreateBody(&moving));
      bodies_.size() == 1 ? made->CreateFixture(&ball, 5) : made->CreateFixture(&crate, 1);
    }
  }

  std::unique_ptr<b2World> world_;
  std::vector<b2Body*> bodies_;
};

}  // namespace crates
