#pragma once

#include "steplog/image.hpp"

namespace steplog::detail {

/// Draws an image in a terminal, two pixels to a cell, and sends only the cells that changed.
class Screen {
 public:
  /// Without `true_color` it uses the 256 colors that nearly every terminal has.
  explicit Screen(bool true_color) : true_color_(true_color) {}

  /// The bytes that make the terminal show `image`, whose height is even, and `lines` below it.
  std::string update(const Image& image, std::span<const std::string> lines);
  /// The terminal has lost what it showed.
  void forget() { shown_ = {}; }

 private:
  [[nodiscard]] std::string color_code(int layer, Color color) const;

  bool true_color_;
  Image shown_;
  std::vector<std::string> shown_lines_;
};

}  // namespace steplog::detail
