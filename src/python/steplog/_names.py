"""Functions and classes as values in a state. A log holds only their names."""

import zlib
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from . import _own_code
from ._errors import Error

# What a defaultdict is usually given.
_HARMLESS = {cls.__qualname__: cls for cls in (bool, dict, float, int, list, set, str, tuple)}
# What has been in a state or an input. It is None for a name that does not tell one function from others.
_met: dict[str, Any] = {}


def name_of(function: Any) -> str:
    name = _spell(function)
    earlier = _met.setdefault(name, function)
    holds_values = getattr(function, "__closure__", None) or ("<" in name and getattr(function, "__defaults__", None))
    if holds_values or getattr(earlier, "__code__", earlier) is not getattr(function, "__code__", function):
        _met[name] = None
    return name


# All lambdas have one name, so each is also known by its code. Its line would change with every edit above it.
def _spell(function: Any) -> str:
    name: str = function.__qualname__
    if not name.endswith("<lambda>"):
        return name
    code = function.__code__
    constants = [each for each in (*code.co_consts, *(function.__defaults__ or ())) if type(each) in (int, float, str)]
    return f"{name} {zlib.crc32(code.co_code + repr((code.co_names, constants)).encode()):08x}"


def find(name: str, existing: Any) -> Any:
    """Returns the function or the class of this name, if the game has had it in a state or defines it itself."""
    if hasattr(existing, "__qualname__") and not hasattr(existing, "__func__") and _spell(existing) == name:
        return existing
    found = {_met.get(name) or _HARMLESS.get(name)} - {None} or set(_defined_as(name))
    if len(found) != 1:
        raise Error(
            f"{name!r} does not name just one of the game's functions or classes; one that is made during play can "
            "be loaded only into a place that has it already"
        )
    return found.pop()


def _defined_as(name: str) -> Iterator[Any]:
    for value in _own_code.constants():
        found = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        if isinstance(found, FunctionType | type) and _own_code.is_own(found.__module__) and _spell(found) == name:
            yield found
