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
  /// Tries made-up values for about so many seconds, and returns a cause if one gives the log's hash. It is
  /// not confirmed, since nothing says that the player had that value.
  std::optional<Cause> try_other_values(double seconds);

  /// After those two: returns a likely cause if a field that was seen to differ has also changed the failing
  /// step.
  [[nodiscard]] std::optional<Cause> lead_that_matters() const;
  /// The fields that changed the failing step, but not into the log's.
  [[nodiscard]] const std::vector<std::string>& influential() const { return influential_; }

 private:
  /// A state of the game's own from which the failure comes again, and its unhashed fields.
  struct FailingState {
    explicit FailingState(Start moment);

    Start start;
    Tree tree;
    std::vector<Field> fields;
  };

  std::optional<Cause> try_last_keyframe(const Start& players);
  std::optional<Cause> try_each_field(const FailingState& own, const Value& players);
  /// Returns the state before the failing step, or null if the failure does not come again from there.
  const FailingState* before_failure();
  /// Replays with `bytes` as the data of one of the fields. Returns that state if the replay then matches the
  /// log.
  std::optional<Value> try_value(const FailingState& own, const Field& field, ByteSpan bytes);
  [[nodiscard]] Cause cause_of(const Value& players, const Start& own) const;

  const Scene& scene_;
  const Question& question_;
  bool is_prepared_ = false;
  std::optional<FailingState> before_failure_;
  std::vector<std::string> influential_;
};

}  // namespace steplog::cli
