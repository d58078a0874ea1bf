#include "session/input/file_input.hpp"

#include "base/text.hpp"

namespace steplog::detail {

FileInput::FileInput(std::unique_ptr<LogCursor> cursor, Verifier& verifier, const RunMode& mode)
    : cursor_(std::move(cursor)),
      verifier_(verifier),
      declared_(mode.layout.declared),
      keep_going_(mode.keep_going),
      lenient_(mode.lenient || cursor_->is_script()),
      loader_(FieldPath("input"), declared_, verifier) {}

SuppliedInput FileInput::load_next(const Step& step, const InputRef& input) {
  if (cursor_->next() == nullptr) {
    input.functions->reset(input.object);
    return {};
  }
  Entry& entry = cursor_->advance();
  try {
    if (!cursor_->is_script() && entry.step != step)
      throw Error(Errc::damaged, "its Step is not the clock's");
    loader_.load(entry.input, input, lenient_);
  } catch (const Error& error) {
    input.functions->reset(input.object);
    verifier_.give_up(error, "the input", &entry);
  }
  return {&entry, verifier_.gave_up()};
}

bool FileInput::load_capture(std::string_view name, const InputRef& into, bool in_step) {
  const LogCursor::Captures captures = cursor_->captures(in_step);
  verifier_.check_capture(name, captures);
  const Value* value = captures.queue.take(name);
  if (value == nullptr) return false;
  try {
    LoggedValueLoader(FieldPath("capture").member(name), declared_, verifier_)
        .load(*value, into, cursor_->is_script());
    return true;
  } catch (const Error& error) {
    verifier_.give_up(error, cat("the capture '", printable(name), '\''), captures.entry);
    return false;
  }
}

}  // namespace steplog::detail
