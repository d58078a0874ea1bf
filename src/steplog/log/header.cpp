#include "steplog/log/header.hpp"

#include <array>

#include "steplog/base/error.hpp"
#include "steplog/base/limits.hpp"
#include "steplog/base/text.hpp"

namespace steplog::detail {
namespace {

constexpr std::array<std::string_view, 3> detail_names{"hash", "fields", "full"};

}  // namespace

std::string_view detail_name(Detail detail) { return detail_names.at(static_cast<std::size_t>(detail)); }

std::optional<Detail> parse_detail(std::string_view name) {
  for (std::size_t i = 0; i < detail_names.size(); ++i) {
    if (detail_names[i] == name) return static_cast<Detail>(i);
  }
  return std::nullopt;
}

Buffer encode_header(const Header& header, Layout layout) {
  Buffer out;
  out.put(layout);
  out.put_text(header.game);
  out.put_text(header.game_version);
  out.put(header.clock.steps_per_second);
  out.put(header.clock.source_frames_per_second);
  out.put(header.clock.max_catch_up_steps);
  out.put(header.seed);
  out.put(header.detail);
  out.put(header.hash_every);
  out.put(header.keyframe_every);
  for (const auto* pairs : {&header.tags, &header.content, &header.build}) {
    out.put(static_cast<std::uint32_t>(pairs->size()));
    for (const auto& [key, value] : *pairs) {
      out.put_text(key);
      out.put_text(value);
    }
  }
  if (out.size() > max_header_bytes) {
    throw Error(Errc::limit,
                cat("names and tags take ", out.size(), " bytes, and the limit is ", max_header_bytes));
  }
  return out;
}

Layout decode_header(ByteSpan payload, Header& into) {
  ByteReader in(payload);
  const auto layout = in.get<Layout>();
  into.game = in.get_text();
  into.game_version = in.get_text();
  into.clock.steps_per_second = in.get<std::uint32_t>();
  into.clock.source_frames_per_second = in.get<std::uint32_t>();
  into.clock.max_catch_up_steps = in.get<std::uint32_t>();
  into.seed = in.get<std::uint64_t>();
  into.detail = in.get<Detail>();
  into.hash_every = in.get<std::uint32_t>();
  into.keyframe_every = in.get<std::uint32_t>();
  for (auto* pairs : {&into.tags, &into.content, &into.build}) {
    for (auto left = in.get<std::uint32_t>(); left > 0; --left) {
      const std::string key(in.get_text());
      (*pairs)[key] = in.get_text();
    }
  }
  if (layout > Layout::compact || into.detail > Detail::full || into.hash_every == 0) {
    throw Error(Errc::damaged, "the header has a value that no writer writes");
  }
  static_cast<void>(Clock(into.clock));
  return layout;
}

std::string describe_clock(const ClockConfig& clock) {
  return cat(clock.steps_per_second, " steps and ", clock.source_frames_per_second,
             " source frames a second");
}

bool same_steps(const ClockConfig& a, const ClockConfig& b) {
  return a.steps_per_second == b.steps_per_second && a.source_frames_per_second == b.source_frames_per_second;
}

}  // namespace steplog::detail
