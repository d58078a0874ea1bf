#pragma once

#include <optional>

#include "steplog/detail/value/field.hpp"
#include "steplog/image.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {

/// A field whose value is written on a picture. A scope also has a waveform of its recent values.
struct Stamp {
  struct Place {
    int x;
    int y;
  };

  /// Reads "PATH" or "PATH@X,Y". Throws `Errc::invalid_argument`.
  static Stamp parse(std::string_view text, bool is_scope);

  FieldPath path;
  std::optional<Place> place;
  bool is_scope;
};

}  // namespace steplog::detail
