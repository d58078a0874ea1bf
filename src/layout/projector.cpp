#include "layout/projector.hpp"

#include <algorithm>

#include "layout/convert.hpp"
#include "layout/framed_hash.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t no_slot = ~std::size_t{0};
constexpr auto counted_framing = static_cast<std::uint8_t>(Framing::counted);

const FieldPair& unchanged_pair() {
  static const FieldPair pair;
  return pair;
}

const FieldPair& only(const std::vector<FieldPair>& pairs) {
  return pairs.empty() ? unchanged_pair() : pairs[0];
}

// Such a struct adds nothing to the hash, so a field can move into it or out of it.
bool is_plain_struct(const Node& node) {
  return node.tag == Tag::structure && !node.is_framed() && node.mark == Mark::none;
}

bool holds_shared(const Node& node) {
  return node.has(Framing::shared) ||
         (node.holds_framing && std::any_of(node.children.begin(), node.children.end(), holds_shared));
}

// The labels of a state stand before its root, or before each of its stages.
bool has_labels(const Node& root) {
  return root.labels != nullptr || std::any_of(root.children.begin(), root.children.end(),
                                               [](const Node& child) { return child.labels != nullptr; });
}

ByteSpan token_of(const Tag& tag) { return bytes_at(&tag, sizeof tag); }

}  // namespace

const Projection& Projector::project(const Field& state, const FieldPair& pair, bool keeps_framing) {
  keeps_framing_ = keeps_framing;
  result_.is_whole = true;
  result_.misfits.clear();
  result_.moved_objects.clear();
  places_.clear();
  pieces_.reset();
  shared_objects_.clear();
  shared_numbers_.clear();
  new_numbers_.clear();
  if (holds_shared(state.node())) find_shared_objects(state);
  encoder_.build(result_.value, [&] {
    Buffer labels;
    if (has_labels(state.node())) put_labels_of(state, labels);
    encoder_.on_encoded(labels, {});
    write(state, pair);
  });
  return result_;
}

void Projector::add_slots(const Node& structure, const StateLayout* layout, std::size_t within, Plan& plan) {
  std::vector<const StateLayout*> layouts(structure.children.size());
  for_each_hashed_member(structure, [&](const std::string& name, std::size_t index) {
    if (layout != nullptr) layouts[index] = layout->member(name);
  });
  std::size_t after = no_slot;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    const Node& child = structure.children[i];
    plan.slots.push_back({&child, layouts[i], within, std::exchange(after, plan.slots.size())});
    if (is_plain_struct(child) && layouts[i] != nullptr) add_slots(child, layouts[i], after, plan);
  }
  for (std::size_t i = 0; within == no_slot && i < plan.slots.size(); ++i)
    plan.by_layout[plan.slots[i].layout] = i;
}

// A member that this form of the struct lacks is passed over, as it is by the game.
std::vector<Projector::Plan::Member> Projector::plan_members(const FieldPair& pair, const Plan& plan) {
  std::vector<Plan::Member> members;
  for (const FieldPair& member : pair.members) {
    const auto found = member.game != nullptr ? plan.by_layout.find(member.game) : plan.by_layout.end();
    if (member.is_left_out || (member.game != nullptr && found == plan.by_layout.end())) continue;
    const std::size_t slot = member.game != nullptr ? found->second : no_slot;
    const bool is_group =
        slot == no_slot || (!member.is_unchanged && is_plain_struct(*plan.slots[slot].node));
    members.push_back(
        {&member, slot, is_group, is_group ? plan_members(member, plan) : std::vector<Plan::Member>()});
  }
  if (!pair.is_reordered)
    std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.slot < b.slot; });
  return members;
}

const Projector::Plan& Projector::plan_for(const Node& node, const FieldPair& pair) {
  const auto [found, is_new] = plans_.try_emplace({&node, &pair});
  if (is_new) {
    add_slots(node, pair.game, no_slot, found->second);
    found->second.members = plan_members(pair, found->second);
  }
  return found->second;
}

void Projector::find_shared_objects(const Field& field) {
  if (field.node().has(Framing::shared)) {
    shared_numbers_[{&field.node(), field.data()}] = static_cast<std::uint32_t>(shared_objects_.size());
    shared_objects_.push_back(field);
  }
  if (!field.node().holds_framing) return;
  for (const Field& child : field.children()) find_shared_objects(child);
}

void Projector::write(const Field& field, const FieldPair& pair) {
  if (pair.is_left_out) {
    result_.is_whole = false;
    pieces_.reset();
    return encoder_.on_null();
  }
  const bool is_shared = field.node().has(Framing::shared) || field.tag() == Tag::same_as;
  is_shared && !shared_objects_.empty() ? write_shared(field, pair) : write_node(field, pair);
}

