// A game that owns its loop, at three commits. Usage: pond table|visit|stages COMMIT [BUG_STEP]
// Commit 1 adds `rain` and each fish's `mood`, and moves `ripples` to the front. Commit 2 removes `ripples`.

#include <steplog/steplog.h>

#include <steplog/steplog.hpp>

namespace {

std::uint64_t commit = 0;
std::uint64_t bug_step = ~std::uint64_t{0};

struct Fish {
  std::int32_t x = 0;
  std::int32_t mood = 0;
  std::int16_t hp = 0;
  Fish* chases = nullptr;

  template <class Archive>
  void serialize(Archive& ar) {
    ar(CEREAL_NVP(x));
    if (commit >= 1) ar(CEREAL_NVP(mood));
    ar(CEREAL_NVP(hp));
  }
};

struct Pond {
  static constexpr std::uint32_t room = 16;

  std::uint32_t count = 0;
  Fish fish[room];  // NOLINT(modernize-avoid-c-arrays)
  std::int32_t ripples = 0;
  std::int32_t rain = 0;
  std::uint32_t depth = 0;

  // The pond is empty until step 10.
  void update(std::uint64_t step) {
    if (step % 10 == 0 && step != 0 && count < room) fish[count++] = {.hp = 9};
    for (std::uint32_t i = 0; i < count; ++i) {
      fish[i].x += static_cast<std::int32_t>(depth + i);
      fish[i].chases = &fish[(i + step) % count];
      ++fish[i].mood;
    }
    ripples += 2;
    ++rain;
    if (step == bug_step) --fish[1].hp;
  }
};

using Table = std::vector<steplog_field>;

Table fish_table() {
  Table table{STEPLOG_MEMBER(Fish, x, STEPLOG_I32, nullptr, 0)};
  if (commit >= 1) table.push_back(STEPLOG_MEMBER(Fish, mood, STEPLOG_I32, nullptr, 0));
  table.insert(table.end(), {STEPLOG_MEMBER(Fish, hp, STEPLOG_I16, nullptr, 0), STEPLOG_END});
  return table;
}

Table pond_table(const Table& of_fish) {
  Table table{STEPLOG_LIST(Pond, fish, STEPLOG_STRUCT, of_fish.data(), 0, count, Pond::room)};
  const steplog_field ripples = STEPLOG_MEMBER(Pond, ripples, STEPLOG_I32, nullptr, 0);
  if (commit < 2) table.insert(commit == 0 ? table.end() : table.begin(), ripples);
  if (commit >= 1) table.insert(table.begin(), STEPLOG_MEMBER(Pond, rain, STEPLOG_I32, nullptr, 0));
  table.push_back(STEPLOG_END);
  return table;
}

void visit_pond(void* data, steplog_visitor* v) {
  static const Table of_fish = fish_table();
  Pond& pond = *static_cast<Pond*>(data);
  if (commit >= 1) steplog_visit_number(v, "rain", STEPLOG_I32, &pond.rain);
  if (commit == 1) steplog_visit_number(v, "ripples", STEPLOG_I32, &pond.ripples);
  pond.count = static_cast<std::uint32_t>(steplog_begin_list(v, "fish", pond.count));
  for (Fish& fish : std::span(pond.fish, pond.count)) {
    steplog_begin_object(v, nullptr);
    steplog_visit_target(v, &fish, "Fish");
    steplog_visit_fields(v, &fish, of_fish.data());
    steplog_visit_ref(v, "chases", static_cast<void*>(&fish.chases), "Fish");
    steplog_end(v);
  }
  steplog_end(v);
  if (commit == 0) steplog_visit_number(v, "ripples", STEPLOG_I32, &pond.ripples);
}

int play_in_c(bool has_table) {
  const steplog_options options = steplog_options_from_environment("pond", 60, 60);
  steplog_session* session = nullptr;
  if (steplog_session_create(&options, &session) != STEPLOG_OK) return 2;
  const char* depth = steplog_tag(session, "depth");
  Pond pond;
  pond.depth = depth != nullptr ? static_cast<std::uint32_t>(std::stoul(depth)) : 1;
  const Table of_fish = fish_table();
  const Table of_pond = pond_table(of_fish);
  steplog_value state{};
  state.struct_size = sizeof state;
  steplog_value hands = state;
  state.data = &pond;
  state.loadable = 1;
  has_table ? void(state.fields = of_pond.data()) : void(state.visit = visit_pond);
  std::uint8_t input = 0;
  hands.data = &input;
  hands.bytes = sizeof input;

  bool is_well = steplog_start(session, &state) == STEPLOG_OK;
  for (steplog_step step{}; is_well && steplog_running(session) != 0;) {
    is_well = steplog_begin_step(session, &hands, &step) == STEPLOG_OK;
    pond.update(step.index);
    is_well = is_well && steplog_end_step(session, &state) == STEPLOG_OK;
  }
  steplog_result result{};
  result.struct_size = sizeof result;
  is_well = is_well && steplog_finish(session, &result) == STEPLOG_OK;
  steplog_session_destroy(session);
  return is_well ? result.exit_code : 2;
}

// Each field of the pond is a stage.
int play_in_stages() {
  steplog::Session session(steplog::Options::from_environment("pond", {60, 60}));
  Pond pond;
  pond.depth = static_cast<std::uint32_t>(std::stoul(session.tags().get("depth", "1")));
  std::vector<Fish> fish;
  std::vector<steplog::Stage> stages;
  if (commit >= 1) stages.push_back(session.add_stage("rain", pond.rain));
  if (commit == 1) stages.push_back(session.add_stage("ripples", pond.ripples));
  stages.push_back(session.add_stage("fish", fish));
  if (commit == 0) stages.push_back(session.add_stage("ripples", pond.ripples));
  session.start_stages();
  pond.count = static_cast<std::uint32_t>(fish.size());
  std::copy(fish.begin(), fish.end(), pond.fish);
  for (bool input = false; session.running();) {
    const std::uint64_t step = session.begin_step(input).index;
    pond.update(step);
    fish.assign(pond.fish, pond.fish + pond.count);
    for (steplog::Stage& stage : stages) stage.end_step(step);
  }
  return session.finish().exit_code();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) return 2;
  commit = std::stoull(argv[2]);
  if (argc > 3) bug_step = std::stoull(argv[3]);
  const std::string_view way = argv[1];
  return way == "stages" ? play_in_stages() : play_in_c(way == "table");
} catch (const steplog::Error&) {
  return 2;
}
