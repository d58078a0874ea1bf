#include <steplog/steplog.h>

#include "capi/described.hpp"
#include "support/states.hpp"

namespace steplog::test {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays)
struct CSeed {
  std::uint8_t sort;
  double weight;
  float at[2];
  std::int16_t marks[3];
};
struct CCell {
  float x;
  std::int32_t owner;
};
struct CPlant {
  std::uint32_t id;
  CCell home;
  char name[12];
  std::uint16_t seed_count;
  CSeed* seeds;
  float* height;
  std::uint8_t pixels[300];
  char tags[2][4];
  std::int32_t shade;
  std::uint8_t root_count;
  CCell* roots;
};
struct CGarden {
  std::size_t plant_count, seed_count, cell_count;
  CPlant* plants;
  CSeed* seeds;
  CCell* cells;
};

const steplog_field seed_fields[] = {STEPLOG_MEMBER(CSeed, sort, STEPLOG_U8, nullptr, 0),
                                     STEPLOG_MEMBER(CSeed, weight, STEPLOG_F64, nullptr, 0),
                                     STEPLOG_ARRAY(CSeed, at, STEPLOG_F32, nullptr, 0),
                                     STEPLOG_ARRAY(CSeed, marks, STEPLOG_I16, nullptr, 0), STEPLOG_END};
const steplog_field cell_fields[] = {STEPLOG_MEMBER(CCell, x, STEPLOG_F32, nullptr, 0),
                                     STEPLOG_MEMBER(CCell, owner, STEPLOG_I32, nullptr, 0), STEPLOG_END};
const steplog_field plant_fields[] = {
    STEPLOG_MEMBER(CPlant, id, STEPLOG_U32, nullptr, 0),
    STEPLOG_MEMBER(CPlant, home, STEPLOG_STRUCT, cell_fields, 0),
    STEPLOG_MEMBER(CPlant, name, STEPLOG_TEXT, nullptr, 0),
    STEPLOG_LIST(CPlant, seeds, STEPLOG_STRUCT, seed_fields, STEPLOG_POINTER, seed_count, 99),
    {sizeof(steplog_field), "height", STEPLOG_F32, STEPLOG_POINTER, nullptr, offsetof(CPlant, height), 4, 0,
     0, 0, sizeof(CPlant)},
    STEPLOG_ARRAY(CPlant, pixels, STEPLOG_U8, nullptr, 0),
    STEPLOG_ARRAY(CPlant, tags, STEPLOG_TEXT, nullptr, 0),
    STEPLOG_MEMBER(CPlant, shade, STEPLOG_I32, nullptr, STEPLOG_UNHASHED),
    STEPLOG_LIST(CPlant, roots, STEPLOG_STRUCT, cell_fields, STEPLOG_POINTER, root_count, 99),
    STEPLOG_END};
const steplog_field garden_fields[] = {
    STEPLOG_LIST(CGarden, plants, STEPLOG_STRUCT, plant_fields, STEPLOG_POINTER, plant_count, 9999),
    STEPLOG_LIST(CGarden, seeds, STEPLOG_STRUCT, seed_fields, STEPLOG_POINTER, seed_count, 9999),
    STEPLOG_LIST(CGarden, cells, STEPLOG_STRUCT, cell_fields, STEPLOG_POINTER, cell_count, 9999),
    STEPLOG_END};

struct CBed {
  std::uint8_t cell_count;
  CCell cells[5];
  char sign[70];
};
struct CBeds {
  CBed beds[200];
};
const steplog_field bed_fields[] = {STEPLOG_LIST(CBed, cells, STEPLOG_STRUCT, cell_fields, 0, cell_count, 5),
                                    STEPLOG_MEMBER(CBed, sign, STEPLOG_TEXT, nullptr, 0), STEPLOG_END};
const steplog_field beds_fields[] = {STEPLOG_ARRAY(CBeds, beds, STEPLOG_STRUCT, bed_fields, 0), STEPLOG_END};
// NOLINTEND(modernize-avoid-c-arrays)

struct TwinPlant {
  std::uint32_t id;
  CCell home;
  std::string name;
  std::span<CSeed> seeds;
  float height;
  std::array<std::uint8_t, 300> pixels;
  std::array<std::string, 2> tags;
  std::span<CCell> roots;
};
struct TwinGarden {
  std::vector<TwinPlant> plants;
  std::vector<CSeed> seeds;
  std::vector<CCell> cells;
};