// An object is written where the log's order first meets it, and is numbered in that order.
void Projector::write_shared(const Field& field, const FieldPair& pair) {
  pieces_.reset();
  const auto number = field.tag() == Tag::same_as ? static_cast<std::uint32_t>(field.bits())
                                                  : shared_numbers_.at({&field.node(), field.data()});
  const auto [known, is_new] =
      new_numbers_.try_emplace(number, static_cast<std::uint32_t>(new_numbers_.size()));
  if (!is_new) return encoder_.on_same_as(known->second);
  if (number >= shared_objects_.size()) throw Error(Errc::damaged, "a saved pointer leads to no object");
  const Field object = shared_objects_[number];
  if (field.tag() == Tag::same_as && pair.game != nullptr)
    result_.moved_objects.emplace(pair.game, &object.node());
  write_node(object, pair);
}

void Projector::write_attributes(const Node& node) {
  if (node.enumeration) encoder_.on_token(Tag::enumeration);
  if (node.minimal_version != 0) encoder_.on_mark(Mark{node.minimal_version});
  write_framing(node, node.framing);
}

void Projector::write_framing(const Node& node, std::uint8_t framing) {
  if (!keeps_framing_) return;
  for (const std::uint8_t byte : bytes_of(node.hashed_bytes)) encoder_.on_mark(Mark{hashed_byte_mark + byte});
  if (framing != 0) encoder_.on_mark(Mark{framing_mark + framing});
}

void Projector::write_bytes(ByteSpan tokens, ByteSpan data) {
  encoder_.on_encoded(tokens, data);
  if (!pieces_) return;
  Piece* last = pieces_->empty() ? nullptr : &pieces_->back();
  if (last != nullptr && last->to == Tag::end && last->from + last->size == data.data()) {
    last->size += data.size();
  } else {
    pieces_->push_back({data.data(), data.size()});
  }
}

void Projector::write_node(const Field& field, const FieldPair& pair) {
  const Node& node = field.node();
  if (node.mark == Mark::keyed && pair.log_tag == Tag::list) return write_without_ids(field, pair);
  if (is_sequence(node.tag) && write_as_numbers(field, pair)) return;
  write_attributes(node);
  const bool needs_a_look =
      node.holds_unhashed || (node.holds_framing && (!keeps_framing_ || !shared_objects_.empty()));
  if (is_scalar(node.tag) && is_scalar(pair.log_tag)) return write_number(field, pair);
  if ((pair.is_unchanged && !needs_a_look) || node.children.empty() || node.tag == Tag::array) {
    result_.is_whole = result_.is_whole && (node.tag != Tag::structure || !pair.lacks_members);
    return write_bytes(node.tokens, field.bytes());
  }
  if (node.tag == Tag::structure) return write_struct(field, pair);
  if (node.tag != Tag::choice) return write_list(field, pair);
  const auto is_its_case = [&node](const FieldPair& held) { return held.name == node.label; };
  const auto held = std::find_if(pair.cases.begin(), pair.cases.end(), is_its_case);
  const Nothing choice = encoder_.begin_choice(node.label);
  write(field.first(), held != pair.cases.end() ? *held : unchanged_pair());
  encoder_.end_choice(choice);
}

void Projector::write_number(const Field& field, const FieldPair& pair) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> number{};
  if (!convert_number(field.data(), field.tag(), number.data(), pair.log_tag)) {
    result_.misfits.insert(pair.log->path);
    pieces_.reset();
    return write_bytes(field.node().tokens, field.bytes());
  }
  encoder_.on_encoded(token_of(pair.log_tag), {number.data(), width_of(pair.log_tag)});
  if (pieces_) pieces_->push_back({field.data(), width_of(pair.log_tag), field.tag(), pair.log_tag});
}

void Projector::write_struct(const Field& field, const FieldPair& pair) {
  if (pair.is_unchanged) {
    const std::vector<Node>& nodes = field.node().children;
    const auto is_unhashed = [](const Node& child) { return child.unhashed; };
    if (std::all_of(nodes.begin(), nodes.end(), is_unhashed)) pieces_.reset();
    Children child = field.children();
    return encoder_.on_structure([&] {
      for_each_hashed_member(field.node(), [&](const std::string& name, std::size_t index) {
        while (&(*child).node() != &nodes[index]) ++child;
        encoder_.on_name(name.c_str());
        write(*child, pair);
      });
    });
  }
  const Plan& plan = plan_for(field.node(), pair);
  const std::size_t first = places_.size();
  for (const Plan::Slot& slot : plan.slots) {
    places_.push_back(slot.after != no_slot
                          ? Field(*plan.slots[slot.after].node, places_[first + slot.after]).end()
                      : slot.within != no_slot ? places_[first + slot.within]
                                               : field.data());
  }
  write_members(pair, plan.members, plan, first);
  places_.resize(first);
}

void Projector::write_members(const FieldPair& pair, const std::vector<Plan::Member>& members,
                              const Plan& plan, std::size_t first_place) {
  result_.is_whole = result_.is_whole && !pair.lacks_members;
  if (members.empty()) pieces_.reset();  // An empty struct has a byte of data that comes from nowhere.
  encoder_.on_structure([&] {
    for (const Plan::Member& member : members) {
      encoder_.on_name(member.pair->name.c_str());
      member.is_group
          ? write_members(*member.pair, member.members, plan, first_place)
          : write({*plan.slots[member.slot].node, places_[first_place + member.slot]}, *member.pair);
    }
  });
}

