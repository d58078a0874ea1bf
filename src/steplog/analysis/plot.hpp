#pragma once

#include "steplog/analysis/outcome.hpp"
#include "steplog/state/field.hpp"

namespace steplog::detail {

struct PlotOptions {
  /// One or two.
  std::vector<Path> recordings;
  std::vector<std::string> fields;
  std::optional<std::uint64_t> from;
  /// Included.
  std::optional<std::uint64_t> to;
  /// The game replays the last recording, and the reference the first. With none, the game replays both.
  std::optional<Game> game;
  std::optional<Game> reference;
  ReadOptions read;
};

/// The values of fields, step by step, in one run or two. Failures throw.
class Oscilloscope {
 public:
  /// Replays, if there is a game to do so.
  explicit Oscilloscope(PlotOptions options, const OnProgress& on_progress = {});

  /// One for each field. Throws for a field that is never a number, or with `lenient` leaves it out.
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
  /// It has a value or none for each field of the first run, then of the second.
  using OnRow = std::function<void(std::uint64_t step, std::span<const std::optional<Field>> values)>;

  void add_run(const Path& recording, const std::optional<Game>& game, const OnProgress& on_progress);
  void read_rows(const OnRow& on_row) const;
  [[noreturn]] void throw_no_values(const std::string& field) const;

  PlotOptions options_;
  TempFolder folder_;
  std::vector<Run> runs_;
  std::uint64_t first_ = ~std::uint64_t{0};
  std::uint64_t end_ = 0;
  std::optional<std::uint64_t> divergence_;
  std::vector<std::string> remarks_;
};

/// Adds plots of the first fields that differ, around the failing step, as far as there are values for them.
/// `options` says where the runs come from.
void add_plots(PlotOptions options, Outcome& outcome);

}  // namespace steplog::detail
