// A game that asks for another window on each of its first steps, and shows a hand as its cursor while H is
// down.

#include <steplog/sdl.hpp>

namespace {

struct Restless {
  static constexpr std::string_view name = "restless";
  static constexpr steplog::ClockConfig clock{60, 60};
  using Input = steplog::Input;

  explicit Restless(std::uint64_t /*seed*/) {}

  void update(const steplog::Step& step, const Input& input) {
    next = step.index + 1;
    last = input;
  }

  void configure_host(steplog::HostOptions& host) const {
    host.frame_cap = 20;  // So that each frame runs several steps.
    host.reports_desktop = next >= 1;
    if (next >= 2) host.size = {300, 200};
    if (next >= 3) host.position = {next < 5 ? 40 : 45, 50};
    if (next >= 4) host.monitor = next == 4 ? 1 : 7;
    if (next >= 6) host.least_size = {320, 100};
    if (next >= 7) host.size = {50, 50};
    if (next >= 8) {
      host.position.reset();
      host.monitor = 0;
    }
    host.cursor_shape =
        last.keys.is_down(steplog::Key::h) ? steplog::CursorShape::hand : steplog::CursorShape::arrow;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(next), CEREAL_NVP(last));
  }

  std::uint64_t next = 0;
  Input last;
};

}  // namespace

int main(int argc, char** argv) { return steplog::sdl::run<Restless>(argc, argv); }
