#include <steplog/steplog.h>

#include "capi/described.hpp"
#include "support/states.hpp"

// A visit has short paths, which it takes once it has met a member or an element before. These tests hold
// them to bytes that are worked out here, and to the fingerprints of the saved value.
namespace steplog::test {
namespace {

// What a visit does for one value. The elements of a list all follow its one part.
struct Recipe {
  enum class Sort { number, text, object, list, uncounted_list, optional, unhashed };

  Sort sort = Sort::number;
  std::uint32_t type = STEPLOG_U8;
  std::vector<Recipe> parts{};
};

Recipe random_recipe(Random& random, int depth, bool is_member) {
  using enum Recipe::Sort;
  static constexpr std::array sorts{number, number, number, text,     object,   object,
                                    list,   list,   object, optional, unhashed, uncounted_list};
  Recipe recipe{depth == 0 ? number : sorts[random.below(sorts.size())],
                random.between<std::uint32_t>(STEPLOG_U8, STEPLOG_F64)};
  if (recipe.sort == unhashed && !is_member) recipe.sort = object;
  const bool has_members = recipe.sort == object || recipe.sort == unhashed;
  const std::uint64_t parts = has_members ? 1 + random.below(5) : recipe.sort > text ? 1 : 0;
  while (recipe.parts.size() < parts)
    recipe.parts.push_back(random_recipe(random, depth - 1, recipe.sort == object));
  if (recipe.sort == optional && recipe.parts[0].sort == optional) return recipe.parts[0];
  return recipe;
}

// Follows a recipe with data from a seed, and notes the bytes that docs/format.md says are hashed.
class RandomVisit {
 public:
  RandomVisit(const Recipe& recipe, std::uint64_t seed) : recipe_(recipe), seed_(seed) {}

  static void visit(void* data, steplog_visitor* visitor) {
    auto& self = *static_cast<RandomVisit*>(data);
    self.visitor_ = visitor;
    self.random_ = Random(self.seed_);
    self.bytes_.clear();
    self.value("all", self.recipe_, 80);
  }
  [[nodiscard]] std::uint64_t expected_hash() const { return bytes_.digest(); }

 private:
  void value(const char* name, const Recipe& recipe, std::uint64_t max_count) {
    switch (recipe.sort) {
      case Recipe::Sort::number: return number(name, recipe.type);
      case Recipe::Sort::text: return text(name);
      case Recipe::Sort::object:
        steplog_begin_object(visitor_, name);
        members(recipe, max_count);
        return steplog_end(visitor_);
      case Recipe::Sort::optional: {
        const auto is_present = static_cast<std::uint8_t>(random_.below(2));
        bytes_.put(is_present);
        if (steplog_visit_optional(visitor_, name, is_present) != 0)
          value(nullptr, recipe.parts[0], max_count);
        return;
      }
      case Recipe::Sort::unhashed: {
        const Buffer hashed = bytes_;
        steplog_begin_unhashed(visitor_);
        members(recipe, 2, 5);
        bytes_ = hashed;
        return steplog_end(visitor_);
      }
      default: return list(name, recipe, random_.below(max_count));
    }
  }

  void members(const Recipe& recipe, std::uint64_t max_count, std::size_t first_name = 0) {
    static constexpr std::array names{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"};
    for (std::size_t i = 0; i < recipe.parts.size(); ++i)
      value(names[first_name + i], recipe.parts[i], max_count);
  }

  void list(const char* name, const Recipe& recipe, std::uint64_t count) {
    const bool is_counted = recipe.sort == Recipe::Sort::list;
    steplog_begin_list(visitor_, name, is_counted ? count : STEPLOG_UNCOUNTED);
    if (is_counted) bytes_.put(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      if (!is_counted) bytes_.put(std::uint8_t{1});
      value(nullptr, recipe.parts[0], 4);
    }
    if (!is_counted) bytes_.put(std::uint8_t{0});
    steplog_end(visitor_);
  }

  // All ones are a NaN as a float, and must stay as they are in an integer.
  void number(const char* name, std::uint32_t type) {
    const bool has_all_ones = random_.chance(1, 4);
    std::uint64_t bits = has_all_ones ? ~std::uint64_t{0} : random_.next() & 0x3fffffff3fffffffU;
    steplog_visit_number(visitor_, name, type, &bits);
    if (has_all_ones && type >= STEPLOG_F32) bits = type == STEPLOG_F32 ? 0x7fc00000 : 0x7ff8000000000000;
    bytes_.append(bytes_at(&bits, width_of(static_cast<Tag>(type))));
  }

  void text(const char* name) {
    const std::string letters(random_.below(random_.chance(1, 9) ? 900 : 9), 'x');
    steplog_visit_string(visitor_, name, letters.c_str());
    bytes_.put(std::uint64_t{letters.size()});
    bytes_.append(bytes_of(letters));
  }

  const Recipe& recipe_;
  std::uint64_t seed_;
  steplog_visitor* visitor_ = nullptr;
  Random random_;
  Buffer bytes_;
};

}  // namespace

TEST_CASE("C: random visits hash the bytes that the format says, and one walk gives their fingerprints") {
  SEEDED_RANDOM(random);
  for (int trial = 0; trial < 60; ++trial) {
    const Recipe element{
        Recipe::Sort::object, 0, {random_recipe(random, 3, true), random_recipe(random, 3, true)}};
    const Recipe recipe{trial % 2 == 0 ? Recipe::Sort::list : Recipe::Sort::uncounted_list, 0, {element}};
    RandomVisit visit(recipe, random.next());
    const steplog_value value{sizeof value, &visit,  nullptr,           0, nullptr, 0,
                              nullptr,      nullptr, RandomVisit::visit};
    TableCache cache;
    const Described described(&value, cache);
    const std::uint64_t hash = hash_of(described.state());
    REQUIRE(hash == visit.expected_hash());
    check_one_walk(described.state());
  }
}

}  // namespace steplog::test
