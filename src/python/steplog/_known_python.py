"""The conversions for the classes of Python's own library."""

import enum
import operator
import re
import sys
import weakref
from collections import OrderedDict, deque
from collections.abc import Callable
from types import MethodType, ModuleType
from typing import Any

from . import _names, _own_code
from ._conversion import Conversion, by_value, subclass_of
from ._errors import Error


def _refilled(base: Any, save: Callable[[Any], object], add_all: Callable[[Any, Any], None]) -> Conversion:
    def fill(container: Any, saved: Any) -> None:
        base.clear(container)
        add_all(container, saved)

    return Conversion(save, fill=fill)


def _fill_ordered(ordered: Any, saved: Any) -> None:
    for key, value in saved.items():
        OrderedDict.__setitem__(ordered, key, value)


def _fill_defaultdict(table: Any, saved: Any) -> None:
    table.default_factory = saved.pop("__default__")
    dict.update(table, saved)


def _save_random(generator: Any) -> object:
    _version, words, gauss_next = sys.modules["random"].Random.getstate(generator)
    return {"position": words[-1], "words": words[:-1], "gauss_next": gauss_next}


def _fill_random(generator: Any, saved: Any) -> None:
    state = generator.VERSION, (*saved["words"], saved["position"]), saved["gauss_next"]
    sys.modules["random"].Random.setstate(generator, state)


def _variables_of(module: ModuleType) -> dict[str, Any]:
    """Returns a module's globals, without what it imports or defines."""

    def is_variable(name: str, value: object) -> bool:
        is_code = isinstance(value, ModuleType) or (callable(value) and getattr(value, "__name__", None) == name)
        is_tool = type(value).__module__ in ("__future__", "logging", "typing", "steplog._session")
        return not (name.startswith("__") or is_code or is_tool)

    return {name: value for name, value in vars(module).items() if is_variable(name, value)}


def _save_module(module: ModuleType) -> object:
    if module.__name__ in ("random", "numpy.random"):
        return module.random.__self__
    return _variables_of(module) if _own_code.is_own(module.__name__) else module.__name__


def _load_module(_cls: Any, saved: Any, existing: Any) -> object:
    now = _save_module(existing) if isinstance(existing, ModuleType) else None
    if type(now) is dict and type(saved) is dict:
        if any(name in vars(existing) and name not in now for name in saved):
            raise Error(f"the log would replace a function, a class or an import of the module {existing.__name__}")
        for name in now:
            delattr(existing, name)
        vars(existing).update(saved)
    elif now is None or saved != now:
        raise Error("a module can be loaded only into a place that has it already")
    return existing


def _save_builtin(function: Any) -> object:
    is_bound = not isinstance(function.__self__, ModuleType | type | None)
    return {"name": function.__qualname__, "self": function.__self__} if is_bound else _names.name_of(function)


def _load_builtin(_cls: Any, saved: Any, existing: Any) -> object:
    if type(saved) is not dict:
        return _names.find(saved, existing)
    if getattr(existing, "__qualname__", None) != saved["name"]:
        raise Error(f"the method {saved['name']} can be loaded only into a place that has it already")
    return getattr(saved["self"], existing.__name__)


def _save_count(count: Any) -> object:
    return [float(text) if "." in text else int(text) for text in re.findall(r"[-\d.]+(?=[,)])", repr(count))]


def _load_weak_reference(_cls: Any, saved: Any) -> object:
    # The empty set is gone at once, so the reference to it is dead.
    return weakref.ref(set() if saved["target"] is None else saved["target"])


_FUNCTION = Conversion(_names.name_of, lambda _cls, name, existing: _names.find(name, existing), identity="constant")

