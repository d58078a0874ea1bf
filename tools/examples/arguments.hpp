#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace examples {

/// A program's arguments, as "--name" and "--name VALUE".
class Arguments {
 public:
  Arguments(int argc, char** argv) : words_(argv + 1, argv + argc) {}

  [[nodiscard]] bool has(std::string_view name) const {
    return std::find(words_.begin(), words_.end(), name) != words_.end();
  }
  /// Empty if it is not given.
  [[nodiscard]] std::string text(std::string_view name) const {
    const auto found = std::find(words_.begin(), words_.end(), name);
    return words_.end() - found < 2 ? "" : found[1];
  }
  [[nodiscard]] std::uint64_t number(std::string_view name,
                                     std::uint64_t otherwise = ~std::uint64_t{0}) const {
    return has(name) ? std::stoull(text(name)) : otherwise;
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace examples
