#include "recover/flat_state.hpp"

#include <algorithm>

#include "layout/framed_hash.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t max_numbers = std::size_t{1} << 21U;

// Calls `visit` with each number of a term, and its index in the run.
template <class Visit>
void for_each_number(const FingerprintTerm& term, const Visit& visit) {
  const std::size_t width = width_of(term.field.tag());
  for (std::size_t i = 0; i < std::max<std::size_t>(term.run_length, 1); ++i)
    visit(Field(term.field.node(), term.field.data() + i * width), i);
}

}  // namespace

FlatState::FlatState(Value framed, const StateDigest& logged)
    : paths_(logged.paths.empty() ? std::vector<std::string>{""} : logged.paths),
      value_{framed.shape, Buffer(framed.data.span())},
      tree_(std::move(framed)) {
  Fingerprinter fingerprinter(0);
  fingerprinter.follow(paths_);
  const std::span<const std::uint16_t> own = fingerprinter.take(value_);
  for (std::uint32_t slot = 0; slot < logged.fingerprints.size(); ++slot) {
    if (own[slot] != logged.fingerprints[slot])
      columns_[slot].gap = static_cast<std::uint16_t>(logged.fingerprints[slot] - own[slot]);
  }
  const bool has_no_lead = columns_.empty();
  std::vector<HashedRange> ranges;
  if (framed_hash(root(), hashed_, &ranges) == logged.hash) return;

  fingerprinter.for_each_term(root(), [&](FingerprintTerm term) {
    if (has_no_lead) term.slot = 0;
    if (!has_no_lead && !columns_.contains(term.slot)) return;
    if (is_scalar(term.field.tag())) return list_numbers(term, columns_[term.slot]);
    if (!has_no_lead) lists_.push_back(term);
  });
  auto range = ranges.begin();
  for (Number& number : numbers_) {
    const std::uint8_t* at = root().data() + number.offset;
    while (range + 1 != ranges.end() && range[1].data <= at) ++range;
    number.hashed_offset = range->hashed_offset + static_cast<std::size_t>(at - range->data);
  }
}

void FlatState::list_numbers(const FingerprintTerm& term, Column& column) {
  if (numbers_.size() + term.run_length >= max_numbers)
    throw Error(Errc::limit, cat("the fields that differ hold more than ", max_numbers, " numbers"));
  const auto offset_of = [this](const Field& field) {
    return static_cast<std::size_t>(field.data() - root().data());
  };
  for_each_number(term, [&](const Field& field, std::size_t /*index*/) {
    column.numbers.push_back(static_cast<std::uint32_t>(numbers_.size()));
    numbers_.push_back({field.hashed_bits(), field.tag(), term.slot, term.key, term.position,
                        offset_of(field), 0, offset_of(term.field), term.run_length * width_of(field.tag())});
    nodes_.push_back(&field.node());
  });
}

// A number is known from step to step by its key, and by its index in a run.
void FlatState::find_numbers_in(const Tree& other,
                                const std::function<void(std::uint32_t number, const Field&)>& found) const {
  const auto id_of = [](std::uint32_t key, std::size_t index) { return std::uint64_t{index} << 32U | key; };
  if (places_.empty()) {
    for (std::uint32_t i = 0; i < numbers_.size(); ++i) {
      const Number& number = numbers_[i];
      places_[id_of(number.key, (number.offset - number.run_offset) / width_of(number.tag))] = i;
    }
  }
  Fingerprinter fingerprinter(0);
  fingerprinter.follow(paths_);
  fingerprinter.for_each_term(other.root(), [&](const FingerprintTerm& term) {
    if (!is_scalar(term.field.tag()) || !places_.contains(id_of(term.key, 0))) return;
    for_each_number(term, [&](const Field& field, std::size_t index) {
      const auto place = places_.find(id_of(term.key, index));
      if (place != places_.end() && numbers_[place->second].tag == field.tag()) found(place->second, field);
    });
  });
}

Edits FlatState::values_in(const Value& other) const {
  Edits values;
  find_numbers_in(Tree(other), [&](std::uint32_t number, const Field& field) {
    values.push_back({number, field.hashed_bits()});
  });
  return values;
}

Value FlatState::put_into(const Value& other, const Edits& values) const {
  const Tree tree(other);
  Value changed{other.shape, Buffer(other.data.span())};
  std::map<std::uint32_t, std::uint64_t> by_number;
  for (const Edit& value : values) by_number[value.number] = value.bits;
  find_numbers_in(tree, [&](std::uint32_t number, const Field& field) {
    if (by_number.contains(number))
      std::memcpy(changed.data.data() + (field.data() - tree.root().data()), &by_number[number],
                  width_of(field.tag()));
  });
  return changed;
}

void FlatState::take_history(std::span<const Value> states) {
  constexpr std::size_t max_values = std::size_t{1} << 23U;
  if (numbers_.size() * states.size() > max_values) return;
  histories_.assign(numbers_.size(), {});
  for (const Value& state : states) {
    for (const Edit& value : values_in(state)) {
      std::vector<std::uint64_t>& history = histories_[value.number];
      if (history.empty() || history.back() != value.bits) history.push_back(value.bits);
    }
  }
  for (std::size_t i = 0; i < numbers_.size(); ++i) numbers_[i].history = &histories_[i];
}

void FlatState::write(Buffer& bytes, std::size_t Number::*offset, std::span<const Edit> edits,
                      bool undo) const {
  for (const Edit& edit : edits) {
    const Number& number = numbers_[edit.number];
    std::memcpy(bytes.data() + number.*offset, undo ? &number.bits : &edit.bits, width_of(number.tag));
  }
}

std::uint16_t FlatState::change_of(std::uint32_t slot, std::span<const Edit> edits) {
  std::uint32_t change = 0;
  while (!edits.empty()) {
    const Number& number = numbers_[edits[0].number];
    std::size_t count = 1;
    while (number.run_bytes != 0 && count < edits.size() &&
           numbers_[edits[count].number].run_offset == number.run_offset)
      ++count;
    if (number.slot == slot && number.run_bytes == 0) change += change_of(number, edits[0].bits);
    if (number.slot == slot && number.run_bytes != 0) {
      const ByteSpan run = value_.data.span().subspan(number.run_offset, number.run_bytes);
      write(value_.data, &Number::offset, edits.first(count), false);
      change += run_term(run, number.key);
      write(value_.data, &Number::offset, edits.first(count), true);
      change -= run_term(run, number.key);
    }
    edits = edits.subspan(count);
  }
  return static_cast<std::uint16_t>(change);
}

std::uint64_t FlatState::hash_with(std::span<const Edit> edits) {
  write(hashed_, &Number::hashed_offset, edits, false);
  const std::uint64_t hash = xxh3(hashed_.data(), hashed_.size());
  write(hashed_, &Number::hashed_offset, edits, true);
  return hash;
}

Value FlatState::with(std::span<const Edit> edits) const {
  Value edited{value_.shape, Buffer(value_.data.span())};
  write(edited.data, &Number::offset, edits, false);
  return edited;
}

Field FlatState::field_of(const Number& number) const {
  return {*nodes_[static_cast<std::size_t>(&number - numbers_.data())], root().data() + number.offset};
}

}  // namespace steplog::detail
