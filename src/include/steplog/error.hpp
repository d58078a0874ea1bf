#pragma once

#include <stdexcept>
#include <string>

namespace steplog {

/// Why an operation failed. The numbers never change; new ones are added at the end.
enum class Errc {
  invalid_rate = 1,      ///< A clock rate or cap is zero, or the step rate is above 10^9.
  non_integral_cadence,  ///< The source rate does not divide the step rate.
  misuse,                ///< Calls came in an order that the API forbids.
  invalid_argument,      ///< An option, a script or a request holds a value that makes no sense.
  io,                    ///< The operating system refused to read or write.
  exists,                ///< Writing would destroy a file.
  busy,                  ///< Another recorder is writing this file.
  damaged,               ///< The bytes are not what any writer wrote.
  incomplete,            ///< The file ends before it says what it is.
  unsupported_format,    ///< The file comes from a newer steplog.
  wrong_game,            ///< The recording is of another game, or of another clock.
  layout_changed,        ///< Recorded fields do not fit the type that they are loaded into.
  not_loadable,          ///< The state can be saved but not restored.
  limit,                 ///< Something is larger or deeper than a named limit.
  stalled,               ///< A stage holds up a step for too long.
};

/// The exception that steplog throws. `what()` is a message for a person, which names the cause and, if there
/// is one, the file.
class Error : public std::runtime_error {
 public:
  Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  /// Returns the kind of failure, for code that handles some kinds differently.
  [[nodiscard]] Errc code() const noexcept { return code_; }

 private:
  Errc code_;
};

}  // namespace steplog
