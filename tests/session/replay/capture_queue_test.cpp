#include "session/replay/capture_queue.hpp"

#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("captures are given out once each, in order within a name, and none is moved") {
  std::vector<Note> notes{{NoteKind::marker, "a", {}}};
  for (int i = 0; i < 6; ++i) notes.push_back({NoteKind::capture, i % 2 == 0 ? "a" : "b", encode(i)});
  CaptureQueue queue;
  queue.use(notes);
  CHECK(queue.take("a") == &notes[1].value);
  CHECK(queue.take("a") == &notes[3].value);
  CHECK(queue.due() == &notes[2]);
  CHECK(queue.take("c") == nullptr);
  for (const std::size_t i : {2U, 4U, 6U}) CHECK(queue.take("b") == &notes[i].value);
  CHECK(queue.take("b") == nullptr);
  CHECK(queue.take("a") == &notes[5].value);
  CHECK(queue.due() == nullptr);
}

}  // namespace steplog::test
