#include "cli/files/temp_folder.hpp"

#include "cli/system/janitor.hpp"

namespace steplog::cli {

TempFolder::TempFolder() {
  std::error_code unusable;
  const Path parent = std::filesystem::temp_directory_path(unusable);
  Janitor::add_folder(path_ = create(std::filesystem::absolute((unusable ? "/tmp" : parent) / "steplog-")));
}

TempFolder::TempFolder(const Path& parent) : path_(create(std::filesystem::absolute(parent / ".steplog-"))) {
  Janitor::add_folder(path_);
}

// Removing a folder takes a descriptor. If there is none to be had, the janitor does it later.
TempFolder::~TempFolder() {
  std::error_code failed;
  std::filesystem::remove_all(path_, failed);
  if (!failed) Janitor::forget_folder(path_);
}

}  // namespace steplog::cli
