"""A Conversion saves and loads the objects of a class that are more than their attributes."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any, Literal


@dataclasses.dataclass(frozen=True)
class Conversion:
    """Turns an object into a value that steplog can hash, and back. It has `load` or `fill`, or cannot be loaded."""

    save: Callable[[Any], object]
    # Takes the class, the loaded value and the object that is in that place now, and returns the object.
    load: Callable[[Any, Any, Any], object] | None = None
    # Gives an existing or a blank object the loaded value.
    fill: Callable[[Any, Any], None] | None = None
    identity: Literal["value", "constant", "object"] = "object"
    # The path by which the class itself can be found, which is also its name in a log.
    label: str = ""


def by_value(save: Callable[[Any], object], load: Callable[[Any, Any], object]) -> Conversion:
    return Conversion(save, lambda cls, saved, _existing: load(cls, saved), identity="value")


def subclass_of(base: Any, save: Callable[[Any], object]) -> Conversion:
    return by_value(save, lambda cls, saved: base.__new__(cls, base(saved)))
