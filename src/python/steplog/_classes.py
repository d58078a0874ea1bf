"""How the objects of each class are hashed, saved and loaded, and which classes a log may name."""

from __future__ import annotations

import dataclasses
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any, Literal, TypeVar

from . import _known, _native, _own_code
from ._conversion import Conversion
from ._errors import Error

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Description:
    """What the native module and the loader need to know about one class. native/classes.hpp has the details."""

    kind: str
    identity: Literal["value", "constant", "object"] = "value"
    label: str = ""
    conversion: Conversion | None = None
    has_dict: bool = False
    slots: dict[str, MemberDescriptorType] = dataclasses.field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    # Those of the attributes that are left out which a `cached_property` has filled in. Loading deletes them.
    caches: frozenset[str] = frozenset()

    @property
    def is_frozen(self) -> bool:
        """Whether it is a frozen dataclass or a named tuple."""
        return self.identity == "value" and not (self.conversion and self.conversion.label)

    @property
    def save(self) -> Callable[[Any], object] | None:
        return self.conversion.save if self.conversion else None

    def attributes_of(self, instance: object) -> dict[str, Any]:
        found = {name: getattr(instance, name) for name in self.slots if hasattr(instance, name)}
        found.update(vars(instance) if self.has_dict else {})
        return {name: value for name, value in found.items() if name not in self.left_out}

    def set_attributes(self, instance: object, attributes: dict[str, Any]) -> None:
        """Replaces all attributes but those that are left out. It calls no `__setattr__` and no property."""
        attributes = dict(attributes)
        for name, slot in self.slots.items():
            if name in attributes:
                slot.__set__(instance, attributes.pop(name))
            elif hasattr(instance, name):
                slot.__delete__(instance)
        if not all(type(name) is str for name in attributes) or (attributes and not self.has_dict):
            raise Error(f"a {self.label} can have no attribute called {next(iter(attributes))!r}")
        if self.has_dict:
            kept = {name: value for name, value in vars(instance).items() if name in self.left_out - self.caches}
            vars(instance).clear()
            vars(instance).update(attributes | kept)


_CONTAINERS: dict[type, Description] = {
    bytes: Description("bytes"),
    tuple: Description("tuple"),
    frozenset: Description("frozenset"),
    list: Description("list", "object"),
    set: Description("set", "object"),
    dict: Description("dict", "object"),
}
# The key under which the subclass of a container keeps its contents, if it also has attributes.
_CONTENTS = "__contents__"

_registered: dict[type, Conversion | None] = {}
_left_out_names: dict[type, set[str]] = {}
_left_out_classes: set[type] = set()
_descriptions: dict[type, Description] = {}


def register(cls: type[T], save: Callable[[T], Any] | None = None, load: Callable[[Any], T] | None = None) -> None:
    """Lets a log make objects of a class that is not the game's own, and says how if steplog cannot see into them.

    `save` returns a value that steplog can hash, such as a dict, and must change nothing. `load` makes an object from
    such a value, which may come from a stranger's log. Without `load`, the objects can be hashed but not loaded.
    """
    if save is None and load is not None:
        raise TypeError("register takes load only together with save")
    make = (lambda _cls, saved, _existing: load(saved)) if load else None
    _registered[cls] = Conversion(save, make) if save else None
    _forget()


def leave_out(cls: type, *attributes: str) -> None:
    """Keeps some attributes of a class and its subclasses out of the state. With none, its objects count as None."""
    if attributes:
        _left_out_names.setdefault(cls, set()).update(attributes)
    else:
        _left_out_classes.add(cls)
    _forget()


def _forget() -> None:
    _descriptions.clear()
    _native.forget_classes()


def describe(cls: type) -> Description:
    """Raises an Error if steplog cannot see into the objects of `cls`."""
    if cls not in _descriptions:
        _descriptions[cls] = _describe(cls)
    return _descriptions[cls]


def is_left_out(cls: type) -> bool:
    return _known.is_left_out(cls) or not _left_out_classes.isdisjoint(cls.__mro__)