steplog_value value_of(void* data, const steplog_field* fields,
                       void (*visit)(void*, steplog_visitor*) = nullptr) {
  return {sizeof(steplog_value), data, fields, 0, nullptr, 1, nullptr, nullptr, visit};
}

// It gives the first list at once, the second in two parts, and the third struct by struct.
void visit_garden(void* data, steplog_visitor* v) {
  auto& garden = *static_cast<CGarden*>(data);
  steplog_visit_structs(v, plant_fields, garden.plants, steplog_begin_list(v, "plants", garden.plant_count),
                        nullptr);
  steplog_end(v);
  const std::size_t half = steplog_begin_list(v, "seeds", garden.seed_count) / 2;
  steplog_visit_structs(v, seed_fields, garden.seeds, half, nullptr);
  steplog_visit_structs(v, seed_fields, garden.seeds + half, garden.seed_count - half, nullptr);
  steplog_end(v);
  for (CCell& cell : std::span(garden.cells, steplog_begin_list(v, "cells", garden.cell_count))) {
    steplog_begin_object(v, nullptr);
    STEPLOG_VISIT_MEMBER(v, &cell, x);
    STEPLOG_VISIT_MEMBER(v, &cell, owner);
    steplog_end(v);
  }
  steplog_end(v);
}

struct CShed {
  std::vector<CCell> cells;
  CCell* chosen = nullptr;
  std::string sign;
  std::vector<std::int64_t> counts;
  std::array<double, 2> size{};
};

void visit_shed(void* data, steplog_visitor* v) {
  auto& shed = *static_cast<CShed*>(data);
  steplog_visit_ref(v, "chosen", &shed.chosen, "CCell");
  shed.cells.resize(steplog_begin_list(v, "cells", shed.cells.size()));
  steplog_visit_structs(v, cell_fields, shed.cells.data(), shed.cells.size(), "CCell");
  steplog_end(v);
  const char* sign = steplog_visit_string(v, "sign", shed.sign.c_str());
  if (steplog_loading(v) != 0) shed.sign = sign;
  shed.counts.resize(steplog_begin_list(v, "counts", shed.counts.size()));
  steplog_visit_numbers(v, STEPLOG_I64, shed.counts.data(), shed.counts.size());
  steplog_end(v);
  steplog_visit_array(v, "size", STEPLOG_F64, shed.size.data(), shed.size.size());
}

}  // namespace

TEST_CASE("C: tables and visits give the hash and the fingerprints of their C++ twin, at any size") {
  SEEDED_RANDOM(random);
  const std::size_t count = GENERATE(0U, 3U, 40U, 2500U);
  const bool with_nans = GENERATE(false, true);
  const auto real = [&] {
    return with_nans && random.chance(1, count < 100 ? 10 : 900) ? -NAN : random.unit();
  };
  TwinGarden twin;
  for (std::size_t i = 0; i < count; ++i) {
    twin.seeds.push_back(
        {static_cast<std::uint8_t>(i), real(), {real(), real()}, {1, 2, static_cast<std::int16_t>(i)}});
    twin.cells.push_back({real(), static_cast<std::int32_t>(random.next())});
  }
  std::vector<CPlant> plants;
  for (std::uint32_t i = 0; i < std::min<std::size_t>(count, 60); ++i) {
    const auto seeds = static_cast<std::uint16_t>(random.below(std::min<std::size_t>(count, 30)));
    const auto roots = static_cast<std::uint8_t>(random.below(std::min<std::size_t>(count, 40)));
    plants.push_back({i,
                      twin.cells[i],
                      "fern",
                      seeds,
                      twin.seeds.data(),
                      &twin.cells[i].x,
                      {7},
                      {"a", "bc"},
                      1,
                      roots,
                      twin.cells.data()});
    twin.plants.push_back({i,
                           twin.cells[i],
                           "fern",
                           {twin.seeds.data(), seeds},
                           twin.cells[i].x,
                           {7},
                           {"a", "bc"},
                           {twin.cells.data(), roots}});
  }
  CGarden garden{plants.size(), count, count, plants.data(), twin.seeds.data(), twin.cells.data()};
  for (const steplog_value& value :
       {value_of(&garden, garden_fields), value_of(&garden, nullptr, visit_garden)}) {
    TableCache cache;
    const Described described(&value, cache);
    REQUIRE(hash_of(described.state()) == hash_state(twin));
    check_one_walk(described.state());
    CHECK(changed_fingerprints(described.state(), StateRef::to(twin)).empty());
  }
}

