"""A state with a value of every sort that the package knows."""

import array
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import itertools
import pathlib
import random
import types
import weakref

import numpy
import pygame


class Weapon(enum.Enum):
    pistol = "bang"
    rocket = "boom"


class Doors(enum.IntFlag):
    north = 1
    south = 2


Cell = collections.namedtuple("Cell", "row column")


@dataclasses.dataclass(frozen=True)
class Breed:
    name: str
    speed: float


@dataclasses.dataclass(slots=True, eq=False)
class Bullet:
    owner: object
    age: int = 0


class Unit:
    def __init__(self, name, hp):
        self.name = name
        self.hp = hp
        self.target = None
        self.think = self.wander

    @functools.cached_property
    def label(self):
        return f"{self.name}: {self.hp}"

    def wander(self):
        return f"{self.name} wanders"

    def chase(self):
        return f"{self.name} chases"


class Named:
    def __init__(self, name):
        self.name = name

    def __hash__(self):
        return hash(self.name)

    def __eq__(self, other):
        return self.name == other.name


class Deck(list):
    pass


class Ship(pygame.sprite.Sprite):
    def __init__(self, x):
        super().__init__()
        self.rect = pygame.Rect(x, 2, 3, 4)
        self.image = pygame.Surface((3, 4))


def heal(unit):
    unit.hp += 1


MOVES = [lambda x: x + 1, lambda x: x - 1]
BREEDS = {seed: Breed("orc", seed) for seed in (1, 2)}


def zoo(seed=1):
    dice = random.Random(seed)
    dice.gauss(0, 1)
    units = [Unit(f"unit {i}", dice.randrange(100)) for i in range(3 + seed)]
    for unit in units:
        unit.target = dice.choice(units)
    units[seed].think = units[seed].chase
    deck = Deck([seed, "ace"])
    deck.owner = units[0]
    ships = [Ship(seed + i) for i in range(1 + seed)]
    loop = [seed]
    loop.append(loop)
    named = Named(f"ann{seed}")
    numbers = numpy.random.default_rng(seed)
    return {
        "by_name": {named: 1},
        "names": {named},
        "scalars": [None, True, seed, -(2**63), 2**64 + seed, -(2**99), 0.5, float("nan"), "é€\udcff", b"\0\xff", 3j],
        "lists": [[], (), [seed, 2], (0.5, 1.5), [0.25] * 20, [True, False], [1, 2.0], [numpy.int64(1), 2, 3]],
        "sets": [set(), {"a", "b", str(seed)}, frozenset({(1, 2), (seed, "x")}), {Weapon.pistol, Breed("imp", 1)}],
        "keys": {1: [seed], 'say "a.b"': [2], "[x]": [3], (1, 2): [4], None: [5], Weapon.rocket: [6], units[1]: [7]},
        "many": {f"key {i}": i for i in range(100 + seed)},
        "units": units,
        "selected": set(units[:2]),
        "unlisted": {Bullet(None, age) for age in range(3)},
        "bullets": [Bullet(units[-1], seed)],
        "enums": [Weapon.rocket, Weapon.rocket, Weapon.pistol, Doors.north | Doors.south, Doors(seed)],
        "values": [Cell(seed, 2), BREEDS[seed], range(seed, 9), fractions.Fraction(seed, 7)],
        "library": [decimal.Decimal(seed) / 3, datetime.date(2000, 1, seed), datetime.timedelta(seed)],
        "path": pathlib.Path("levels", str(seed)),
        "containers": [collections.deque([seed], 5), collections.Counter("aab" * seed), bytearray(seed), deck],
        "ordered": collections.OrderedDict(b=seed, a=2),
        "tally": collections.defaultdict(list, wheat=[seed]),
        "packed": array.array("h", [seed, 2]),
        "space": types.SimpleNamespace(width=seed),
        "callbacks": [heal, Unit][:seed],
        "move": MOVES[seed - 1],
        "tools": [itertools.count(seed), functools.partial(heal, units[0]), weakref.ref(units[1]), datetime.time(seed)],
        "loop": loop,
        "dice": dice,
        "generators": [numbers, numpy.random.RandomState(seed), numpy.random.Generator(numpy.random.Philox(seed))],
        "arrays": [
            numbers.random(seed + 2),
            numbers.integers(9, size=(3, 4), dtype="int16").T,
            numpy.zeros(0, "uint8"),
        ],
        "odd_arrays": [
            numpy.array(seed),
            numpy.array([True, False]),
            numpy.array([seed, 2], "float16"),
            numpy.array([seed, 2], ">i4"),
            numpy.array(["a", str(seed)]),
            numpy.array([(seed, 0.5)], [("id", "i4"), ("mass", "f4")]),
            numpy.array([[seed], None], object),
        ],
        "numpy_numbers": [numpy.float32(seed), numpy.float64(2), numpy.bool_(True), numpy.uint8(3), numpy.float16(1)],
        "ships": pygame.sprite.Group(ships),
        "layers": pygame.sprite.LayeredUpdates(ships[0], layer=seed),
        "flagship": pygame.sprite.GroupSingle(ships[-1]),
        "shapes": [pygame.Vector2(seed, 2), pygame.Vector3(1, 2, seed), pygame.Color(seed, 2, 3)],
        "event": pygame.event.Event(pygame.KEYDOWN, key=seed),
    }
