#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "value/field_path.hpp"

// What is said about a game whose fields are no longer those of a log. src/layout works it out.
namespace steplog::detail {

/// What the user says has become of a log's fields. The paths are general, and an input's begin with `input`.
struct Declarations {
  /// From a path in the log to the path that the game has for that field.
  std::map<std::string, std::string> renamed;
  std::vector<std::string> removed;

  [[nodiscard]] bool empty() const { return renamed.empty() && removed.empty(); }
  [[nodiscard]] bool removes(const FieldPath& path) const {
    return std::find(removed.begin(), removed.end(), path.text()) != removed.end();
  }
};

/// How a run is to be held to a log whose layout may be another.
struct LayoutOptions {
  /// Whether the verdict is by the fields that the two share.
  bool common_fields = false;
  Declarations declared{};
};

/// One way in which the game's layout differs from the log's.
struct LayoutChange {
  /// The numbers are part of the protocol.
  enum class Kind : std::uint8_t {
    added,
    removed,
    type,
    renamed,
    reordered,  ///< The members of the struct at `path` have another order.
    hashing,    ///< Equal values give another hash, as when a field is put into an optional.
  };

  Kind kind = Kind::added;
  /// The log's path, or the game's for a field that was added.
  FieldPath path;
  /// The old and the new type, if they are known. For a field that was renamed, `now` is its new path.
  std::string was{};
  std::string now{};

  /// Whether it is about an input or a capture, and not the state.
  bool is_of_input = false;

  friend bool operator==(const LayoutChange&, const LayoutChange&) = default;
};

/// How much of a log could be compared with a game of another layout.
struct Coverage {
  std::vector<FieldPath> compared;
  /// The paths in the log that could not be compared on every step, each with the reason.
  std::map<std::string, std::string> not_compared;
  /// How many of the steps that matched had only 16-bit fingerprints to show that.
  std::uint64_t by_fingerprints = 0;
  /// Whether the verdict is an error only because the two have too little in common.
  bool is_undecided = false;
};

}  // namespace steplog::detail
