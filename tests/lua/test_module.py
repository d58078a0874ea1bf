import json
import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
QUEST = HERE / "quest.lua"


@pytest.fixture(params=["lua5.4", "luajit"])
def lua(request):
    return request.param


def test_the_calls_of_the_module(shell, lua):
    assert shell.must(f"{lua} {HERE}/session.lua") == "done\n"


def test_a_clean_game_is_clean(shell, lua):
    shell.must(f"STEPLOG_RECORD=a.steplog {lua} {QUEST}")
    result = shell.result(f"check --game '{lua} {QUEST}' a.steplog", "match")
    assert {"hash-order", "address-order", "entropy", "unsaved-state"} <= set(result["ruled_out"])


@pytest.mark.parametrize(
    ("bug", "cause", "advice"),
    [
        ("pairs", "hash-order", "ipairs()"),
        ("next", "hash-order", "next()"),
        ("objects", "hash-order", "ipairs()"),
        ("clock", "wall-clock", "session:capture()"),
        ("local", "unsaved-state", "a local variable"),
    ],
)
def test_check_names_the_cause_and_the_scripts_line(shell, lua, bug, cause, advice):
    shell.must(f"STEPLOG_RECORD=a.steplog {lua} {QUEST} {bug}")
    result = shell.result(f"check --game '{lua} {QUEST} {bug}' a.steplog", "nondeterministic")
    line = result["lines"][0]
    assert (result["causes"], line["file"], line["line"]) == ([cause], str(QUEST), shell.line_of(QUEST, f"-- {bug}"))
    assert advice in result["findings"][0]["fix"]
    assert len(result["findings"][0]["sites"]) <= 1


