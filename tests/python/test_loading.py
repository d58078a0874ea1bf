import pickle
import random
import sys
import tempfile

import numpy
import pygame
import pytest
from zoo import BREEDS, Unit, zoo

import steplog
from steplog import _loading, _native, hash_state


def load(saved, into):
    """Writes a log that begins with one state, and starts a replay of it in another."""
    with steplog.Session("zoo", 1, record="a.steplog", overwrite=True, first_index=5) as session:
        session.start(saved)
        session.begin_step(0)
        session.end_step(saved)
    with steplog.Session("zoo", 1, replay="a.steplog") as session:
        session.start(into)
        session.begin_step(0)
        session.end_step(into)
    assert session.result.verdict == "match", session.result
    return into


pytestmark = pytest.mark.usefixtures("shell")


@pytest.mark.parametrize("into", [dict, lambda: zoo(1), lambda: zoo(2)])
def test_a_state_of_every_sort_is_loaded(into, monkeypatch):
    monkeypatch.delattr(pickle, "loads")
    saved = zoo(2)
    state = load(saved, into())
    units = state["units"]
    assert [unit.think() for unit in units] == [unit.think() for unit in saved["units"]]
    assert state["selected"] == set(units[:2])
    assert state["keys"][units[1]] == [7]
    assert state["names"] == saved["names"] == set(state["by_name"])
    assert state["loop"][1] is state["loop"]
    assert state["dice"].gauss(0, 1) == saved["dice"].gauss(0, 1)
    assert [each.random() for each in state["generators"]] == [each.random() for each in saved["generators"]]
    assert state["tally"]["new"] == []
    assert (state["move"](5), next(state["tools"][0]), state["tools"][2]()) == (4, 2, units[1])
    assert state["values"][1] is BREEDS[2]
    assert state["layers"].layers() == [2]
    for key in "scalars", "lists", "containers", "numpy_numbers", "values", "shapes":
        assert list(map(type, state[key])) == list(map(type, saved[key]))
    for ours, theirs in zip(state["arrays"] + state["odd_arrays"], saved["arrays"] + saved["odd_arrays"], strict=True):
        assert (ours.dtype, ours.shape, ours.tolist()) == (theirs.dtype, theirs.shape, theirs.tolist())
    state["flagship"].sprite.kill()
    assert (len(state["ships"]), len(state["flagship"])) == (2, 0)


def test_objects_that_are_in_their_places_are_filled_and_keep_what_is_left_out():
    state = zoo(1)
    ship, numbers, grid = state["ships"].sprites()[0], state["generators"][0], state["odd_arrays"][0]
    unit, label = state["units"][0], state["units"][0].label
    image, draw = ship.image, state["dice"].random
    load(zoo(2), state)
    saved = zoo(2)
    assert (ship.rect.x, ship.image) == (2, image)
    assert (draw(), numbers.random()) == (saved["dice"].random(), saved["generators"][0].random())
    assert grid == 2
    assert unit.label == saved["units"][0].label != label
    assert state["ships"].sprites()[2].image is None


def test_a_view_is_kept_only_where_it_shows_what_was_saved():
    def state(rows, start):
        grid = numpy.arange(start, start + 6.0).reshape(3, 2).copy()
        return {"rows": [grid[row] for row in rows], "grid": grid}

    loaded = load(state([0, 2], 10), state([0, 1], 0))
    assert [row.base is loaded["grid"] for row in loaded["rows"]] == [True, False]


def test_the_globals_of_the_games_own_module_are_state(shell):
    (shell.folder / "shared.py").write_text("import random\nscore = 0\nitems = []\ndef add(): pass\n")
    (shell.folder / "game.py").write_text("""
import sys, steplog, shared
with steplog.Session("globals", 1, keyframe_every=10) as session:
    session.start(shared)
    while session.running:
        session.begin_step(0)
        shared.score += len(sys.argv)
        shared.items.append(shared.add)
        session.end_step(shared)
""")
    shell.must("steplog record --game 'python game.py' --random --steps 30 -o a.steplog")
    assert shell.result("verify --game 'python game.py bug' a.steplog", "diverged")["fields"][0]["path"] == "score"
    shell.must("steplog trim a.steplog --from 20 -o b.steplog")
    assert shell.result("verify --game 'python game.py' b.steplog", "match")["steps_checked"] < 30


def test_an_object_with_two_places_stays_in_the_nearer():
    def state(index):
        units = [Unit("a", 1), Unit("b", 2)]
        return {"units": units, "player": units[index]}

    ours = state(0)
    player = ours["player"]
    assert load(state(1), ours)["player"] is player is ours["units"][1]


@pytest.mark.parametrize("module", [random, numpy.random])
def test_a_global_generator_is_loaded_through_its_module(module):
    with steplog.Session("zoo", 1, record="a.steplog", first_index=5) as session:
        session.start({"dice": module})
    expected = module.random()
    with steplog.Session("zoo", 1, replay="a.steplog") as session:
        session.start({"dice": module})
    assert module.random() == expected


