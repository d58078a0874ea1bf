#!/usr/bin/env python3
"""Catch the falling fruit with the arrow keys, and quit with Escape.

    STEPLOG_RECORD=run.steplog python orchard.py
    steplog verify --game 'python orchard.py' run.steplog
    steplog why --game 'python orchard.py --bug' run.steplog

With `--bug`, every third pear counts twice.
"""

import enum
import random
import sys
from dataclasses import dataclass

import pygame

import steplog

WIDTH, HEIGHT = 320, 240


class Kind(enum.Enum):
    apple = "firebrick1"
    pear = "yellowgreen"


@dataclass
class Hands:
    left: bool
    right: bool


class Fruit(pygame.sprite.Sprite):
    def __init__(self, kind: Kind, x: int) -> None:
        super().__init__()
        self.kind = kind
        self.rect = pygame.Rect(x, 0, 12, 12)
        self.image = pygame.Surface(self.rect.size)  # A Surface is not part of the state.
        self.image.fill(kind.value)


class World:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.basket = pygame.Rect(100, HEIGHT - 16, 120, 10)
        self.falling: pygame.sprite.Group[Fruit] = pygame.sprite.Group()
        self.caught = {kind.name: 0 for kind in Kind}

    def update(self, hands: Hands) -> None:
        self.basket.x += 4 * (hands.right - hands.left)
        self.basket.clamp_ip((0, 0, WIDTH, HEIGHT))
        if self.dice.random() < 0.4:
            self.falling.add(Fruit(self.dice.choice(list(Kind)), self.dice.randrange(WIDTH - 12)))
        for fruit in self.falling:
            fruit.rect.y += 6
            if fruit.rect.colliderect(self.basket):
                is_doubled = "--bug" in sys.argv and fruit.kind is Kind.pear and self.caught["pear"] % 3 == 2
                self.caught[fruit.kind.name] += 2 if is_doubled else 1
                fruit.kill()
            elif fruit.rect.top > HEIGHT:
                fruit.kill()

    def draw(self, screen: pygame.Surface) -> None:
        screen.fill("midnightblue")
        self.falling.draw(screen)
        pygame.draw.rect(screen, "burlywood", self.basket)
        pygame.display.set_caption(f"orchard: {self.caught['apple']} apples, {self.caught['pear']} pears")
        pygame.display.flip()


def poll() -> Hands:
    if pygame.event.get(pygame.QUIT) or pygame.key.get_pressed()[pygame.K_ESCAPE]:
        sys.exit()
    pygame.event.clear()
    keys = pygame.key.get_pressed()
    return Hands(keys[pygame.K_LEFT], keys[pygame.K_RIGHT])


def main() -> int:
    with steplog.Session("orchard", 60, seed=random.getrandbits(32)) as session:
        world = World(session.seed)
        session.start(world)
        screen = None if session.replaying else pygame.display.set_mode((WIDTH, HEIGHT))
        clock = pygame.time.Clock()
        while session.running:
            world.update(session.begin_step(poll() if screen else Hands(False, False)))
            session.end_step(world)
            if screen:
                world.draw(screen)
                clock.tick(60)
    return session.result.exit_code


if __name__ == "__main__":
    sys.exit(main())