TEST_CASE("C: only the part of a list or a text that is in use is hashed, and only its floats are folded") {
  SEEDED_RANDOM(random);
  CBeds beds{};
  std::array<std::pair<std::vector<CCell>, std::string>, std::size(beds.beds)> twins;
  for (std::size_t i = 0; i < twins.size(); ++i) {
    CBed& bed = beds.beds[i];
    for (CCell& cell : bed.cells) cell = {random.chance(1, 3) ? -NAN : -INFINITY, random.between(-2, 2)};
    bed.cell_count = random.between<std::uint8_t>(0, 5);
    std::fill(std::begin(bed.sign), std::end(bed.sign), 'x');
    const std::size_t letters = random.below(std::size(bed.sign));
    bed.sign[letters] = '\0';
    twins[i] = {{bed.cells, bed.cells + bed.cell_count}, std::string(letters, 'x')};
  }
  const steplog_value value = value_of(&beds, beds_fields);
  TableCache cache;
  const Described described(&value, cache);
  CHECK(hash_of(described.state()) == hash_state(twins));
  check_one_walk(described.state());
}

TEST_CASE("C: a table that the game changes between calls is read again") {
  CCell cell{1, 2};
  std::vector<steplog_field> fields(std::begin(cell_fields), std::end(cell_fields));
  const steplog_value value = value_of(&cell, fields.data());
  TableCache cache;
  CHECK(hash_of(Described(&value, cache).state()) == hash_state(cell));
  fields[0].flags = STEPLOG_UNHASHED;
  CHECK(hash_of(Described(&value, cache).state()) == hash_state(cell.owner));
}

TEST_CASE("C: one visit saves and loads, with pointers into an array of structs") {
  CShed shed{{{1, 2}, {3, 4}}, nullptr, "keep out", {5, 6}, {7, 8}};
  shed.chosen = &shed.cells[1];
  CShed other;
  TableCache cache;
  const steplog_value from = value_of(&shed, nullptr, visit_shed);
  const steplog_value into = value_of(&other, nullptr, visit_shed);
  copy_state(Described(&from, cache).state(), Described(&into, cache).state());
  CHECK(other.chosen == &other.cells[1]);
  CHECK(address_of(Described(&into, cache).state(), "cells[1].owner") == &other.cells[1].owner);
  other.chosen = other.cells.data();
  CHECK(differences(Described(&from, cache).state(), Described(&into, cache).state()) ==
        Strings{"chosen expected cells[1], actual cells[0]"});
}

TEST_CASE("C: a mistake in a visit gives a status, and a steplog_value of release 1 has no visit") {
  const auto refusal = [](void (*visit)(void*, steplog_visitor*)) {
    int number = 0;
    const steplog_value value = value_of(&number, nullptr, visit);
    std::uint64_t hash = 0;
    CHECK(steplog_hash_state(&value, &hash) != STEPLOG_OK);
    return std::string(steplog_message());
  };
  CHECK_HAS(refusal([](void* data, steplog_visitor* v) { steplog_visit_number(v, "n", 257, data); }),
            "no known type");
  CHECK_HAS(
      refusal([](void* data, steplog_visitor* v) { steplog_visit_array(v, "n", STEPLOG_TEXT, data, 1); }),
      "no known type");
  CHECK_HAS(refusal([](void* data, steplog_visitor* v) { steplog_visit_fields(v, data, nullptr); }),
            "the table is NULL");

  CCell cell{1, 2};
  steplog_value older = value_of(&cell, cell_fields, visit_shed);
  older.struct_size = offsetof(steplog_value, visit);
  std::uint64_t hash = 0;
  CHECK(steplog_hash_state(&older, &hash) == STEPLOG_OK);
  CHECK(hash == hash_state(cell));
}

}  // namespace steplog::test
