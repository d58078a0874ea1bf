#pragma once

#define CATCH_CONFIG_EXTERNAL_INTERFACES
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <fstream>
#include <nlohmann/json.hpp>
#include <steplog/steplog.hpp>

#include "base/text.hpp"
#include "cli/files/temp_folder.hpp"
#include "cli/json/value.hpp"
#include "cli/system/process.hpp"

namespace steplog::test {

using namespace detail;
using namespace cli;
using Strings = std::vector<std::string>;

/// The Error that `action` throws. The test fails if it throws none.
Error error_of(const std::function<void()>& action);

std::string read_text(const Path& path);
void write_text(const Path& path, std::string_view text);
Strings lines_of(std::string_view text);
Path source_path(std::string_view relative);
/// A program that was built: the command line, a sample or a test game.
std::string program(std::string_view name);

/// A generator for a property test. A failure shows its seed, and STEPLOG_TEST_SEED sets another.
std::uint64_t test_seed();
#define SEEDED_RANDOM(name)                  \
  INFO("STEPLOG_TEST_SEED=" << test_seed()); \
  Random name(test_seed())

/// Makes CTest report the running test as skipped, unless one of its checks fails. The test must then return.
void skip_test(std::string_view reason);

/// Empty if `text` has `part` just when it should; else what a failing check shows.
std::string search_failure(std::string_view text, std::string_view part, bool wanted);
#define CHECK_HAS(text, part) CHECK(search_failure(text, part, true) == std::string())
#define CHECK_LACKS(text, part) CHECK(search_failure(text, part, false) == std::string())

}  // namespace steplog::test
