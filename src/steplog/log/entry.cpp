#include "steplog/log/entry.hpp"

#include <algorithm>

#include "steplog/base/error.hpp"
#include "steplog/base/limits.hpp"
#include "steplog/base/text.hpp"

namespace steplog::detail {

const Note* Checkpoint::find(NoteKind kind) const {
  const auto found =
      std::find_if(notes.begin(), notes.end(), [kind](const Note& n) { return n.kind == kind; });
  return found == notes.end() ? nullptr : &*found;
}

const Value* Checkpoint::state() const {
  const Note* note = find(NoteKind::state);
  return note == nullptr ? nullptr : &note->value;
}

void keep_lasting_notes(const Start& first, Start& later) {
  const Note* stages = first.find(NoteKind::stages);
  if (stages != nullptr && later.find(NoteKind::stages) == nullptr) later.notes.push_back(*stages);
}

void put_note(Buffer& out, const Note& note) {
  out.put(note.kind);
  out.put_text(note.name);
  out.put_sized(note.value.shape);
  out.put_sized(note.value.data);
}

Note get_note(ByteReader& in) {
  Note note{in.get<NoteKind>(), {}, {}};
  note.name = in.get_text();
  note.value.shape.assign(in.get_sized());
  note.value.data.assign(in.get_sized());
  return note;
}

void put_paths(Buffer& out, std::span<const std::string> paths) {
  out.put(static_cast<std::uint32_t>(paths.size()));
  for (const std::string& path : paths) out.put_text(path);
}

void get_paths(ByteReader& in, std::vector<std::string>& table) {
  for (auto left = in.get<std::uint32_t>(); left > 0; --left) {
    const std::string_view path = in.get_text();
    if (table.size() == max_paths || path.size() > max_path_bytes) {
      throw Error(Errc::limit,
                  cat("more than ", max_paths, " field paths, or one longer than ", max_path_bytes));
    }
    table.emplace_back(path);
  }
}

void put_prints(std::span<const std::uint16_t> prints, std::vector<std::uint16_t>& previous, Buffer& control,
                Buffer& values) {
  previous.resize(prints.size());
  control.put(static_cast<std::uint16_t>(prints.size()));
  const std::size_t bitmap_at = control.size();
  const std::size_t bitmap_bytes = (prints.size() + 7) / 8;
  std::memset(control.extend(bitmap_bytes), 0, bitmap_bytes);
  for (std::size_t i = 0; i < prints.size(); ++i) {
    if (prints[i] == previous[i]) continue;
    control.data()[bitmap_at + i / 8] |= static_cast<std::uint8_t>(1U << (i % 8));
    values.put(previous[i] = prints[i]);
  }
}

void get_prints(ByteReader& control, ByteReader& values, std::size_t table_size,
                std::vector<std::uint16_t>& previous) {
  const auto count = control.get<std::uint16_t>();
  if (count > table_size) throw Error(Errc::damaged, "there are more fingerprints than field paths");
  previous.resize(count);
  const ByteSpan bitmap = control.take((count + 7U) / 8);
  for (std::size_t byte = 0; byte < bitmap.size(); ++byte) {
    for (unsigned bits = bitmap[byte]; bits != 0; bits &= bits - 1) {
      const std::size_t i = 8 * byte + static_cast<std::size_t>(std::countr_zero(bits));
      if (i >= count) throw Error(Errc::damaged, "a fingerprint changed that does not exist");
      previous[i] = values.get<std::uint16_t>();
    }
  }
}

// Each part is there if the payload goes on.
void put_checkpoint(Buffer& out, std::uint64_t index, std::optional<std::uint64_t> hash,
                    std::span<const std::uint16_t> prints, std::vector<std::uint16_t>& previous) {
  out.put(index);
  if (!hash) return;
  out.put(*hash);
  if (!prints.empty()) put_prints(prints, previous, out, out);
}

void get_checkpoint(ByteReader& in, std::size_t table_size, std::vector<std::uint16_t>& previous,
                    Checkpoint& into) {
  into.hash.reset();
  if (!in.empty()) into.hash = in.get<std::uint64_t>();
  into.prints.clear();
  if (in.empty()) return;
  get_prints(in, in, table_size, previous);
  into.prints = previous;
}

}  // namespace steplog::detail
