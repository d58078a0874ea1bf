// Walks by the four bytes that a Doom demo holds for each tic. It hands its loop over.

#include <steplog/steplog.hpp>

struct Marine {
  static constexpr std::string_view name = "marine";
  static constexpr steplog::ClockConfig clock{.steps_per_second = 35, .source_frames_per_second = 35};

  struct Input {
    std::int8_t forward = 0, side = 0, turn = 0;
    std::uint8_t buttons = 0;

    template <class Archive>
    void serialize(Archive& ar) {
      ar(CEREAL_NVP(forward), CEREAL_NVP(side), CEREAL_NVP(turn), CEREAL_NVP(buttons));
    }
  };

  explicit Marine(std::uint64_t /*seed*/) {}

  void update(const steplog::Step& /*step*/, const Input& input) {
    angle = static_cast<std::uint8_t>(angle + input.turn);
    const auto wave = [](int phase) { return std::abs((phase & 255) - 128) - 64; };
    x += input.forward * wave(angle) + input.side * wave(angle + 64);
    y += input.forward * wave(angle + 192) + input.side * wave(angle);
    shots += input.buttons & 1U;
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x), CEREAL_NVP(y), CEREAL_NVP(angle), CEREAL_NVP(shots));
  }

  std::int64_t x = 0, y = 0;
  std::uint8_t angle = 0;
  std::uint32_t shots = 0;
};

int main(int argc, char** argv) { return steplog::run<Marine>(argc, argv); }