CONVERSIONS = {
    "builtins.int": subclass_of(int, int.__index__),
    "builtins.float": subclass_of(float, float.__float__),
    "builtins.str": subclass_of(str, str.__str__),
    "builtins.bytes": subclass_of(bytes, lambda data: bytes(memoryview(data))),
    "builtins.tuple": subclass_of(tuple, lambda items: tuple(tuple.__iter__(items))),
    "builtins.frozenset": subclass_of(frozenset, frozenset),
    "builtins.list": _refilled(list, list.copy, list.extend),
    "builtins.set": _refilled(set, set, set.update),
    "builtins.dict": _refilled(dict, lambda table: dict(dict.items(table)), dict.update),
    "builtins.bytearray": _refilled(bytearray, bytes, lambda data, saved: bytearray.extend(data, memoryview(saved))),
    "builtins.complex": by_value(
        lambda number: (number.real, number.imag), lambda cls, parts: complex.__new__(cls, *parts)
    ),
    "builtins.range": by_value(operator.attrgetter("start", "stop", "step"), lambda cls, parts: cls(*parts)),
    "builtins.type": _FUNCTION,
    "types.FunctionType": _FUNCTION,
    "types.BuiltinFunctionType": Conversion(_save_builtin, _load_builtin, identity="value"),
    "types.MethodType": by_value(
        lambda method: {"function": method.__func__, "self": method.__self__},
        lambda _cls, saved: MethodType(saved["function"], saved["self"]),
    ),
    "types.ModuleType": Conversion(_save_module, _load_module),
    "array.array": Conversion(
        lambda numbers: {"typecode": numbers.typecode, "items": numbers.tolist()},
        lambda cls, saved, _existing: sys.modules["array"].array.__new__(cls, saved["typecode"], saved["items"]),
    ),
    "collections.OrderedDict": _refilled(OrderedDict, lambda table: dict(OrderedDict.items(table)), _fill_ordered),
    "collections.defaultdict": _refilled(
        dict, lambda table: {"__default__": table.default_factory, **table}, _fill_defaultdict
    ),
    "collections.deque": Conversion(
        lambda queue: {"items": list(queue), "maxlen": queue.maxlen},
        fill=lambda queue, saved: deque.__init__(queue, saved["items"], saved["maxlen"]),
    ),
    "datetime.date": by_value(lambda day: day.isoformat(), lambda cls, text: cls.fromisoformat(text)),
    "datetime.datetime": by_value(lambda moment: moment.isoformat(), lambda cls, text: cls.fromisoformat(text)),
    "datetime.time": by_value(lambda time: time.isoformat(), lambda cls, text: cls.fromisoformat(text)),
    "datetime.timedelta": by_value(
        operator.attrgetter("days", "seconds", "microseconds"), lambda cls, parts: cls(*parts)
    ),
    "decimal.Decimal": by_value(str, lambda cls, text: cls(str(text))),
    "fractions.Fraction": by_value(
        lambda ratio: ratio.as_integer_ratio(), lambda cls, parts: cls(*map(operator.index, parts))
    ),
    "functools.partial": by_value(
        lambda call: {"function": call.func, "arguments": call.args, "keywords": call.keywords},
        lambda cls, saved: cls(saved["function"], *saved["arguments"], **saved["keywords"]),
    ),
    "itertools.count": Conversion(_save_count, lambda cls, saved, _existing: cls(*saved)),
    "pathlib.PurePath": by_value(lambda path: path.as_posix(), lambda cls, text: cls(text)),
    "random.Random": Conversion(_save_random, fill=_fill_random),
    "weakref.ReferenceType": by_value(lambda reference: {"target": reference()}, _load_weak_reference),
}
# What a conversion saves in another form.
LEFT_OUT_ATTRIBUTES = {"random.Random": ("gauss_next",)}
# The slots of a path are caches, whose names change with each version of Python.
MODULES_WITH_PRIVATE_SLOTS = ("pathlib", "pathlib._abc", "pathlib._local")


def for_family(cls: type) -> tuple[type, Conversion] | None:
    """Returns the conversion for an enum or a named tuple, and the base class that it is meant for."""
    if issubclass(cls, enum.Flag):
        return cls, Conversion(operator.attrgetter("_value_"), lambda cls, bits, _: cls(bits), identity="constant")
    if issubclass(cls, enum.Enum):
        return cls, Conversion(operator.attrgetter("_name_"), lambda cls, name, _: cls[name], identity="constant")
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        names = getattr(cls, "_fields")  # noqa: B009
        return tuple, by_value(
            lambda items: dict(zip(names, items, strict=True)),
            lambda cls, saved: tuple.__new__(cls, [saved[name] for name in names]),
        )
    return None
