"""Finds the conversion for a class of Python, NumPy or pygame.

The tables name classes by their paths, so that no library is imported which the game does not use.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterable
from typing import Any

from . import _known_numpy, _known_pygame, _known_python
from ._conversion import Conversion

_BY_LABEL = _known_python.CONVERSIONS | _known_numpy.CONVERSIONS | _known_pygame.CONVERSIONS
_LEFT_OUT_ATTRIBUTES: dict[str, tuple[str, ...]] = {
    **_known_python.LEFT_OUT_ATTRIBUTES,
    **_known_pygame.LEFT_OUT_ATTRIBUTES,
}


def _imported(label: str) -> Any:
    """Returns the class with this path, or None if its module has not been imported."""
    module, _, name = label.rpartition(".")
    return vars(sys.modules[module]).get(name) if module in sys.modules else None


def _label_among(labels: Iterable[str], cls: type) -> str:
    return next((label for label in labels if _imported(label) is cls), "")


def _base_with_conversion(cls: type) -> Any:
    return next((base for base in cls.__mro__ if _label_among(_BY_LABEL, base)), None)


def class_labelled(label: str) -> type | None:
    found = _imported(label) if label in _BY_LABEL else None
    return found if isinstance(found, type) else None


def for_class(cls: type) -> tuple[type, Conversion] | None:
    """Returns the conversion for `cls`, and the base class that it is meant for."""
    if family := _known_python.for_family(cls):
        return family
    base = _base_with_conversion(cls)
    if base is None:
        return None
    label = _label_among(_BY_LABEL, base)
    return base, dataclasses.replace(_BY_LABEL[label], label=label)


def is_numpy_number(cls: type) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(cls, numpy.generic) and numpy.dtype(cls).char in "?bhilqBHILQfd"


def is_left_out(cls: type) -> bool:
    return bool(_label_among(_known_pygame.LEFT_OUT_CLASSES, cls))


def left_out_of(cls: type) -> tuple[str, ...]:
    if cls.__module__ in _known_python.MODULES_WITH_PRIVATE_SLOTS:
        return tuple(vars(cls).get("__slots__", ()))
    return _LEFT_OUT_ATTRIBUTES.get(_label_among(_LEFT_OUT_ATTRIBUTES, cls), ())


def prepare(blank: object) -> None:
    """Gives a blank object the attributes that its library needs and a log does not have."""
    for cls in map(_imported, _known_pygame.PREPARED_BY):
        if cls is not None and isinstance(blank, cls):
            cls.__init__(blank)
            return
