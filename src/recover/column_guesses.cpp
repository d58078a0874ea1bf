#include "recover/column_guesses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "recover/recurrences.hpp"

namespace steplog::detail {
namespace {

constexpr std::size_t max_guesses = std::size_t{1} << 20U;

constexpr std::uint32_t unmix32(std::uint32_t x) {
  x ^= x >> 16U;
  x *= static_cast<std::uint32_t>(inverse_of(0x846ca68bU));
  x ^= (x >> 15U) ^ (x >> 30U);
  x *= static_cast<std::uint32_t>(inverse_of(0x7feb352dU));
  return x ^ (x >> 16U);
}
static_assert(unmix32(mix32(0x12345678)) == 0x12345678);

std::uint64_t all_bits(Tag tag) { return ~std::uint64_t{0} >> (64 - 8 * width_of(tag)); }
std::uint64_t sign_bit(Tag tag) { return all_bits(tag) / 2 + 1; }

// For a float, `distance` is in units of its last place.
std::optional<std::uint64_t> moved(const FlatState::Number& number, std::int64_t distance) {
  if (static_cast<std::uint64_t>(std::abs(distance)) > sign_bit(number.tag)) return std::nullopt;
  return (number.bits + static_cast<std::uint64_t>(distance)) & all_bits(number.tag);
}

bool is_valid(Tag tag, std::uint64_t bits) {
  if (tag == Tag::f32) return fold_nan(static_cast<std::uint32_t>(bits)) == bits;
  return tag == Tag::f64 ? fold_nan(bits) == bits : tag != Tag::boolean || bits <= 1;
}

// It rises with the size of the number, whatever the sign.
std::uint64_t magnitude_of(Tag tag, std::uint64_t bits) {
  if (is_float(tag)) return bits & ~sign_bit(tag);
  return is_signed_integer(tag) && (bits & sign_bit(tag)) != 0 ? (0 - bits) & all_bits(tag) : bits;
}

}  // namespace

// Each small change of each number, and for those in no run, an index by what it adds to the fingerprint.
struct ColumnGuesses::Nudges {
  Edits all;
  std::vector<std::pair<std::uint16_t, std::uint32_t>> by_change;
};

ColumnGuesses::ColumnGuesses(FlatState& state, std::uint32_t slot, std::vector<Edits> first,
                             Deadline& deadline)
    : state_(state),
      slot_(slot),
      column_(state.columns().at(slot)),
      deadline_(deadline),
      guesses_(std::move(first)) {
  passes_ = {one_nearby(1, 2), one_as_at_other_steps(), one_nearby(3, 64), one_as_another(), all_alike(),
             one_counted()};
  if (!column_.gap) return;
  // Whichever has the fewer tries gives the fewer guesses that fit by chance.
  constexpr std::size_t many_numbers = 1000;
  passes_.insert(passes_.end(), {several_nearby(2, 2), one_nearby(65, 4096)});
  if (column_.numbers.size() > many_numbers) std::swap(passes_.end()[-1], passes_.end()[-2]);
  passes_.insert(passes_.end(), {several_nearby(2, 16), several_nearby(3, 2), any_value(true),
                                 several_nearby(2, 128), several_nearby(4, 1), any_value(false)});
}

void ColumnGuesses::find(std::size_t count) {
  while (guesses_.size() < count && !passes_.empty()) {
    if (guesses_.size() >= max_guesses) return passes_.clear();
    if (passes_[0](part_++)) continue;
    passes_.pop_front();
    part_ = 0;
  }
}

void ColumnGuesses::consider(std::span<const Edit> edits) {
  constexpr std::uint64_t few_tries = 512;
  ++tries_;
  deadline_.spend(edits.size() + state_.numbers()[edits[0].number].run_bytes);
  if (column_.gap && state_.change_of(slot_, edits) != *column_.gap) return;
  if (guesses_.empty()) is_first_likely_ = column_.gap && tries_ <= few_tries;
  guesses_.emplace_back(edits.begin(), edits.end());
}

void ColumnGuesses::consider(std::uint32_t index, std::optional<std::uint64_t> bits) {
  const Number& number = state_.numbers()[index];
  if (!bits || *bits == number.bits || !is_valid(number.tag, *bits)) return;
  if (column_.gap && number.run_bytes == 0 && FlatState::change_of(number, *bits) != *column_.gap) {
    ++tries_;
    return deadline_.spend(0);
  }
  const Edit edit{index, *bits};
  consider({&edit, 1});
}

ColumnGuesses::Pass ColumnGuesses::one_nearby(std::int64_t from, std::int64_t to) {
  return [=, this](std::size_t part) {
    const std::int64_t distance = from + static_cast<std::int64_t>(part);
    if (distance > to) return false;
    for (const std::uint32_t index : column_.numbers) {
      const Number& number = state_.numbers()[index];
      consider(index, moved(number, distance));
      consider(index, moved(number, -distance));
    }
    return true;
  };
}

// A script may count in doubles, as LuaJIT always does.
ColumnGuesses::Pass ColumnGuesses::one_counted() {
  return [this](std::size_t part) {
    constexpr std::size_t reach = 256;
    const auto distance = static_cast<double>(part + 1);
    bool has_count = false;
    for (const std::uint32_t index : column_.numbers) {
      const auto count = std::bit_cast<double>(state_.numbers()[index].bits);
      if (state_.numbers()[index].tag != Tag::f64 || count != std::floor(count)) continue;
      has_count = true;
      consider(index, std::bit_cast<std::uint64_t>(count + distance));
      consider(index, std::bit_cast<std::uint64_t>(count - distance));
    }
    return has_count && part + 1 < reach;
  };
}

// A change that only one side made leaves the other with an old value, or with one that was cleared.
ColumnGuesses::Pass ColumnGuesses::one_as_at_other_steps() {
  return [this](std::size_t part) {
    if (part >= column_.numbers.size()) return false;
    const std::uint32_t index = column_.numbers[part];
    const Number& number = state_.numbers()[index];
    consider(index, 0);
    if (is_float(number.tag)) consider(index, number.bits ^ sign_bit(number.tag));
    if (is_signed_integer(number.tag)) consider(index, (0 - number.bits) & all_bits(number.tag));
    if (number.history == nullptr) return true;
    for (auto value = number.history->rbegin(); value != number.history->rend(); ++value)
      consider(index, *value);
    return true;
  };
}

// This is how a pointer is found, whose value is no amount.
ColumnGuesses::Pass ColumnGuesses::one_as_another() {
  return [this, values = std::set<std::uint64_t>()](std::size_t part) mutable {
    constexpr std::size_t max_values = 1024;
    for (std::size_t i = 0; part == 0 && i < column_.numbers.size() && values.size() < max_values; ++i)
      values.insert(state_.numbers()[column_.numbers[i]].bits);
    if (part >= column_.numbers.size()) return false;
    const std::uint32_t index = column_.numbers[part];
    for (const std::uint64_t bits : values) {
      if (bits <= all_bits(state_.numbers()[index].tag)) consider(index, bits);
    }
    return true;
  };
}

ColumnGuesses::Pass ColumnGuesses::all_alike() {
  return [this](std::size_t part) {
    constexpr std::size_t reach = 64;
    if (part >= 2 * reach || column_.numbers.size() < 2) return false;
    const auto distance = static_cast<std::int64_t>(part / 2 + 1) * (part % 2 == 0 ? 1 : -1);
    Edits edits;
    for (const std::uint32_t index : column_.numbers) {
      const Number& number = state_.numbers()[index];
      const std::optional<std::uint64_t> bits = moved(number, distance);
      if (bits && is_valid(number.tag, *bits)) edits.push_back({index, *bits});
    }
    if (!edits.empty()) consider(edits);
    return true;
  };
}

ColumnGuesses::Pass ColumnGuesses::several_nearby(std::size_t count, std::int64_t reach) {
  return [=, this, nudges = std::make_shared<Nudges>()](std::size_t part) {
    if (part == 0) {
      const auto is_in_run = [this](std::uint32_t index) { return state_.numbers()[index].run_bytes != 0; };
      const bool has_runs = std::any_of(column_.numbers.begin(), column_.numbers.end(), is_in_run);
      double ways = 1;
      for (std::size_t i = 1; i <= count; ++i)
        ways *= 2 * static_cast<double>(reach) * static_cast<double>(column_.numbers.size()) /
                static_cast<double>(i);
      if (column_.numbers.size() < count || ways > (has_runs ? 1e7 : 4e9)) return false;
      for (const std::uint32_t index : column_.numbers) {
        const Number& number = state_.numbers()[index];
        for (std::int64_t distance = -reach; distance <= reach; ++distance) {
          const std::optional<std::uint64_t> bits = moved(number, distance);
          if (distance == 0 || !bits || !is_valid(number.tag, *bits)) continue;
          if (!has_runs)
            nudges->by_change.emplace_back(FlatState::change_of(number, *bits), nudges->all.size());
          nudges->all.push_back({index, *bits});
        }
      }
      std::sort(nudges->by_change.begin(), nudges->by_change.end());
    }
    if (part >= nudges->all.size()) return false;
    Edits chosen{nudges->all[part]};
    choose(*nudges, part + 1, count - 1, chosen);
    return true;
  };
}

// A fingerprint is a sum, so the last change can be looked up.
void ColumnGuesses::choose(const Nudges& nudges, std::size_t from, std::size_t left, Edits& chosen) {
  const auto go_on_with = [&](std::size_t next) {
    if (nudges.all[next].number == chosen.back().number) return;
    chosen.push_back(nudges.all[next]);
    left == 1 ? consider(chosen) : choose(nudges, next + 1, left - 1, chosen);
    chosen.pop_back();
  };
  if (left > 1 || nudges.by_change.empty()) {
    for (std::size_t next = from; next < nudges.all.size(); ++next) go_on_with(next);
    return;
  }
  tries_ += nudges.all.size();
  deadline_.spend(64);
  const auto needed = static_cast<std::uint16_t>(*column_.gap - state_.change_of(slot_, chosen));
  auto found = std::lower_bound(nudges.by_change.begin(), nudges.by_change.end(),
                                std::pair(needed, static_cast<std::uint32_t>(from)));
  for (; found != nudges.by_change.end() && found->first == needed; ++found) go_on_with(found->second);
}

// The mixer can be run backwards, which gives the 65,536 words that fit. Those that look like the column's
// other numbers come first. A wide number keeps its upper half.
ColumnGuesses::Pass ColumnGuesses::any_value(bool is_in_range) {
  std::uint64_t least = ~std::uint64_t{0};
  std::uint64_t most = 0;
  for (const std::uint32_t index : column_.numbers) {
    const std::uint64_t magnitude = magnitude_of(state_.numbers()[index].tag, state_.numbers()[index].bits);
    least = magnitude != 0 ? std::min(least, magnitude) : least;
    most = std::max(most, magnitude);
  }
  const auto looks_usual = [least, most](Tag tag, std::uint64_t magnitude) {
    constexpr std::uint64_t two_doublings = 1U << 24U;
    return tag == Tag::f32 ? magnitude <= most + two_doublings && magnitude + two_doublings >= least
                           : magnitude / 4 <= most + (1U << 20U);
  };
  return [=, this](std::size_t part) {
    if (part >= column_.numbers.size()) return false;
    const std::uint32_t index = column_.numbers[part];
    const Number& number = state_.numbers()[index];
    if (number.run_bytes != 0) return true;
    const auto low = static_cast<std::uint32_t>(number.bits);
    const auto wanted = static_cast<std::uint16_t>(*column_.gap + mix32(low ^ number.key));
    tries_ += std::uint64_t{1} << 16U;
    for (std::uint32_t high = 0; high <= 0xffff; ++high) {
      const std::uint64_t bits = (number.bits - low) | (unmix32(high << 16U | wanted) ^ number.key);
      if (bits <= all_bits(number.tag) &&
          looks_usual(number.tag, magnitude_of(number.tag, bits)) == is_in_range)
        consider(index, bits);
    }
    deadline_.spend(std::size_t{1} << 18U);
    return true;
  };
}

}  // namespace steplog::detail
