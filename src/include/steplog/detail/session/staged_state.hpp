#pragma once

#include <string>
#include <vector>

#include "steplog/detail/base/bytes.hpp"

namespace steplog::detail {

/// The stages of a pipeline before step `index`, as a structure with a member for each.
struct StagedState {
  std::uint64_t index = 0;
  Value value;

  /// docs/format.md has the bytes.
  [[nodiscard]] Buffer encode() const;
  /// Throws `Errc::damaged` or `Errc::limit`.
  static StagedState decode(ByteSpan bytes);

  [[nodiscard]] std::vector<std::string> stages() const;
};

}  // namespace steplog::detail
