"""Reads a log's inputs and watched fields as NumPy arrays."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _native
from ._saved import SEQUENCES, Saved, kind_of, to_numpy

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclasses.dataclass(frozen=True)
class Log:
    """What a log holds. Each array has a row for each step, and is masked on the steps that lack its field."""

    game: str
    seed: int
    steps_per_second: int
    tags: dict[str, str]
    # False if the log was cut short, as by a crash.
    is_complete: bool
    # The index of each step.
    steps: NDArray[Any]
    # By the paths of their fields, such as "stick.x". An input that has no fields is called "input".
    inputs: dict[str, NDArray[Any]]
    # By the paths that the option `watch` gave.
    watched: dict[str, NDArray[Any]]
    # The step and the name of each mark.
    markers: list[tuple[int, str]]


def read_log(path: str | os.PathLike[str]) -> Log:
    """Reads the log of a game in any language. It needs NumPy, but not the game. Raises an Error if it is damaged."""
    import numpy

    found = _native.read_log(path)
    first, count = found.pop("first_index"), found.pop("count")
    rows, values = found.pop("inputs")
    inputs = _columns(rows, values, "", count)
    watched = {}
    for name, (rows, values) in found.pop("watched").items():
        watched.update(_columns(rows, values, name, count))
    return Log(steps=numpy.arange(first, first + count), inputs=inputs, watched=watched, **found)


def _columns(rows: list[int], values: list[Saved], path: str, count: int) -> dict[str, NDArray[Any]]:
    cells: dict[str, dict[int, Any]] = {}
    last, fields = object(), list[tuple[str, Any]]()
    for row, saved in zip(rows, values, strict=True):
        if saved is not last:
            last, fields = saved, list(_fields(saved, path))
        for name, value in fields:
            cells.setdefault(name, {})[row] = value
    return {name: _array(column, count) for name, column in cells.items()}


def _fields(saved: Saved, path: str) -> Iterator[tuple[str, Any]]:
    while kind_of(saved) == "object":
        saved = saved[1]
    if kind_of(saved) in ("dict", "members") and saved[2]:
        for name, value in saved[1]:
            yield from _fields(value, f"{path}.{name}" if path else name)
    elif saved is not None:
        yield path or "input", _plain(saved)


def _plain(saved: Saved) -> Any:
    """Gives an object as the dict of its attributes, and an enum as its name."""
    kind = kind_of(saved)
    if kind in SEQUENCES:
        return [_plain(each) for each in saved[1]]
    if kind in ("dict", "members"):
        return {key if not kind_of(key) else str(_plain(key)): _plain(value) for key, value in saved[1]}
    if kind in ("array", "number"):
        return to_numpy(saved)
    return _plain(saved[1]) if kind else saved


def _array(column: dict[int, Any], count: int) -> NDArray[Any]:
    import numpy

    values = list(column.values())
    try:
        array = numpy.array(values)
    except ValueError:  # The lists differ in their lengths.
        array = numpy.empty(0, object)
    if array.dtype.kind not in "biuf":
        array = numpy.fromiter(values, object, len(values))
    if len(values) == count:
        return array
    masked: NDArray[Any] = numpy.ma.MaskedArray(numpy.zeros((count, *array.shape[1:]), array.dtype), True)
    masked[list(column)] = array
    return masked
