#include <random>

#include "cli/system/temp_folder.hpp"

namespace steplog::cli {

TempFolder::TempFolder() {
  do {
    path_ =
        std::filesystem::temp_directory_path() / fmt::format("steplog-{}", hex(std::random_device()(), 8));
  } while (!std::filesystem::create_directory(path_));
}

}  // namespace steplog::cli
