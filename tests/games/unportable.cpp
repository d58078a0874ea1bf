// A game with the flaw that its argument names, each of which shows only between two platforms. With
// "dies", it ends its own process inside step 500, with no chance to clean up.

#include <cstdlib>
#include <steplog/steplog.hpp>

struct Unportable {
  static constexpr std::string_view name = "unportable";
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 60};
  using Input = std::int32_t;
  static inline std::string_view flaw;

  explicit Unportable(std::uint64_t /*seed*/) {}

  void update(const steplog::Step& step, const Input& input) {
    distance += input + 1;
    if (flaw == "cast" && step.index == 12)
      cell = static_cast<std::int32_t>(static_cast<float>(distance) * 1e12F);
    if (flaw == "dies" && step.index == 500) std::_Exit(9);
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(distance), CEREAL_NVP(cell));
    if (flaw == "width") ar(CEREAL_NVP(count));
  }

  std::int32_t distance = 0;
  std::int32_t cell = 0;
  std::size_t count = 3;
};

int main(int argc, char** argv) {
  Unportable::flaw = argc > 1 ? argv[1] : "";
  return steplog::run<Unportable>(argc, argv);
}
