#include "layout/replays.hpp"
#include "visit/engine_base.hpp"

namespace steplog::test {
namespace {

// The type of one field. Its id decides its values, so they stay the same when the layout around it changes.
struct Blueprint {
  enum class Sort { number, text, array, object, list, uncounted_list, map, optional, choice };

  Sort sort = Sort::number;
  std::uint32_t id = 0;
  std::string name;
  Tag tag = Tag::i8;
  std::vector<Blueprint> parts;
};

class Planner {
 public:
  explicit Planner(Random& random) : random_(random) {}

  Blueprint object(int depth) {
    Blueprint made = named(Blueprint::Sort::object);
    for (std::uint64_t count = 2 + random_.below(3); count > 0; --count) made.parts.push_back(any(depth - 1));
    return made;
  }

  // The first member of an object is never removed, so two layouts always have something in common.
  void edit(Blueprint& root, bool may_remove) {
    std::vector<Blueprint*> objects;
    std::vector<Blueprint*> numbers;
    collect(root, objects, numbers);
    std::vector<Blueprint>& members = objects[random_.below(objects.size())]->parts;
    const auto place = [&](std::size_t count) {
      return members.begin() + static_cast<std::ptrdiff_t>(random_.below(count));
    };
    const std::uint64_t choice = random_.below(may_remove ? 4 : 3);
    if (choice == 0) {
      members.insert(place(members.size() + 1), any(1));
    } else if (choice == 1) {
      std::iter_swap(place(members.size()), place(members.size()));
    } else if (choice == 2 && !numbers.empty()) {
      Tag& tag = numbers[random_.below(numbers.size())]->tag;
      tag = is_float(tag) ? Tag::f64 : tag < Tag::u64 ? static_cast<Tag>(static_cast<int>(tag) + 2) : tag;
    } else if (choice == 3) {
      const auto oldest = std::min_element(
          members.begin(), members.end(), [](const Blueprint& a, const Blueprint& b) { return a.id < b.id; });
      if (const auto removed = place(members.size()); removed != oldest) members.erase(removed);
    }
  }

 private:
  Blueprint named(Blueprint::Sort sort) {
    ++last_id_;
    return {sort, last_id_, cat('f', last_id_), static_cast<Tag>(3 + random_.below(10)), {}};
  }

  Blueprint any(int depth) {
    const auto sort = static_cast<Blueprint::Sort>(depth > 0 && random_.chance(1, 2) ? 3 + random_.below(6)
                                                   : random_.chance(3, 4)            ? 0
                                                                                     : 1 + random_.below(2));
    if (sort == Blueprint::Sort::object) return object(depth);
    Blueprint made = named(sort);
    if (sort == Blueprint::Sort::choice) made.parts = {object(depth), object(depth)};
    if (sort > Blueprint::Sort::object && sort < Blueprint::Sort::choice)
      made.parts = {random_.chance(3, 4) ? object(depth) : named(Blueprint::Sort::number)};
    return made;
  }

  static void collect(Blueprint& plan, std::vector<Blueprint*>& objects, std::vector<Blueprint*>& numbers) {
    if (plan.sort == Blueprint::Sort::object) objects.push_back(&plan);
    if (plan.sort == Blueprint::Sort::number || plan.sort == Blueprint::Sort::array) numbers.push_back(&plan);
    for (Blueprint& part : plan.parts) collect(part, objects, numbers);
  }

  Random& random_;
  std::uint32_t last_id_ = 0;
};

// The value of one field.
struct Holding {
  std::int64_t number = 0;
  std::map<std::uint32_t, Holding> members{};
  std::vector<Holding> elements{};
  std::size_t chosen = 0;
};

// A game that any Blueprint can describe. Its lists start empty, and fill and empty as it goes.
struct PlannedGame {
  const Blueprint* plan;
  Holding root{};
  std::uint64_t bug_step = ~std::uint64_t{0};
  /// The regression hits the first number that has one of these ids, and then says so.
  std::set<std::uint32_t> bug_ids{};
  bool* has_hit = nullptr;

  void update(std::uint64_t step) { update(*plan, root, step); }
  void visit(Visitor& visitor) { visit_members(visitor, *plan, root); }

 private:
  static Holding& member(Holding& object, const Blueprint& part) {
    return object.members.try_emplace(part.id, Holding{part.id % 100}).first->second;
  }

  void update(const Blueprint& type, Holding& item, std::uint64_t step) {
    Random dice(step * 1000 + type.id);
    if (type.sort <= Blueprint::Sort::array) {
      if (dice.chance(1, 2))
        item.number = (item.number + 1 + static_cast<std::int64_t>(dice.below(90))) % 100;
      if (step == bug_step && bug_ids.contains(type.id) && !std::exchange(*has_hit, true)) ++item.number;
    } else if (type.sort == Blueprint::Sort::object) {
      for (const Blueprint& part : type.parts) update(part, member(item, part), step);
    } else if (type.sort == Blueprint::Sort::choice) {
      if (dice.chance(1, 6)) item = {.chosen = 1 - item.chosen};
      update(type.parts[item.chosen], item, step);
    } else {
      if (dice.chance(1, 4))
        item.elements.resize(dice.below(type.sort == Blueprint::Sort::optional ? 2 : 6) / (step < 3 ? 9 : 1));
      for (Holding& element : item.elements) update(type.parts[0], element, step);
    }
  }

  // Signed numbers are negative now and then.
  static void visit_number(Visitor& visitor, const char* name, const Blueprint& type, Holding& item) {
    as_number(type.tag, nullptr, [&]<class T>(T* /*type*/) {
      if constexpr (!std::is_same_v<T, bool>) {
        const std::int64_t offset = std::is_signed_v<T> ? 50 : 0;
        std::array<T, 3> numbers{static_cast<T>(item.number - offset), 1, 2};
        type.sort == Blueprint::Sort::array ? visitor.field(name, numbers) : visitor.field(name, numbers[0]);
        item.number = static_cast<std::int64_t>(numbers[0]) + offset;
      }
    });
  }

