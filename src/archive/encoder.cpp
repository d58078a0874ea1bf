#include "steplog/detail/archive/encoder.hpp"

#include "base/text.hpp"
#include "steplog/detail/value/shape.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t run_head_bytes = 8;
// The forms of a list after these are found by their hash.
constexpr std::size_t forms_searched = 4;

}  // namespace

void Encoder::begin(Value& into, Fields fields, const Root& root) {
  shape_ = std::move(into.shape);
  data_ = std::move(into.data);
  shape_.clear();
  data_.clear();
  fields_ = fields;
  // The last use may have ended in an exception.
  items_open_ = false;
  depth_ = 0;
  lists_.clear();
  forms_.clear();
  if (!later_forms_.empty()) later_forms_.clear();
  takes_labels_ = may_take_labels_ && root.locate != nullptr;
  labels_.clear();
  labelled_enums_.clear();
  target_types_.clear();
  labels_by_names_.clear();
  memory_.begin(root, takes_labels_);
  unhashed_objects_.clear();
  unhashed_deferments_.clear();
  unhashed_depth_ = unhashed_members_ = 0;
  found_aliases_.reset();
  if (addresses_ != nullptr) addresses_->clear();
}

bool Encoder::finish(Value& into) {
  if (!memory_.deferments.empty() || !unhashed_deferments_.empty()) put_last_deferments();
  memory_.shared_objects.clear();
  unhashed_objects_.clear();
  if (!labels_.empty()) {
    std::swap(shape_, labels_);
    put_named_token(Tag::name, "");
    shape_.append(labels_);
  }
  into.shape = std::move(shape_);
  into.data = std::move(data_);
  if (aliases_ || !found_aliases_) return true;
  aliases_ = std::move(found_aliases_);
  return false;
}

const EnumLabels& Encoder::labels_of(std::span<const char* const> names) {
  // A list on the stack may have the address of another one, but it will hardly have the same first name too.
  const auto [known, is_new] =
      labels_by_names_.try_emplace({names.data(), names.size() + reinterpret_cast<std::uintptr_t>(names[0])});
  if (is_new) {
    std::map<std::uint64_t, std::string_view> by_value;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] != nullptr) by_value[i] = names[i];
    }
    known->second = make_enum_labels(by_value);
  }
  return known->second;
}

void Encoder::on_labels(const EnumLabels& labels) {
  if (!takes_labels_ || labels.mark == Mark::none) return;
  on_mark(labels.mark);
  if (std::find(labelled_enums_.begin(), labelled_enums_.end(), labels.mark) != labelled_enums_.end()) return;
  labelled_enums_.push_back(labels.mark);
  labels_.append(labels.tokens);
}

void Encoder::on_reference(const void* pointer, TargetKey type) {
  const void* target = load_bytes<const void*>(pointer);
  const std::uint64_t identity =
      target == nullptr ? null_identity : memory_.targets.identity_of(target, type);
  const auto number = static_cast<std::uint32_t>(std::find(target_types_.begin(), target_types_.end(), type) -
                                                 target_types_.begin());
  if (number == target_types_.size()) target_types_.push_back(type);
  const Mark mark{static_cast<std::uint32_t>(Mark::reference) + number % reference_marks};
  if (identity == outside_identity) {
    remarks.add_outside_pointer();
  } else if (identity != null_identity && takes_labels_) {
    const std::string path = memory_.targets.path_of_last();
    if (!path.empty()) put_label(labels_, mark, identity, path);
  }
  on_mark(mark);
  on_number(identity);
  correct_address(pointer);
}

// The name must come after the value's labels, which are names too.
void Encoder::on_encoded_member(const char* name, const Value& value) {
  ByteReader tokens(value.shape);
  while (tokens.rest().front() == static_cast<std::uint8_t>(Tag::name)) {
    tokens.take(1);
    tokens.take(tokens.get<std::uint16_t>());
  }
  shape_.append(value.shape.span().first(value.shape.size() - tokens.rest().size()));
  on_name(name);
  shape_.append(tokens.rest());
  data_.append(value.data);
}

