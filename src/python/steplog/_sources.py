"""Tells whether a line of Python depends on the order of a set, or draws from a generator.

It reads the line's source, and looks up the variables that it names. It calls no function and no property of the game.
"""

from __future__ import annotations

import ast
import collections
import functools
import inspect
import linecache
from collections.abc import Iterator
from types import BuiltinMethodType, FrameType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple

# The results of these follow the order of their first argument, at least for ties and for the rounding of a sum.
_ORDERED_CALLS = {
    *("choice", "deque", "enumerate", "extend", "fromkeys", "iter", "join"),
    *("list", "max", "min", "sum", "tuple", "zip"),
}
_SET_METHODS = {"copy", "difference", "intersection", "symmetric_difference", "union"}
_GENERATORS = {"Random", "Generator", "RandomState"}
_ORDERS = ("object order", "text order", "number order")
_UNKNOWN = object()


class Event(NamedTuple):
    kind: str
    subject: str
    generator: object = None


class _Line(NamedTuple):
    # The expressions whose order matters, and the functions that are called.
    iterated: list[ast.expr]
    called: list[ast.expr]


def on_line(frame: FrameType) -> Iterator[Event]:
    """Returns what the line that is about to run depends on."""
    line = _lines_of(frame.f_code.co_filename)[frame.f_lineno]
    for expression in line.iterated:
        if _makes_set(expression, frame):
            for kind in _ORDERS:
                yield Event(kind, f"the set {ast.unparse(expression)}")
        else:
            yield from _order_of(_value_of(expression, frame), expression)
    for function in line.called:
        owner = _value_of(function.value, frame) if isinstance(function, ast.Attribute) else None
        method = _value_of(function, frame)
        generator = method.__self__ if isinstance(method, MethodType | BuiltinMethodType) else owner
        if _is_generator(generator):
            yield Event("generator", ast.unparse(function), generator)


def on_return(caller: FrameType, result: object) -> Iterator[Event]:
    """Does the same for the rest of a line, to which a function has just returned `result`."""
    for expression in _lines_of(caller.f_code.co_filename)[caller.f_lineno].iterated:
        if isinstance(expression, ast.Call | ast.Attribute) and _value_of(expression, caller) is _UNKNOWN:
            yield from _order_of(result, expression)


def _order_of(value: object, expression: ast.expr) -> Iterator[Event]:
    if isinstance(value, set | frozenset) and len(value) > 1:
        kinds = set(map(_kind_of_order, value))
        for kind in kinds - {"number order"} or kinds:
            yield Event(kind, f"the set {ast.unparse(expression)}")


def _kind_of_order(element: object) -> str:
    """Returns what the place of an element in a set depends on. That of a number depends on the set's history."""
    if isinstance(element, tuple):
        return min(map(_kind_of_order, element), key=_ORDERS.index, default="number order")
    if isinstance(element, int | float):
        return "number order"
    return "object order" if type(element).__hash__ is object.__hash__ else "text order"


def _is_generator(value: object) -> bool:
    return any(
        base.__name__ in _GENERATORS and base.__module__.startswith(("random", "numpy."))
        for base in type(value).__mro__
    )


@functools.cache
def _lines_of(file: str) -> dict[int, _Line]:
    lines: dict[int, _Line] = collections.defaultdict(lambda: _Line([], []))
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return lines
    for node in ast.walk(tree):
        for expression in _iterated_by(node):
            lines[expression.lineno].iterated.append(expression)
        if isinstance(node, ast.Call):
            lines[node.lineno].called.append(node.func)
    return lines


def _iterated_by(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.For):
        return [node.iter]
    if isinstance(node, ast.ListComp | ast.DictComp | ast.GeneratorExp):
        return [part.iter for part in node.generators]
    if isinstance(node, ast.Starred) or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)):
        return [node.value]
    if not isinstance(node, ast.Call):
        return []
    if isinstance(node.func, ast.Attribute) and node.func.attr == "pop" and not node.args:
        return [node.func.value]
    name = _name_of(node.func)
    # A sort leaves ties in the order that it was given, and only a key can make ties.
    return node.args[:1] if name in _ORDERED_CALLS or (name == "sorted" and node.keywords) else []


def _name_of(function: ast.expr) -> str:
    return function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", "")


def _makes_set(node: ast.expr, frame: FrameType) -> bool:
    def is_set(operand: ast.expr) -> bool:
        is_keys = isinstance(operand, ast.Call) and _name_of(operand.func) in ("keys", "items")
        return is_keys or _makes_set(operand, frame) or isinstance(_value_of(operand, frame), set | frozenset)

    if isinstance(node, ast.BinOp):
        return is_set(node.left) or is_set(node.right)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.attr in _SET_METHODS and is_set(node.func.value)
    return isinstance(node, ast.Set | ast.SetComp) or (
        isinstance(node, ast.Call) and _name_of(node.func) in ("set", "frozenset")
    )


def _value_of(node: ast.expr, frame: FrameType) -> Any:
    """Returns the value of a variable, an attribute or an element, or _UNKNOWN."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        return frame.f_locals.get(node.id, frame.f_globals.get(node.id, _UNKNOWN))
    owner = _value_of(node.value, frame) if isinstance(node, ast.Attribute | ast.Subscript) else _UNKNOWN
    try:
        if isinstance(node, ast.Attribute) and owner is not _UNKNOWN:
            found = inspect.getattr_static(owner, node.attr)
            if isinstance(found, MemberDescriptorType):
                return found.__get__(owner)
            return _UNKNOWN if isinstance(found, property) else found
        if isinstance(node, ast.Subscript) and isinstance(owner, dict | list | tuple):
            key = _value_of(node.slice, frame)
            return dict.get(owner, key, _UNKNOWN) if isinstance(owner, dict) else owner[key]
    except (AttributeError, IndexError, TypeError):
        pass
    return _UNKNOWN
