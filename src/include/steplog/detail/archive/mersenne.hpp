#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

// Each standard library lays out and prints a Mersenne engine in its own way. All agree on its next
// `state_size` outputs, and those determine the state, so they stand for it.
namespace steplog::detail {

template <class Engine>
using MersenneWord = std::conditional_t<Engine::word_size <= 32, std::uint32_t, std::uint64_t>;

template <class Engine>
using MersenneWords = std::array<MersenneWord<Engine>, Engine::state_size>;

template <class Engine>
MersenneWords<Engine> mersenne_words(Engine engine) {
  static_assert(Engine::word_size == 32 || Engine::word_size == 64);
  MersenneWords<Engine> words;
  for (auto& word : words) word = static_cast<MersenneWord<Engine>>(engine());
  return words;
}

template <class Engine, class Word = MersenneWord<Engine>>
Word untemper(Word output) {
  // Each step is y ^= f(y), where f moves bits one way, so repeating it settles every bit.
  const auto undo = [&output](auto f) {
    const Word tempered = output;
    for (std::size_t i = 0; i < Engine::word_size; ++i) output = tempered ^ static_cast<Word>(f(output));
  };
  undo([](Word y) { return y >> Engine::tempering_l; });
  undo([](Word y) { return (y << Engine::tempering_t) & Engine::tempering_c; });
  undo([](Word y) { return (y << Engine::tempering_s) & Engine::tempering_b; });
  undo([](Word y) { return (y >> Engine::tempering_u) & Engine::tempering_d; });
  return output;
}

/// A seed sequence is the one portable way to give an engine a whole state.
template <class Word>
struct StateAsSeed {
  using result_type = std::uint32_t;
  const Word* words;

  template <class Iterator>
  void generate(Iterator first, Iterator last) const {
    constexpr std::size_t halves = sizeof(Word) / 4;
    for (std::size_t i = 0; first != last; ++first, ++i) {
      *first = static_cast<std::uint32_t>(std::uint64_t{words[i / halves]} >> (32 * (i % halves)));
    }
  }
};

/// Sets `engine` so that its next outputs are `outputs`.
template <class Engine>
void restore_mersenne(Engine& engine, const MersenneWords<Engine>& outputs) {
  using Word = MersenneWord<Engine>;
  constexpr std::size_t n = Engine::state_size;
  constexpr Word low_bits = (Word{1} << Engine::mask_bits) - 1;
  std::array<Word, 2 * n> x{};
  std::transform(outputs.begin(), outputs.end(), x.begin() + n, untemper<Engine>);
  // Runs the recurrence backwards. Each turn yields the high bits of one word and the low bits of the next.
  for (std::size_t k = n; k-- > 0;) {
    Word y = x[k + n] ^ x[k + Engine::shift_size];
    const bool odd = (y >> (Engine::word_size - 1)) != 0;
    y = odd ? static_cast<Word>(((y ^ Engine::xor_mask) << 1U) | 1U) : static_cast<Word>(y << 1U);
    x[k] = y & ~low_bits;
    if (k + 1 < n) x[k + 1] |= y & low_bits;
  }
  StateAsSeed<Word> seed{x.data()};
  engine.seed(seed);
}

}  // namespace steplog::detail
