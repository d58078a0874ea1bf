#pragma once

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
};

/// A live log is appended to, record by record. A compact one is made of compressed blocks.
enum class Layout : std::uint8_t { live, compact };

/// "60 steps and 20 source frames a second".
std::string describe_clock(const ClockConfig& clock);
/// Whether the two give the same Steps. The catch-up cap has no part in that.
bool same_steps(const ClockConfig& a, const ClockConfig& b);

}  // namespace steplog::detail