bool Encoder::begin_unhashed() {
  if (items_open_) close_items();
  ++unhashed_members_;
  if (fields_ == Fields::hashed) return false;
  if (unhashed_depth_++ == 0) outermost_unhashed_member_ = unhashed_members_;
  if (aliases_ && unhashed_members_ == member_with_first_object_) {
    on_token(Tag::unhashed);
    on_name(added_member::aliases);
    on_rows(aliases_->data(), aliases_->size());
  }
  on_token(Tag::unhashed);
  return true;
}

std::optional<std::uint32_t> Encoder::meet_shared(std::shared_ptr<const void> object,
                                                  const std::type_info& type) {
  const void* address = object.get();
  if (unhashed_depth_ != 0) {
    if (const auto number = memory_.shared_objects.find(address, type)) return number;
    if (unhashed_objects_.size() == 0) member_with_first_object_ = outermost_unhashed_member_;
    const auto number = unhashed_objects_.meet(std::move(object), type);
    return number ? std::optional(first_unhashed_object + *number) : std::nullopt;
  }
  const auto number = memory_.shared_objects.meet(std::move(object), type);
  if (!number && memory_.shared_objects.has_other_type_at(address, type)) on_remark(Remark::two_types, type);
  if (number || unhashed_objects_.size() == 0) return number;
  if (!found_aliases_) found_aliases_.emplace();
  if (const auto earlier = unhashed_objects_.find(address, type))
    found_aliases_->insert(found_aliases_->end(), {memory_.shared_objects.size() - 1, *earlier});
  return std::nullopt;
}

void Encoder::put_deferments(const char* name, Deferments& deferments) {
  on_name(name);
  begin_list(Tag::list);
  deferments.drain([this](const Deferments::Walk& walk) { on_element([&] { walk(this); }); });
  end_list();
}

void Encoder::serializeDeferments() {
  put_deferments(added_member::deferments, deferments());
  if (unhashed_deferments_.empty()) return;
  on_unhashed([this] { put_deferments(added_member::unhashed_deferments, unhashed_deferments_); });
}

// With Cereal's own archives, it is the caller who walks what is still put off at the end. Here it becomes
// the last members of the root.
void Encoder::put_last_deferments() {
  const bool is_structure = shape_.span()[0] == static_cast<std::uint8_t>(Tag::structure);
  if (is_structure && !Shape(shape_).root().children.empty()) {
    shape_.truncate(shape_.size() - 1);
  } else {
    const Buffer root = std::exchange(shape_, {});
    on_token(Tag::structure);
    on_name(added_member::whole_value);
    shape_.append(root);
  }
  ++depth_;
  if (!memory_.deferments.empty()) put_deferments(added_member::last_deferments, memory_.deferments);
  if (!unhashed_deferments_.empty())
    on_unhashed([this] { put_deferments(added_member::last_unhashed_deferments, unhashed_deferments_); });
  on_token(Tag::end);
}

void Encoder::end_structure(const Structure& structure) {
  if (items_open_) close_items();
  items_open_ = structure.outer_items_open;
  // Every node has a byte of data, so that a small file cannot describe an endless tree.
  if (data_.size() == structure.data_before) data_.put(std::uint8_t{0});
  on_token(Tag::end);
  --depth_;
}

Encoder::Structure Encoder::begin_map_key() {
  const Structure entry = begin_structure();
  on_name("key");
  return entry;
}

void Encoder::begin_map_value(const Structure& /*entry*/) { on_name("value"); }

void Encoder::on_number_array(Tag tag, const void* numbers, std::size_t count) {
  on_token(Tag::array);
  shape_.put(static_cast<std::uint32_t>(count));
  on_token(tag);
  const ByteSpan bytes = bytes_at(numbers, count * width_of(tag));
  data_.append(bytes);
  for (std::size_t i = 0; addresses_ != nullptr && i < count; ++i) note_address(&bytes[i * width_of(tag)]);
}

void Encoder::on_number_list(Tag tag, const void* numbers, std::size_t count) {
  begin_list(Tag::list);
  if (count != 0) {
    const ByteSpan first = bytes_at(numbers, width_of(tag));
    on_element([&] {
      on_token(tag);
      data_.append(first);
    });
    if (addresses_ != nullptr) note_address(numbers);
    repeat_number(first.data() + first.size(), count - 1, first.size());
  }
  end_list();
}

