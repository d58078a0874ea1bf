#include "cli/system/shell_words.hpp"
#include "support/shell.hpp"
#include "value/field_path.hpp"

namespace steplog::test {
namespace {

// Later releases may add keys.
bool includes(const Json& actual, const Json& expected) {
  if (!expected.is_object()) return actual == expected;
  return std::all_of(expected.items().begin(), expected.items().end(), [&](const auto& member) {
    return actual.contains(member.key()) && includes(actual.at(member.key()), member.value());
  });
}

}  // namespace

TEST_CASE("every frozen fixture still reads as it did") {
  const Shell shell;
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("recordings/format"))) {
    if (entry.path().extension() != ".steplog") continue;
    INFO(entry.path());
    ++count;
    const std::string log = shell_word(entry.path().string());
    const Json expected = Json::parse(read_text(Path(entry.path()).replace_extension(".json")));
    CHECK(includes(Json::parse(shell.must("steplog info --json " + log)), expected.at("info")));
    const Strings lines = lines_of(shell.must("steplog dump --json " + log));
    REQUIRE(lines.size() == expected.at("steps").size());
    for (std::size_t i = 0; i < lines.size(); ++i)
      CHECK(includes(Json::parse(lines[i]), expected.at("steps")[i]));
    const std::string last = Json::parse(lines.back()).at("index").dump();
    CHECK(Json::parse(shell.must(cat("steplog dump --json --state ", last, ' ', log))) ==
          expected.at("state"));

    // The hashes and fingerprints are frozen too.
    const std::string verdict = expected.at("info").at("status") == "complete" ? "match" : "incomplete";
    shell.verdict("verify --game 'toy capture=10' " + log, verdict);
    const Json wounded = shell.verdict("verify --game 'toy capture=10 wound=17' " + log, "diverged");
    if (expected.at("info").at("detail") != "hash")
      CHECK(FieldPath(paths_of(wounded).at(0)).general().text() == "units[].hp");
    CHECK(paths_of(wounded).size() <= 1);
  }
  CHECK(count >= 5);
  CHECK(shell.must("steplog plot --csv --field score --from 3 --to 4 " +
                   shell_word(source_path("recordings/format/v1/rewound.steplog").string())) ==
        "step,\"score\"\n3,4\n4,4\n");
}

}  // namespace steplog::test
