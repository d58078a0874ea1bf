"""What `check` and `why` say about a game in Python."""

import json
from pathlib import Path

import pytest

FARM = Path(__file__).parent / "games/farm.py"


def test_a_clean_game_is_clean(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog python {FARM}")
    result = shell.result(f"check --game 'python {FARM}' a.steplog", "match")
    assert {"hash-order", "address-order", "entropy", "wall-clock", "unsaved-state"} <= set(result["ruled_out"])
    assert (result["hints"], set(result["not_tried"]) - {"cpu-math"}) == ([], set())


@pytest.mark.parametrize(
    ("bug", "cause", "advice"),
    [
        ("set", "hash-order", "sorted("),
        ("objects", "address-order", "set of objects"),
        ("random", "entropy", "random.Random(session.seed)"),
        ("urandom", "entropy", "session.capture()"),
        ("clock", "wall-clock", "session.capture()"),
        ("global", "unsaved-state", "a global"),
    ],
)
def test_check_names_the_cause_and_the_scripts_line(shell, bug, cause, advice):
    shell.must(f"STEPLOG_RECORD=a.steplog python {FARM} {bug}")
    result = shell.result(f"check --game 'python {FARM} {bug}' a.steplog", "nondeterministic")
    line = result["lines"][0]
    assert (result["causes"], line["file"], line["line"]) == ([cause], str(FARM), shell.line_of(FARM, f"# {bug}"))
    assert advice in result["findings"][0]["fix"]
    assert not [
        word
        for word in ("_Py", "steplog::", "steplog debug", "-g")
        if word in json.dumps(result["findings"]).replace("--g", "")
    ]


def test_a_faulty_loop_is_named_though_it_leaves_a_field_as_another_line_has_set_it(shell):
    Path("game.py").write_text("""
import sys, steplog
def grow(plots):
    for name in plots:
        plots[name] += 1
def water(plots):
    for share, name in enumerate(set(plots)):  # order
        plots[name] += share
plots = {"east": 0, "west": 0}
with steplog.Session("plots", 1) as session:
    session.start(plots)
    while session.running:
        session.begin_step(0)
        grow(plots)
        water(plots)
        session.end_step(plots)
""")
    shell.must("steplog record --game 'python game.py' --random --steps 5 -o a.steplog")
    result = shell.result("check --game 'python game.py' --only hash-order a.steplog", "nondeterministic")
    assert result["lines"][0]["line"] == shell.line_of("game.py", "# order")


def test_why_gives_the_key_the_players_value_and_the_line(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog python {FARM}")
    result = shell.result(f"why --game 'python {FARM} rule' a.steplog", "diverged")
    assert [(field["path"], field["expected"], field["actual"]) for field in result["fields"]] == [
        ("crops.wheat", 39, 41)
    ]
    assert (result["lines"][0]["line"], result["lines"][0]["confirmed"]) == (shell.line_of(FARM, "# rule"), False)
    assert "build id" not in json.dumps(result)
    shell.must(result["next"])


def test_why_finds_the_order_of_a_set_behind_a_players_log(shell):
    shell.must(f"PYTHONHASHSEED=100 STEPLOG_RECORD=a.steplog python {FARM} set")
    shell.environment["PYTHONHASHSEED"] = "101"
    result = shell.result(f"why --game 'python {FARM} set' a.steplog", "diverged")
    assert (result["causes"], result["lines"][0]["line"]) == (["hash-order"], shell.line_of(FARM, "# set"))


def test_a_change_between_steps_is_in_the_log(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog python {FARM} between")
    result = shell.result(f"why --game 'python {FARM} between' a.steplog", "diverged")
    assert (result["causes"], result["fields"][0]["path"]) == (["changed-between-steps"], "crops.rye")


def test_a_change_in_the_order_of_keys_alone_is_explained(shell):
    shell.must(f"STEPLOG_RECORD=a.steplog python {FARM}")
    assert "order of a dict's keys" in shell.run(f"steplog verify --game 'python {FARM} order' a.steplog").stdout


def test_an_exception_is_a_crash_with_its_traceback(shell):
    assert shell.run(f"STEPLOG_RECORD=a.steplog python {FARM} crash").returncode == 1
    result = shell.result(f"verify --game 'python {FARM} crash' a.steplog", "crashed")
    assert (result["step"], result["process"].get("stack", [])) == (39, [])
    assert f"line {shell.line_of(FARM, '# crash')}, in plant_bug" in result["process"]["error_output"]


def test_the_order_of_a_set_is_also_named_for_a_game_that_uses_ctypes(shell):
    folder = shell.checkout / "tools/examples/python"
    game = (
        (folder / "drops.py")
        .read_text()
        .replace("world.score += ", "world.score += len(next(iter({'a', 'bb', 'ccc'})))  # ")
    )
    Path("game.py").write_text(game)
    shell.environment |= {"PYTHONPATH": str(folder), "STEPLOG_LIBRARY": str(shell.build / "src/libsteplog_c.so")}
    shell.must("STEPLOG_RECORD=a.steplog python game.py")
    result = shell.result(
        "check --game 'python game.py' --only hash-order --only entropy a.steplog", "nondeterministic"
    )
    assert result["causes"] == ["hash-order"]


def test_a_game_in_cpp_has_no_such_cause(shell):
    shell.must("steplog record --game example_c_game --random --steps 20 -o a.steplog")
    assert "hash-order" not in json.dumps(shell.result("check --game example_c_game a.steplog", "match"))
    assert (
        "runs no Python"
        in shell.result("check --game example_c_game --only hash-order a.steplog", "error")["not_tried"]["hash-order"]
    )
