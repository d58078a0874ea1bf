// What the command `inspect` says and refuses. tests/browser tests the page itself.

#include "support/shell.hpp"

namespace steplog::test {

TEST_CASE("a page holds fewer steps to stay within its size, or is refused") {
  const Shell shell;
  shell.must("steplog record --game horde --steps 120 -o a");
  CHECK_HAS(shell.must("steplog inspect a --game 'horde bug' --max-mib 2 -o page.html"),
            "more would not fit");
  CHECK(std::filesystem::file_size(shell / "page.html") <= 2 * mebibyte);
  const Ran refused = shell.run("steplog inspect a --max-mib 0 -o none.html");
  CHECK(refused.code == 2);
  CHECK_HAS(refused.err, "a: a page of just one step would take 1 MiB");
  CHECK(shell.files() == Strings{"a", "page.html"});
}

TEST_CASE("inspect refuses what it cannot show, and replaces nothing unasked") {
  const Shell shell;
  shell.must("steplog record --game toy --steps 20 -o a && echo junk > junk && echo mine > old.html");
  const auto [arguments, complaint] = GENERATE(table<std::string, std::string>({
      {"a --step 20 -o p.html", "steps 0 to 19"},
      {"junk -o p.html", "junk: "},
      {"a a a -o p.html", "one recording or two"},
      {"a --reference toy -o p.html", "--reference needs --game"},
      {"a --game arena -o p.html", "toy"},
      {"a -o old.html", "--force"},
      {"a -o a --force", "would replace an input"},
  }));
  const Ran ran = shell.run("steplog inspect " + arguments);
  CHECK(ran.code == 2);
  CHECK_HAS(ran.err, complaint);
  CHECK(shell.files() == Strings{"a", "junk", "old.html"});
  CHECK(read_text(shell / "old.html") == "mine\n");
}

}  // namespace steplog::test
