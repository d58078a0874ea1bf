#pragma once

#include "session/input/input_loader.hpp"
#include "session/replay/verifier.hpp"

namespace steplog::detail {

/// Loads a log's inputs, or one of its captures, with the user's declarations applied. It tells the Verifier
/// of every field that gets the values of another name.
class LoggedValueLoader {
 public:
  /// `path` is what declarations and reports call the value. The other arguments must outlive the loader.
  LoggedValueLoader(FieldPath path, const Declarations& declared, Verifier& verifier)
      : path_(std::move(path)), declared_(declared), verifier_(verifier) {}

  /// Does what `InputLoader::load` does.
  void load(const Value& logged, const InputRef& into, bool from_script);

 private:
  const Value& as_declared(const Value& logged);
  void report_positions(const Value& value, const InputRef& loaded);

  const FieldPath path_;
  const Declarations& declared_;
  Verifier& verifier_;
  InputLoader loader_;
  /// The last value that the declarations were applied to, and what came of it.
  Value logged_;
  Value rewritten_;
  Buffer reported_shape_;
};

}  // namespace steplog::detail
