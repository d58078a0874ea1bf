#include "steplog/detail/archive/hash/field_hasher.hpp"

namespace steplog::detail {

[[gnu::hot]] std::uint64_t Hasher::finish() {
  if (!memory().deferments.empty()) serializeDeferments();
  return stream().end(at());
}

void Hasher::serializeDeferments() {
  memory().deferments.drain([this](const Deferments::Walk& walk) { walk(this); });
}

std::uint64_t rank_by_hash(const void* item, void (*walk)(Hasher& ar, const void* item)) {
  HashStream stream;
  Hasher hasher(stream, stream.begin({}, HashStream::Mode::rank));
  walk(hasher, item);
  return hasher.finish();
}

std::optional<std::uint64_t> FieldHasher::finish(Place& root) {
  if (!memory().deferments.empty()) {
    const bool is_structure = root.first_member.to->key != 0;
    if (!is_structure) return std::nullopt;
    cursor_ = {find_keyed_member(root, added_member::last_deferments)};
    walk_deferments();
  }
  return stream().end(at());
}

void FieldHasher::serializeDeferments() {
  on_name(added_member::deferments);
  walk_deferments();
}

void FieldHasher::walk_deferments() {
  PlaceCursor::List list = begin_list(Tag::list);
  std::size_t count = 0;
  memory().deferments.drain([&](const Deferments::Walk& walk) {
    begin_element(list);
    walk(this);
    ++count;
  });
  end_list(list, count);
}

std::uint8_t* FieldHasher::add_in_bulk(HashStream& stream, std::uint8_t* at, const BulkRows& bulk,
                                       Place& list, std::uint32_t position) {
  const RowLayout& layout = bulk.layout;
  if (!layout.fits_chunk(HashStream::chunk_bytes) || !stream.takes_fast_paths()) return nullptr;
  Place& element = *PlaceCursor::element_of(&list);
  if (RowPlan::has_too_many(element)) return nullptr;
  RowPlan& plan = RowPlan::of(element, layout.signature);
  if (plan.is_new()) bulk.describe(bulk.rows, plan);
  if (!plan.is_usable()) return nullptr;
  add_list_size(list, position, bulk.count);
  position = PlaceCursor::first_position(position);
  if (layout.is_bulk()) return stream.add_rows(at, bulk.memory, bulk.count, layout, &plan, position);

  const std::size_t chunk_rows = HashStream::chunk_bytes / layout.bytes;
  for (std::size_t first = 0; first < bulk.count; first += chunk_rows) {
    const std::size_t count = std::min(chunk_rows, bulk.count - first);
    std::uint8_t* written = stream.make_room_for(at, count * layout.bytes);
    at = bulk.write(stream, written, bulk.rows, first, count);
    plan.add(written, count, position + static_cast<std::uint32_t>(first) * key_stride, false);
  }
  return at;
}

}  // namespace steplog::detail
