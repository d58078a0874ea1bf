#include <steplog/lua.hpp>

#include "layout/replays.hpp"
#include "support/states.hpp"

namespace steplog::test {
namespace {

class Script {
 public:
  explicit Script(const std::string& code) {
    luaL_openlibs(lua_.get());
    run("Wolf = {} Wolf.__index = Wolf function Wolf:howl() return self.pitch end function hunt() end "
        "function flee() end");
    run(code);
  }

  void run(const std::string& code) const {
    if (luaL_dostring(lua_.get(), code.c_str()) != 0) FAIL(lua_tostring(lua_.get(), -1));
    REQUIRE(lua_gettop(lua_.get()) == 0);
  }
  [[nodiscard]] StateRef state() { return StateRef::loadable(table_); }
  [[nodiscard]] LuaTable& table() { return table_; }

 private:
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_{luaL_newstate(), lua_close};
  LuaTable table_ = lua_table(lua_.get(), "G");
};

Strings script_differences(const std::string& expected, const std::string& change) {
  return differences(Script(expected).state(), Script(expected + ' ' + change).state());
}

constexpr const char* quests =
    R"(G = {quests = {slayer = {have = 3, need = 9}}, waves = {10, 20}, mixed = {1, ["a b"] = true, [0.5] = "half"}})";

// A game whose script runs `change` as well in step 30.
struct Quests {
  bool has_lives;
  std::string change{};
  Script script{quests};
  std::int32_t lives = 3;

