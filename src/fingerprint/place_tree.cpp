#include "fingerprint/place_tree.hpp"

#include "base/text.hpp"
#include "steplog/detail/base/limits.hpp"

namespace steplog::detail {

PlaceTree& PlaceTree::of(Place& place) { return *record_of(place).tree; }

Place& PlaceTree::begin_walk() {
  // Names that are made at run time would add places for ever.
  constexpr std::size_t spare_records = 65536;
  if (records_after_first_walk_ != 0 && records_.size() > 2 * records_after_first_walk_ + spare_records) {
    records_.clear();
    paths_.clear();
    members_.clear();
    alternatives_.clear();
    plans_.clear();
    records_after_first_walk_ = records_with_slots_ = 0;
  }
  if (records_.empty()) add(nullptr, entry_for({}), nullptr);
  if (std::exchange(is_walking_, true)) end_batches();  // The last walk did not come to its end.
  for (Record& record : records_) record.tally.sum = 0;
  for (RowPlan& plan : plans_) plan.rewind();
  run_.element = nullptr;
  return records_.front();
}

void PlaceTree::mix_batch(Place& owner) {
  const std::vector<Tally*>& tallies = record_of(owner).batch;
  kernels().mix_tallies(tallies.data(), tallies.size());
  owner.rows_taken = 0;
}

void PlaceTree::end_batches() {
  records_.front().rows_taken = 1;
  for (Record& record : records_) {
    if (record.rows_taken != 0) mix_batch(record);
  }
}

bool PlaceTree::end_walk() {
  is_walking_ = false;
  end_batches();
  end_run();
  if (records_after_first_walk_ == 0) records_after_first_walk_ = records_.size();
  for (const Record& record : records_) {
    if (record.tally.sum != 0 && !std::exchange(record.path->second.has_had_value, true)) has_news_ = true;
  }
  return std::exchange(has_news_, false);
}

void PlaceTree::add_sums(const PathTable& table, std::span<std::uint32_t> sums) {
  if (std::exchange(table_size_, table.paths().size()) != table.paths().size()) forget_table();
  for (; records_with_slots_ < records_.size(); ++records_with_slots_) {
    Record& record = records_[records_with_slots_];
    record.slot =
        table.slot_of(FieldPath(record.path->first), record.parent != nullptr ? record.parent->slot : 0);
  }
  for (const Record& record : records_) sums[record.slot] += record.tally.sum;
}

PlaceTree::PathEntry& PlaceTree::entry_for(const FieldPath& path) {
  const auto [entry, is_new] = paths_.try_emplace(path.text());
  if (is_new) {
    entry->second.salt = static_cast<std::uint32_t>(xxh3(path.text().data(), path.text().size()));
    has_news_ = true;
  }
  return *entry;
}

PlaceTree::Record& PlaceTree::add(Record* parent, PathEntry& path, Record* owner) {
  if (parent != nullptr && parent->depth == max_nesting) throw_nests_too_deeply();
  Record& record = records_.emplace_back();
  record.salt = path.second.salt;
  record.next_member = record.first_member = {&nowhere_, &record};
  record.tree = this;
  record.path = record.plain_path = &path;
  record.parent = parent;
  record.owner = owner != nullptr ? owner : &record;
  record.owner->batch.push_back(&record.tally);
  record.depth = parent != nullptr ? parent->depth + 1 : 0;
  return record;
}

// It names a member as a Shape does.
PlaceTree::Record& PlaceTree::add_member(Link& link, const char* name) {
  Record& from = record_of(*link.from);
  Record* previous = &link == &from.first_member ? nullptr : &from;
  Record* parent = previous != nullptr ? previous->parent : &from;
  const std::uint32_t unnamed = previous != nullptr ? previous->unnamed : 0;
  const FieldPath plain = FieldPath(parent->path->first)
                              .member(name != nullptr ? std::string_view(name).substr(0, max_field_name_bytes)
                                                      : std::string_view(cat("value", unnamed)));
  const std::size_t known_paths = paths_.size();
  PathEntry& plain_entry = entry_for(plain);
  const Record* namesake = paths_.size() == known_paths ? previous : nullptr;
  while (namesake != nullptr && namesake->plain_path != &plain_entry) namesake = namesake->previous;
  const std::uint32_t uses = namesake != nullptr ? namesake->uses + 1 : 1;

  Record& record = add(parent, uses == 1 ? plain_entry : entry_for(FieldPath(cat(plain.text(), '#', uses))),
                       parent->owner);
  record.previous = previous;
  record.plain_path = &plain_entry;
  record.uses = uses;
  record.unnamed = unnamed + (name == nullptr ? 1 : 0);
  return record;
}

PlaceTree::Record* PlaceTree::guess_again(const Link& link, std::uintptr_t key, std::size_t max_guesses) {
  Record* guess = &record_of(*link.to);
  for (; guess != nullptr && max_guesses != 0; guess = guess->sibling, --max_guesses) {
    if (guess->key == key) return guess;
  }
  return nullptr;
}

// The first guess stays the first, because it is the one that is checked inline.
void PlaceTree::add_guess(Link& link, Record& record, std::uintptr_t key) {
  record.key = key;
  if (link.to == &nowhere_) {
    link.to = &record;
  } else {
    record.sibling = std::exchange(record_of(*link.to).sibling, &record);
  }
}

Place* PlaceTree::member(Link& link, std::uintptr_t key) {
  constexpr std::size_t max_guesses = 8;
  if (Record* guess = guess_again(link, key, max_guesses)) return guess;
  const char* name = key == unnamed_key ? nullptr : reinterpret_cast<const char*>(key);
  const bool is_constant = name == nullptr || is_constant_memory(name);
  const std::array<std::uint64_t, 2> identity{reinterpret_cast<std::uintptr_t>(&link),
                                              is_constant ? key : xxh3(name, std::strlen(name))};
  Record*& record = members_[xxh3(identity.data(), sizeof identity)];
  if (record == nullptr) {
    record = &add_member(link, name);
    if (is_constant) add_guess(link, *record, key);
  }
  return record;
}

Place* PlaceTree::keyed_member(Place& structure, std::string_view name) {
  const std::array<std::uint64_t, 2> identity{reinterpret_cast<std::uintptr_t>(&structure),
                                              xxh3(name.data(), name.size())};
  Record*& record = members_[xxh3(identity.data(), sizeof identity)];
  Record& parent = record_of(structure);
  if (record == nullptr)
    record = &add(&parent, entry_for(FieldPath(parent.path->first).member(name)), parent.owner);
  return record;
}

Place* PlaceTree::size(Place& list) {
  Record& parent = record_of(list);
  return list.size = &add(&parent, entry_for(FieldPath(parent.path->first).size()), parent.owner);
}

Place* PlaceTree::element(Place& list) {
  Record& parent = record_of(list);
  return list.element = &add(&parent, entry_for(FieldPath(parent.path->first).all_elements()), nullptr);
}

Place* PlaceTree::map_key(Place& element) {
  Record& map = *record_of(element).parent;
  return element.map_key = &add(&map, entry_for(FieldPath(map.path->first).keys()), &record_of(element));
}

Place* PlaceTree::alternative(Place& choice, std::uintptr_t key, std::string_view label) {
  if (choice.alternatives == nullptr) {
    alternatives_.emplace_back().fill({&nowhere_, &choice});
    choice.alternatives = alternatives_.back().data();
  }
  Link& link = choice.alternatives[alternative_link_of(key)];
  if (Record* guess = guess_again(link, key, records_.size())) return guess;
  Record& record = add(&record_of(choice), *record_of(choice).path, nullptr);
  const std::string text = label.empty() ? cat(key - 1) : std::string(label.substr(0, max_field_name_bytes));
  record.label = static_cast<std::uint32_t>(xxh3(text.data(), text.size()));
  add_guess(link, record, key);
  has_news_ = true;
  return &record;
}

void PlaceTree::add_to_run(Place& element, std::uint32_t position, std::uint64_t form, ByteSpan bytes,
                           std::size_t count) {
  if (run_.element != &element || run_.next_position != position || run_.form != form) {
    end_run();
    run_.element = &element;
    run_.first_position = position;
    run_.form = form;
    run_.bytes.clear();
  }
  run_.bytes.append(bytes);
  run_.next_position = position + static_cast<std::uint32_t>(count) * key_stride;
}

void PlaceTree::end_run() {
  if (Place* element = std::exchange(run_.element, nullptr))
    add_number_array(*element, run_.first_position, Tag::u8, run_.bytes.data(), run_.bytes.size());
}

Place* find_member(Link& link, std::uintptr_t key) { return PlaceTree::of(*link.from).member(link, key); }
Place* find_keyed_member(Place& structure, std::string_view name) {
  return PlaceTree::of(structure).keyed_member(structure, name);
}
Place* add_size(Place& list) { return PlaceTree::of(list).size(list); }
Place* add_element(Place& list) { return PlaceTree::of(list).element(list); }
Place* add_map_key(Place& element) { return PlaceTree::of(element).map_key(element); }
Place* find_alternative(Place& choice, std::uintptr_t key, std::string_view label) {
  return PlaceTree::of(choice).alternative(choice, key, label);
}

void mix_batch(Place& owner) { PlaceTree::mix_batch(owner); }

void add_to_run(Place& element, std::uint32_t position, std::uint64_t form, std::uint64_t bits,
                std::size_t width) {
  PlaceTree::of(element).add_to_run(element, position, form, bytes_at(&bits, width), 1);
}

}  // namespace steplog::detail