def _describe(cls: type) -> Description:
    if is_left_out(cls):
        return Description("left out")
    if cls in _CONTAINERS:
        return _CONTAINERS[cls]
    if _known.is_numpy_number(cls):
        return Description("number")
    slots = {name: slot for base in reversed(cls.__mro__) for name, slot in _slots_of(base)}
    left_out = {name for base in cls.__mro__ for name in (*_left_out_names.get(base, ()), *_known.left_out_of(base))}
    caches = {name for base in cls.__mro__ for name, it in vars(base).items() if isinstance(it, cached_property)}
    plain = Description(
        "attributes",
        "value" if _is_frozen(cls) else "object",
        cls.__name__,
        has_dict=cls.__dictoffset__ != 0,
        slots={name: slot for name, slot in slots.items() if name not in left_out},
        left_out=frozenset(left_out | caches),
        caches=frozenset(caches),
    )
    for base in cls.__mro__:
        if conversion := _registered.get(base):
            return Description("converted", "object", cls.__name__, conversion)
    if found := _known.for_class(cls):
        base, conversion = found
        if cls is base and conversion.label == "numpy.ndarray":
            return Description("array", "object", conversion.label, conversion)
        if cls is not base and conversion.identity != "constant":
            conversion = _with_attributes(conversion, plain)
        label = conversion.label if cls is base and conversion.label else cls.__name__
        return dataclasses.replace(
            plain, kind="converted", identity=conversion.identity, label=label, conversion=conversion
        )
    pointers = len(slots) + (cls.__dictoffset__ > 0) + (cls.__weakrefoffset__ > 0)
    is_plain = cls.__itemsize__ == 0 and cls.__basicsize__ <= object.__basicsize__ + pointers * struct.calcsize("P")
    if is_plain or any(map(_known.is_left_out, cls.__mro__)):
        return plain
    raise Error(
        f"steplog cannot see into a {cls.__module__}.{cls.__qualname__}; keep it out of the state with "
        "steplog.leave_out, or say how to save it with steplog.register"
    )


def _slots_of(cls: type) -> Iterable[tuple[str, MemberDescriptorType]]:
    members = vars(cls).items() if "__slots__" in vars(cls) else ()
    return sorted((name, slot) for name, slot in members if isinstance(slot, MemberDescriptorType))


def _is_frozen(cls: type) -> bool:
    settings = getattr(cls, "__dataclass_params__", None)
    return bool(settings and settings.frozen and settings.eq)


def _with_attributes(inner: Conversion, plain: Description) -> Conversion:
    """Returns the conversion for a subclass, whose objects may have attributes beside what `inner` saves."""

    def save(instance: object) -> object:
        attributes = plain.attributes_of(instance)
        return {_CONTENTS: inner.save(instance), **attributes} if attributes else inner.save(instance)

    def split(saved: Any) -> tuple[Any, dict[str, Any]]:
        return (saved.pop(_CONTENTS), saved) if type(saved) is dict and _CONTENTS in saved else (saved, {})

    def load(cls: type, saved: Any, existing: Any) -> object:
        assert inner.load
        contents, attributes = split(saved)
        instance = inner.load(cls, contents, existing)
        plain.set_attributes(instance, attributes)
        return instance

    def fill(instance: Any, saved: Any) -> None:
        assert inner.fill
        contents, attributes = split(saved)
        plain.set_attributes(instance, attributes)
        inner.fill(instance, contents)

    return dataclasses.replace(inner, save=save, load=load if inner.load else None, fill=fill if inner.fill else None)


def make_blank(cls: type) -> Any:
    """Makes an object without calling any code of the game's. The attributes that are left out are None."""
    if hasattr(cls, "__del__") and not _own_code.is_own(cls.__module__) and cls not in _registered:
        raise Error(f"a log may not make a {cls.__qualname__}, since that class has a __del__; see steplog.register")
    base = next(base for base in cls.__mro__ if isinstance(vars(base).get("__new__"), BuiltinFunctionType))
    instance = vars(base)["__new__"](cls)
    description = describe(cls)
    for name in description.left_out - description.caches:
        if cls.__dictoffset__ != 0 or hasattr(cls, name):
            object.__setattr__(instance, name, None)
    _known.prepare(instance)
    return instance


def find(label: str, existing: object = None) -> type:
    """Returns the class that a log calls `label`. `existing` is the object that the game has in that place now.

    A log may come from a stranger. So it can name only the classes that steplog has conversions for, that the game
    has had in a state or an input, that were registered, or that the game itself defines. Nothing is imported.
    """
    known = _descriptions.get(type(existing))
    if known and known.label == label:
        return type(existing)
    if cls := _known.class_labelled(label):
        return cls
    met = {cls for cls, description in _descriptions.items() if description.label == label}
    found = met | {cls for cls in _registered if cls.__name__ == label}
    found = found or {cls for cls in _all_classes() if cls.__name__ == label and _is_own_class(cls)}
    if len(found) > 1:
        raise Error(f"several classes are called {label}, and a log knows a class only by its name; rename one")
    if not found:
        raise Error(
            f"the log has an object of the class {label!r}, which the game does not define; if that class is a "
            "library's, pass it to steplog.register"
        )
    return found.pop()


# A dataclass with slots replaces the class that was written, which lives on until it is collected.
def _is_own_class(cls: type) -> bool:
    module = vars(cls).get("__module__")
    if not isinstance(module, str) or not _own_code.is_own(module):
        return False
    return getattr(sys.modules.get(module), cls.__qualname__, cls) is cls


def _all_classes() -> Iterator[type]:
    waiting: list[type] = [object]
    seen: set[int] = set()
    while waiting:
        for cls in type.__subclasses__(waiting.pop()):
            if id(cls) not in seen:
                seen.add(id(cls))
                waiting.append(cls)
                yield cls
