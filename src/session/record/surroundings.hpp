#pragma once

#include "log/header.hpp"

// What a log's header says about the machine that a game runs on. None of it names a user, a host or an
// absolute path.
namespace steplog::detail {

/// Returns `Header::environment`. The date and the offset from UTC are there only if `is_live`.
std::map<std::string, std::string> describe_environment(bool is_live);

/// Returns `Header::files` for the paths in `Options::files`. It reads every file among them or under them,
/// and trouble with one only makes it "unreadable".
std::map<std::string, std::string> describe_files(const std::vector<std::filesystem::path>& paths);

}  // namespace steplog::detail
