import copy
import dataclasses
import random
import threading
from pathlib import Path

import numpy
import pygame
import pytest
from zoo import Breed, Bullet, Cell, Unit, Weapon, zoo

import steplog
from steplog import hash_state


class Tile(pygame.Surface):
    def __init__(self, hp):
        super().__init__((1, 1))
        self.hp = hp


class Step(Cell):
    def __new__(cls, row, column, pace=None):
        step = super().__new__(cls, row, column)
        step.pace = pace
        return step


def differences(shell, before, after, detail="full"):
    for name, state in ("a", before), ("b", after):
        with steplog.Session(
            "zoo", 1, record=f"{name}.steplog", overwrite=True, detail=detail, keyframe_every=0, max_field_paths=999
        ) as session:
            session.start(0)
            session.begin_step(0)
            session.end_step(state)
    result = shell.result("diff a.steplog b.steplog", "diverged")
    assert not result.get("layout")
    return [field["path"] for field in result["fields"]]


def test_a_hash_depends_on_no_hash_seed_and_no_address(shell):
    script = "import zoo, steplog; print(steplog.hash_state(zoo.zoo()))"
    for seed, allocator in (1, "malloc"), (2, "pymalloc"), (3, "malloc"):
        printed = shell.must(f'PYTHONHASHSEED={seed} PYTHONMALLOC={allocator} python -c "{script}"')
        assert int(printed.split()[-1]) == hash_state(zoo())


# Logs depend on these, so they never change.
def test_the_published_hashes_hold():
    published = (Path(__file__).parents[2] / "docs/format.md").read_text()
    for text in ['{"hp": 7, "at": (0.5, 1.5)}', '[None, True, "a", b"b", 2**64, {1: {"x", "y"}}]']:
        assert f"| `{text}` | `{hash_state(eval(text)):016x}` |" in published


def test_values_that_could_play_differently_hash_differently():
    shared = [1]
    values = [
        None,
        False,
        0,
        0.0,
        -0.0,
        "",
        b"",
        [],
        (),
        {},
        set(),
        frozenset(),
        [0],
        (0,),
        [0.0],
        [False],
        [[]],
        [None],
    ]
    values += [[[1], 2], [[1, 2]], ["ab", "c"], ["a", "bc"], {"a": 1, "b": 1}, {"b": 1, "a": 1}, {"a": 1, "c": 1}]
    values += [[shared, shared], [[1], [1]], 2**64, "0x10000000000000000", Weapon.pistol, Weapon.rocket, "pistol"]
    values += [numpy.int64(0), numpy.float64(0), numpy.zeros(1), numpy.zeros(1, "int64"), numpy.zeros((1, 1))]
    values += [numpy.zeros((2, 3)), numpy.zeros((3, 2)), numpy.zeros(0), numpy.zeros(0, "float32")]
    values += [lambda x, step=step: x + step for step in (1, 2)]
    values += [random.Random(1).random, random.Random(2).random, Tile(1), Tile(2), Step(1, 2), Step(1, 2, "fast")]
    assert len({hash_state(value) for value in values}) == len(values)


def test_each_part_of_a_state_counts():
    one, other = zoo(1), zoo(2)
    assert [key for key in one if hash_state(one[key]) == hash_state(other[key])] == ["unlisted"]


def test_what_cannot_change_is_hashed_by_value():
    pair, breed = (1, "a"), Breed("orc", 1)
    assert hash_state([pair, pair, breed, breed]) == hash_state([pair, (*[1], "a"), breed, Breed("orc", 1)])
    assert hash_state(float("nan")) == hash_state(-float("nan"))


def test_a_set_hashes_alike_whatever_its_history():
    dice = random.Random(1)
    for _ in range(50):
        elements = [
            dice.choice([i, str(i), (i, -i), (i, str(i)), i + 0.5, 2**70 + i]) for i in range(dice.randrange(40))
        ]
        grown = set(dice.sample(elements, len(elements))) | set(range(1000, 1500))
        grown -= set(range(1000, 1500))
        assert hash_state(grown) == hash_state(set(elements))


def test_a_set_of_equal_objects_goes_by_their_homes():
    def state():
        bullets = [Bullet(None) for _ in range(20)]
        random.shuffle(bullets)
        return {"hit": set(bullets[:10]), "world": {"bullets": bullets}}

    assert len({hash_state(state()) for _ in range(10)}) == 1


