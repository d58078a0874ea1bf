#pragma once

#include <memory>

#include "session/input/input_source.hpp"
#include "session/input/logged_value_loader.hpp"
#include "session/replay/log_cursor.hpp"
#include "session/replay/verifier.hpp"
#include "session/run_config.hpp"

namespace steplog::detail {

/// What LogInput and ScriptInput share: loading the inputs and the captures of a file into the game's own
/// types. It never throws into the game. If a value does not fit, it tells the Verifier, and the run ends.
class FileInput : public InputSource {
 public:
  /// `verifier` must check the same cursor, and must last as long as this is used.
  FileInput(std::unique_ptr<LogCursor> cursor, Verifier& verifier, const RunMode& mode);

  bool load_capture(std::string_view name, const InputRef& into, bool in_step) final;

 protected:
  /// False once the run has failed in a way that ends it.
  [[nodiscard]] bool may_go_on() const {
    return !verifier_.gave_up() && (keep_going_ || !verifier_.failed());
  }
  /// Loads the next entry's input, or the default input if the file has ended.
  SuppliedInput load_next(const Step& step, const InputRef& input);

  const std::unique_ptr<LogCursor> cursor_;
  Verifier& verifier_;
  const Declarations declared_;
  bool keep_going_;

 private:
  const bool lenient_;
  LoggedValueLoader loader_;
};

}  // namespace steplog::detail
