// A libretro front end: example_libretro CORE ROM [--record FILE | --replay FILE]
// The arrow keys, X, Z, S, A, Q, W, Enter and Backspace are the joypad, and so is the first gamepad.

#include <libretro.h>

#include <cstdio>

#include "core.hpp"

#ifdef EXAMPLE_HAS_WINDOW
#include <steplog/sdl.hpp>
namespace host = steplog::sdl;
#else
#include <steplog/terminal.hpp>
namespace host = steplog::terminal;
#endif

namespace retro {
namespace {

struct Button {
  const char* name;
  unsigned id;
  steplog::Key key;
  steplog::PadButton pad;
};

using steplog::Key;
using steplog::PadButton;
constexpr std::array<Button, 12> joypad_buttons{{
    {"up", RETRO_DEVICE_ID_JOYPAD_UP, Key::up, PadButton::up},
    {"down", RETRO_DEVICE_ID_JOYPAD_DOWN, Key::down, PadButton::down},
    {"left", RETRO_DEVICE_ID_JOYPAD_LEFT, Key::left, PadButton::left},
    {"right", RETRO_DEVICE_ID_JOYPAD_RIGHT, Key::right, PadButton::right},
    {"a", RETRO_DEVICE_ID_JOYPAD_A, Key::x, PadButton::east},
    {"b", RETRO_DEVICE_ID_JOYPAD_B, Key::z, PadButton::south},
    {"x", RETRO_DEVICE_ID_JOYPAD_X, Key::s, PadButton::north},
    {"y", RETRO_DEVICE_ID_JOYPAD_Y, Key::a, PadButton::west},
    {"l", RETRO_DEVICE_ID_JOYPAD_L, Key::q, PadButton::left_shoulder},
    {"r", RETRO_DEVICE_ID_JOYPAD_R, Key::w, PadButton::right_shoulder},
    {"start", RETRO_DEVICE_ID_JOYPAD_START, Key::enter, PadButton::start},
    {"select", RETRO_DEVICE_ID_JOYPAD_SELECT, Key::backspace, PadButton::back},
}};

struct Joypad {
  std::array<bool, joypad_buttons.size()> down{};

  template <class Archive>
  void serialize(Archive& ar) {
    for (std::size_t i = 0; i < down.size(); ++i) ar(cereal::make_nvp(joypad_buttons[i].name, down[i]));
  }
};

// A core's savestate may hold the time of day or bytes that were never set, so it is saved and not hashed. As
// a type of its own, it is also made only for a keyframe, and not for each hash.
struct Savestate {
  Core& core;

  template <class Archive>
  std::string save_minimal(const Archive& /*ar*/) const {
    return core.save();
  }
  template <class Archive>
  void load_minimal(const Archive& /*ar*/, const std::string& state) {
    core.load(state);
  }
};

class Emulator {
 public:
  static constexpr std::string_view name = "libretro";
  /// A step is a frame of the core, whatever its own rate.
  static constexpr steplog::ClockConfig clock{.steps_per_second = 60, .source_frames_per_second = 60};
  using Input = Joypad;

  static inline std::string core_path;
  static inline std::string rom_path;

  static void configure(steplog::Options& options) {
    options.content["core"] = std::to_string(steplog::hash_state(read_whole(core_path)));
    options.content["rom"] = std::to_string(steplog::hash_state(read_whole(rom_path)));
    options.keyframe_every = 300;
  }

  static Joypad read_input(const steplog::Input& input) {
    Joypad pad;
    for (std::size_t i = 0; i < pad.down.size(); ++i)
      pad.down[i] =
          input.keys.is_down(joypad_buttons[i].key) || input.gamepads[0].is_down(joypad_buttons[i].pad);
    return pad;
  }

  explicit Emulator(std::uint64_t /*seed*/) {}

  void update(const steplog::Step& /*step*/, const Joypad& pad) {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < pad.down.size(); ++i) bits |= pad.down[i] ? 1U << joypad_buttons[i].id : 0;
    core_.run(bits);
    ram_ = steplog::hash_state(core_.ram());
    screen_ = steplog::hash_state(std::as_bytes(core_.screen().pixels()));
  }

  void draw(steplog::Image& image) const {
    image.draw_image(0, 0, image.width(), image.height(), core_.screen());
  }

  template <class Archive>
  void serialize(Archive& ar) {
    Savestate savestate{core_};
    ar(cereal::make_nvp("ram", ram_), cereal::make_nvp("screen", screen_),
       steplog::unhashed(CEREAL_NVP(savestate)));
  }

 private:
  Core core_{core_path, rom_path};
  std::uint64_t ram_ = 0;
  std::uint64_t screen_ = 0;
};

}  // namespace
}  // namespace retro

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("Usage: example_libretro CORE ROM [--help]\n", stderr);
    return 2;
  }
  retro::Emulator::core_path = argv[1];
  retro::Emulator::rom_path = argv[2];
  return host::run<retro::Emulator>(argc, argv);
}
