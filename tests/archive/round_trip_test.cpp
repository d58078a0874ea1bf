#include "archive/round_trip.hpp"
#include "archive/zoo.hpp"
#include "session/input/input_loader.hpp"
#include "support/toy_runs.hpp"

namespace steplog::test {
namespace {

// Only numbers, so it takes the fast path; but which numbers depends on the first.
struct Stick {
  bool analog = false;
  Zoo::Mood mood = Zoo::Mood::calm;
  float tilt = 0;
  std::int32_t notch = 0;
  std::array<std::int16_t, 2> wheels{};

  static Stick make(Random& r) {
    const auto bits = static_cast<std::uint32_t>(r.next());
    return {r.chance(1, 8),
            static_cast<Zoo::Mood>(r.below(2)),
            std::bit_cast<float>(bits | 0x7f000000U),
            static_cast<std::int32_t>(bits),
            {r.between<std::int16_t>(-9, 9), 1}};
  }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(analog), CEREAL_NVP(mood), CEREAL_NVP(wheels));
    analog ? ar(CEREAL_NVP(tilt)) : ar(CEREAL_NVP(notch));
  }
};

template <bool swapped>
struct TwoAxes {
  float x = 1, y = 2;

  template <class Archive>
  void serialize(Archive& ar) {
    swapped ? ar(CEREAL_NVP(y), CEREAL_NVP(x)) : ar(CEREAL_NVP(x), CEREAL_NVP(y));
  }
};

// Each value is a step's input and its state.
template <class T>
void check_through_a_log(Random& random) {
  const TempFolder folder;
  const Options options{.game = "zoo", .clock = toy::clock, .detail = Detail::full};
  std::vector<T> values;
  Recorder recorder(folder / "a", options);
  recorder.start(T());
  for (Clock clock(toy::clock); clock.index() < 150; recorder.end_step(values.back()))
    recorder.begin_step(clock.command_step(), values.emplace_back(T::make(random)));
  recorder.finish();

  const std::vector<Entry> entries = read_log(folder / "a").entries;
  Replayer replayer(folder / "a", options);
  T input;
  replayer.start(input);
  for (std::size_t i = 0; i < values.size(); ++i) {
    replayer.begin_step(input);
    replayer.end_step(input);
    REQUIRE((encode(input) == encode(values[i]) && entries.at(i).input == encode(input) &&
             *entries[i].state() == saved_state(StateRef::to(input))));
    REQUIRE(entries[i].hash == plain_hash(input));
    round_trip(input);
  }
  CHECK(replayer.finish().hashes_checked == values.size());
}

}  // namespace

TEST_CASE("any input and any state come back from a log with every bit") {
  SEEDED_RANDOM(random);
  check_through_a_log<Zoo>(random);
  check_through_a_log<Stick>(random);
}

TEST_CASE("the fast path for an input is taken, and leaves to the simple one what does not fit") {
  Stick stick{.notch = 7};
  Value value = encode(stick);
  CHECK(read_flat(value.data, stick) != 0);
  InputLoader loader;
  loader.load(value, InputRef::to(stick), false);
  value.data.data()[0] = 2;
  CHECK_HAS(error_of([&] { loader.load(value, InputRef::to(stick), false); }).what(),
            "analog: expected true or false");
  value.data.data()[0] = 1;
  CHECK_HAS(error_of([&] { loader.load(value, InputRef::to(stick), false); }).what(),
            "notch: recorded, but the game has no such field");
}

TEST_CASE("an input whose fields were reordered is loaded by name on every step") {
  InputLoader loader;
  for (int step = 0; step < 3; ++step) {
    TwoAxes<true> axes;
    loader.load(encode(TwoAxes<false>{3, 4}), InputRef::to(axes), false);
    CHECK((axes.x == 3 && axes.y == 4));
  }
}

TEST_CASE("transposing in squares equals transposing by bytes") {
  SEEDED_RANDOM(random);
  for (int i = 0; i < 200; ++i) {
    const std::size_t rows = random.below(40);
    const std::size_t columns = random.below(40);
    std::vector<std::uint8_t> from(rows * columns), to(from.size()), expected(from.size());
    for (std::size_t at = 0; at < from.size(); ++at)
      expected[at % columns * rows + at / columns] = from[at] = static_cast<std::uint8_t>(random.next());
    transpose(from.data(), rows, columns, to.data());
    REQUIRE(to == expected);
  }
}

}  // namespace steplog::test
