#include "log/v1/payloads.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

struct NoteParts {
  NoteKind kind;
  ByteSpan name, shape, data;
};

NoteParts take_note_parts(ByteReader& in, NoteBudget& budget) {
  const auto kind = in.get<NoteKind>();
  std::uint64_t bytes = 0;
  const auto part = [&] {
    const auto length = in.get<std::uint32_t>();
    bytes += length;
    if (bytes > budget.limit_of(kind)) budget.add(kind, bytes);
    return in.take(length);
  };
  const NoteParts parts{kind, part(), part(), part()};
  budget.add(kind, bytes);
  return parts;
}

// Release 1 allows any bytes at the end of a header, so those that have a meaning begin with "SURR".
constexpr std::uint32_t surroundings_mark = 0x52525553;

void put_pairs(Buffer& out, const std::map<std::string, std::string>& pairs) {
  out.put(static_cast<std::uint32_t>(pairs.size()));
  for (const auto& [key, value] : pairs) {
    out.put_text(key);
    out.put_text(value);
  }
}

void get_pairs(ByteReader& in, std::map<std::string, std::string>& pairs) {
  for (auto left = in.get<std::uint32_t>(); left > 0; --left) {
    const std::string key(in.get_text());
    pairs[key] = in.get_text();
  }
}

}  // namespace

Buffer encode_header(const Header& header, Layout layout) {
  Buffer out;
  out.put(layout);
  out.put_text(header.game);
  out.put_text(header.game_version);
  out.put(header.clock.steps_per_second);
  out.put(header.clock.source_frames_per_second);
  out.put(header.clock.max_catch_up_steps);
  out.put(header.seed);
  out.put(header.detail);
  out.put(header.hash_every);
  out.put(header.keyframe_every);
  for (const auto* pairs : {&header.tags, &header.content, &header.build}) put_pairs(out, *pairs);
  // A copy of a log of release 1 keeps its bytes.
  if (!header.build_id.empty() || !header.environment.empty() || !header.files.empty()) {
    out.put(surroundings_mark);
    out.put_text(header.build_id);
    for (const auto* pairs : {&header.environment, &header.files}) put_pairs(out, *pairs);
  }
  if (out.size() > max_header_bytes) {
    throw Error(Errc::limit,
                cat("names and tags take ", out.size(), " bytes, and the limit is ", max_header_bytes));
  }
  return out;
}

Layout decode_header(ByteSpan payload, Header& into) {
  ByteReader in(payload);
  const auto layout = in.get<Layout>();
  into.game = in.get_text();
  into.game_version = in.get_text();
  into.clock.steps_per_second = in.get<std::uint32_t>();
  into.clock.source_frames_per_second = in.get<std::uint32_t>();
  into.clock.max_catch_up_steps = in.get<std::uint32_t>();
  into.seed = in.get<std::uint64_t>();
  into.detail = in.get<Detail>();
  into.hash_every = in.get<std::uint32_t>();
  into.keyframe_every = in.get<std::uint32_t>();
  for (auto* pairs : {&into.tags, &into.content, &into.build}) get_pairs(in, *pairs);
  if (in.rest().size() >= sizeof surroundings_mark && in.get<std::uint32_t>() == surroundings_mark) {
    into.build_id = in.get_text();
    for (auto* pairs : {&into.environment, &into.files}) get_pairs(in, *pairs);
  }
  if (layout > Layout::compact || into.detail > Detail::full || into.hash_every == 0) {
    throw Error(Errc::damaged, "the header has a value that no writer writes");
  }
  static_cast<void>(Clock(into.clock));
  return layout;
}

void put_note(Buffer& out, const Note& note) {
  out.put(note.kind);
  out.put_text(note.name);
  out.put_sized(note.value.shape);
  out.put_sized(note.value.data);
}

Note get_note(ByteReader& in, NoteBudget& budget) {
  const NoteParts parts = take_note_parts(in, budget);
  return {parts.kind, std::string(text_of(parts.name)), {Buffer(parts.shape), Buffer(parts.data)}};
}

void skip_note(ByteReader& in, NoteBudget& budget) { take_note_parts(in, budget); }

void put_paths(Buffer& out, std::span<const std::string> paths) {
  out.put(static_cast<std::uint32_t>(paths.size()));
  for (const std::string& path : paths) out.put_text(path);
}

void get_paths(ByteReader& in, std::vector<std::string>& table) {
  for (auto left = in.get<std::uint32_t>(); left > 0; --left) {
    const auto length = in.get<std::uint32_t>();
    if (table.size() == max_paths || length > max_path_bytes) {
      throw Error(Errc::limit,
                  cat("more than ", max_paths, " field paths, or one longer than ", max_path_bytes));
    }
    table.emplace_back(text_of(in.take(length)));
  }
}

void put_fingerprints(std::span<const std::uint16_t> fingerprints, std::vector<std::uint16_t>& previous,
                      Buffer& control, Buffer& values) {
  previous.resize(fingerprints.size());
  control.put(static_cast<std::uint16_t>(fingerprints.size()));
  const std::size_t bitmap_at = control.size();
  const std::size_t bitmap_bytes = (fingerprints.size() + 7) / 8;
  std::memset(control.extend(bitmap_bytes), 0, bitmap_bytes);
  for (std::size_t i = 0; i < fingerprints.size(); ++i) {
    if (fingerprints[i] == previous[i]) continue;
    control.data()[bitmap_at + i / 8] |= static_cast<std::uint8_t>(1U << (i % 8));
    values.put(previous[i] = fingerprints[i]);
  }
}

void get_fingerprints(ByteReader& control, ByteReader& values, std::size_t table_size,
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
                    std::span<const std::uint16_t> fingerprints, std::vector<std::uint16_t>& previous) {
  out.put(index);
  if (!hash) return;
  out.put(*hash);
  if (!fingerprints.empty()) put_fingerprints(fingerprints, previous, out, out);
}

void get_checkpoint(ByteReader& in, std::size_t table_size, std::vector<std::uint16_t>& previous,
                    Checkpoint& into) {
  into.hash.reset();
  if (!in.empty()) into.hash = in.get<std::uint64_t>();
  into.fingerprints.clear();
  if (in.empty()) return;
  get_fingerprints(in, in, table_size, previous);
  into.fingerprints = previous;
}

}  // namespace steplog::detail
