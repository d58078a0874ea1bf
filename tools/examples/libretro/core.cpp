#include "core.hpp"

#include <dlfcn.h>
#include <libretro.h>

#include <fstream>

#define RETRO_CALL(name) function<decltype(name)>(#name)

namespace retro {
namespace {

[[noreturn]] void fail(const std::string& message) { throw steplog::Error(steplog::Errc::io, message); }

// Widens the `bits` bits at `shift` to eight.
std::uint8_t channel(std::uint32_t pixel, unsigned shift, unsigned bits) {
  const std::uint32_t most = (1U << bits) - 1;
  return static_cast<std::uint8_t>((pixel >> shift & most) * 255 / most);
}

}  // namespace

std::string read_whole(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || !std::filesystem::is_regular_file(path)) fail(path + ": cannot be read");
  return {std::istreambuf_iterator<char>(file), {}};
}

template <class Function>
Function* Core::function(const char* name) const {
  void* found = dlsym(library_.get(), name);
  if (found == nullptr) fail(dlerror());
  return reinterpret_cast<Function*>(found);
}

Core::Core(const std::string& library, const std::string& rom_path)
    : library_(dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_NODELETE), dlclose),
      rom_(read_whole(rom_path)),
      folder_(std::filesystem::absolute(rom_path).parent_path()) {
  if (!library_) fail(dlerror());
  current_ = this;
  RETRO_CALL(retro_set_environment)(answer);
  RETRO_CALL(retro_set_video_refresh)(take_frame);
  RETRO_CALL(retro_set_audio_sample)([](std::int16_t, std::int16_t) {});
  RETRO_CALL(retro_set_audio_sample_batch)([](const std::int16_t*, std::size_t frames) { return frames; });
  RETRO_CALL(retro_set_input_poll)([] {});
  RETRO_CALL(retro_set_input_state)
  ([](unsigned port, unsigned device, unsigned, unsigned button) {
    return static_cast<std::int16_t>(
        port == 0 && device == RETRO_DEVICE_JOYPAD && button < 16 ? current_->buttons_ >> button & 1U : 0);
  });
  RETRO_CALL(retro_init)();
  const retro_game_info game{rom_path.c_str(), rom_.data(), rom_.size(), nullptr};
  if (!RETRO_CALL(retro_load_game)(&game)) fail(rom_path + ": the core cannot load it");
  RETRO_CALL(retro_set_controller_port_device)(0, RETRO_DEVICE_JOYPAD);
}

Core::~Core() {
  RETRO_CALL(retro_unload_game)();
  RETRO_CALL(retro_deinit)();
}

// Every setting is left at the core's default, since a log does not hold them.
bool Core::answer(unsigned question, void* data) {
  switch (question) {
    case RETRO_ENVIRONMENT_SET_PIXEL_FORMAT:
      current_->pixel_format_ = *static_cast<retro_pixel_format*>(data);
      return true;
    case RETRO_ENVIRONMENT_GET_CAN_DUPE: return *static_cast<bool*>(data) = true;
    case RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY:
      *static_cast<const char**>(data) = current_->folder_.c_str();
      return true;
    default: return false;
  }
}

void Core::take_frame(const void* pixels, unsigned width, unsigned height, std::size_t pitch) {
  if (pixels == nullptr) return;  // It is as the one before.
  steplog::Image& screen = current_->screen_ =
      steplog::Image(static_cast<int>(width), static_cast<int>(height));
  const auto* bytes = static_cast<const std::uint8_t*>(pixels);
  if (current_->pixel_format_ == RETRO_PIXEL_FORMAT_XRGB8888) {
    return screen.set_pixels({bytes, pitch * height}, steplog::PixelOrder::bgra, steplog::RowOrder::top_first,
                             pitch);
  }
  const unsigned green_bits = current_->pixel_format_ == RETRO_PIXEL_FORMAT_RGB565 ? 6 : 5;
  for (std::size_t i = 0; i < screen.pixels().size(); ++i) {
    std::uint16_t pixel = 0;
    std::memcpy(&pixel, bytes + i / width * pitch + i % width * sizeof pixel, sizeof pixel);
    screen.pixels()[i] = {channel(pixel, 5 + green_bits, 5), channel(pixel, 5, green_bits),
                          channel(pixel, 0, 5)};
  }
}

void Core::run(std::uint32_t buttons) {
  buttons_ = buttons;
  RETRO_CALL(retro_run)();
}

std::span<const std::uint8_t> Core::ram() const {
  const auto* first =
      static_cast<const std::uint8_t*>(RETRO_CALL(retro_get_memory_data)(RETRO_MEMORY_SYSTEM_RAM));
  return {first, first != nullptr ? RETRO_CALL(retro_get_memory_size)(RETRO_MEMORY_SYSTEM_RAM) : 0};
}

std::string Core::save() const {
  std::string state(RETRO_CALL(retro_serialize_size)(), '\0');
  if (!RETRO_CALL(retro_serialize)(state.data(), state.size())) state.clear();
  return state;
}

void Core::load(const std::string& state) {
  if (state.empty() || !RETRO_CALL(retro_unserialize)(state.data(), state.size())) {
    throw steplog::Error(steplog::Errc::not_loadable, "the core cannot load this state");
  }
}

}  // namespace retro
