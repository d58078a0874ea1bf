#pragma once

#include <map>
#include <set>

#include "layout/field_map.hpp"
#include "steplog/detail/archive/encoder.hpp"

namespace steplog::detail {

/// A state of the game, laid out as the log's game would have had it.
struct Projection {
  /// It has only hashed fields. It is framed if the state was.
  Value value;
  /// False if the log's game would have had a field in it that this one cannot give.
  bool is_whole = true;
  /// The fields with a number that does not fit the log's type. They keep the game's type.
  std::set<FieldPath> misfits;
  /// The forms of the shared objects that were moved, each with the field that it went to. The game's layout
  /// may have shown only a second pointer there.
  std::set<std::pair<const StateLayout*, const Node*>> moved_objects;
};

/// Makes projections: it skips the fields that were added, and gives the others their old names, order and
/// types.
class Projector {
 public:
  /// Call this when the map, or the shape of the state, is no longer the one that was last used.
  void forget_plans() { plans_.clear(); }

  /// The game's layout in `pair` must have been given the shape of `state`. The result lasts until the next
  /// call.
  const Projection& project(const Field& state, const FieldPair& pair, bool keeps_framing = true);

 private:
  /// How to write the members of one struct, and of the plain structs within it.
  struct Plan {
    /// A member, at some depth. Its data follows that of `after`, or else begins with that of `within`.
    struct Slot {
      const Node* node;
      const StateLayout* layout;
      std::size_t within;
      std::size_t after;
    };
    struct Member {
      const FieldPair* pair;
      std::size_t slot;
      bool is_group;
      std::vector<Member> members{};
    };

    std::vector<Slot> slots;
    std::unordered_map<const StateLayout*, std::size_t> by_layout;
    std::vector<Member> members;
  };

  /// One piece of a row's data. It is a number that is converted, or else bytes that are copied.
  struct Piece {
    const std::uint8_t* from;
    std::size_t size;
    Tag from_tag = Tag::end;
    Tag to = Tag::end;
  };

  const Plan& plan_for(const Node& node, const FieldPair& pair);
  static void add_slots(const Node& structure, const StateLayout* layout, std::size_t within, Plan& plan);
  static std::vector<Plan::Member> plan_members(const FieldPair& pair, const Plan& plan);

  void find_shared_objects(const Field& field);
  void write(const Field& field, const FieldPair& pair);
  void write_shared(const Field& field, const FieldPair& pair);
  void write_node(const Field& field, const FieldPair& pair);
  void write_attributes(const Node& node);
  void write_framing(const Node& node, std::uint8_t framing);
  void write_bytes(ByteSpan tokens, ByteSpan data);
  void write_number(const Field& field, const FieldPair& pair);
  void write_struct(const Field& field, const FieldPair& pair);
  void write_members(const FieldPair& pair, const std::vector<Plan::Member>& members, const Plan& plan,
                     std::size_t first_place);
  bool write_as_numbers(const Field& field, const FieldPair& pair);
  void write_list(const Field& field, const FieldPair& pair);
  void write_element(const Field& element, const Field& list, const FieldPair& pair);
  void write_without_ids(const Field& field, const FieldPair& pair);
  bool repeat_row(const Field& first, std::size_t others);
  void write_ranked(const Field& field, const FieldPair& pair, const FieldPair& key);

  Projection result_;
  Encoder encoder_;
  bool keeps_framing_ = true;
  std::map<std::pair<const Node*, const FieldPair*>, Plan> plans_;
  /// Where the data of each slot lies, for all the structs that are being written.
  std::vector<const std::uint8_t*> places_;
  /// While the first row of a run is written, what it is made of. The other rows are then made the same way.
  std::optional<std::vector<Piece>> pieces_;
  Buffer rows_;
  /// The state's shared objects in the game's order, their numbers by their data, and their new numbers.
  std::vector<Field> shared_objects_;
  std::map<std::pair<const Node*, const std::uint8_t*>, std::uint32_t> shared_numbers_;
  std::unordered_map<std::uint32_t, std::uint32_t> new_numbers_;
};

/// Returns the hashed fields of `state`, but for those at the general paths `left_out`. It keeps the labels.
Value without_fields(const Field& state, const std::vector<FieldPath>& left_out);

}  // namespace steplog::detail
