#include "cli/system/output.hpp"

namespace steplog::cli {

namespace fs = std::filesystem;

void Output::check(const Path& input) const {
  std::error_code ignored;
  const std::string name = to_utf8(path);
  if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored)) {
    throw Error(Errc::io,
                fmt::format("{}: cannot create: there is no folder {}", name, to_utf8(path.parent_path())));
  }
  if (!fs::exists(path, ignored)) return;
  if (fs::equivalent(path, input, ignored))
    throw Error(Errc::exists, fmt::format("{}: the output would replace an input", name));
  if (!fs::is_regular_file(path, ignored))
    throw Error(Errc::io, fmt::format("{}: is not a regular file", name));
  try {
    FileSystem::real().create(path, Existing::refuse);  // Changes nothing, and meets a recorder's lock.
  } catch (const Error& error) {
    if (error.code() == Errc::busy) throw;
  }
  if (!force && !fs::is_empty(path, ignored)) {
    throw Error(Errc::exists,
                fmt::format("{}: already exists; choose another name, or add --force to replace it", name));
  }
}

Draft::~Draft() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove(path_, ignored);
}

void Draft::keep_as(const Path& output) {
  if (path_ != output) FileSystem::real().rename(path_, output);
  path_.clear();
}

}  // namespace steplog::cli
