#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "steplog/clock.hpp"
#include "steplog/detail/base/bytes.hpp"
#include "steplog/options.hpp"

namespace steplog::detail {

std::string_view detail_name(Detail detail);
std::optional<Detail> parse_detail(std::string_view name);

/// The variables whose values a log keeps.
inline constexpr std::array logged_variables{
    "LANG",    "LANGUAGE",   "LC_ALL",       "LC_CTYPE",       "LC_NUMERIC",
    "LC_TIME", "LC_COLLATE", "LC_MONETARY",  "LC_MESSAGES",    "LC_PAPER",
    "LC_NAME", "LC_ADDRESS", "LC_TELEPHONE", "LC_MEASUREMENT", "LC_IDENTIFICATION",
    "TZ"};

// What `Header::files` has in place of a file's hash. For a folder, the names in it follow the prefix in the
// order that they were listed, with slashes between them.
inline constexpr std::string_view absent_file = "absent";
inline constexpr std::string_view unreadable_file = "unreadable";
inline constexpr std::string_view folder_prefix = "folder: ";
/// This stands for all the files that there was no room to list.
inline constexpr std::string_view unlisted_files = "(more files)";

/// What a log says about itself.
struct Header {
  std::string game;
  std::string game_version;
  ClockConfig clock;
  std::uint64_t seed = 0;
  Detail detail = Detail::fields;
  std::uint32_t hash_every = 1;
  std::uint32_t keyframe_every = 0;
  std::map<std::string, std::string> tags;
  std::map<std::string, std::string> content;
  std::map<std::string, std::string> build;
  // The rest is empty in a log of release 1.
  std::string build_id{};
  /// The `logged_variables` that were set, and "cpus". Live play also has "date" and "utc_offset".
  std::map<std::string, std::string> environment{};
  /// What `Options::files` named, and all that was under it.
  std::map<std::string, std::string> files{};
};

/// A live log is appended to, record by record. A compact one is made of compressed blocks.
enum class Layout : std::uint8_t { live, compact };

/// "60 steps and 20 source frames a second".
std::string describe_clock(const ClockConfig& clock);
/// Whether the two give the same Steps. The catch-up cap has no part in that.
bool same_steps(const ClockConfig& a, const ClockConfig& b);

}  // namespace steplog::detail
