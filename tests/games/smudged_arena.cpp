// arena, with its drawing broken in the way that the argument names. Its simulation is untouched.

#include "arena.hpp"

namespace {

class SmudgedArena : public arena::Arena {
 public:
  using Arena::Arena;
  static inline std::string_view fault;

  void draw(steplog::Image& image, steplog::View view) {
    if (fault == "no-blend") view.blend = 0;
    if (fault == "no-viewpoint") view.viewpoint.clear();
    Arena::draw(image, view);
    if (fault == "no-health-bar") image.fill_rect(5, 5, 75, 5, {18, 20, 32});
    if (fault == "one-pixel") image.at(0, 0).r ^= 1U;
    if (fault == "no-letterbox" && image.width() > 2 * image.height())
      image.fill_rect(0, 0, 40, image.height(), {18, 20, 32});
    for (steplog::Color& pixel : image.pixels()) {
      if (fault == "pale-brutes" && pixel == steplog::Color{175, 110, 255}) pixel.g = 130;
    }
    // A glow buffer that is added before it is filled for this frame.
    if (fault != "stale-glow") return;
    const steplog::Image stale = std::exchange(glow_, image);
    for (std::size_t i = 0; i < stale.pixels().size(); ++i) image.pixels()[i].b |= stale.pixels()[i].r;
  }

 private:
  steplog::Image glow_;
};

}  // namespace

int main(int argc, char** argv) {
  SmudgedArena::fault = argc > 1 ? argv[1] : "";
  return steplog::run<SmudgedArena>(argc, argv);
}
