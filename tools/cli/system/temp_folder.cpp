#include "cli/system/temp_folder.hpp"

namespace steplog::cli {

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace steplog::cli
