#pragma once

#include <optional>

#include "steplog/detail/value/field.hpp"
#include "steplog/image.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// A field whose value is written on a picture.
struct Stamp {
  struct Place {
    int x;
    int y;
  };

  /// Reads "PATH" or "PATH@X,Y". Throws `Errc::invalid_argument`.
  static Stamp parse(std::string_view text);

  FieldPath path;
  std::optional<Place> place;
};

/// Writes the step and each stamp's value in `state`, which is the one after that step, or with no step the
/// first. A label that would cover another is moved down, and one that would leave the picture is moved in.
/// Returns the paths that the state lacks.
std::vector<FieldPath> draw_stamps(std::span<const Stamp> stamps, std::optional<std::uint64_t> step,
                                   const Field& state, Image& image);

}  // namespace steplog::detail
