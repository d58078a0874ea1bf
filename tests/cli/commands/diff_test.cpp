#include "support/freedoom.hpp"
#include "support/shell.hpp"

namespace steplog::test {
namespace {

struct Runs : Shell {
  Runs() { record("a", ""); }

  void record(std::string_view name, std::string_view faults,
              std::string_view options = "--random --steps 9000") const {
    must(cat("steplog record --game 'toy ", faults, "' ", options, " -o ", name));
  }
};

void write_script(const Path& path, const std::vector<Tic>& tics) {
  std::string script;
  for (const Tic& tic : tics) {
    const auto sign = [](std::uint8_t byte) { return static_cast<int>(static_cast<std::int8_t>(byte)); };
    script += cat(R"({"input":{"forward":)", sign(tic[0]), R"(,"side":)", sign(tic[1]), R"(,"turn":)",
                  sign(tic[2]), R"(,"buttons":)", tic[3], "}}\n");
  }
  write_text(path, script);
}

}  // namespace

TEST_CASE_METHOD(Runs, "equal runs match, at any two levels of detail") {
  record("b", "");
  CHECK(read_text(*this / "a") == read_text(*this / "b"));
  CHECK(verdict("diff a b", "match").at("hashes_checked") == 9000);
  record("c", "", "--random --steps 9000 --detail hash");
  CHECK(verdict("diff a c", "match").at("steps_checked") == 9000);
}

TEST_CASE_METHOD(Runs, "diff names the step and the field, and says whether the runs come together again") {
  record("wounded", "wound=5000");
  const Json lasting = verdict("diff a wounded", "diverged");
  CHECK(lasting.at("step") == 5000);
  CHECK(lasting.at("steps_checked") == 5000);
  CHECK(paths_of(lasting) == Strings{"units[].hp"});
  CHECK(lasting.at("rejoins").is_null());
  const std::string text = run("steplog diff a wounded").out;
  CHECK_HAS(text, "never come together again");
  CHECK_HAS(text, "inputs leading up to it");
  CHECK_HAS(text, "both builds:");

  record("blipped", "blip=100");
  CHECK(verdict("diff a blipped", "diverged").at("rejoins") == 101);
}

TEST_CASE_METHOD(Runs, "full logs give the values, and an inserted entity is one insertion") {
  record("x", "", "--steps 50 --detail full");
  record("y", "insert=20", "--steps 50 --detail full");
  const Json result = verdict("diff x y", "diverged");
  CHECK(paths_of(result) == Strings{"units.size", "units[9]"});
  CHECK(result.at("fields")[1].at("actual").at("id") == 99);
}

TEST_CASE_METHOD(Runs, "a log that is a prefix of another differs in length") {
  record("short", "", "--random --steps 4096");
  for (const char* order : {"diff a short", "diff short a"}) {
    const Json result = verdict(order, "length-differs");
    CHECK(result.at("step") == 4096);
    CHECK(result.at("steps_checked") == 4096);
  }
  must("head -c -5 a > cut");
  verdict("diff a cut", "incomplete");
  verdict("diff cut cut", "incomplete");
}

TEST_CASE_METHOD(Runs, "diff tells another start, another game and damage from a divergence") {
  record("seeded", "", "--steps 10 --seed 1");
  CHECK_HAS(verdict("diff a seeded", "start-differs").at("builds").at("differences").dump(), "seed");
  record("other", "other_game=1", "--steps 10");
  verdict("diff a other", "wrong-game");
  record("wounded", "wound=5");
  std::string bytes = read_text(*this / "wounded");
  bytes[bytes.size() - 500] ^= 1;
  write_text(*this / "damaged", bytes);
  CHECK_HAS(verdict("diff a damaged", "damaged").at("message").dump(), "damaged at byte offset");
  verdict("verify --game toy damaged", "damaged");
  verdict("diff a missing", "error");
}

TEST_CASE("an input that differs is found even if the state does not notice") {
  const Shell shell;
  shell.must(R"(echo '{"repeat": 9}' | steplog record --game toy --inputs - -o a)");
  shell.must(
      R"(printf '{"repeat": 4}\n{"input": {"token": 1}, "repeat": 5}' | steplog record --game toy --inputs - -o b)");
  const Json result = shell.verdict("diff a b", "inputs-differ");
  CHECK(result.at("step") == 4);
  CHECK_HAS(result.at("notes").dump(), "the states never differ");
}

TEST_CASE("human play from Freedoom's demos verifies, and one changed turn is found at its step") {
  const Shell shell;
  std::vector<Tic> tics = freedoom_tics();
  REQUIRE(tics.size() > 15'000);
  write_script(shell / "played.jsonl", tics);
  const int turn = static_cast<std::int8_t>(tics[12'345][2]++);
  write_script(shell / "changed.jsonl", tics);
  shell.must("steplog record --game marine --inputs played.jsonl -o played.steplog");
  shell.must("steplog record --game marine --inputs changed.jsonl -o changed.steplog");
  CHECK(shell.verdict("verify --game marine played.steplog", "match").at("hashes_checked") == tics.size());

  const Json result = shell.verdict("diff played.steplog changed.steplog", "inputs-differ");
  CHECK(result.at("step") == 12'345);
  REQUIRE(paths_of(result) == Strings{"input.turn"});
  CHECK(result.at("fields")[0].at("expected") == turn);
  CHECK(result.at("fields")[0].at("actual") == turn + 1);
}

}  // namespace steplog::test
