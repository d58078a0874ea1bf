#pragma once

#include <array>
#include <string>
#include <vector>

#include "os/file.hpp"
#include "os/system.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::test {

/// Forward, side, turn and buttons.
using Tic = std::array<std::uint8_t, 4>;

/// The human play in the demos of Freedoom (https://freedoom.github.io), read from its installed WADs.
/// STEPLOG_FREEDOOM_DIR names their folder where it is not Debian's.
inline std::vector<Tic> freedoom_tics() {
  using namespace detail;
  const Path folder = get_environment("STEPLOG_FREEDOOM_DIR").value_or("/usr/share/games/doom");
  std::vector<Tic> tics;
  for (const char* name : {"freedoom1.wad", "freedoom2.wad"}) {
    const Buffer wad = read_file(folder / name, 256 * mebibyte);
    ByteReader head(wad.span().subspan(4));
    const auto lumps = head.get<std::uint32_t>();
    ByteReader directory(wad.span().subspan(head.get<std::uint32_t>()));
    for (std::uint32_t i = 0; i < lumps; ++i) {
      const auto offset = directory.get<std::uint32_t>();
      const auto size = directory.get<std::uint32_t>();
      if (!text_of(directory.take(8)).starts_with("DEMO")) continue;
      constexpr std::size_t header_bytes = 13;
      constexpr std::uint8_t end_mark = 0x80;
      for (ByteReader lump(wad.span().subspan(offset + header_bytes, size - header_bytes));
           lump.rest()[0] != end_mark;) {
        tics.push_back(lump.get<Tic>());
      }
    }
  }
  return tics;
}

}  // namespace steplog::test
