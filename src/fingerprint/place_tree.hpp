#pragma once

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

#include "fingerprint/path_table.hpp"
#include "os/system.hpp"
#include "steplog/detail/fingerprint/row_plan.hpp"

namespace steplog::detail {

/// Owns the places that walks of one state have met, and turns their sums into fingerprints.
///
/// A member's place depends on all the members before it, since those decide what an unnamed or a repeated
/// one is called. So several places may have one path.
class PlaceTree {
 public:
  PlaceTree() = default;
  PlaceTree(const PlaceTree&) = delete;
  PlaceTree& operator=(const PlaceTree&) = delete;

  static PlaceTree& of(Place& place);

  /// Returns the place of the whole state, with every sum at 0.
  Place& begin_walk();
  /// Returns whether the walk met a path, or a value at a path, that no walk had met before.
  bool end_walk();
  /// Adds the sums of the last walk to `sums`, which has an entry for each path of `table`.
  void add_sums(const PathTable& table, std::span<std::uint32_t> sums);
  /// Says that the table of the next `add_sums` is not a longer version of the last one.
  void forget_table() { records_with_slots_ = 0; }

  static void mix_batch(Place& owner);
  Place* member(Link& link, std::uintptr_t key);
  Place* keyed_member(Place& structure, std::string_view name);
  Place* size(Place& list);
  Place* element(Place& list);
  Place* map_key(Place& element);
  Place* alternative(Place& choice, std::uintptr_t key, std::string_view label);
  RowPlan& add_plan(Place& element, std::uint64_t signature) {
    return plans_.emplace_back(element, signature);
  }

  /// `bytes` are `count` integers in a row, of which the first is at `position`.
  void add_to_run(Place& element, std::uint32_t position, std::uint64_t form, ByteSpan bytes,
                  std::size_t count);

 private:
  struct PathFacts {
    std::uint32_t salt = 0;
    bool has_had_value = false;
  };
  using PathEntry = std::pair<const std::string, PathFacts>;

  struct Record : Place {
    PlaceTree* tree = nullptr;
    PathEntry* path = nullptr;
    Record* parent = nullptr;
    /// The nearest element or alternative at or above it, or else the root. Only those have a `batch`.
    Record* owner = nullptr;
    std::vector<Tally*> batch;
    /// The member before it, if it is one.
    Record* previous = nullptr;
    /// The next guess for the link that leads here.
    Record* sibling = nullptr;
    /// The path that it would have if its name had not come before, and how often that has come.
    PathEntry* plain_path = nullptr;
    std::uint32_t uses = 1;
    /// How many members up to this one have no name.
    std::uint32_t unnamed = 0;
    std::uint32_t depth = 0;
    std::uint32_t slot = 0;
  };

  struct Run {
    Place* element = nullptr;
    std::uint32_t first_position = 0;
    std::uint32_t next_position = 0;
    std::uint64_t form = 0;
    Buffer bytes;
  };

  static Record& record_of(Place& place) { return static_cast<Record&>(place); }
  PathEntry& entry_for(const FieldPath& path);
  /// With no `owner`, it has a batch of its own.
  Record& add(Record* parent, PathEntry& path, Record* owner);
  Record& add_member(Link& link, const char* name);
  Record* guess_again(const Link& link, std::uintptr_t key, std::size_t max_guesses);
  void add_guess(Link& link, Record& record, std::uintptr_t key);
  void end_run();
  void end_batches();

  /// What a link leads to before it has a guess. Its key matches nothing.
  Record nowhere_{};
  /// A parent comes before its children.
  std::deque<Record> records_;
  std::unordered_map<std::string, PathFacts> paths_;
  /// Members by a hash of their link and their name.
  std::unordered_map<std::uint64_t, Record*> members_;
  std::deque<std::array<Link, std::size_t{1} << alternative_link_bits>> alternatives_;
  std::deque<RowPlan> plans_;
  Run run_;
  bool is_walking_ = false;
  bool has_news_ = false;
  std::size_t records_after_first_walk_ = 0;
  std::size_t records_with_slots_ = 0;
  std::size_t table_size_ = 0;
};

}  // namespace steplog::detail
