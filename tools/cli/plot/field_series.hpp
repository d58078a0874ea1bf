#pragma once

#include "cli/diff/drifts.hpp"
#include "cli/diff/step_values.hpp"
#include "cli/game/game.hpp"
#include "cli/plot/plot.hpp"
#include "steplog/detail/value/field.hpp"

namespace steplog::cli {

struct PlotOptions {
  /// One or two.
  std::vector<Path> recordings;
  std::vector<FieldPath> fields;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  /// The game replays the last recording, and the reference the first. With none, the game replays both.
  std::optional<Game> game;
  std::optional<Game> reference;
  ReadOptions read;
  /// What to call the recording, if it is an excerpt of another.
  std::string shown_as{};
};

/// The values of fields, step by step, in one run or two. Failures throw.
class FieldSeries {
 public:
  /// Replays, if there is a game to do so.
  explicit FieldSeries(PlotOptions options, const OnProgress& on_progress = {});

  /// One for each field, and several for a column. Throws for a field that is never a number, or with
  /// `lenient` leaves it out.
  std::vector<Plot> plots(bool lenient = false);
  /// A row for each step and a column for each field in each run, with every digit.
  void write_csv(const std::function<void(std::string_view)>& write);
  /// For a person: where a replay did not follow its log.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }

 private:
  struct Run {
    std::string name;
    Path log;
  };
  /// A field as it was asked for. A column, such as `units[].hp`, stands for many.
  struct Asked {
    FieldPath path;
    /// For a column, the place of each element that it ever has, up to one more than `max_elements`.
    std::map<FieldPath, std::size_t> elements{};
  };
  /// It has a number or an empty value for each of the `names` in the first run, then in the second.
  using OnRow = std::function<void(std::uint64_t step, std::span<const Value> values)>;
  using OnEntry =
      std::function<void(std::uint64_t step, std::size_t run, StepValues& values, const Entry* entry)>;
  static constexpr std::size_t max_elements = 8000;

  void add_run(const Path& recording, const std::optional<Game>& game, const OnProgress& on_progress);
  /// Goes through each run on each step. The entry is null where a run lacks the step.
  void read_entries(const OnEntry& on_entry) const;
  void find_elements();
  /// A column of more than `most_apart` elements is given as its lowest, mean and highest value.
  [[nodiscard]] static std::vector<std::string> names_of(const Asked& field, std::size_t most_apart);
  void read_rows(std::size_t most_apart, const OnRow& on_row) const;
  [[noreturn]] void throw_no_values(const FieldPath& field) const;

  PlotOptions options_;
  TempFolder folder_;
  std::vector<Run> runs_;
  std::vector<Asked> fields_;
  std::uint64_t first_ = ~std::uint64_t{0};
  std::uint64_t end_ = 0;
  std::optional<std::uint64_t> divergence_;
  std::vector<std::string> remarks_;
};

inline constexpr std::uint64_t steps_plotted_before = 90;
inline constexpr std::uint64_t steps_plotted_after = 150;

/// Returns plots of the first fields that drift or differ, around the step of a divergence. It leaves out any
/// that it has no values for, and never throws an Error. `options` says where the runs come from.
std::vector<Plot> plots_of_failure(PlotOptions options, const Finding& finding,
                                   const std::vector<Drift>& drifts = {});

}  // namespace steplog::cli
