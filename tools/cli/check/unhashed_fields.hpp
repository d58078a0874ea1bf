#pragma once

#include "cli/check/surroundings.hpp"
#include "cli/game/scene.hpp"
#include "cli/report/outcome.hpp"

namespace steplog::cli {

/// Finds out whether a failing step depends on a field that is saved but not hashed. It loads the state from
/// before that step with other values in such fields, and compares the step with the log.
class UnhashedFields {
 public:
  /// Both must outlive it.
  UnhashedFields(const Scene& scene, const Question& question) : scene_(scene), question_(question) {}

  /// Tries the values that the log's own saved states have. It does nothing unless the replay has seen one of
  /// those differ.
  std::optional<Cause> try_players_values();
  /// Tries made-up values for about so many seconds, and returns a cause only if one gives the log's hash.
  std::optional<Cause> try_other_values(double seconds);

  /// The fields that changed the failing step, but not into the log's.
  [[nodiscard]] const std::vector<std::string>& influential() const { return influential_; }
  /// Why nothing could be tried, or empty.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  std::optional<Cause> try_last_keyframe();
  bool prepare();
  /// Runs the failing step with `bytes` as the data of `field`, which lies in `own_`.
  std::optional<Cause> try_value(const Field& field, ByteSpan bytes, std::string_view origin);
  [[nodiscard]] Cause cause_of(const Value& passing, const Value& failing, std::uint64_t step,
                               std::string_view origin) const;

  const Scene& scene_;
  const Question& question_;
  bool is_prepared_ = false;
  /// The game's own state before the failing step, from which the failure comes again.
  std::optional<Start> start_;
  std::optional<Tree> own_;
  std::vector<Field> fields_;
  std::vector<std::string> influential_;
  std::string obstacle_;
};

}  // namespace steplog::cli
