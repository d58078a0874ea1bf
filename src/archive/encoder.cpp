#include "steplog/detail/archive/encoder.hpp"

#include "base/text.hpp"
#include "steplog/detail/value/shape.hpp"
#include "steplog/error.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t run_head_bytes = 8;
// An older form is written again rather than searched for, which keeps encoding linear.
constexpr std::size_t forms_searched = 32;

}  // namespace

void Encoder::begin(Value& into, Fields fields) {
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
  virtual_bases.forget_since(0);
  shared_objects_.clear();
  unhashed_objects_.clear();
  deferments_.clear();
  unhashed_deferments_.clear();
  unhashed_depth_ = unhashed_members_ = 0;
  found_aliases_.reset();
  if (addresses_ != nullptr) addresses_->clear();
}

bool Encoder::finish(Value& into) {
  if (!deferments_.empty() || !unhashed_deferments_.empty()) put_last_deferments();
  shared_objects_.clear();
  unhashed_objects_.clear();
  into.shape = std::move(shape_);
  into.data = std::move(data_);
  if (aliases_ || !found_aliases_) return true;
  aliases_ = std::move(found_aliases_);
  return false;
}

void Encoder::begin_unhashed() {
  if (unhashed_depth_++ == 0) outermost_unhashed_member_ = unhashed_members_;
  if (aliases_ && unhashed_members_ == member_with_first_object_) {
    on_token(Tag::unhashed);
    on_name(added_member::aliases);
    on_rows(aliases_->data(), aliases_->size(), Length::varying);
  }
  on_token(Tag::unhashed);
}

std::optional<std::uint32_t> Encoder::meet_shared(std::shared_ptr<const void> object,
                                                  const std::type_info& type) {
  const void* address = object.get();
  if (unhashed_depth_ != 0) {
    if (const auto number = shared_objects_.find(address, type)) return number;
    if (unhashed_objects_.size() == 0) member_with_first_object_ = outermost_unhashed_member_;
    const auto number = unhashed_objects_.meet(std::move(object), type);
    return number ? std::optional(first_unhashed_object + *number) : std::nullopt;
  }
  const auto number = shared_objects_.meet(std::move(object), type);
  if (!number && shared_objects_.has_other_type_at(address, type)) on_remark(Remark::two_types, type);
  if (number || unhashed_objects_.size() == 0) return number;
  if (!found_aliases_) found_aliases_.emplace();
  if (const auto earlier = unhashed_objects_.find(address, type))
    found_aliases_->insert(found_aliases_->end(), {shared_objects_.size() - 1, *earlier});
  return std::nullopt;
}

void Encoder::put_deferments(const char* name, Deferments& deferments) {
  on_name(name);
  begin_list(Tag::list);
  deferments.drain([this](const std::function<void()>& walk) { on_element(walk); });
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
  if (!deferments_.empty()) put_deferments(added_member::last_deferments, deferments_);
  if (!unhashed_deferments_.empty())
    on_unhashed([this] { put_deferments(added_member::last_unhashed_deferments, unhashed_deferments_); });
  on_token(Tag::end);
}

void Encoder::throw_too_deep() {
  throw Error(Errc::limit,
              cat("a value nests more than ", max_nesting,
                  " levels deep; serialize a long chain of pointers as a list, or with cereal::defer"));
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

void Encoder::begin_choice(std::string_view label) {
  if (++depth_ > max_nesting) throw_too_deep();
  put_label(Tag::choice, label);
}

void Encoder::begin_list(Tag tag) {
  descend(tag);
  lists_.push_back({.size_at = data_.size(), .first_form = forms_.size()});
  data_.put(std::uint32_t{0});
}

void Encoder::end_element(std::size_t shape_before, std::size_t data_before) {
  OpenList& list = lists_.back();
  const ByteSpan shape = shape_.span().subspan(shape_before);
  const auto is_form = [&](std::size_t form) {
    return same_bytes(shape, shape_.span().subspan(forms_[form].at, forms_[form].size));
  };
  if (list.run_length != 0 && is_form(list.run_form)) {
    shape_.truncate(shape_before);
    ++list.run_length;
    return;
  }

  end_run();
  list.run_form = forms_.size() - std::min(forms_searched, forms_.size() - list.first_form);
  while (list.run_form < forms_.size() && !is_form(list.run_form)) ++list.run_form;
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
  OpenList& list = lists_.back();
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
