#include "cli/system/shell_words.hpp"

#include "support/common.hpp"

namespace steplog::test {

TEST_CASE("a game's command is split with no shell") {
  CHECK(split_command("qemu  'my game' \"it's\" $HOME ''") ==
        Strings{"qemu", "my game", "it's", "$HOME", ""});
  CHECK(error_of([] { split_command("game 'open"); }).code() == Errc::invalid_argument);
  CHECK(error_of([] { split_command("  "); }).code() == Errc::invalid_argument);
}

}  // namespace steplog::test
