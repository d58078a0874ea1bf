#include "steplog/detail/archive/encoder.hpp"

#include "base/text.hpp"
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
  shared_objects.clear();
}

void Encoder::finish(Value& into) {
  shared_objects.clear();
  into.shape = std::move(shape_);
  into.data = std::move(data_);
}

void Encoder::throw_too_deep() {
  throw Error(Errc::limit, cat("a value nests more than ", max_nesting,
                               " levels deep; serialize a long chain of pointers as a list"));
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
