#include <unistd.h>
#include <cerrno>
#include <cstdlib>

#include "cli/files/temp_folder.hpp"

namespace steplog::cli {

Path TempFolder::create(const Path& stem) {
  std::string name = stem.string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(Errc::io, fmt::format("{}: cannot create: {}", name, std::generic_category().message(errno)));
  }
  return name;
}

}  // namespace steplog::cli
