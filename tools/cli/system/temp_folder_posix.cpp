#include <unistd.h>
#include <cerrno>
#include <cstdlib>

#include "cli/system/temp_folder.hpp"

namespace steplog::cli {

TempFolder::TempFolder() {
  std::error_code unusable;
  const Path parent = std::filesystem::temp_directory_path(unusable);
  std::string name = std::filesystem::absolute((unusable ? "/tmp" : parent) / "steplog-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(Errc::io, fmt::format("{}: cannot create: {}", name, std::generic_category().message(errno)));
  }
  path_ = name;
}

}  // namespace steplog::cli
