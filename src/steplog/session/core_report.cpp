// How a SessionCore ends, and tells the game, the command line or a person how it went.

#include <cstdio>

#include "steplog/base/text.hpp"
#include "steplog/session/core.hpp"
#include "steplog/state/describe.hpp"

namespace steplog::detail {

SessionCore::~SessionCore() {
  const std::unique_lock held = lock();
  try {
    if (phase_ != Phase::finished) conclude(false);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "steplog: %s\n", error.what());
  }
}

void SessionCore::publish(Progress::Phase phase) {
  volatile Progress& progress = claim_.link->progress();
  progress.step = next_index_;
  progress.phase = phase;
  if (pipeline_) progress.steps_in_flight = clock_.index() - next_index_;
  if (playback_) {
    progress.steps_checked = playback_->checker().finding().steps_checked;
    progress.hashes_checked = playback_->checker().finding().hashes_checked;
  }
  progress.beats = progress.beats + 1;
}

// A game that has gone wrong may well crash before it finishes.
void SessionCore::reply_early() {
  if (!claim_.link || std::exchange(replied_, true)) return;
  reply_.finding = *failure();
  examiner_->fill_in(reply_);
  claim_.link->reply(reply_);
}

void SessionCore::reply_error(const Error& error) {
  if (!claim_.link) return;
  reply_.final = true;
  reply_.finding.verdict = verdict_for(error.code());
  reply_.finding.message = error.what();
  if (error.code() == Errc::stalled) reply_.finding.step = next_index_;
  if (playback_) {
    reply_.finding.steps_checked = playback_->checker().finding().steps_checked;
    reply_.finding.hashes_checked = playback_->checker().finding().hashes_checked;
  }
  claim_.link->reply(reply_);
  claim_.link.reset();
}

const Finding* SessionCore::failure() const {
  if (playback_ && playback_->checker().failed()) return &playback_->checker().finding();
  return recording_ && recording_->mismatch() ? &*recording_->mismatch() : nullptr;
}

std::optional<Result> SessionCore::divergence() const {
  return failure() != nullptr ? std::optional(result_of(*failure())) : std::nullopt;
}

Result SessionCore::finish() {
  if (phase_ == Phase::finished) return result_;
  try {
    if (pipeline_) wait_for_stages(index());
  } catch (const Error& error) {
    conclude(false);
    return result_ = {verdict_for(error.code()),
                      result_.steps_checked,
                      result_.hashes_checked,
                      next_index_,
                      {},
                      error.what()};
  }
  conclude(true);
  return result_;
}

void SessionCore::conclude(bool by_finish) {
  if (pipeline_) pipeline_->halt();
  const bool reached_stop =
      remote_ ? remote_->ended() : request_.stop_before && next_index_ >= *request_.stop_before;
  Finding finding;
  if (playback_) finding = playback_->conclude(next_index_, reached_stop);
  if (finding.verdict == Verdict::match && failure() != nullptr) finding = *failure();
  if (finding.verdict == Verdict::match && driven() && request_.source != Source::log && running()) {
    finding.verdict = Verdict::exited_early;
    finding.step = next_index_;
    finding.message = cat("the game stopped before step ", next_index_, ", with inputs still to come");
  }
  // A log is complete only if the game said so, and a copy only if it got as far as asked.
  const bool complete = by_finish && phase_ == Phase::between_steps &&
                        (request_.source != Source::log || !running()) && !(playback_ && playback_->stuck());
  phase_ = Phase::finished;

  if (claim_.link) publish(Progress::Phase::finished);
  if (recording_) recording_->close(complete);
  for (const std::string& path : recording_ ? recording_->never_seen() : std::vector<std::string>()) {
    finding.warnings.push_back(cat("no step had the watched field '", path, "'"));
  }

  if (claim_.link) {
    reply_.final = true;
    reply_.finding = finding;
    reply_.next_index = next_index_;

    examiner_->fill_in(reply_);
    if (error()) reply_.record_error = error()->what();
    claim_.link->reply(reply_);
  }
  result_ = result_of(finding);
  if (finding.verdict == Verdict::match && request_.source == Source::log) {
    result_.message = cat(counted(finding.steps_checked, "step"), ", ",
                          counted(finding.hashes_checked, "hash", "hashes"), " compared");
  }
  for (const std::string& warning : finding.warnings)
    result_.message += cat(result_.message.empty() ? "" : "; ", "warning: ", warning);
  if (error()) {
    result_.verdict = worse(result_.verdict, Verdict::error);
    result_.message += cat(result_.message.empty() ? "" : "; ", error()->what());
  }
  if (claim_.by_variables) print_result(result_);
}

Result result_of(const Finding& finding) {
  Result result{finding.verdict, finding.steps_checked, finding.hashes_checked, finding.step, {},
                finding.message};
  for (const auto* list : {&finding.fields, &finding.layout}) {
    for (const Difference& field : *list) result.fields.push_back(shown_path(field.path));
  }
  return result;
}

void print_result(const Result& result) {
  if (result.message.empty()) return;
  constexpr std::size_t max_fields = 8;
  std::string line = cat("steplog: ", to_string(result.verdict), ": ", result.message);
  for (std::size_t i = 0; i < std::min(result.fields.size(), max_fields); ++i) {
    line += cat(i == 0 ? ": " : ", ", result.fields[i]);
  }
  std::fprintf(stderr, "%s%s\n", printable(line).c_str(), result.fields.size() > max_fields ? ", ..." : "");
}

}  // namespace steplog::detail
