"""Saved values, which are what a log holds before any object of the game is made from it.

A saved value is None, a bool, an int, a float, a str or a bytes, or else a tuple of a kind, contents and a detail:

| kind                                | contents                 | detail                         |
|-------------------------------------|--------------------------|--------------------------------|
| "list", "tuple", "set", "frozenset" | saved values             |                                |
| "dict"                              | pairs of saved values    | whether its keys are all names |
| "object"                            | one saved value          | the label of its class         |
| "same as"                           | the path of another part |                                |
| "array"                             | its bytes                | its dtype and its shape        |
| "number"                            | a NumPy number's value   | its dtype                      |
| "elements", "members"               | as for a list and a dict | the same                       |

The last two come from an input script, or from a game in another language. They do not tell their Python type.
"""

from __future__ import annotations

import enum
from typing import Any, TypeAlias

from . import _classes
from ._errors import Error

Saved: TypeAlias = Any

SCALARS = (type(None), bool, int, float, str, bytes)
SEQUENCES = ("list", "tuple", "set", "frozenset", "elements")


def kind_of(saved: Saved) -> str:
    """Returns the kind of a saved value, which is empty for one that is no tuple."""
    return saved[0] if type(saved) is tuple else ""


def to_numpy(saved: Saved) -> Any:
    """Makes a new array, or a number of NumPy's."""
    import numpy

    kind, contents, detail = saved
    if kind == "number":
        return numpy.dtype(detail).type(contents)
    return numpy.frombuffer(contents, detail[0]).reshape(detail[1]).copy()


def zeroed(saved: Saved) -> Saved:
    """Returns an input in which nothing is pressed: its numbers are 0, and its texts and lists of things are empty."""
    if type(saved) is not tuple:
        return type(saved)()
    kind, contents, detail = saved
    if kind == "tuple" or (kind == "list" and all(isinstance(each, int | float) for each in contents)):
        return kind, [zeroed(each) for each in contents], detail
    if kind in SEQUENCES:
        return kind, [], detail
    if kind == "dict":
        return kind, [(key, zeroed(value)) for key, value in contents], detail
    if kind == "array":
        return kind, bytes(len(contents)), detail
    if kind == "same as":
        return saved
    if kind == "object":
        cls = _classes.find(detail)
        if issubclass(cls, enum.Enum) and not issubclass(cls, enum.Flag):
            return kind, next(iter(cls)).name, detail
        if _classes.describe(cls).identity == "constant" and isinstance(contents, str):
            return saved
    return kind, zeroed(contents), detail


def is_typed(saved: Saved) -> bool:
    """Returns whether a saved value is one that tells its own Python type."""
    kind = kind_of(saved)
    return is_typed(saved[1]) if kind == "object" and kind_of(saved[1]) else kind not in ("", "elements", "members")


def shaped_like(default: Saved, saved: Saved, path: str) -> Saved:
    """Gives a value from a script the types that `default` has, and takes what it leaves out from there."""
    if is_typed(saved):
        return saved
    kind, wanted = kind_of(saved), kind_of(default)
    members = dict(saved[1]) if kind == "members" and saved[2] else {}
    if members.keys() == {"type", "value"} and not (wanted == "dict" and "type" in dict(default[1])):
        if members["type"] == "same as":
            return "same as", members["value"], None
        inner = default[1] if wanted == "object" and default[2] == members["type"] else None
        return "object", shaped_like(inner, members["value"], path), members["type"]
    if wanted == "object" and saved is not None:
        return wanted, shaped_like(default[1], saved, path), default[2]
    if wanted == "array":
        return _array_like(default, members.get("flat", saved), members.get("shape"), path)
    if wanted == "dict" and kind == "members":
        return _dict_like(default, saved[1], path)
    if wanted == "dict" and kind == "elements":
        entries = [dict(entry[1]) if kind_of(entry) == "members" else {} for entry in saved[1]]
        if all(entry.keys() == {"key", "value"} for entry in entries):
            return _dict_like(default, [(entry["key"], entry["value"]) for entry in entries], path)
    if kind == "members":
        return "dict", [(key, shaped_like(None, value, f"{path}.{key}")) for key, value in saved[1]], saved[2]
    if kind == "elements" and (wanted in SEQUENCES or default is None):
        examples = default[1] if wanted else []
        elements = [
            shaped_like(examples[min(i, len(examples) - 1)] if examples else None, each, f"{path}[{i}]")
            for i, each in enumerate(saved[1])
        ]
        return wanted or "list", elements, None
    if wanted == "number":
        return wanted, shaped_like(default[1], saved, path), default[2]
    return _scalar_like(default, saved, path)


def _scalar_like(default: Saved, saved: Saved, path: str) -> Saved:
    if default is None or saved is None or type(default) is type(saved) is not tuple:
        return saved
    if type(default) is bytes and kind_of(saved) == "elements":
        return bytes(saved[1])
    if type(default) is float and (type(saved) is int or saved in ("nan", "inf", "-inf")):
        return float(saved)
    if type(default) is int and (type(saved) is float or (type(saved) is str and saved.lstrip("-").isdecimal())):
        return int(saved) if type(saved) is str else saved
    if type(default) is bool and saved in (0, 1):
        return bool(saved)
    wanted = kind_of(default) or type(default).__name__
    raise Error(f"{path}: expected a value of the type {wanted}, found {kind_of(saved) or repr(saved)}")


def _dict_like(default: Saved, given: list[tuple[Saved, Saved]], path: str) -> Saved:
    entries = {repr(key): (key, value) for key, value in default[1]}
    for key, value in given:
        if repr(key) not in entries and entries and default[2]:
            names = ", ".join(name for name, _ in default[1])
            raise Error(f"{path} has no field called {key!r}; its fields are {names}")
        entries[repr(key)] = key, shaped_like(entries.get(repr(key), (key, None))[1], value, f"{path}.{key}")
    return "dict", list(entries.values()), default[2]


def _array_like(default: Saved, numbers: Saved, shape: Saved, path: str) -> Saved:
    import numpy

    def nested(saved: Saved) -> Saved:
        return [nested(each) for each in saved[1]] if kind_of(saved) == "elements" else saved

    try:
        array = numpy.array(nested(numbers), default[2][0])
        return "array", array.tobytes(), (default[2][0], tuple(nested(shape)) if shape else array.shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise Error(f"{path}: expected an array of {default[2][0]} ({error})") from None
