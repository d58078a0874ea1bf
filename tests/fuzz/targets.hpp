#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/layout_change.hpp"
#include "steplog/detail/session/erased.hpp"

namespace steplog::test {

/// A reader of what strangers send, with all that is then done to what it read.
struct FuzzTarget {
  std::string_view name;
  /// Gives whether the bytes were accepted. It may throw `steplog::Error`, and must do nothing else wrong.
  bool (*run)(detail::ByteSpan bytes);
  /// Inputs that are accepted.
  std::vector<detail::Buffer> (*seeds)();
};

std::span<const FuzzTarget> fuzz_targets();

/// In log_target.cpp.
bool run_log(detail::ByteSpan bytes);
std::vector<detail::Buffer> log_seeds();

/// In entities_target.cpp.
bool run_entities(detail::ByteSpan bytes);
std::vector<detail::Buffer> entities_seeds();

/// In packet_target.cpp.
bool run_packet(detail::ByteSpan bytes);
std::vector<detail::Buffer> packet_seeds();

/// Takes `saved` for a state of another layout than `game`: compares the two, and loads it into `game`.
void try_as_other_layout(const detail::Value& saved, const detail::StateRef& game,
                         const detail::Declarations& declared);

/// A value as bytes to mutate: the length of the shape in 16 bits, the shape, and the data.
detail::Buffer joined(const detail::Value& value);
detail::Value split_value(detail::ByteSpan bytes);

}  // namespace steplog::test
