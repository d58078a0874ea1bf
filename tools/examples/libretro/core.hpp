#pragma once

#include <span>
#include <steplog/steplog.hpp>

namespace retro {

/// A libretro core with a ROM in it, and no sound. A process can have one at a time. Failures throw.
class Core {
 public:
  Core(const std::string& library, const std::string& rom_path);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core();

  /// Emulates one frame. Bit N of `buttons` is the joypad's button N.
  void run(std::uint32_t buttons);

  [[nodiscard]] const steplog::Image& screen() const { return screen_; }
  /// Empty if the core does not show it.
  [[nodiscard]] std::span<const std::uint8_t> ram() const;
  [[nodiscard]] std::string save() const;
  void load(const std::string& state);

 private:
  template <class Function>
  Function* function(const char* name) const;
  static bool answer(unsigned question, void* data);
  static void take_frame(const void* pixels, unsigned width, unsigned height, std::size_t pitch);

  // The core's callbacks take no pointer of ours.
  static inline Core* current_ = nullptr;

  std::unique_ptr<void, int (*)(void*)> library_;
  std::string rom_;
  std::string folder_;
  unsigned pixel_format_ = 0;
  std::uint32_t buttons_ = 0;
  steplog::Image screen_;
};

std::string read_whole(const std::string& path);

}  // namespace retro
