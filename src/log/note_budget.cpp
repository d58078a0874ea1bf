#include "log/note_budget.hpp"

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {

std::uint64_t NoteBudget::limit_of(NoteKind kind) const {
  return kind == NoteKind::state ? max_snapshot_bytes_ : max_input_bytes;
}

void NoteBudget::add(NoteKind kind, std::uint64_t bytes) {
  const auto require = [](std::string_view what, std::uint64_t size, std::uint64_t limit) {
    if (size > limit) throw Error(Errc::limit, cat(what, ' ', size, " bytes, and the limit is ", limit));
  };
  require(kind == NoteKind::state ? "the state takes" : "a captured value takes", bytes, limit_of(kind));
  if (kind != NoteKind::state) require("one step captures", bytes_ += bytes, max_step_note_bytes);
  if (++notes_ > max_step_notes)
    throw Error(Errc::limit, cat("one step has more than ", max_step_notes, " captures and markers"));
}

}  // namespace steplog::detail
