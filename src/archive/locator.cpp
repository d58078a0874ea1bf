#include "steplog/detail/archive/locator.hpp"

#include "archive/target_table.hpp"
#include "base/mix.hpp"
#include "base/text.hpp"
#include "os/system.hpp"
#include "value/field_path.hpp"

namespace steplog::detail {
namespace {

using TargetEvent = Targets::Table::Event;

}  // namespace

std::uint64_t counted_identity(std::uint64_t scope, std::uint64_t number, TargetKey counted) {
  return mix64(scope + 4 * number + (counted <= TargetEvent::unhashed_field ? counted : 0));
}

std::uint64_t entity_identity(std::uint64_t collection, std::uint64_t repeats, std::uint64_t rank) {
  return mix64(mix64(collection + repeats) + rank);
}

Locator::Locator(Targets::Table& table, bool with_paths)
    : table_(table),
      with_paths_(with_paths),
      stack_floor_(lowest_safe_stack_address()),
      scopes_{{0, 0, TargetEvent::whole_state}} {}

// It goes through them in the order in which they are saved and loaded.
void Locator::serializeDeferments() {
  const auto walk_all = [this](Deferments& deferments) {
    on_name(added_member::deferments);
    Nothing list = begin_list(Tag::list);
    deferments.drain([&](const Deferments::Walk& walk) {
      begin_element(list);
      walk(this);
    });
    end_list(list, 0);
  };
  walk_all(deferments());
  if (!unhashed_deferments_.empty()) on_unhashed([&] { walk_all(unhashed_deferments_); });
}

void Locator::finish() {
  if (!memory_.deferments.empty() || !unhashed_deferments_.empty())
    on_structure([this] { serializeDeferments(); });
}

// As in an Encoder, the hashed part is walked as if there were no unhashed part.
std::optional<std::uint32_t> Locator::meet_shared(std::shared_ptr<const void> object,
                                                  const std::type_info& type) {
  if (unhashed_depth_ == 0) return memory_.shared_objects.meet(std::move(object), type);
  const std::optional<std::uint32_t> number = memory_.shared_objects.find(object.get(), type);
  return number ? number : unhashed_objects_.meet(std::move(object), type);
}

std::uint64_t Locator::next_identity(TargetKey counted) {
  std::size_t at = scopes_.back().first_count;
  while (at < counts_.size() && counts_[at].first != counted) ++at;
  if (at == counts_.size()) counts_.emplace_back(counted, 0);
  if (table_.keeps_events) table_.events.push_back({counted, scopes_.back().event, path_});
  return counted_identity(scopes_.back().identity, ++counts_[at].second, counted);
}

// If events are kept, the last one has given `identity`.
void Locator::enter_scope(std::uint64_t identity) {
  scopes_.push_back({identity, counts_.size(), table_.events.size() - 1});
}

void Locator::leave_scope() {
  counts_.resize(scopes_.back().first_count);
  scopes_.pop_back();
}

// An object may be met twice, as when it is behind a pointer to its base, and then lists that base.
void Locator::on_target(const void* object, TargetKey type) {
  ++targets_met_;
  if (table_.is_restoring) return;
  const bool is_hashed = unhashed_depth_ == 0;
  const Targets::Table::Object* known = table_.find(object, type);
  if (known != nullptr && (known->is_hashed || !is_hashed)) return;
  table_.add({object, type, next_identity(type), is_hashed});
  if (with_paths_) table_.paths.push_back(FieldPath(path_).shown());
}

void Locator::on_open_target(const void* object, TargetKey type) {
  if (!levels_.empty()) path_.resize(levels_.back().path_size);
  on_target(object, type);
}

void Locator::on_reference(const void* pointer, TargetKey type) {
  if (table_.is_restoring) table_.restore_next(const_cast<void*>(pointer), type);
}

bool Locator::begin_unhashed() {
  enter_scope(next_identity(TargetEvent::unhashed_field));
  ++unhashed_depth_;
  return true;
}

void Locator::end_unhashed() {
  --unhashed_depth_;
  leave_scope();
}

void Locator::begin_keyed() {
  const std::uint64_t identity = next_identity(TargetEvent::keyed_collection);
  collections_.push_back({identity, scopes_.size(), table_.events.size() - 1});
}

void Locator::begin_entity(std::uint64_t rank) {
  Collection& collection = collections_.back();
  const bool is_first = scopes_.size() == collection.outer_scopes;
  if (!is_first) leave_scope();
  const std::uint64_t repeats = collection.count_repeats(rank);
  if (table_.keeps_events)
    table_.events.push_back({TargetEvent::entity, collection.event, {}, repeats, rank});
  enter_scope(entity_identity(collection.identity, repeats, rank));
}

// Ranks that never fall are the usual case, and need no table.
std::uint64_t Locator::Collection::count_repeats(std::uint64_t rank) {
  if (counts.empty() && (rising.empty() || rising.back() <= rank)) {
    repeats = !rising.empty() && rising.back() == rank ? repeats + 1 : 0;
    rising.push_back(rank);
    return repeats;
  }
  for (const std::uint64_t earlier : std::exchange(rising, {})) ++counts[earlier];
  return counts[rank]++;
}

void Locator::end_keyed() {
  if (scopes_.size() != collections_.back().outer_scopes) leave_scope();
  collections_.pop_back();
}

void Locator::descend() { levels_.push_back({path_.size()}); }

void Locator::ascend() {
  path_.resize(levels_.back().path_size);
  levels_.pop_back();
}

void Locator::name_member(const char* name) {
  Level& level = levels_.back();
  path_.resize(level.path_size);
  if (!path_.empty()) path_ += '.';
  name != nullptr ? path_ += name : path_ += cat("value", level.children++);
}

void Locator::name_element() { name_key("", cat(levels_.back().children++), false); }

void Locator::name_key(std::string_view prefix, std::string_view key, bool is_text) {
  path_.resize(levels_.back().path_size);
  path_ += is_text ? cat('[', prefix, '"', printable(key), "\"]") : cat('[', prefix, key, ']');
}

}  // namespace steplog::detail
