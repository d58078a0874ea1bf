#!/usr/bin/env python3
"""Times the hashing of Python states against `pickle.dumps`, and prints the rows of docs/performance.md."""

import enum
import functools
import itertools
import pickle
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gymnasium
import numpy
import pygame

import steplog
from steplog.gymnasium import RecordEpisodes

dice = random.Random(1)


class Tile(enum.Enum):
    grass = 0
    rock = 1
    water = 2


@dataclass
class Unit:
    name: str
    kind: Tile
    x: float
    y: float
    hp: int
    is_alive: bool = True
    target: "Unit | None" = None
    path: list[tuple[int, int]] = field(default_factory=list)


@dataclass(slots=True)
class Particle:
    x: float
    y: float
    speed_x: float
    speed_y: float
    age: int


class Ship(pygame.sprite.Sprite):
    def __init__(self) -> None:
        super().__init__()
        self.rect = pygame.Rect(dice.randrange(640), dice.randrange(480), 16, 16)
        self.speed = pygame.Vector2(dice.random(), dice.random())
        self.shield = dice.randrange(100)


def cell() -> tuple[int, int]:
    return dice.randrange(500), dice.randrange(500)


def states() -> dict[str, Any]:
    units = [
        Unit(f"unit {i}", dice.choice(list(Tile)), dice.random(), dice.random(), 100, path=[cell(), cell()])
        for i in range(2000)
    ]
    for unit in units[100:]:
        unit.target = dice.choice(units[:100])
    numbers = numpy.random.default_rng(1)
    return {
        "2,000 dataclasses that point to each other": {"units": units, "dice": dice},
        "5,000 objects with slots": [Particle(dice.random(), dice.random(), 0.5, -0.5, 7) for _ in range(5000)],
        "5,000 dicts by their ids": {
            i: {"x": dice.random(), "y": dice.random(), "hp": dice.randrange(500), "kind": "orc", "is_alive": True}
            for i in range(5000)
        },
        "500 pygame sprites": {"ships": pygame.sprite.Group(Ship() for _ in range(500))},
        "200 x 200 integers in lists": [[dice.randrange(9) for _ in range(200)] for _ in range(200)],
        "100 x 100 enums in lists": [[dice.choice(list(Tile)) for _ in range(100)] for _ in range(100)],
        "a set of 10,000 cells": {"alive": {cell() for _ in range(10000)}},
        "8 MiB in NumPy arrays": {"at": numbers.random((2**18, 2)), "speed": numbers.random((2**19, 2), "float32")},
        "500 small NumPy arrays": [{"at": numbers.random(3), "mass": numbers.random()} for _ in range(500)],
        "ten values and a generator": {"ball": [1.5, 2.5], "paddles": [3, 4], "score": {"a": 0, "b": 1}, "dice": dice},
    }


def best_seconds(*contestants: Callable[[], object]) -> list[float]:
    """Runs them in turn, so that all meet the same machine."""
    best = [float("inf")] * len(contestants)
    for _, (i, work) in itertools.product(range(15), enumerate(contestants)):
        began, calls = time.perf_counter(), 0
        while time.perf_counter() < began + 0.02:
            work()
            calls += 1
        best[i] = min(best[i], (time.perf_counter() - began) / calls)
    return best


def record_step(session: steplog.Session, state: object) -> None:
    session.begin_step(0)
    session.end_step(state)


def play_episode(env: gymnasium.Env[Any, Any]) -> None:
    observation, _ = env.reset(seed=1)
    for _ in range(200):
        observation = env.step(int(observation[2] + observation[3] > 0))[0]


def main() -> None:
    print(f"{'state':<44}{'pickle.dumps':>14}{'protocol 5':>12}{'hash':>8}{'recorded step':>15}")
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, state) in enumerate(states().items()):
            with steplog.Session("bench", 60, record=Path(folder, f"{number}.steplog")) as session:
                session.start(state)
                hashed, stepped, pickled, newest = best_seconds(
                    functools.partial(steplog.hash_state, state),
                    functools.partial(record_step, session, state),
                    functools.partial(pickle.dumps, state),
                    functools.partial(pickle.dumps, state, 5),
                )
            if session.error:
                raise session.error
            ratios = f"{newest / pickled:>11.2f}x{hashed / pickled:>7.2f}x{stepped / pickled:>14.2f}x"
            print(f"{name:<44}{pickled * 1e6:>11.0f} us{ratios}")

        with steplog.Session("bench", 60, record=Path(folder, "input.steplog")) as session:
            session.start(0)
            hands = {"left": False, "right": True, "aim": (0.5, 0.25)}
            (seconds,) = best_seconds(lambda: (session.begin_step(hands), session.end_step(0)))  # type: ignore[func-returns-value]
        print(f"an input that is a dict of three fields: {seconds * 1e6:.1f} us a step")

        envs = gymnasium.make("CartPole-v1"), RecordEpisodes(gymnasium.make("CartPole-v1"), folder)
        plain, recorded = best_seconds(*(functools.partial(play_episode, env) for env in envs))
        print(f"200 steps of CartPole: {plain * 1e3:.1f} ms, and {recorded * 1e3:.1f} ms with RecordEpisodes")
        envs[1].close()


if __name__ == "__main__":
    main()
