#include <random>

#include "cli/files/temp_folder.hpp"

namespace steplog::cli {

Path TempFolder::create(const Path& stem) {
  while (true) {
    Path path = Path(stem).concat(hex(std::random_device()(), 8));
    if (std::filesystem::create_directory(path)) return path;
  }
}

}  // namespace steplog::cli
