"""How to save and load the classes of Python, NumPy and pygame that are more than their attributes.

Classes are named by text, so that no library is imported which the game does not use.
"""

from __future__ import annotations

import dataclasses
import enum
import operator
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from types import MethodType, ModuleType
from typing import Any, Literal

from . import _names
from ._errors import Error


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


def _value(save: Callable[[Any], object], load: Callable[[Any, Any], object]) -> Conversion:
    return Conversion(save, lambda cls, saved, _existing: load(cls, saved), identity="value")


def _subclass_of(base: Any, save: Callable[[Any], object]) -> Conversion:
    return _value(save, lambda cls, saved: base.__new__(cls, base(saved)))


def _refilled(base: Any, save: Callable[[Any], object], add_all: Callable[[Any, Any], None]) -> Conversion:
    def fill(container: Any, saved: Any) -> None:
        base.clear(container)
        add_all(container, saved)

    return Conversion(save, fill=fill)


def _with_fields(save: Callable[[Any], dict[str, float]]) -> Conversion:
    """Returns the conversion for a class whose saved fields are attributes that can be set."""

    def load(cls: Any, saved: Any, existing: Any) -> object:
        instance = existing if type(existing) is cls else _base_with_conversion(cls).__new__(cls)
        names = save(instance)
        for name in names:
            setattr(instance, name, saved[name])
        return instance

    return Conversion(save, load)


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


def _bit_generator(saved: Any, existing: Any = None) -> Any:
    """Returns a bit generator of NumPy with the saved state. It is `existing` if that is of the right sort."""
    name = saved["bit_generator"]
    if name not in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"):
        raise Error(f"NumPy has no bit generator called {name!r}")
    # NumPy takes these for indexes, and does not check them.
    if not 0 <= saved["state"].get("pos", 0) <= 624 or not 0 <= saved.get("buffer_pos", 0) <= 4:
        raise Error(f"the position of a {name} is out of range")
    cls = getattr(sys.modules["numpy"].random, name)
    bits = existing if type(existing) is cls else cls(0)
    bits.state = saved
    return bits


def _load_generator(cls: Any, saved: Any, existing: Any) -> object:
    now = existing.bit_generator if type(existing) is cls else None
    bits = _bit_generator(saved, now)
    return existing if bits is now else cls(bits)


def _load_random_state(cls: Any, saved: Any, existing: Any) -> object:
    bits = _bit_generator(saved)
    generator = existing if type(existing) is cls else cls(bits)
    generator.set_state(saved)
    return generator


def global_generator(module: ModuleType) -> object:
    """Returns the generator behind the functions of `random` or `numpy.random`, or None for another module."""
    return module.random.__self__ if module.__name__ in ("random", "numpy.random") else None


def _load_module(_cls: Any, saved: Any, existing: Any) -> object:
    if isinstance(existing, ModuleType) and saved in (existing.__name__, global_generator(existing)):
        return existing
    raise Error("a module can be loaded only into a place that has it already")


# It is for the arrays whose elements are no plain numbers, and for the subclasses of ndarray.
def _save_array(array: Any) -> object:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(array)
    if array.dtype.names:
        return {"shape": array.shape, "fields": {name: array[name] for name in array.dtype.names}}
    if array.dtype.char in "gG" and array.dtype.itemsize > 8:
        raise Error("an array of long doubles has bytes that mean nothing; convert it to float64")
    flat = numpy.ascontiguousarray(array).reshape(-1)
    contents = flat.tolist() if array.dtype.kind in "OUS" else flat.view(numpy.uint8)
    return {"shape": array.shape, "dtype": array.dtype.str, "flat": contents}


def _load_array(cls: Any, saved: Any, _existing: Any) -> object:
    numpy = sys.modules["numpy"]
    shape = saved["shape"]
    if "fields" in saved:
        fields = saved["fields"].items()
        if any(part.shape[: len(shape)] != shape for _, part in fields):
            raise Error("the fields of an array differ in their shapes")
        array = numpy.zeros(shape, [(name, part.dtype, part.shape[len(shape) :]) for name, part in fields])
        for name, part in fields:
            array[name] = part
    elif type(saved["flat"]) is list:
        array = numpy.fromiter(saved["flat"], numpy.dtype(saved["dtype"]), len(saved["flat"]))
    else:
        array = saved["flat"].view(numpy.dtype(saved["dtype"]))
    return array.reshape(shape).view(cls)


def _save_event(event: Any) -> object:
    return {"type": event.type, **{name: value for name, value in event.dict.items() if name != "window"}}


def _fill_group(group: Any, sprites: Any) -> None:
    group.empty()
    group.add(sprites)


_FUNCTION = Conversion(_names.name_of, lambda _cls, name, existing: _names.find(name, existing), identity="constant")
_RECTANGLE = _with_fields(lambda rect: {"x": rect.x, "y": rect.y, "w": rect.w, "h": rect.h})
_NUMPY_SCALAR = _value(lambda number: sys.modules["numpy"].asarray(number), lambda _cls, array: array[()])

