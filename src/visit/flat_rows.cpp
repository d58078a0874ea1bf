#include "visit/flat_rows.hpp"

#include "visit/engine_base.hpp"

namespace steplog::detail {
namespace {

// Gives an inspector the events of one row. It has no numbers, which an inspector does not read.
struct PartsOfRow {
  std::span<const FlatPart> parts;

  void serialize(RowInspector& ar) const { give_members(ar, parts.data() + 1); }

  // Returns the part after the end of the struct.
  static const FlatPart* give_members(RowInspector& ar, const FlatPart* next) {
    while (next->tag != Tag::end) {
      const FlatPart& part = *next++;
      ar.on_name(part.name);
      if (part.tag == Tag::structure) {
        ar.on_structure([&] { next = give_members(ar, next); });
        continue;
      }
      as_number(part.tag, nullptr, [&]<class T>(T* nowhere) {
        part.count == 0 ? ar.on_number(T()) : ar.on_array(nowhere, part.count);
      });
    }
    return next + 1;
  }
};

RowLayout layout_of(const FlatRows& rows) {
  RowLayout layout = RowInspector().inspect(PartsOfRow{rows.parts});
  layout.packed = rows.is_packed;
  return layout;
}

}  // namespace

bool save_flat_rows(Hasher& ar, const FlatRows& rows, bool has_size) {
  const RowLayout layout = layout_of(rows);
  HashStream& stream = ar.stream();
  if (!layout.fits_chunk(HashStream::chunk_bytes) || !stream.takes_fast_paths()) return false;
  if (has_size) ar.on_count(rows.count);
  if (layout.is_bulk()) {
    ar.resume(stream.add_rows(ar.at(), rows.first, rows.count, layout));
    return true;
  }
  const std::size_t chunk_rows = HashStream::chunk_bytes / layout.bytes;
  for (std::size_t first = 0; first < rows.count; first += chunk_rows) {
    const std::size_t count = std::min(chunk_rows, rows.count - first);
    ar.resume(rows.write(rows.first, first, count, stream.make_room_for(ar.at(), count * layout.bytes)));
  }
  return true;
}

bool save_flat_rows(FieldHasher& ar, const FlatRows& rows, bool has_size) {
  const FieldHasher::BulkRows bulk{
      &rows,
      rows.count,
      layout_of(rows),
      rows.first,
      [](const void* all, RowPlan& plan) {
        const PartsOfRow row{static_cast<const FlatRows*>(all)->parts};
        plan.finish(RowInspector(&plan).inspect(row).bytes, false);
      },
      [](HashStream& /*stream*/, std::uint8_t* at, const void* all, std::size_t first, std::size_t count) {
        const auto& flat = *static_cast<const FlatRows*>(all);
        return flat.write(flat.first, first, count, at);
      }};
  std::uint8_t* const start = ar.stream().make_room(ar.at());
  ar.resume(start);
  if (has_size) ar.on_count(rows.count);
  std::uint8_t* const end =
      FieldHasher::add_in_bulk(ar.stream(), ar.at(), bulk, *ar.cursor().place, ar.cursor().position);
  ar.resume(end != nullptr ? end : start);
  return end != nullptr;
}

}  // namespace steplog::detail
