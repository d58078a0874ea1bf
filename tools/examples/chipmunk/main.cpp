// Boxes that tumble in a drum, in Chipmunk. It turns each body's angle into a rotation with the math
// library's sin and cos, whose last bit depends on the CPU. So it repeats on one machine, and `steplog check`
// finds that it would not on every other.

#include <chipmunk/chipmunk.h>

#include <steplog/steplog.hpp>

namespace {

struct Crank {
  std::int8_t turn = 0;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(turn));
  }
};

// A body as steplog sees it. With no `load`, the game records and replays, and cannot start from a keyframe.
struct Box {
  std::unique_ptr<cpBody, void (*)(cpBody*)> body;

  template <class Archive>
  void save(Archive& ar) const {
    const auto [x, y] = cpBodyGetPosition(body.get());
    ar(CEREAL_NVP(x), CEREAL_NVP(y), cereal::make_nvp("angle", cpBodyGetAngle(body.get())));
  }
};

class Drum {
 public:
  static constexpr std::string_view name = "drum";
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 60};
  using Input = Crank;

  explicit Drum(std::uint64_t seed) {
    cpSpaceSetGravity(space_.get(), {0, -100});
    cpSpaceAddBody(space_.get(), drum_.body.get());
    const std::array<cpVect, 4> corners{{{-50, -50}, {-50, 50}, {50, 50}, {50, -50}}};
    for (std::size_t i = 0; i < corners.size(); ++i)
      add(cpSegmentShapeNew(drum_.body.get(), corners[i], corners[(i + 1) % corners.size()], 4));
    steplog::Random random(seed);
    for (int i = 0; i < 25; ++i) {
      cpBody* body = cpSpaceAddBody(space_.get(), cpBodyNew(1, cpMomentForBox(1, 9, 9)));
      boxes_.push_back({{body, cpBodyFree}});
      const std::div_t place = std::div(i, 5);
      cpBodySetPosition(body, {14.0 * (place.rem - 2) + random.between(-1.0, 1.0), 14.0 * (place.quot - 2)});
      add(cpBoxShapeNew(body, 9, 9, 0));
    }
  }

  void update(const steplog::Step& step, const Crank& crank) {
    cpBodySetAngularVelocity(drum_.body.get(), 1 + 0.25 * std::clamp<int>(crank.turn, -2, 2));
    cpSpaceStep(space_.get(), static_cast<double>(step.dt_numerator) / step.dt_denominator);
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(cereal::make_nvp("drum", drum_), cereal::make_nvp("boxes", boxes_));
  }

 private:
  void add(cpShape* shape) {
    cpShapeSetFriction(shape, 0.7);
    shapes_.emplace_back(cpSpaceAddShape(space_.get(), shape), cpShapeFree);
  }

  Box drum_{{cpBodyNewKinematic(), cpBodyFree}};
  std::vector<Box> boxes_;
  std::vector<std::unique_ptr<cpShape, void (*)(cpShape*)>> shapes_;
  // Last, since freeing it touches what is in it.
  std::unique_ptr<cpSpace, void (*)(cpSpace*)> space_{cpSpaceNew(), cpSpaceFree};
};

}  // namespace

int main(int argc, char** argv) { return steplog::run<Drum>(argc, argv); }
