// A game whose operator new is linked into the program, so that no preloaded library can stand in for it.

#include <steplog/steplog.hpp>

namespace {

alignas(16) std::array<char, 1U << 26U> own_heap;
std::size_t own_heap_used = 0;

struct Counter {
  static constexpr std::string_view name = "counter";
  static constexpr steplog::ClockConfig clock{60, 60};
  using Input = bool;

  explicit Counter(std::uint64_t /*seed*/) {}
  void update(const steplog::Step& /*step*/, const Input& /*input*/) { ++count; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(count));
  }
  std::int32_t count = 0;
};

}  // namespace

void* operator new(std::size_t size) {
  return &own_heap.at(std::exchange(own_heap_used, own_heap_used + (size / 16 + 1) * 16));
}
void operator delete(void* /*block*/) noexcept {}
void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}

int main(int argc, char** argv) { return steplog::run<Counter>(argc, argv); }
