#include "session/replay/log_cursor.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"

namespace steplog::detail {

LogCursor::LogCursor(const Options& options, bool is_script, FileSystem& files)
    : is_script_(is_script), log_(options.replay, {options.max_snapshot_bytes, &files}) {
  const Header& header = log_.header();
  if (!is_script_ && header.game != options.game) {
    throw Error(Errc::wrong_game, cat(log_.name(), ": recorded by the game '", printable(header.game),
                                      "', and this is '", printable(options.game), "'"));
  }
  if (!is_script_ && !same_steps(header.clock, options.clock)) {
    throw Error(Errc::wrong_game, cat(log_.name(), ": recorded at ", describe_clock(header.clock),
                                      ", and the game runs at ", describe_clock(options.clock)));
  }
  restart();
}

void LogCursor::restart() {
  started_ = false;
  before_start_.notes.clear();
  std::copy_if(log_.start().notes.begin(), log_.start().notes.end(), std::back_inserter(before_start_.notes),
               [](const Note& note) { return note.kind == NoteKind::capture; });
  move_to(log_.start().index);
}

void LogCursor::move_to(std::uint64_t index) {
  log_.seek(index);
  read_ahead();
}

Entry& LogCursor::advance() {
  std::swap(current_, next_);
  read_ahead();
  if (!current_->finished && !first_unfinished_) first_unfinished_ = current_->step.index;
  return *current_;
}

void LogCursor::read_ahead() {
  captures_.clear();
  if (repeats_left_ != 0) {
    --repeats_left_;
    *next_ = repeated_;
    return;
  }
  has_next_ = log_.next(*next_);
  if (!has_next_) after_end_.notes = log_.trailer();
  if (const Note* line = has_next_ && is_script_ ? next_->find(NoteKind::script_line) : nullptr) {
    repeats_left_ = ByteReader(line->value.data).get<std::uint64_t>() - 1;
    repeated_ = *next_;
  }
}

LogCursor::Captures LogCursor::captures(bool in_step) {
  const auto those_of = [this](Checkpoint& checkpoint) -> CaptureQueue& {
    captures_.use(checkpoint.notes);
    return captures_;
  };
  if (!started_) return {those_of(before_start_), nullptr, log_.start().index != 0};
  if (!in_step && !has_next_) return {those_of(after_end_), nullptr, true};
  Entry& entry = in_step ? *current_ : *next_;
  return {those_of(entry), &entry, !entry.finished};
}

}  // namespace steplog::detail