  static void visit_members(Visitor& visitor, const Blueprint& type, Holding& item) {
    for (const Blueprint& part : type.parts) visit(visitor, part.name.c_str(), part, member(item, part));
  }

  static void visit(Visitor& visitor, const char* name, const Blueprint& type, Holding& item) {
    static constexpr std::array cases{"one", "other"};
    if (type.sort == Blueprint::Sort::text) {
      std::string text = cat(item.number);
      visitor.field(name, text);
      item.number = std::stoi(text);
    } else if (type.sort <= Blueprint::Sort::array) {
      visit_number(visitor, name, type, item);
    } else if (type.sort == Blueprint::Sort::optional) {
      item.elements.resize(visitor.optional(name, !item.elements.empty()) ? 1 : 0);
      for (Holding& element : item.elements) visit(visitor, name, type.parts[0], element);
    } else if (type.sort == Blueprint::Sort::object || type.sort == Blueprint::Sort::choice) {
      const bool is_object = type.sort == Blueprint::Sort::object;
      is_object ? void(visitor.begin_object(name))
                : void(item.chosen = visitor.begin_choice(name, item.chosen, cases));
      visit_members(visitor, is_object ? type : type.parts[item.chosen], item);
      visitor.end();
    } else {
      visit_elements(visitor, name, type, item);
    }
  }

  static void visit_elements(Visitor& visitor, const char* name, const Blueprint& type, Holding& item) {
    const std::size_t saved =
        type.sort == Blueprint::Sort::map    ? visitor.begin_map(name, item.elements.size())
        : type.sort == Blueprint::Sort::list ? visitor.begin_list(name, item.elements.size())
                                             : visitor.begin_list(name);
    if (visitor.loading()) item.elements.resize(saved);
    for (std::size_t i = 0; i < item.elements.size(); ++i) {
      if (auto key = static_cast<std::uint16_t>(i); type.sort == Blueprint::Sort::map) visitor.element(key);
      visit(visitor, nullptr, type.parts[0], item.elements[i]);
    }
    visitor.end();
  }
};

// For the message of a trial that fails.
std::string spelled(const Blueprint& plan) {
  static constexpr std::array sorts{"",          "text", "array of ", "",      "list",
                                    "uncounted", "map",  "optional",  "choice"};
  std::string text = cat(plan.name, ':', sorts.at(static_cast<std::size_t>(plan.sort)));
  if (plan.parts.empty()) return cat(text, plan.sort == Blueprint::Sort::text ? "" : type_name(plan.tag));
  for (const Blueprint& part : plan.parts) text += (&part == plan.parts.data() ? "{" : " ") + spelled(part);
  return text + '}';
}

void add_ids(const Blueprint& plan, std::set<std::uint32_t>& ids) {
  ids.insert(plan.id);
  for (const Blueprint& part : plan.parts) add_ids(part, ids);
}

}  // namespace

TEST_CASE(
    "on random layouts, no harmless commit fails by common fields, and every regression is found at its "
    "step") {
  constexpr std::uint64_t steps = 45;
  SEEDED_RANDOM(random);
  const TempFolder folder;
  int regressions = 0;
  int changed_layouts = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Planner planner(random);
    const Blueprint before = planner.object(3);
    Options options = layout_test_options();
    options.detail = random.chance(1, 5) ? Detail::full : Detail::fields;
    options.max_field_paths = max_paths;
    options.keyframe_every = random.chance(1, 2) ? 16 : 4096;
    // It starts at step 0, or in the middle of the game, or it is a flight recorder.
    const std::uint64_t start = random.below(3);
    options.first_index = start == 1 ? 11 : 0;
    options.keep_last_seconds = start == 2 ? 2 : 0;
    const Path log = folder / cat(trial, ".steplog");
    record_game(log, PlannedGame{&before}, steps, options);

    Blueprint after = before;
    const bool may_remove = random.chance(1, 2);
    for (std::uint64_t edits = 1 + random.below(4); edits > 0; --edits) planner.edit(after, may_remove);
    const Finding harmless = replay_game(log, PlannedGame{&after});
    INFO("trial " << trial << ", start " << start << ": " << harmless.message << ' '
                  << Json(changes_of(harmless)));
    INFO(spelled(before) << '\n' << spelled(after));
    INFO((harmless.fields.empty() ? "" : harmless.fields[0].path.text()));
    REQUIRE(harmless.verdict == Verdict::match);
    REQUIRE(harmless.steps_checked == steps - LogReader(log).start().index);
    // Only a field that is gone, or a type that no saved state shows, may cost the log's own hash.
    if (!may_remove && start != 2) REQUIRE(harmless.coverage->by_fingerprints == 0);
    changed_layouts += harmless.has_other_layout() ? 1 : 0;

    bool has_hit = false;
    PlannedGame broken{&after, {}, 30 + random.below(steps - 30), {}, &has_hit};
    add_ids(before, broken.bug_ids);
    std::erase_if(broken.bug_ids, [&](std::uint32_t /*id*/) { return random.chance(1, 2); });
    const Finding regression = replay_game(log, broken);
    if (!has_hit) continue;
    ++regressions;
    REQUIRE(regression.verdict == Verdict::diverged);
    REQUIRE(regression.step == broken.bug_step);
    REQUIRE(regression.fields.size() == 1);
  }
  CHECK(regressions > 200);
  CHECK(changed_layouts > 200);
}

}  // namespace steplog::test
