#include "archive/round_trip.hpp"

namespace zoo {

struct Animal {
  virtual ~Animal() = default;
  [[nodiscard]] virtual int legs() const = 0;
};

struct Spider : Animal {
  int lost = 0;
  [[nodiscard]] int legs() const override { return 8 - lost; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(lost));
  }
};

struct Bird : Animal {
  explicit Bird(int given) : count(given) {}
  int count;
  [[nodiscard]] int legs() const override { return count; }
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(count));
  }
  template <class Archive>
  static void load_and_construct(Archive& ar, cereal::construct<Bird>& construct) {
    int count = 0;
    ar(CEREAL_NVP(count));
    construct(count);
  }
};

struct Unregistered : Spider {};

struct Link {
  int value = 0;
  std::shared_ptr<Link> next;
  std::weak_ptr<Link> back;
  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(value), CEREAL_NVP(next), CEREAL_NVP(back));
  }
};

}  // namespace zoo

CEREAL_REGISTER_TYPE(zoo::Spider)
CEREAL_REGISTER_TYPE(zoo::Bird)
CEREAL_REGISTER_POLYMORPHIC_RELATION(zoo::Animal, zoo::Spider)
CEREAL_REGISTER_POLYMORPHIC_RELATION(zoo::Animal, zoo::Bird)

namespace steplog::test {

TEST_CASE("polymorphic objects come back as their own types") {
  std::vector<std::unique_ptr<zoo::Animal>> animals(3);
  animals[0] = std::make_unique<zoo::Spider>();
  animals[1] = std::make_unique<zoo::Bird>(2);
  CHECK(json_of(animals) ==
        R"([{"type":"zoo::Spider","value":{"lost":0}},{"type":"zoo::Bird","value":{"count":2}},null])");
  const auto restored = round_trip(animals);
  CHECK((*restored)[0]->legs() == 8);
  CHECK((*restored)[1]->legs() == 2);

  const std::uint64_t before = hash_state(animals);
  animals[0] = std::make_unique<zoo::Bird>(0);
  CHECK(hash_state(animals) != before);
  animals[2] = std::make_unique<zoo::Unregistered>();
  CHECK_HAS(error_of([&] { encode(animals); }).what(), "zoo::Unregistered is not registered");
}

TEST_CASE("a shared object is restored once, through any type of pointer") {
  const auto spider = std::make_shared<zoo::Spider>();
  const auto restored =
      round_trip(std::pair<std::shared_ptr<zoo::Spider>, std::shared_ptr<zoo::Animal>>(spider, spider));
  CHECK(restored->first == restored->second);

  const auto head = std::make_shared<zoo::Link>();
  head->next = std::make_shared<zoo::Link>(zoo::Link{5, nullptr, head});
  const auto chain = round_trip(head);
  CHECK((*chain)->next->back.lock() == *chain);
}

TEST_CASE("a change behind a shared pointer shows on every use of one encoder") {
  const auto shared = std::make_shared<int>(1);
  Encoder encoder;
  Value first;
  Value second;
  encoder.encode(shared, first);
  *shared = 2;
  encoder.encode(shared, second);
  CHECK(first != second);
  CHECK(hash_state(std::pair(shared, shared)) != hash_state(std::pair(shared, std::make_shared<int>(2))));
}

TEST_CASE("a pointer to an object of another type is refused") {
  const auto number = std::make_shared<int>(1);
  std::pair<std::shared_ptr<int>, std::shared_ptr<std::string>> confused;
  CHECK_HAS(error_of([&] { decode(encode(std::pair(number, number)), confused); }).what(),
            "second: points to no earlier object");
}

TEST_CASE("nesting past the limit is an error, and not a stack overflow") {
  auto chain = std::make_shared<zoo::Link>();
  for (int i = 0; i < 255; ++i) chain = std::make_shared<zoo::Link>(zoo::Link{i, chain, {}});
  CHECK(Tree(encode(chain)).root().member("value")->bits() == 254);
  chain = std::make_shared<zoo::Link>(zoo::Link{0, chain, {}});
  CHECK(error_of([&] { encode(chain); }).code() == Errc::limit);

  const std::string endless(1'000'000, static_cast<char>(Tag::structure));
  CHECK(error_of([&] { Shape{Buffer(bytes_of(endless))}; }).code() == Errc::limit);
}

}  // namespace steplog::test
