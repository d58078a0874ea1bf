#include "support/compiler.hpp"

namespace steplog::test {

// A hash is several times slower if a small struct is not inlined. Compiling takes minutes if large ones are.
TEST_CASE("with each compiler, the hash inlines a small struct and calls a large one") {
  if (is_sanitized) return skip_test("a sanitizer changes what is inlined");
  const Shell shell;
  write_text(shell / "state.cpp", R"(
    #include <steplog/steplog.hpp>
    struct Tile {
      std::uint8_t ground, height;
      float wetness;
      template <class A> void serialize(A& ar) { ar(CEREAL_NVP(ground), CEREAL_NVP(height), CEREAL_NVP(wetness)); }
    };
    struct Large { float heights[100]; };
    struct Room { Tile floor; Large ceiling; std::string name; };
    struct World { std::vector<Room> rooms; };
    std::uint64_t hash_of(const World& world) { return steplog::hash_state(world); }
  )");
  shell.must(compiler(GENERATE(as<std::string>(), STEPLOG_COMPILER, "clang++")) + " -O2 -c state.cpp");
  const std::string functions = shell.must("nm --demangle state.o");
  CHECK(functions.find("Tile::serialize<steplog::detail::Hasher>") == std::string::npos);
  CHECK_HAS(functions, "::walk_value<Large>");
}

}  // namespace steplog::test
