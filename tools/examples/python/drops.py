#!/usr/bin/env python3
"""The game of ../c_game in Python, so each replays the other's logs. `--bug` miscounts the score at step 200."""

import ctypes as c
import sys

import steplog


class Input(c.Structure):
    _fields_ = [("left", c.c_bool), ("right", c.c_bool)]


class Drop(c.Structure):
    _fields_ = [("x", c.c_int32), ("y", c.c_int32)]


class World(c.Structure):
    _fields_ = [("dice", c.c_uint32), ("bucket", c.c_int32), ("score", c.c_int32), ("drop_count", c.c_uint32), ("drops", Drop * 32)]
    lengths = {"drops": "drop_count"}

    def update(self, step: int, hands: Input) -> None:
        self.bucket += hands.right - hands.left
        drops = [(drop.x, drop.y - 1) for drop in self.drops[: self.drop_count]]
        if step % 4 == 0:
            self.dice = self.dice * 1664525 + 1013904223
            drops.append(((self.dice >> 27) - 16, 59))
        self.score += sum(y <= 0 and abs(x - self.bucket) < 4 for x, y in drops)
        falling = [Drop(x, y) for x, y in drops if y > 0]
        self.drop_count = len(falling)
        self.drops[: len(falling)] = falling


def main() -> int:
    session = steplog.Session("drops", 60)
    world = World(dice=session.seed)
    session.start(world)
    played = 0
    while session.running() and (session.replaying or played < 600):
        hands = Input(world.drops[0].x < world.bucket, world.bucket < world.drops[0].x)
        step = session.begin_step(hands)
        world.update(step.index, hands)
        world.score += "--bug" in sys.argv and step.index == 200
        session.end_step(world)
        played += 1
    return session.finish()


if __name__ == "__main__":
    sys.exit(main())
