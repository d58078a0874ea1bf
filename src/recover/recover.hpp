#pragma once

#include "compare/finding.hpp"
#include "log/reader.hpp"
#include "recover/flat_state.hpp"

// Works out the values of a state of which a log has only the hash and the fingerprints. docs/why.md says
// how, and how far that goes.
namespace steplog::detail {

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
  /// Where that one is in the history.
  std::size_t place = 0;
  /// If the game can load: has it play so many steps from a place in the history, but beginning with another
  /// state. Returns the state after each step that the game got through.
  std::function<std::vector<Value>(std::size_t place, const Value& first, std::size_t steps)> play{};
};

/// Searches for at most so many seconds, or three times as long if it meets a generator that it does not
/// know. Throws `Errc::limit` if the fields that differ are too large.
Recovery recover(const RecoveryClues& clues, const StateDigest& logged, double seconds);

/// Returns what `log` knows of the state after `step`, or of its first state if there is no step.
StateDigest digest_in(LogReader& log, std::optional<std::uint64_t> step);

}  // namespace steplog::detail
