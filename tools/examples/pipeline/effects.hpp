#pragma once

#include <steplog/steplog.hpp>

// Video effects. Each has an oscillator that it moves on by one for each frame that passes through it.
namespace video {

inline constexpr int frame_width = 80;
inline constexpr int frame_height = 60;

struct Knobs {
  std::uint8_t warp = 6;
  bool bloom = false;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(warp), CEREAL_NVP(bloom));
  }
};

struct Effect {
  using Paint = void (*)(steplog::Image& frame, double wave, const Knobs& knobs);

  Paint paint;
  steplog::Oscillator lfo;
  Knobs knobs{};
  /// Of the last frame, so that the picture is checked too.
  std::uint64_t checksum = 0;

  void apply(steplog::Image& frame, const Knobs& now) {
    knobs = now;
    lfo.advance();
    paint(frame, lfo.sine(), knobs);
    checksum = steplog::hash_state(std::as_bytes(frame.pixels()));
  }

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(lfo), CEREAL_NVP(knobs), CEREAL_NVP(checksum));
  }
};

inline void paint_source(steplog::Image& frame, double wave, const Knobs& /*knobs*/) {
  frame = steplog::Image(frame_width, frame_height);
  for (int x = 4; x < frame_width; x += 16) frame.fill_rect(x, 0, 8, frame_height, {30, 60, 140});
  frame.fill_circle(frame_width / 2 + static_cast<int>(24 * wave), frame_height / 2, 11, {240, 200, 60});
}

inline void paint_warp(steplog::Image& frame, double wave, const Knobs& knobs) {
  for (int y = 0; y < frame_height; ++y) {
    const int below_middle = y - frame_height / 2;
    const int lean = static_cast<int>(wave * (knobs.warp % 16) * below_middle) / 16;
    steplog::Color* row = &frame.at(0, y);
    std::rotate(row, row + (lean + frame_width) % frame_width, row + frame_width);
  }
}

inline void paint_bloom(steplog::Image& frame, double wave, const Knobs& /*knobs*/) {
  frame.fill_circle(frame_width / 2, frame_height / 2, 20 + static_cast<int>(8 * wave), {255, 255, 255, 70});
}

inline void paint_tint(steplog::Image& frame, double wave, const Knobs& /*knobs*/) {
  frame.fill_rect(0, 0, frame_width, frame_height, {220, 40, 120, static_cast<std::uint8_t>(40 + 40 * wave)});
}

}  // namespace video
