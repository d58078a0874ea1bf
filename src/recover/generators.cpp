#include "recover/generators.hpp"

#include <algorithm>
#include <set>

#include "recover/recurrences.hpp"

namespace steplog::detail {
namespace {

// A column of more numbers than this is taken for data, unless it is one run.
constexpr std::size_t max_generators = 64;

// The numbers from `first` on, taken for the state of one generator.
class Site {
 public:
  Site(FlatState& state, std::uint32_t first, const Recurrence& recurrence, Deadline& deadline)
      : state_(state), first_(first), recurrence_(recurrence), deadline_(deadline) {}

  // The words must lie side by side, and be a whole run if they are in one.
  [[nodiscard]] bool fits() const {
    const std::vector<FlatState::Number>& all = state_.numbers();
    const FlatState::Number& first = all[first_];
    const std::size_t bytes = recurrence_.words * width_of(first.tag);
    if (first_ + recurrence_.words > all.size() ||
        (recurrence_.words > 1 && first.run_bytes != 0 && first.run_bytes != bytes))
      return false;
    const FlatState::Number& last = all[first_ + recurrence_.words - 1];
    return last.tag == first.tag && last.offset + width_of(last.tag) == first.offset + bytes;
  }

  void guess(bool is_known, std::vector<GeneratorGuess>& guesses) {
    std::vector<std::uint64_t> own;
    for (const FlatState::Number& number : numbers()) {
      own.push_back(number.bits);
      slots_.insert(number.slot);
    }
    // Running forward from an earlier state tests the recurrence, and needs no inverse.
    constexpr std::size_t max_draws_back = 8192;
    std::vector<std::vector<std::uint64_t>> passed;
    std::vector<std::uint64_t> words = earlier_words();
    for (; !words.empty() && words != own && passed.size() < max_draws_back; draw(recurrence_.advance, words))
      passed.push_back(words);
    if (words != own) passed.clear();
    is_known_ = is_known || !passed.empty();

    const std::int64_t reach = is_known_ ? 8192 : 256;
    words = own;
    for (std::int64_t draws = 1; draws <= reach; ++draws) {
      draw(recurrence_.advance, words);
      consider(words, draws, guesses);
    }
    words = own;
    for (std::int64_t draws = 1; draws <= (recurrence_.retreat ? reach : std::ssize(passed)); ++draws) {
      if (recurrence_.retreat) draw(recurrence_.retreat, words);
      consider(recurrence_.retreat ? words : passed.end()[-draws], -draws, guesses);
    }
  }

 private:
  [[nodiscard]] std::span<const FlatState::Number> numbers() const {
    return std::span(state_.numbers()).subspan(first_, recurrence_.words);
  }

  void draw(const Recurrence::Draw& move, std::vector<std::uint64_t>& words) {
    move(words);
    deadline_.spend(64 * words.size());
  }

  // The values that the words had before their present ones, or nothing.
  [[nodiscard]] std::vector<std::uint64_t> earlier_words() const {
    std::vector<std::uint64_t> words;
    for (const FlatState::Number& number : numbers()) {
      if (number.history == nullptr) return {};
      const auto now = std::find(number.history->begin(), number.history->end(), number.bits);
      if (now == number.history->begin() || now == number.history->end()) return {};
      words.push_back(now[-1]);
    }
    return words;
  }

  void consider(std::span<const std::uint64_t> words, std::int64_t draws,
                std::vector<GeneratorGuess>& guesses) {
    // Some generators go from 0 to 1, but so does a counter.
    constexpr std::uint64_t small = 1U << 16U;
    if (words.size() == 1 && words[0] < small && numbers()[0].bits < small) return;
    edits_.clear();
    for (const std::uint64_t word : words)
      edits_.push_back({first_ + static_cast<std::uint32_t>(edits_.size()), word});
    const bool fits = std::all_of(slots_.begin(), slots_.end(), [&](std::uint32_t slot) {
      const std::optional<std::uint16_t> gap = state_.columns().at(slot).gap;
      constexpr std::int64_t near = 8;
      return gap ? state_.change_of(slot, edits_) == *gap : std::abs(draws) <= near;
    });
    if (fits) guesses.push_back({edits_, draws, is_known_});
  }

  FlatState& state_;
  const std::uint32_t first_;
  const Recurrence& recurrence_;
  Deadline& deadline_;
  std::set<std::uint32_t> slots_;
  bool is_known_ = false;
  Edits edits_;
};

std::vector<std::uint64_t> neighbors_of(const FlatState& state, const FlatState::Number& number) {
  const ByteSpan data = state.value().data;
  std::vector<std::uint64_t> words;
  if (number.offset >= 8) words.push_back(load_bytes<std::uint64_t>(&data[number.offset - 8]));
  if (number.offset + 16 <= data.size()) words.push_back(load_bytes<std::uint64_t>(&data[number.offset + 8]));
  return words;
}

void guess_at(FlatState& state, std::uint32_t first, Deadline& deadline,
              std::vector<GeneratorGuess>& guesses) {
  const FlatState::Number& number = state.numbers()[first];
  const auto bits = static_cast<unsigned>(8 * width_of(number.tag));
  const auto before = std::ssize(guesses);
  for (const Recurrence& recurrence : common_recurrences(bits, neighbors_of(state, number))) {
    if (Site site(state, first, recurrence, deadline); site.fits()) site.guess(false, guesses);
  }
  const auto is_known = [](const GeneratorGuess& guess) { return guess.is_known; };
  if (number.history == nullptr || std::any_of(guesses.begin() + before, guesses.end(), is_known)) return;
  if (const std::optional<Recurrence> learned = learn_recurrence(bits, *number.history, deadline))
    Site(state, first, *learned, deadline).guess(true, guesses);
}

}  // namespace

// A generator's word is nearly always large, but one of 64 bits may still be its seed.
bool looks_random(const FlatState& state, const FlatState::Number& number) {
  constexpr std::uint32_t small = 1U << 16U;
  if (!is_integer(number.tag) || width_of(number.tag) < 4) return false;
  return width_of(number.tag) == 4
             ? number.bits >= small && number.bits <= ~small
             : number.bits >= small || state.columns().at(number.slot).numbers.size() == 1;
}

std::vector<GeneratorGuess> guess_generators(FlatState& state, Deadline& deadline) {
  std::vector<GeneratorGuess> guesses;
  try {
    for (const auto& [slot, column] : state.columns()) {
      std::vector<std::uint32_t> firsts;
      for (const std::uint32_t index : column.numbers) {
        const FlatState::Number& number = state.numbers()[index];
        const bool starts = number.offset == number.run_offset || number.run_bytes <= 8 * max_generators;
        if (starts && looks_random(state, number)) firsts.push_back(index);
      }
      if (firsts.size() > max_generators) continue;
      for (const std::uint32_t first : firsts) guess_at(state, first, deadline, guesses);
    }
  } catch (const Deadline::Passed&) {  // The guesses so far are still good.
  }
  std::stable_sort(guesses.begin(), guesses.end(), [](const GeneratorGuess& a, const GeneratorGuess& b) {
    return std::pair(!a.is_known, std::abs(a.draws)) < std::pair(!b.is_known, std::abs(b.draws));
  });
  return guesses;
}

}  // namespace steplog::detail
