#include "cli/files/output.hpp"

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

Draft::Draft(Output output)
    : output_(std::move(output)), folder_(fs::absolute(without_links(output_.path)).parent_path()) {}

Draft::~Draft() {
  std::error_code ignored;
  if (is_shown()) fs::remove(output_.path, ignored);
}

void Draft::show() {
  std::error_code failed;
  if (shown_ || fs::file_size(path(), failed) == 0 || failed) return;
  fs::create_hard_link(path(), output_.path, failed);
  if (!failed) shown_ = FileSystem::real().open(output_.path);
}

void Draft::keep() {
  if (!is_shown()) {
    publish(path(), output_.path, output_.existing());
  } else if (!shown_->is_at(path())) {
    FileSystem::real().rename(path(), output_.path);
  }
  shown_.reset();
}

}  // namespace steplog::cli
