#pragma once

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

  void start(std::uint64_t index, Sample& state);
  void input(std::uint64_t index, const InputRef& input);
  void note(std::uint64_t index, const Note& note);
  void done(std::uint64_t index, Sample& state, bool must_hash);
  void close(bool finished);
  std::optional<Error> save(const Path& path);

  [[nodiscard]] bool active() const { return log_.has_value(); }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  template <class Write>
  void attempt(const Write& write);
  void note_float_mode(std::uint64_t index);
  std::span<const std::uint16_t> prints_of(Sample& state);

  std::string name_;
  Detail detail_;
  std::uint32_t hash_every_;
  std::uint32_t keyframe_every_;
  std::uint32_t float_mode_;
  std::optional<LogFile> log_;
  std::optional<Error> error_;
  Fingerprinter fingerprinter_;
  Encoder encoder_;
  Value input_;
};

}  // namespace steplog::detail
