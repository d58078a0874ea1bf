"""Functions and classes as values in a state. A log holds only their names."""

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
    name: str = function.__qualname__
    is_bound = getattr(function, "__closure__", None) or type(getattr(function, "__self__", None)).__name__ not in (
        "NoneType",
        "module",
    )
    earlier = _met.setdefault(name, function)
    if is_bound or getattr(earlier, "__code__", earlier) is not getattr(function, "__code__", function):
        _met[name] = None
    return name


def find(name: str, existing: Any) -> Any:
    """Returns the function or the class of this name, if the game has had it in a state or defines it itself."""
    if getattr(existing, "__qualname__", None) == name and not hasattr(existing, "__func__"):
        return existing
    found = {_met.get(name) or _HARMLESS.get(name)} - {None} or set(_defined_as(name))
    if len(found) != 1:
        raise Error(
            f"{name!r} does not name just one of the game's functions or classes; a lambda or a nested function can "
            "be loaded only into a place that has it already"
        )
    return found.pop()


def _defined_as(name: str) -> Iterator[Any]:
    for module in _own_code.modules():
        found: Any = module
        for part in name.split("."):
            found = vars(found).get(part) if found is module or isinstance(found, type) else None
        found = found.__func__ if isinstance(found, staticmethod | classmethod) else found
        if isinstance(found, FunctionType | type) and found.__module__ == module.__name__:
            yield found
