#include "support/shell.hpp"

namespace steplog::test {
namespace {

std::string log_of(const Shell& shell, std::string_view script) {
  write_text(shell / "script.jsonl", script);
  shell.must("steplog record --game toy --inputs script.jsonl -o a.steplog --force");
  return read_text(shell / "a.steplog");
}

}  // namespace

TEST_CASE("however an editor saved a script, it gives the same log") {
  const Shell shell;
  const std::string first = R"({"input": {"left": true}, "repeat": 30})";
  const std::string second = R"({"input": {"turn": -3}})";
  const std::string clean = log_of(shell, cat(first, '\n', second, '\n'));
  CHECK(log_of(shell, cat("\xef\xbb\xbf", first, "\r\n\r\n  \t\r\n", second)) == clean);
  CHECK(log_of(shell, cat("\xef\xbb\xbf\n", first, '\r', second, "\n\n")) == clean);
  std::string wide = "\xff\xfe";
  for (const char c : cat(first, "\r\n", second)) wide += cat(c, '\0');
  CHECK(log_of(shell, wide) == clean);

  const Strings lines = lines_of(shell.must("steplog dump --json a.steplog"));
  REQUIRE(lines.size() == 31);
  CHECK(lines[30].starts_with(
      R"({"index":30,"source_frame":10,"phase":0,"input":{"left":false,"turn":-3,"throttle":0.5,)"));
}

TEST_CASE("a dump is a script that keeps every bit") {
  const Shell shell;
  const std::string original =
      log_of(shell, R"({"input": {"throttle": "nan:0xffc12345", "token": "18446744073709551615"}}
    {"input": {"throttle": -0.0, "say": [255, 0]}}
    {"input": {"throttle": 1e-45, "say": "\u001b]0;é\n", "token": 9007199254740993}})");
  const std::string dumped = shell.must("steplog dump --json a.steplog");
  CHECK_HAS(dumped, R"("token":"9007199254740993")");
  CHECK(log_of(shell, dumped) == original);
  CHECK_LACKS(dumped + shell.must("steplog dump a.steplog"), "\x1b");

  shell.must("steplog record --game arena --random --steps 900 -o played.steplog");
  shell.must("steplog dump --json played.steplog | steplog record --game arena --inputs - -o again.steplog");
  shell.must("cmp played.steplog again.steplog");
}

TEST_CASE("a bad script is refused with its line, and leaves no log") {
  const Shell shell;
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {R"({"input": {"lefty": true}})", "lefty: unknown field"},
      {R"({"input": {"turn": 300}})", "turn: 300 is out of range"},
      {R"({"input": {"turn": 1, "turn": 2}})", "the key 'turn' comes twice"},
      {R"({"input": 5})", "expected an object"},
      {R"({"inputs": {}})", "unknown key 'inputs'"},
      {R"({"repeat": -1})", "repeat must be"},
      {R"({"input": {)", "not JSON"},
      {"[1]", "expected an object"},
      {std::string(100'000, '['), "it nests more than 256"},
  }));
  write_text(shell / "bad.jsonl", cat("{\"repeat\": 3}\r\n\r\n", line, "\r\n{}"));
  const Ran ran = shell.run("steplog record --game toy --inputs bad.jsonl -o a.steplog");
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, "bad.jsonl: line 3: " + message);
  CHECK(shell.files() == Strings{"bad.jsonl"});
}

TEST_CASE("a step count cuts a script short, or follows it with default inputs") {
  const Shell shell;
  write_text(shell / "script", R"({"input": {"turn": 1}, "repeat": 3})");
  shell.must("steplog record --game toy --inputs script --steps 2 -o short");
  CHECK(lines_of(shell.must("steplog dump --json short")).size() == 2);
  shell.must("steplog record --game toy --inputs script --steps 010 -o long");
  const Strings lines = lines_of(shell.must("steplog dump --json long"));
  REQUIRE(lines.size() == 10);
  CHECK_HAS(lines[2], R"("turn":1)");
  CHECK_HAS(lines[3], R"("left":false,"turn":0)");
}

TEST_CASE("random input repeats for a seed, and differs between seeds") {
  const Shell shell;
  const auto inputs = [&](int seed) {
    return shell.must(cat("steplog record --game marine --random --steps 200 --force -o a --seed ", seed,
                          " >/dev/null && steplog dump a"));
  };
  CHECK(inputs(1) == inputs(1));
  CHECK(inputs(1) != inputs(2));
}

}  // namespace steplog::test
