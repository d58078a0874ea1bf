#pragma once

#include <optional>

#include "fingerprint/fingerprint.hpp"
#include "layout/projector.hpp"
#include "layout/shared_fingerprints.hpp"

namespace steplog::detail {

/// What is known of a run after one step. The run is a game's, or a second log's.
struct RunState {
  std::uint64_t hash = 0;
  /// Null if only `fingerprints` are known. The log's hash can be reproduced only from a framed state.
  const Value* state = nullptr;
  bool is_framed = false;
  Fingerprints fingerprints{};
};

/// How one step compares under one FieldMap.
struct Trial {
  /// The strongest thing that could be compared.
  enum class By { nothing, fingerprints, values, hash };

  By by = By::nothing;
  /// Whether the run gave every field that the log's game had, and yet another hash.
  bool hash_differs = false;
  bool fingerprints_differ = false;
  std::vector<Difference> fields{};
  std::uint64_t unlisted_fields = 0;

  [[nodiscard]] std::uint64_t differences() const { return fields.size() + unlisted_fields; }
  /// Whether a field that differs is within the general path `path`, or holds it.
  [[nodiscard]] bool touches(const FieldPath& path) const;
  [[nodiscard]] bool differs() const { return hash_differs || !fields.empty(); }
  [[nodiscard]] bool matches() const { return by != By::nothing && !differs(); }
};

/// Compares states of a run with checkpoints of a log that has another layout. It puts the run's state back
/// into the log's layout. If that gives every field that the log's game had, the log's own 64-bit hash
/// decides. Otherwise the saved states and the fingerprints of the remaining fields do.
///
/// It takes the guesses in the map as they stand. CommonFields is what changes them.
class StateComparer {
 public:
  explicit StateComparer(Declarations declared) : declared_(std::move(declared)) {}

  /// These three are for changing. The map is made anew when it is next needed.
  StateLayout& change_log_layout();
  StateLayout& change_run_layout();
  MapChoices& change_choices();
  /// These note the layout of a state before step `moment`, unless the last one had the same shape.
  void note_logged(const Value& state, std::uint64_t moment);
  void note_actual(const Value& state, std::uint64_t moment);

  [[nodiscard]] const StateLayout& log_layout() const { return log_; }
  [[nodiscard]] const StateLayout& run_layout() const { return run_; }
  [[nodiscard]] const Declarations& declared() const { return declared_; }
  const FieldMap& map();
  /// The paths of the values that the two have in common.
  const std::vector<FieldPath>& shared_paths();
  /// Whether the fingerprints that were last compared would show a change at one of those paths.
  [[nodiscard]] bool fingerprints_cover(const FieldPath& path) const { return uncovered_.count(path) == 0; }

  /// From now on, a hash that differs counts for nothing.
  void give_up_on_hash() { has_given_up_on_hash_ = true; }
  [[nodiscard]] bool has_given_up_on_hash() const { return has_given_up_on_hash_; }

  /// Throws `Errc::damaged` or `Errc::limit` if a saved state cannot be read.
  Trial compare(const CheckpointView& expected, const RunState& actual, std::uint64_t moment);
  /// The result lasts until the next call.
  const Projection& project(const Value& state, std::uint64_t moment);

 private:
  void compare_values(const Value& expected, const Value& projected, Trial& trial);
  void compare_fingerprints(Fingerprints expected, const RunState& actual, const Projection* projection,
                            Trial& trial);
  SharedFingerprints::Side side_of_log(std::span<const std::string> paths, bool is_projected);
  SharedFingerprints::Side side_of_run(std::span<const std::string> paths, bool is_projected);
  [[nodiscard]] bool only_names_differ();

  const Declarations declared_;
  StateLayout log_;
  StateLayout run_;
  MapChoices choices_;
  bool has_given_up_on_hash_ = false;

  // All below follows from the above, and is kept only to save time.
  std::optional<FieldMap> map_;
  std::vector<FieldPath> shared_paths_;
  Buffer logged_shape_;
  std::optional<Shape> actual_shape_;
  std::optional<Shape> projected_shape_;
  Projector projector_;
  Buffer hashed_bytes_;
  Fingerprinter fingerprinter_{0};
  std::optional<SharedFingerprints> fingerprints_;
  /// The sizes of the two tables that `fingerprints_` is for. The second is 0 for a projection.
  std::pair<std::size_t, std::size_t> table_sizes_;
  std::set<FieldPath> uncovered_;
};

}  // namespace steplog::detail