  void update(std::uint64_t step) const {
    script.run("G.waves[1] = G.waves[1] + 1 " + (step == 30 ? change : ""));
  }
  void visit(Visitor& v) {
    if (has_lives) v.field("lives", lives);
    v.field("G", script.table());
  }
};

}  // namespace

TEST_CASE_METHOD(Commit, "Lua: a field beside the tables is layout, and a key within them is not") {
  options.first_index = GENERATE(0U, 20U);
  const bool gains_lives = GENERATE(false, true);
  const Strings changes{gains_lives ? "+lives" : "-lives"};
  record_game(log, Quests{!gains_lives}, 40, options);
  CHECK(replay_game(log, Quests{gains_lives}).verdict == Verdict::match);
  for (const char* change :
       {"G.quests.slayer.done = true", "G.quests.slayer.need = nil", "G.waves[2] = 21"}) {
    const Finding finding = replay_game(log, Quests{gains_lives, change});
    INFO(change << ": " << finding.message);
    CHECK(finding.step == 30);
    CHECK(changes_of(finding) == changes);
  }
}

TEST_CASE("Lua: a report names the keys, and keys and types are data") {
  CHECK(script_differences(quests, "G.quests.slayer.have = 4")
            .at(0)
            .starts_with("G.quests.slayer.have expected 3"));
  CHECK(changed_fingerprints(Script(quests).state(),
                             Script(cat(quests, " G.quests.slayer.have = 4")).state()) ==
        Strings{"G.quests.slayer.have"});
  CHECK(script_differences(quests, "G.quests.slayer.done = true") ==
        Strings{"G.quests.slayer.done inserted: true"});
  CHECK(script_differences(quests, "G.quests.slayer[1] = 'x'") ==
        Strings{R"(G.quests.slayer[1] inserted: "x")"});
  CHECK(script_differences(quests, "G.mixed['a b'] = 'yes'") ==
        Strings{R"(G.mixed["a b"] expected true, actual "yes")"});
  CHECK(script_differences("G = {a = {}}", "G.a.b = false") == Strings{"G.a.b inserted: false"});
  CHECK(script_differences("G = {a = true}", "G = {b = true}") ==
        Strings{"G.a removed: true", "G.b inserted: true"});
  CHECK(script_differences("G = {plan = hunt}", "G.plan = flee") ==
        Strings{R"(G.plan expected "hunt", actual "flee")"});
  std::set<std::uint64_t> hashes;
  const Strings values{"{a = true}", "{b = true}", "{a = 'true'}", "{true}",      "{a = {}}",
                       "{{}}",       "{}",         "{a = hunt}",   "{a = 'hunt'}"};
  for (const std::string& value : values) hashes.insert(hash_of(Script("G = " + value).state()));
  CHECK(hashes.size() == values.size());
}

TEST_CASE("Lua: the hash does not depend on the order in which keys were added") {
  const auto hash = [](const char* order) {
    return hash_of(Script(cat("G = {set = {}, all = {}} for i = ", order,
                              " do G['k' .. i] = i G.all[i * 7] = {n = i} G.set[G.all[i * 7]] = {i} end"))
                       .state());
  };
  CHECK(hash("1, 300") == hash("300, 1, -1"));
  CHECK_HAS(error_of([] { hash_of(Script("G = {set = {[{}] = true}}").state()); }).what(),
            "G.set has a key that is known only by its address");
  CHECK_HAS(error_of([] { hash_of(Script("H = {}").state()); }).what(), "Lua has no global table called G");
}

TEST_CASE(
    "Lua: loading keeps shared tables, cycles, metatables, functions and the tables that scripts hold") {
  Script saved(cat(quests, R"(
    G.pack = {setmetatable({pitch = 3, plan = flee}, Wolf)}
    G.pack[1].world = G
    G.leader = G.pack[1]
    G.seen = {[G.leader] = {G.waves}, [hunt] = 1}
    G.callback = function() return 1 end)"));
  Script loaded(
      "G = {quests = {old = 1}, stale = 2, callback = function() return 2 end} local held = G.quests "
      "function held_quests() return held end");
  copy_state(saved.state(), loaded.state());
  loaded.run(R"(local held = held_quests()
    assert(held == G.quests and held.slayer.need == 9 and held.old == nil and G.stale == nil)
    assert(G.leader == G.pack[1] and G.leader.world == G and G.leader:howl() == 3 and G.leader.plan == flee)
    assert(G.seen[G.leader][1] == G.waves and G.seen[hunt] == 1 and G.callback() == 2 and G.mixed[0.5] == "half"))");
  Script lacking("G = {}");
  CHECK_HAS(error_of([&] { restore_state(saved_state(saved.state()), lacking.state(), mebibyte); }).what(),
            "G.callback was a function or an object that the game does not have now");
}

TEST_CASE("Lua: loading leaves the tables outside the state as they are") {
  const std::string set_up = R"(Arms = {pistol = {damage = 1}, rocket = {damage = 9}} current = hunt
    local Sheep, Goat = {bleat = function() end}, {bleat = function() end}
    G = {arm = Arms.pistol, spare = {}, plan = hunt}
    function herd(is_goat) G.beast = setmetatable({}, is_goat and Goat or Sheep) end)";
  Script saved(set_up);
  Script loaded(set_up);
  REQUIRE(hash_of(saved.state()) == hash_of(loaded.state()));
  loaded.run("current = flee");
  CHECK(hash_of(saved.state()) == hash_of(loaded.state()));
  loaded.run("G.arm, G.spare, G.plan = Arms.rocket, Arms.rocket, flee");
  copy_state(saved.state(), loaded.state());
  loaded.run("assert(G.arm == Arms.pistol and Arms.rocket.damage == 9 and G.plan == hunt)");
  saved.run("herd(true)");
  loaded.run("herd(false)");
  CHECK_HAS(error_of([&] { restore_state(saved_state(saved.state()), loaded.state(), mebibyte); }).what(),
            "G.beast.(metatable).bleat was a function");
}

TEST_CASE("Lua: a recording cannot name a function of the standard library") {
  Script saved("G = {plan = hunt}");
  Value value = saved_state(saved.state());
  const std::size_t name_at = text_of(value.data).find("hunt");
  std::memcpy(value.data.data() + name_at, "load", 4);
  CHECK_HAS(error_of([&] { restore_state(value, saved.state(), mebibyte); }).what(), "G.plan was a function");
}

TEST_CASE("Lua: data of LuaJIT's FFI is an error, and is not passed over") {
  if (LUA_VERSION_NUM != 501) return skip_test("this Lua is not LuaJIT");
  Script script("G = {cell = require('ffi').new('int[1]')}");
  CHECK_HAS(error_of([&] { hash_of(script.state()); }).what(), "FFI");
}

TEST_CASE("Lua: a chain of a million tables does not overflow the stack") {
  Script saved("G = {} for i = 1, 1000000 do G.head = {next = G.head} end");
  Script loaded("G = {}");
  restore_state(saved_state(saved.state()), loaded.state(), default_max_snapshot_bytes);
  loaded.run(
      "local length, node = 0, G.head while node do length, node = length + 1, node.next end assert(length "
      "== 1000000)");
  CHECK(hash_of(loaded.state()) == hash_of(saved.state()));
  check_one_walk(Script("G = {} for i = 1, 300 do G.head = {G.head} end").state());
}

#if LUA_VERSION_NUM == 504
TEST_CASE("Lua: a debugger is given the place where a table keeps a number") {
  Script script(cat(quests, " G.waves[100] = 30"));
  for (const std::string path : {"G.quests.slayer.have", "G.waves[2]", "G.waves[100]"}) {
    const void* address = address_of(script.state(), path);
    REQUIRE(address != nullptr);
    script.run(path + " = 123456");
    CHECK(load_bytes<std::int64_t>(address) == 123456);
  }
}
#endif

}  // namespace steplog::test
