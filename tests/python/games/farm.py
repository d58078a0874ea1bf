"""A game with one planted bug for each argument. The line of each has its name in a comment, for the tests to find."""

import os
import random
import sys
import time
from dataclasses import dataclass, field

import steplog

BUG = sys.argv[1] if len(sys.argv) > 1 else ""


@dataclass(eq=False)
class Cow:
    name: str
    milk: float = 0.0
    friend: "Cow | None" = None


@dataclass
class Farm:
    dice: random.Random
    crops: dict = field(default_factory=lambda: {"wheat": 0, "rye": 0, "oats": 0, "flax": 0})
    sown: set = field(default_factory=lambda: {"wheat", "rye", "oats", "flax"})
    herd: list = field(default_factory=list)
    stray: set = field(default_factory=set)
    day: int = 0


rain = 0


def update(farm, hands):
    global rain
    farm.day += 1
    for crop in farm.sown:  # Its order does no harm.
        farm.crops[crop] += hands["water"]
    if farm.day % 9 == 0:
        farm.herd.append(Cow(f"cow {farm.day}", friend=farm.herd[-1] if farm.herd else None))
        farm.stray.add(farm.herd[-1])
    for cow in farm.herd:
        cow.milk += farm.dice.random()
    rain += 1
    if farm.day == 40:
        plant_bug(farm)


def plant_bug(farm):
    if BUG == "set":
        for share, crop in enumerate(farm.sown):  # set
            farm.crops[crop] += share
    elif BUG == "objects":
        for share, cow in enumerate(farm.stray):  # objects
            cow.milk += share
    elif BUG == "random":
        luck = random.randrange(1000)  # random
        farm.crops["rye"] += luck
    elif BUG == "urandom":
        farm.crops["rye"] += sum(os.urandom(8))  # urandom
    elif BUG == "clock":
        now = time.time()  # clock
        farm.crops["oats"] += int(now * 1000) % 1000
    elif BUG == "global":
        farm.crops["flax"] += rain  # global
    elif BUG == "rule":
        farm.crops["wheat"] += 2  # rule
    elif BUG == "order":
        farm.crops["wheat"] = farm.crops.pop("wheat")
    elif BUG == "crash":
        farm.crops["maize"] += 1  # crash


with steplog.Session("farm", 30, seed=5) as session:
    farm = Farm(random.Random(session.seed))
    session.start(farm)
    while session.running and (session.replaying or farm.day < 60):
        began = time.perf_counter()  # It is only for profiling.
        if BUG == "between" and farm.day == 20 and not session.replaying:
            farm.crops["rye"] += 1
        update(farm, session.begin_step({"water": farm.day % 3, "sell": False}, farm))
        session.end_step(farm)
sys.exit(session.result.exit_code)
