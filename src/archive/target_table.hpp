#pragma once

#include <unordered_map>
#include <vector>

#include "steplog/detail/archive/targets.hpp"

namespace steplog::detail {

/// The objects that a Locator has found in one state.
struct Targets::Table {
  struct Object {
    const void* address;
    TargetKey type;
    std::uint64_t identity;
    bool is_hashed;
  };

  /// Something that was given an identity: an object, a keyed collection, an unhashed field or an entity.
  struct Event {
    /// What `counted` is, if it is not the type of an object.
    static constexpr TargetKey entity = 0;
    static constexpr TargetKey keyed_collection = 1;
    static constexpr TargetKey unhashed_field = 2;
    static constexpr std::size_t whole_state = ~std::size_t{0};

    TargetKey counted;
    /// The event of the scope that it is counted in, or of an entity's collection.
    std::size_t scope;
    std::string path{};
    std::uint64_t repeats = 0;
    std::uint64_t rank = 0;
  };

  void clear();
  /// Gives the objects the identities of a walk in the order of `ranks`. It needs the events.
  void renumber(const FieldRanks& ranks);
  /// Returns the object that was added last at this address and with this type, or null.
  Object* find(const void* address, TargetKey type);
  void add(const Object& object);
  /// Sets the pointer at `pointer` to the target of the next of `saved`.
  void restore_next(void* pointer, TargetKey type);

  std::vector<Object> objects;
  /// An open-addressed table of 1 + a position in `objects`; 0 is free.
  std::vector<std::uint32_t> slots;
  /// One for each object, if paths were asked for.
  std::vector<std::string> paths;
  /// These are kept only for `renumber`.
  bool keeps_events = false;
  std::vector<Event> events;
  std::size_t last_found = 0;
  /// How many types had been wanted when the objects were looked for.
  std::uint64_t announcements = 0;

  // These are for a state that has been loaded.
  bool is_restoring = false;
  bool has_failed = false;
  bool only_placeholders = false;
  std::span<const SavedPointer> saved;
  std::unordered_map<std::uint64_t, const Object*> by_identity;
  std::unordered_multimap<std::string_view, const Object*> by_path;

 private:
  [[nodiscard]] const Object* target_of(const SavedPointer& pointer, TargetKey type) const;
  std::uint32_t& slot_for(const void* address, TargetKey type);
};

/// These two are the formulas of docs/format.md. `number` counts from 1 within the scope.
std::uint64_t counted_identity(std::uint64_t scope, std::uint64_t number, TargetKey counted);
std::uint64_t entity_identity(std::uint64_t collection, std::uint64_t repeats, std::uint64_t rank);

}  // namespace steplog::detail