_BY_LABEL: dict[str, Conversion] = {
    "builtins.int": _subclass_of(int, int.__index__),
    "builtins.float": _subclass_of(float, float.__float__),
    "builtins.str": _subclass_of(str, str.__str__),
    "builtins.bytes": _subclass_of(bytes, lambda data: bytes(memoryview(data))),
    "builtins.tuple": _subclass_of(tuple, lambda items: tuple(tuple.__iter__(items))),
    "builtins.frozenset": _subclass_of(frozenset, frozenset),
    "builtins.list": _refilled(list, list.copy, list.extend),
    "builtins.set": _refilled(set, set, set.update),
    "builtins.dict": _refilled(dict, lambda table: dict(dict.items(table)), dict.update),
    "builtins.bytearray": _refilled(bytearray, bytes, lambda data, saved: bytearray.extend(data, memoryview(saved))),
    "builtins.complex": _value(
        lambda number: (number.real, number.imag), lambda cls, parts: complex.__new__(cls, *parts)
    ),
    "builtins.range": _value(operator.attrgetter("start", "stop", "step"), lambda cls, parts: cls(*parts)),
    "builtins.type": _FUNCTION,
    "types.FunctionType": _FUNCTION,
    "types.BuiltinFunctionType": _FUNCTION,
    "types.MethodType": _value(
        lambda method: {"function": method.__func__, "self": method.__self__},
        lambda _cls, saved: MethodType(saved["function"], saved["self"]),
    ),
    "types.ModuleType": Conversion(lambda module: global_generator(module) or module.__name__, _load_module),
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
    "datetime.date": _value(lambda day: day.isoformat(), lambda cls, text: cls.fromisoformat(text)),
    "datetime.datetime": _value(lambda moment: moment.isoformat(), lambda cls, text: cls.fromisoformat(text)),
    "datetime.timedelta": _value(
        operator.attrgetter("days", "seconds", "microseconds"), lambda cls, parts: cls(*parts)
    ),
    "decimal.Decimal": _value(str, lambda cls, text: cls(str(text))),
    "fractions.Fraction": _value(
        lambda ratio: ratio.as_integer_ratio(), lambda cls, parts: cls(*map(operator.index, parts))
    ),
    "pathlib.PurePath": _value(lambda path: path.as_posix(), lambda cls, text: cls(text)),
    "random.Random": Conversion(_save_random, fill=_fill_random),
    "numpy.ndarray": Conversion(_save_array, _load_array),
    "numpy.generic": _NUMPY_SCALAR,
    "numpy.random.BitGenerator": Conversion(
        lambda bits: bits.state, lambda _cls, saved, existing: _bit_generator(saved, existing)
    ),
    "numpy.random.Generator": Conversion(lambda generator: generator.bit_generator.state, _load_generator),
    "numpy.random.RandomState": Conversion(lambda generator: generator.get_state(legacy=False), _load_random_state),
    "pygame.Rect": _RECTANGLE,
    "pygame.FRect": _RECTANGLE,
    "pygame.Color": _with_fields(lambda color: {"r": color.r, "g": color.g, "b": color.b, "a": color.a}),
    "pygame.Vector2": _with_fields(lambda vector: {"x": vector.x, "y": vector.y}),
    "pygame.Vector3": _with_fields(lambda vector: {"x": vector.x, "y": vector.y, "z": vector.z}),
    "pygame.event.EventType": _value(
        _save_event, lambda _cls, saved: sys.modules["pygame"].event.Event(saved.pop("type"), saved)
    ),
    "pygame.key.ScancodeWrapper": _subclass_of(tuple, lambda keys: tuple(tuple.__iter__(keys))),
    "pygame.sprite.AbstractGroup": Conversion(lambda group: group.sprites(), fill=_fill_group),
}
# What is only drawn or heard.
_LEFT_OUT_CLASSES = ("pygame.Surface", "pygame.font.FontType", "pygame.mixer.Sound", "pygame.time.Clock")
# What a conversion saves in another form, or what drawing changes.
_LEFT_OUT_ATTRIBUTES = {
    "random.Random": ("gauss_next",),
    "pathlib.PurePath": ("_drv", "_root", "_parts", "_str", "_hash", "_pparts", "_cached_cparts"),
    "pygame.sprite.Sprite": ("_Sprite__g",),
    "pygame.sprite.AbstractGroup": ("spritedict", "lostsprites"),
    "pygame.sprite.OrderedUpdates": ("_spritelist",),
    "pygame.sprite.LayeredUpdates": ("_spritelist", "_spritelayers"),
    "pygame.sprite.GroupSingle": ("_GroupSingle__sprite",),
}
# The constructors that set those attributes on a blank object. They take no arguments.
_PREPARED_BY = (
    "pygame.sprite.LayeredUpdates",
    "pygame.sprite.OrderedUpdates",
    "pygame.sprite.GroupSingle",
    "pygame.sprite.AbstractGroup",
    "pygame.sprite.Sprite",
)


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
    if issubclass(cls, enum.Flag):
        return cls, Conversion(operator.attrgetter("_value_"), lambda cls, bits, _: cls(bits), identity="constant")
    if issubclass(cls, enum.Enum):
        return cls, Conversion(operator.attrgetter("_name_"), lambda cls, name, _: cls[name], identity="constant")
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        names = getattr(cls, "_fields")  # noqa: B009
        return cls, _value(
            lambda items: dict(zip(names, items, strict=True)),
            lambda cls, saved: tuple.__new__(cls, [saved[name] for name in names]),
        )
    base = _base_with_conversion(cls)
    if base is None:
        return None
    label = _label_among(_BY_LABEL, base)
    return base, dataclasses.replace(_BY_LABEL[label], label=label)


def is_numpy_number(cls: type) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(cls, numpy.generic) and numpy.dtype(cls).char in "?bhilqBHILQfd"


def is_left_out(cls: type) -> bool:
    return bool(_label_among(_LEFT_OUT_CLASSES, cls))


def left_out_of(cls: type) -> tuple[str, ...]:
    return _LEFT_OUT_ATTRIBUTES.get(_label_among(_LEFT_OUT_ATTRIBUTES, cls), ())


def prepare(blank: object) -> None:
    """Gives a blank object the attributes that its library needs and a log does not have."""
    for cls in map(_imported, _PREPARED_BY):
        if cls is not None and isinstance(blank, cls):
            cls.__init__(blank)
            return