def test_keys_that_only_their_addresses_tell_apart_are_address_order(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog lua5.4 {QUEST} twins")
    result = shell.result(f"check --game 'lua5.4 {QUEST} twins' a.steplog", "nondeterministic")
    assert (result["causes"], result["lines"][0]["line"]) == (["address-order"], shell.line_of(QUEST, "-- objects"))


def test_the_generator_that_lua_seeds_itself_is_entropy(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog lua5.4 {QUEST} random")
    result = shell.result(f"check --game 'lua5.4 {QUEST} random' a.steplog", "nondeterministic")
    assert (result["causes"], result["lines"][0]["line"]) == (["entropy"], shell.line_of(QUEST, "-- random"))


def test_why_gives_the_key_the_players_value_and_the_line(shell, lua):
    shell.must(f"STEPLOG_RECORD=a.steplog {lua} {QUEST}")
    result = shell.result(f"why --game '{lua} {QUEST} rule' a.steplog", "diverged")
    assert [(field["path"], field["expected"], field["actual"]) for field in result["fields"]] == [
        ("loot.gold", 39, 41)
    ]
    assert result["lines"][0]["line"] == shell.line_of(QUEST, "-- rule")
    text = shell.run(f"steplog verify --game '{lua} {QUEST} rule' a.steplog").stdout
    assert re.search(r"both builds: Lua[^,]*, \w+, the same float", text)


def test_a_write_in_a_coroutine_is_found_in_a_game_that_forbids_unknown_globals(shell, lua):
    shell.must(f"STEPLOG_RECORD=a.steplog {lua} {QUEST}")
    result = shell.result(f"why --game '{lua} {QUEST} coroutine' a.steplog", "diverged")
    assert result["lines"][0]["line"] == shell.line_of(QUEST, "-- coroutine")


def test_an_error_is_a_crash(shell, lua):
    assert shell.run(f"STEPLOG_RECORD=a.steplog {lua} {QUEST} crash").returncode == 1
    result = shell.result(f"verify --game '{lua} {QUEST} crash' a.steplog", "crashed")
    assert result["step"] == 39
    assert f"quest.lua:{shell.line_of(QUEST, '-- crash')}:" in result["process"]["error_output"]


def test_an_input_script_leaves_out_what_is_not_pressed(shell, lua):
    Path("a.jsonl").write_text('{"input": {"dig": 2, "keys": ["a", "b"]}}\n{"input": {}}\n')
    shell.must(f"steplog record --game '{lua} {QUEST}' --inputs a.jsonl -o a.steplog")
    keys = [{"key": 1, "value": "a"}, {"key": 2, "value": "b"}]
    assert shell.inputs("a.steplog") == [{"dig": 2, "keys": keys, "rest": False}, {"dig": 0, "rest": False}]
    shell.must(
        f"steplog dump --json a.steplog >b.jsonl && steplog record --game '{lua} {QUEST}' --inputs b.jsonl -o b.steplog"
    )
    shell.result("diff a.steplog b.steplog", "match")


def test_a_script_cannot_give_text_for_a_number(shell, lua):
    Path("a.jsonl").write_text('{"input": {"dig": "inf"}}\n{"input": {"dig": "2"}}\n')
    done = shell.run(f"steplog record --game '{lua} {QUEST}' --inputs a.jsonl -o a.steplog")
    assert done.returncode == 2
    assert 'a.jsonl: line 2: input.dig: expected a number, found "2"' in done.stderr


def test_the_pinned_pairs_gives_each_key_once_and_a_list_in_order(shell, lua):
    Path("game.lua").write_text("""
local session = require("steplog").session("keys", 1)
local subject = { 10, 20, 30, a = 1, b = 2, c = 3, [false] = 4, [true] = 5, [0.5] = 6, [9] = 7, [{}] = 8, [print] = 9 }
local keys, sum = {}, 0
for key, value in pairs(subject) do keys[#keys + 1], sum, subject[key] = key, sum + value, nil end
assert(#keys == 12 and sum == 105 and keys[1] == 1 and keys[3] == 3 and next(subject) == nil)
for _, value in next, { x = 1, y = 2, z = 4 } do sum = sum + value end
session:start({ sum = sum })
while session:running() do session:begin_step(0) session:end_step({ sum = sum }) end
session:finish()
""")
    shell.must(f"steplog record --game '{lua} game.lua' --random --steps 3 -o a.steplog")
    assert shell.result(f"check --game '{lua} game.lua' --only hash-order a.steplog", "match")["ruled_out"] == [
        "hash-order"
    ]


def test_real_key_presses_in_love_verify_with_no_window_and_the_bug_is_named(shell):
    folder = shell.checkout / "tools/examples/love"
    shell.play(f"love {folder}", ["Left", "Up", "Right"])
    assert shell.result(f"verify --game 'love {folder}' run.steplog", "match")["steps_checked"] > 240
    # The seed of live play is the time, so the bug gets a log in which it is sure to strike.
    Path("a.jsonl").write_text(json.dumps({"input": {"right": True}, "repeat": 300}))
    shell.must(f"steplog record --game 'love {folder}' --inputs a.jsonl --seed 1 -o a.steplog")
    result = shell.result(f"why --game 'love {folder} --bug' a.steplog", "diverged")
    assert [(field["path"], field["expected"], field["actual"]) for field in result["fields"]] == [("bag.opal", 2, 3)]
    assert (result["lines"][0]["file"], result["hints"][1:]) == (f"{folder}/world.lua", [])


def test_an_ffi_takes_the_c_api_as_it_is_installed(shell):
    header = shell.build / "include/steplog/steplog_ffi.h"
    game = f"luajit {HERE}/ffi.lua {header} {shell.build}/src/libsteplog_c.so"
    shell.must(f"steplog record --game '{game} 0' --random --steps 50 -o a.steplog")
    shell.result(f"verify --game '{game} 0' a.steplog", "match")
    assert shell.result(f"verify --game '{game} 1' a.steplog", "diverged")["fields"][0]["path"] == "score"
    exported = shell.must(f"nm -D --defined-only {shell.build}/src/libsteplog_c.so")
    assert set(re.findall(r"\b(steplog_\w+)\((?!\*)", header.read_text())) == set(re.findall(r"steplog_\w+", exported))
