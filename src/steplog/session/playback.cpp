#include "steplog/session/playback.hpp"

#include "steplog/base/text.hpp"

namespace steplog::detail {

Playback::Playback(const Options& options, const Request& request, FileSystem& files)
    : is_script_(request.source == Source::script),
      lenient_(is_script_ || request.lenient),
      max_snapshot_bytes_(options.max_snapshot_bytes),
      log_(options.replay, {options.max_snapshot_bytes, &files}),
      checker_(log_) {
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

void Playback::restart() {
  started_ = false;
  before_start_.notes.clear();
  std::copy_if(log_.start().notes.begin(), log_.start().notes.end(), std::back_inserter(before_start_.notes),
               [](const Note& note) { return note.kind == NoteKind::capture; });
  move_to(first_index());
}

void Playback::move_to(std::uint64_t index) {
  log_.seek(index);
  read_ahead();
}

std::uint64_t Playback::seek(std::uint64_t target, std::uint64_t current, const StateRef& state,
                             Sample& sample) {
  const Start saved = log_.seek_keyframe(target);
  try {
    const bool can_restore = state.load != nullptr && saved.state() != nullptr;
    if (current <= target && (saved.index <= current || !can_restore)) {
      move_to(current);
      return current;
    }
    if (!can_restore) {
      throw Error(Errc::not_loadable,
                  cat(log_.name(), ": going back needs a saved state, and a game that can load it"));
    }
    restore_state(*saved.state(), state, max_snapshot_bytes_);
  } catch (const Error&) {
    move_to(current);
    throw;
  }
  sample.reset(state);
  checker_.check_restored(saved, sample);
  started_ = true;
  move_to(saved.index);
  return saved.index;
}

void Playback::read_ahead() {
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

void Playback::give_up(const Error& error, std::string_view what, const Entry* entry) {
  stuck_ = true;
  std::string where = cat(log_.name(), ": ", what);
  if (entry != nullptr) where += cat(" of step ", entry->step.index);
  if (const Note* line = entry != nullptr ? entry->find(NoteKind::script_line) : nullptr) where = line->name;
  if (error.code() == Errc::layout_changed) where += " has another layout than the game's";
  const bool is_bad_value = error.code() == Errc::damaged || (error.code() == Errc::limit && !is_script_);
  checker_.overrule(is_bad_value ? Verdict::damaged : Verdict::error, cat(where, ": ", error.what()));
}

void Playback::start(const StateRef& state, Sample& sample) {
  started_ = true;
  if (is_script_) return;
  const Start& start = log_.start();
  try {
    const bool is_mid_game = start.index != 0 && start.state() != nullptr;
    if (is_mid_game && state.load != nullptr) {
      restore_state(*start.state(), state, max_snapshot_bytes_);
      sample.reset(state);
    } else if (is_mid_game && sample.hash() != start.hash) {
      throw Error(Errc::not_loadable, cat("it is at step ", start.index,
                                          ", so the game has to load it: call "
                                          "session.start(state, steplog::with_loading)"));
    }
    // A game that restores a state need not make the captures that first led to it.
    if (!is_mid_game) require_captures_taken(before_start_, std::nullopt);
    is_mid_game ? checker_.check_restored(start, sample) : checker_.check_start(start, sample);
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    give_up(error, "the first state", nullptr);
  }
}

void Playback::begin_step(const Step& step, const InputRef& input) {
  std::swap(current_, next_);
  in_step_ = true;
  read_ahead();
  if (!current_->finished && !first_unfinished_) first_unfinished_ = step.index;
  try {
    if (!is_script_ && current_->step != step) throw Error(Errc::damaged, "its Step is not the clock's");
    input_loader_.load(current_->input, input, lenient_);
  } catch (const Error& error) {
    input.functions->reset(input.object);
    give_up(error, "the input", current_.get());
  }
}

void Playback::end_step(const Entry& entry, Sample& sample) {
  in_step_ = false;
  if (is_script_) return;
  if (!entry.notes.empty()) require_captures_taken(entry, entry.step.index);
  check(entry, sample);
}

void Playback::check(const Entry& entry, Sample& sample) {
  try {
    checker_.check_step(entry, sample);
  } catch (const Error& error) {
    if (error.code() == Errc::misuse) throw;
    give_up(error, "the saved state", &entry);
  }
}

void Playback::rewind(std::uint64_t index, Sample& sample) {
  if (index == first_index()) {
    checker_.check_start(log_.start(), sample);
  } else {
    move_to(index - 1);
    if (has_next_) check(*next_, sample);
  }
  move_to(index);
}

Start Playback::saved_before(std::uint64_t target) {
  Start saved = log_.seek_keyframe(target);
  move_to(first_index());
  return saved;
}

void Playback::require_captures_taken(const Checkpoint& moment, std::optional<std::uint64_t> step) {
  if (const Note* left = lenient_ ? nullptr : moment.find(NoteKind::capture)) {
    checker_.fail_capture(
        step, left->name,
        cat("the recording captured '", printable(left->name), "', and the game did not ask for it"));
  }
}

bool Playback::capture(std::string_view name, const InputRef& into) {
  Entry* entry = !started_ ? nullptr : in_step_ ? current_.get() : has_next_ ? next_.get() : nullptr;
  Checkpoint& moment = entry != nullptr ? *entry : started_ ? after_end_ : before_start_;
  const std::optional<std::uint64_t> step =
      entry != nullptr ? std::optional(entry->step.index) : std::nullopt;
  const Note* due = moment.find(NoteKind::capture);
  // The log holds only what was captured before it ended, and nothing from before a mid-game start.
  const bool may_lack = entry != nullptr ? !entry->finished : started_ || first_index() != 0;
  if (!lenient_ && (due != nullptr ? due->name != name : !may_lack)) {
    checker_.fail_capture(step, name,
                          cat("the game captures '", printable(name), "', where the recording has ",
                              due != nullptr ? cat('\'', printable(due->name), '\'') : "no capture"));
  }

  const auto found = std::find_if(moment.notes.begin(), moment.notes.end(), [&](const Note& note) {
    return note.kind == NoteKind::capture && note.name == name;
  });
  if (found == moment.notes.end()) return false;
  const Value value = std::move(found->value);
  moment.notes.erase(found);
  try {
    InputLoader().load(value, into, is_script_);
    return true;
  } catch (const Error& error) {
    give_up(error, cat("the capture '", printable(name), '\''), entry);
    return false;
  }
}

Finding Playback::conclude(std::uint64_t next_index, bool as_asked) {
  const Ending& ending = log_.ending();
  if (in_step_ || !started_ || (has_next_ && !as_asked)) {
    checker_.fail(Verdict::exited_early, next_index,
                  cat("the game stopped ", in_step_ ? "inside" : "before", " step ", next_index, ", and ",
                      is_script_ ? "the script" : "the log", " goes on"));
  } else if (!as_asked && !is_script_) {
    if (ending.verdict != Verdict::match) {
      const std::string fatal =
          first_unfinished_ ? cat("; step ", *first_unfinished_, " never finished when recorded, and did now")
                            : "";
      checker_.fail(ending.verdict, std::nullopt, ending.message + fatal);
    } else if (checker_.finding().hashes_checked == 0) {
      checker_.fail(Verdict::error, std::nullopt,
                    cat(log_.name(), ": holds no steps with a hash, so there is nothing to compare"));
    }
  }
  return checker_.conclude();
}

}  // namespace steplog::detail
