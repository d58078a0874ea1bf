#include "session/replay/capture_queue.hpp"

namespace steplog::detail {

void CaptureQueue::use(std::vector<Note>& notes) {
  if (std::exchange(notes_, &notes) == &notes) return;
  next_ = 0;
  if (!by_name_.empty()) by_name_ = {};
}

Note* CaptureQueue::due() {
  while (next_ < notes_->size() && (*notes_)[next_].kind != NoteKind::capture) ++next_;
  return next_ < notes_->size() ? &(*notes_)[next_] : nullptr;
}

Note* CaptureQueue::find_out_of_order(std::string_view name) {
  if (by_name_.empty()) {
    for (auto note = notes_->rbegin(); note != notes_->rend(); ++note) by_name_[note->name].push_back(&*note);
  }
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  std::vector<Note*>& named = found->second;
  while (!named.empty() && named.back()->kind != NoteKind::capture) named.pop_back();
  return named.empty() ? nullptr : named.back();
}

const Value* CaptureQueue::take(std::string_view name) {
  Note* note = due();
  if (note != nullptr && note->name != name) note = find_out_of_order(name);
  if (note == nullptr) return nullptr;
  note->kind = NoteKind{};
  return &note->value;
}

}  // namespace steplog::detail
