#pragma once

#include "cli/recover/flat_state.hpp"
#include "compare/finding.hpp"
#include "log/reader.hpp"

// Works out the values of a state of which a log has only the hash and the fingerprints. docs/why.md says
// how, and how far that goes.
namespace steplog::cli {

/// The log's values, as `expected`, beside the replay's.
struct Recovery {
  std::vector<Difference> fields;
  /// What some of those fields come to, such as "in the log, the generator is one draw ahead".
  std::map<FieldPath, std::string> remarks;
  /// Whether the state with these values has the log's 64-bit hash. Otherwise they only fit its fingerprints,
  /// and other fields differ too.
  bool is_confirmed = false;
  /// The hashed fields with those values.
  Value state{};
};

struct RecoveryClues {
  /// The replay's state, framed.
  Value state;
  /// Its states at nearby steps, in their order, and with that one among them. There may be none.
  std::vector<Value> history{};
};

/// Searches for at most so many seconds. Throws `Errc::limit` if the fields that differ are too large.
Recovery recover(const RecoveryClues& clues, const StateDigest& logged, double seconds);

/// Returns what `log` knows of the state after `step`, or of its first state if there is no step.
StateDigest digest_in(LogReader& log, std::optional<std::uint64_t> step);

}  // namespace steplog::cli
