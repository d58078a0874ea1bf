#pragma once

#include "steplog/session/history.hpp"
#include "steplog/session/log_file.hpp"
#include "steplog/session/options.hpp"
#include "steplog/session/sample.hpp"
#include "steplog/state/fingerprint.hpp"

namespace steplog::detail {

/// The half of a Session that writes. It decides what each step's records hold, and keeps disk trouble
/// from the game: the first failure ends the recording, and is kept.
class Recording {
 public:
  Recording(const Options& options, const Header& header, FileSystem& files);

  /// Gives a stage a fingerprint of its own at any detail, from step `index` on.
  void add_stage(std::uint64_t index, std::string_view name);
  /// `mode` is the floating-point mode that the state was made in.
  void start(std::uint64_t index, Sample& state, std::uint32_t mode);
  void input(std::uint64_t index, const InputRef& input);
  void note(std::uint64_t index, const Note& note);
  void done(std::uint64_t index, Sample& state, std::uint32_t mode, bool must_hash);
  /// Takes back step `index` and those after it. `state` is the one before it.
  void rewind(std::uint64_t index, Sample& state);
  /// The same, where none of them is done.
  void discard(std::uint64_t index);
  /// From step `index` on, a step that is run again may rightly come out differently.
  void forget_after(std::uint64_t index) { history_.forget_after(index); }
  void close(bool finished);
  std::optional<Error> save(const Path& path);

  [[nodiscard]] bool active() const { return log_.has_value(); }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  /// The watched paths that no step has had.
  [[nodiscard]] const std::vector<std::string>& never_seen() const { return never_seen_; }
  /// The first time that going back gave another state.
  [[nodiscard]] const std::optional<Finding>& mismatch() const { return mismatch_; }

 private:
  template <class Write>
  void attempt(const Write& write);
  void note_float_mode(std::uint64_t index, std::uint32_t mode);
  void note_watched(std::uint64_t index, Sample& state);
  void note_mismatch(std::uint64_t index, std::optional<Finding> found);

  void start_anew(LiveWriter& writer, std::uint64_t index, Sample& state);
  std::span<const std::uint16_t> prints_of(Sample& state);

  std::string name_;
  Detail detail_;
  std::uint32_t hash_every_;
  std::uint32_t keyframe_every_;
  std::uint32_t float_mode_;
  std::vector<std::string> watched_;
  std::vector<std::string> never_seen_;
  bool has_stages_ = false;
  /// A flight recorder's next file needs the inputs and notes of the steps in flight too.
  bool is_flight_recorder_;
  std::multimap<std::uint64_t, std::variant<Value, Note>> in_flight_;
  std::optional<LogFile> log_;
  std::optional<Error> error_;
  History history_;
  std::optional<Finding> mismatch_;
  std::optional<std::uint64_t> mismatch_marked_at_;
  Fingerprinter fingerprinter_;
  Encoder encoder_;
  ShapeCache shapes_;
  Value input_;
  std::uint64_t input_signature_ = 0;
  const InputRef::Functions* input_type_ = nullptr;
};

}  // namespace steplog::detail