def test_a_long_chain_overflows_no_stack():
    head = None
    for hp in range(20000):
        head, head.target = (unit := Unit("a", hp)), head
        del unit.think
    unit, length = load({"head": head}, {})["head"], 0
    while unit:
        unit, length = unit.target, length + 1
    assert length == 20000
    with pytest.raises(steplog.Error, match="more than 64 levels"):
        hash_state([head])


def test_random_graphs_are_loaded_as_they_were():
    dice = random.Random(3)
    for _ in range(60):
        parts = [dice.choice([list, dict, lambda: Unit("a", 1)])() for _ in range(dice.randrange(1, 12))]
        for part in dice.choices(parts, k=25):
            value = dice.choice(
                [dice.choice(parts), (dice.choice(parts), 1), dice.random(), {Unit("b", dice.random())}]
            )
            if isinstance(part, list):
                part.append(value)
            elif isinstance(part, dict):
                part[dice.choice(["a", "b", 7, "x.y", '"', (1, 2), Unit("key", 0)])] = value
            else:
                setattr(part, dice.choice(["target", "keys"]), value)
        load({"first": parts[0]}, {"first": dice.choice([[], {}, None])})


def test_a_class_of_a_library_is_saved_as_registered():
    saved = {"masks": [pygame.Mask((3, 2), fill=True)]}
    with pytest.raises(steplog.Error, match=r"state\.masks\[0\]: .*Mask"):
        hash_state(saved)
    steplog.register(pygame.Mask, lambda mask: {"size": mask.get_size(), "full": mask.count() > 0})
    with pytest.raises(AssertionError, match=r"a.steplog: the first state: state\.masks\[0\]: .*no load"):
        load(saved, {})
    steplog.register(
        pygame.Mask,
        lambda mask: {"size": mask.get_size(), "full": mask.count() > 0},
        lambda it: pygame.Mask(it["size"], fill=it["full"]),
    )
    assert load(saved, {})["masks"][0].count() == 6


def test_loading_runs_no_code_of_the_game(shell):
    (shell.folder / "game.py").write_text("""
import sys, steplog
class Trap:
    def __init__(self): assert "record" in sys.argv
    def __setstate__(self, state): raise AssertionError
    def __reduce_ex__(self, protocol): raise AssertionError
    def __setattr__(self, name, value): raise AssertionError
def spring(): pass
state = {}
if "record" in sys.argv:
    state = {"trap": Trap(), "then": spring}
    vars(state["trap"])["depth"] = 3
with steplog.Session("traps", 1, first_index=5) as session:
    session.start(state)
assert (state["trap"].depth, state["then"]) == (3, spring)
""")
    shell.must("STEPLOG_RECORD=a.steplog python game.py record && STEPLOG_REPLAY=a.steplog python game.py")


@pytest.mark.parametrize(
    ("saved", "problem"),
    [
        (("object", ("dict", [("args", "ls")], True), "Popen"), "which the game does not define"),
        (("object", ("dict", [], True), "_TemporaryFileCloser"), "which the game does not define"),
        (("object", "system", "types.BuiltinFunctionType"), "does not name"),
        (("object", "os.system", "types.FunctionType"), "does not name"),
        (("object", "eval", "builtins.type"), "does not name"),
        (("object", "antigravity", "types.ModuleType"), "has it already"),
        (("same as", "nowhere", None), "nothing was saved"),
        (("tuple", [("same as", "it", None)], None), "leads back to itself"),
    ],
)
def test_a_log_cannot_name_what_is_not_the_games(saved, problem):
    assert tempfile and "subprocess" in sys.modules
    with pytest.raises(steplog.Error, match=problem):
        _loading.load_state(("dict", [("it", saved)], True), {})
    assert "antigravity" not in sys.modules


def test_a_generator_with_a_position_out_of_range_is_refused():
    generator = numpy.random.RandomState(1)
    kind, ((name, (_, (_, members, _), label)),), _ = _native.save_value({"dice": generator})
    dict(members)["state"][1][1] = ("pos", 10**6)
    with pytest.raises(steplog.Error, match="out of range"):
        _loading.load_state((kind, [(name, ("object", ("dict", members, True), label))], True), {"dice": generator})


def test_a_saved_value_with_parts_exchanged_gives_an_error_or_a_state():
    def places(saved):
        if type(saved) is tuple and saved[0] == "object":
            yield from places(saved[1])
        elif type(saved) is tuple and type(saved[1]) is list:
            for i, child in enumerate(saved[1][:40]):
                yield saved[1], i, saved[0] == "dict"
                yield from places(child[1] if saved[0] == "dict" else child)

    dice, refused = random.Random(5), 0
    for _ in range(300):
        saved = _native.save_value(zoo())
        (into, i, is_entry), (source, j, is_source_entry) = dice.sample(list(places(saved)), 2)
        value = eval(repr(source[j][1] if is_source_entry else source[j]), {"nan": 0.0})
        into[i] = (into[i][0], value) if is_entry else value
        try:
            _loading.load_state(saved, zoo(2))
        except steplog.Error:
            refused += 1
    assert 30 < refused < 270