@pytest.mark.parametrize(
    ("change", "paths", "fingerprints"),
    [
        ("s['units'][2].hp += 1", ["units[2].hp"], ["units[].hp"]),
        ("s['units'][2].hp = 'none'", ["units[2].hp"], ["units[].hp"]),
        ("s['units'][1].mood = 1", ["units[1].mood"], ["units[]"]),
        ("s['bullets'][0].owner = s['units'][0]", ["bullets[0].owner"], ["bullets[].owner"]),
        ("s['tally']['wheat'][0] = 5", ["tally.wheat[0]"], ["tally.wheat[]"]),
        ("s['many']['key 100'] = 0", ['many["key 100"]'], ["many[]"]),
        ("s['ordered'].move_to_end('b')", ["ordered.keys.order"], []),
        ("s['enums'][2] = Weapon.rocket", ["enums[2]"], ["enums[]"]),
        ("s['dice'].random()", ["dice.position"], ["dice.position"]),
        ("s['arrays'][1][0, 1] += 1", ["arrays[1].flat[1]"], ["arrays[].flat[]"]),
        ("s['flagship'].sprite.rect.x += 1", ["ships[1].rect.x"], ["ships[].rect.x"]),
    ],
)
def test_a_report_names_the_key(shell, change, paths, fingerprints):
    changed = zoo()
    exec(change, {"s": changed, "Weapon": Weapon})
    assert differences(shell, zoo(), changed) == paths
    assert differences(shell, zoo(), changed, "fields") == fingerprints


# The search works out the hash and the fingerprints from the saved value, so all three must agree.
def test_the_players_value_is_recovered_from_a_state_of_every_sort(shell):
    (shell.folder / "game.py").write_text("""
import sys, steplog, zoo
with steplog.Session("zoo", 1, max_field_paths=999) as session:
    state = zoo.zoo()
    session.start(state)
    session.begin_step(0)
    state["lists"][7][2] += int(sys.argv[1])
    state["lists"][3] = (0.5, 1.5 + int(sys.argv[1]) * 2**-52)
    session.end_step(state)
""")
    shell.must("STEPLOG_RECORD=a.steplog python game.py 0")
    recovered = shell.result("verify --game 'python game.py 1' a.steplog", "diverged")["recovered"]
    assert [(each["path"], each["expected"], each["confirmed"]) for each in recovered] == [
        ("lists[3][1]", 1.5, True),
        ("lists[7][2]", 3, True),
    ]


def test_what_cannot_be_seen_into_is_an_error_with_its_path():
    unit = Unit("a", 1)
    unit.gear = {"lock": threading.Lock()}
    with pytest.raises(steplog.Error, match=r"state\.units\[1\]\.gear\.lock: .* _thread\.lock; .*leave_out"):
        hash_state({"units": [None, unit]})
    with pytest.raises(steplog.Error, match=r"state\[0\]: .*generator"):
        hash_state([(i for i in range(3))])


def test_attributes_and_classes_can_be_left_out():
    @dataclasses.dataclass
    class Hero:
        hp: int
        sound: object

    class Knight(Hero):
        pass

    class Window:
        pass

    assert hash_state(Knight(1, "a")) != hash_state(Knight(1, "b"))
    steplog.leave_out(Hero, "sound")
    steplog.leave_out(Window)
    assert hash_state(Knight(1, "a")) == hash_state(Knight(1, threading.Lock())) != hash_state(Knight(2, "a"))
    assert hash_state([Window(), pygame.Surface((1, 1))]) == hash_state([None, None])


def test_drawing_changes_no_hash():
    state = zoo()
    before = hash_state(state)
    for group in "ships", "layers", "flagship":
        state[group].draw(pygame.Surface((9, 9)))
    assert state["units"][0].label
    assert hash_state(state) == before


def test_a_state_without_end_is_refused():
    doubled = ("a", None)
    for _ in range(60):
        doubled = (doubled, doubled)
    with pytest.raises(steplog.Error, match="more than 33554432 values") as raised:
        hash_state(doubled)
    assert raised.value.code == "limit"


def test_a_state_that_changes_while_it_is_hashed_does_not_crash():
    class Wrecker:
        pass

    def wreck(_):
        state["rest"].clear()
        state.clear()
        return hash_state([1])

    steplog.register(Wrecker, wreck)
    state = {"first": Wrecker(), "rest": [{f"name {i}": [str(i) * 9]} for i in range(99)]}
    assert hash_state(state) != hash_state(copy.deepcopy(state))