// For an array whose numbers had another type, and for an array that was a list or a list that was an array.
bool Projector::write_as_numbers(const Field& field, const FieldPair& pair) {
  const FieldPair& element = only(pair.elements);
  const bool changes_kind = is_sequence(pair.log_tag);
  const std::vector<Node>& forms = field.node().children;
  if ((!changes_kind && (field.tag() != Tag::array || element.log_tag == Tag::end)) || forms.size() != 1 ||
      !is_scalar(forms[0].tag))
    return false;
  const Tag to = is_scalar(element.log_tag) ? element.log_tag : forms[0].tag;
  rows_.clear();
  for (const Field& number : field.children()) {
    if (!convert_number(number.data(), number.tag(), rows_.extend(width_of(to)), to)) {
      result_.misfits.insert(element.log->path);
      return false;
    }
    if (pieces_) pieces_->push_back({number.data(), width_of(to), number.tag(), to});
  }
  const bool was_array = (changes_kind ? pair.log_tag : field.tag()) == Tag::array;
  write_framing(field.node(), was_array ? 0 : counted_framing);
  if (was_array) {
    encoder_.on_number_array(to, rows_.data(), field.size());
    return true;
  }
  pieces_.reset();
  encoder_.on_number_list(to, rows_.data(), field.size());
  return true;
}

void Projector::write_element(const Field& element, const Field& list, const FieldPair& pair) {
  encoder_.on_element([&] {
    if (list.tag() != Tag::map) return write(element, only(pair.elements));
    const Encoder::Structure entry = encoder_.begin_map_key();
    write(element.first(), only(pair.keys));
    encoder_.begin_map_value(entry);
    write(element.second(), only(pair.elements));
    encoder_.end_map_entry(entry);
  });
}

void Projector::write_list(const Field& field, const FieldPair& pair) {
  encoder_.begin_list(field.tag());
  const FieldPair& key = only(field.tag() == Tag::map ? pair.keys : pair.elements);
  if (field.node().has(Framing::ranked) && !key.is_unchanged && !is_scalar(key.log_tag) &&
      shared_objects_.empty()) {
    write_ranked(field, pair, key);
  } else {
    for_each_run(field, [&](const Field& first, std::size_t count) {
      if (count > 1 && first.node().fixed_size != 0) pieces_.emplace();
      write_element(first, field, pair);
      if (pieces_ && repeat_row(first, count - 1)) return first.data() + count * first.node().fixed_size;
      Field element = first;
      for (std::size_t i = 1; i < count; ++i)
        write_element(element = {first.node(), element.end()}, field, pair);
      return element.end();
    });
  }
  encoder_.end_list();
}

// For a keyed collection that was a plain list.
void Projector::write_without_ids(const Field& field, const FieldPair& pair) {
  pieces_.reset();
  std::map<std::uint64_t, Field> in_order;
  for (const Field& entry : field.children()) in_order.emplace(entry.first().second().bits(), entry.second());
  write_framing(field.node(), counted_framing);
  encoder_.begin_list(Tag::list);
  for (const auto& entity : in_order) encoder_.on_element([&] { write(entity.second, only(pair.elements)); });
  encoder_.end_list();
}

// The elements go by the hashes of their keys, so keys of another layout had another order.
void Projector::write_ranked(const Field& field, const FieldPair& pair, const FieldPair& key) {
  std::vector<std::pair<std::uint64_t, Field>> ranked;
  Projector keys;
  ShapeCache shapes;
  for (const Field& element : field.children()) {
    const Value& old_key = keys.project(field.tag() == Tag::map ? element.first() : element, key).value;
    ranked.emplace_back(framed_hash(shapes.open(old_key), rows_), element);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [rank, element] : ranked) write_element(element, field, pair);
}

// Returns false, and writes nothing, if a number in one of the other rows does not fit.
bool Projector::repeat_row(const Field& first, std::size_t others) {
  const std::vector<Piece> pieces = *std::exchange(pieces_, std::nullopt);
  const auto stride = static_cast<std::size_t>(first.node().fixed_size);
  std::size_t row_bytes = 0;
  for (const Piece& piece : pieces) row_bytes += piece.size;
  rows_.clear();
  std::uint8_t* to = rows_.extend(others * row_bytes);
  for (std::size_t offset = stride; offset <= others * stride; offset += stride) {
    for (const Piece& piece : pieces) {
      if (piece.to == Tag::end) {
        std::memcpy(to, piece.from + offset, piece.size);
      } else if (!convert_number(piece.from + offset, piece.from_tag, to, piece.to)) {
        return false;
      }
      to += piece.size;
    }
  }
  std::memcpy(encoder_.repeat_element(others, row_bytes), rows_.data(), rows_.size());
  return true;
}

Value without_fields(const Field& state, const std::vector<FieldPath>& left_out) {
  StateLayout layout;
  layout.merge(state.node(), 0);
  Declarations declared;
  for (const FieldPath& path : left_out) declared.removed.push_back(path.text());
  return Projector().project(state, FieldMap(layout, layout, declared, {}).root, false).value;
}

}  // namespace steplog::detail