void Encoder::repeat_number(const void* numbers, std::size_t count, std::size_t width) {
  const ByteSpan bytes = bytes_at(numbers, count * width);
  if (count != 0) std::memcpy(repeat_element(count, width), numbers, bytes.size());
  for (std::size_t i = 0; addresses_ != nullptr && i < count; ++i) note_address(&bytes[i * width]);
}

std::uint8_t* Encoder::repeat_element(std::size_t count, std::size_t bytes_each) {
  lists_.back().run_length += static_cast<std::uint32_t>(count);
  return data_.extend(count * bytes_each);
}

void Encoder::on_size_tag(std::uint64_t size) {
  on_name("size");
  on_number(size);
  on_name("items");
  begin_list(Tag::list);
  items_open_ = true;
}

void Encoder::note_address(const void* number) { addresses_->push_back(number); }

void Encoder::close_items() {
  items_open_ = false;
  end_list();
}

Nothing Encoder::begin_choice(std::string_view label) {
  if (++depth_ > max_nesting) throw_nests_too_deeply();
  put_named_token(Tag::choice, label);
  return {};
}

Nothing Encoder::begin_alternative(std::uint32_t index, std::string_view label) {
  for (const std::uint8_t byte : bytes_at(&index, sizeof index)) on_hashed_byte(byte);
  return label.empty() ? begin_choice(std::to_string(index)) : begin_choice(label);
}

Encoder::List Encoder::begin_list(Tag tag) {
  descend(tag);
  lists_.push_back({.size_at = data_.size(), .first_form = forms_.size(), .serial = ++lists_begun_});
  data_.put(std::uint32_t{0});
  return {};
}

bool Encoder::is_form(std::size_t form, ByteSpan shape) const {
  return same_bytes(shape, shape_.span().subspan(forms_[form].at, forms_[form].size));
}

// Returns the number that the form has, or will have if it is new.
std::size_t Encoder::find_form(ByteSpan shape) {
  const ListInProgress& list = lists_.back();
  const std::size_t end = std::min(forms_.size(), list.first_form + forms_searched);
  for (std::size_t form = list.first_form; form < end; ++form) {
    if (is_form(form, shape)) return form;
  }
  if (end != list.first_form + forms_searched) return forms_.size();
  const std::size_t form =
      later_forms_.try_emplace(xxh3(shape.data(), shape.size()) + list.serial, forms_.size()).first->second;
  return form >= end && form < forms_.size() && is_form(form, shape) ? form : forms_.size();
}

void Encoder::end_element(const List& element) {
  const auto [shape_before, data_before] = element;
  ListInProgress& list = lists_.back();
  const ByteSpan shape = shape_.span().subspan(shape_before);
  if (list.run_length != 0 && is_form(list.run_form, shape)) {
    shape_.truncate(shape_before);
    ++list.run_length;
    return;
  }

  end_run();
  list.run_form = find_form(shape);
  if (list.run_form == forms_.size()) {
    forms_.push_back({shape_before, shape.size()});
  } else {
    shape_.truncate(shape_before);
  }

  // Only now is it known that the element starts a run, so it moves up to make room for the run's head.
  const std::size_t element_bytes = data_.size() - data_before;
  data_.extend(run_head_bytes);
  std::memmove(data_.data() + data_before + run_head_bytes, data_.data() + data_before, element_bytes);
  list.run_at = data_before;
  list.run_length = 1;
}

void Encoder::end_run() {
  ListInProgress& list = lists_.back();
  if (list.run_length == 0) return;
  store_bytes(data_.data() + list.run_at, list.run_length);
  store_bytes(data_.data() + list.run_at + 4, static_cast<std::uint32_t>(list.run_form - list.first_form));
  list.size += list.run_length;
}

void Encoder::end_list() {
  end_run();
  store_bytes(data_.data() + lists_.back().size_at, lists_.back().size);
  forms_.resize(lists_.back().first_form);
  lists_.pop_back();
  on_token(Tag::end);
  --depth_;
}

}  // namespace steplog::detail
