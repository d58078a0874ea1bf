"""Makes the game's objects from a saved value. It never unpickles, imports a module, or calls a constructor of the
game's. The native module calls the first three functions."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections import deque
from collections.abc import Callable
from typing import Any

from . import _classes, _native, _own_code
from ._errors import Error
from ._saved import Saved, is_typed, shaped_like, to_numpy, zeroed

_DEEP_MEMBER = "(deep)"
_SHELLS: dict[str, type] = {"list": list, "elements": list, "set": set, "dict": dict, "members": dict}
_NOTHING: Any = object()


def default_input(example: object) -> object:
    return _make_input(zeroed(_native.save_value(example)), example)


def load_input(saved: Saved, example: object, is_from_script: bool) -> object:
    """`example` is the input that the game has offered. It is not changed."""
    if not is_typed(saved) and (is_from_script or type(saved) is tuple):
        saved = shaped_like(zeroed(_native.save_value(example)), saved, "input")
    return _make_input(saved, example)


def load_state(saved: Saved, state: object) -> None:
    _meet_classes(state)
    if _Loader("state").load(saved, state) is not state:
        raise Error(f"the saved state cannot be loaded into the game's {type(state).__name__}")


def copy_input(value: object) -> object:
    """Returns what a replay would make of `value`. Raises an Error if a log cannot hold it."""
    return _make_input(_native.save_value(value), None)


def _make_input(saved: Saved, example: object) -> object:
    try:
        return _make_plain(saved)
    except (TypeError, ValueError):
        _meet_classes(example)
        return _Loader("input").load(saved, None)


def _make_plain(saved: Saved) -> Any:
    """Does what a _Loader does, in a tenth of the time. Raises TypeError for an object, or for what is saved twice."""
    if type(saved) is not tuple:
        return saved
    kind, contents, _ = saved
    if kind == "dict":
        return {_make_plain(key): _make_plain(value) for key, value in contents}
    if kind in ("list", "tuple"):
        elements = [_make_plain(each) if type(each) is tuple else each for each in contents]
        return elements if kind == "list" else tuple(elements)
    if kind in ("array", "number"):
        return to_numpy(saved)
    raise TypeError(kind)


def _meet_classes(value: object) -> None:
    """From now on, a log may name the classes and the functions that are in `value`."""
    with contextlib.suppress(Error):
        _native.hash_value(value)


@dataclasses.dataclass(slots=True, eq=False)
class _Part:
    """A container or an object within a saved value."""

    kind: str
    contents: Any
    detail: Any
    path: str
    # What the game has in this place now.
    existing: Any
    # Each is a _Part or a plain value. A dict has keys and values in turn.
    children: list[Any] = dataclasses.field(default_factory=list)
    cls: Any = None
    # An object that can be changed is made before it is filled, so that cycles can lead back to it.
    value: Any = _NOTHING
    is_begun: bool = False


class _Loader:
    """Loads one value.

    An object that is already in the place of a saved one, and has its class, is filled anew and not replaced. So the
    game's other variables can still hold it, and it keeps the attributes that are left out.
    """

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._waiting: deque[_Part] = deque()
        self._homes: dict[str, _Part] = {}
        self._claimed: dict[int, object] = {}
        self._arrays: list[_Part] = []
        self._constants: dict[type, dict[int, object]] = {}
        self._blanks_used = 0
        # What must wait until the objects in it are filled, since their hashes may depend on that.
        self._last: list[Callable[[], None]] = []
        self._current: _Part | None = None

    def load(self, saved: Saved, existing: object) -> Any:
        root = self._part(saved, "", existing)
        try:
            while self._waiting:
                self._current = self._waiting.popleft()
                self._plan(self._current)
            self._load_arrays()
            value = self._build(root)
            if _DEEP_MEMBER in self._homes:
                self._build(self._homes[_DEEP_MEMBER])
            for work in self._last:
                work()
            return value
        except Exception as error:
            path = self._current.path if self._current else ""
            place = f"{self._subject}{'' if path[:1] in '[' else '.'}{path}"
            raise Error(f"{place}: {error if isinstance(error, Error) else repr(error)}", "not_loadable") from error

    def _part(self, saved: Saved, path: str, existing: object) -> Any:
        if type(saved) is not tuple:
            return (
                existing if saved is None and existing is not None and _classes.is_left_out(type(existing)) else saved
            )
        part = _Part(saved[0], saved[1], saved[2], path.removeprefix("."), existing)
        self._homes.setdefault(part.path, part)
        self._waiting.append(part)
        return part

    def _claim(self, part: _Part, cls: type) -> bool:
        """Returns whether the existing object may be filled with this part."""
        if type(part.existing) is not cls or id(part.existing) in self._claimed:
            return False
        self._claimed[id(part.existing)] = part.existing
        return True

    def _plan(self, part: _Part) -> None:
        """Chooses the object for a part, and finds what is now in the places of its children. It changes nothing."""
        kind, existing = part.kind, part.existing
        if kind in _SHELLS:
            part.value = existing if self._claim(part, _SHELLS[kind]) else _SHELLS[kind]()
        if kind in ("dict", "members"):
            self._plan_entries(part, part.contents, part.detail, existing if type(existing) is dict else {})
        elif kind in ("list", "elements", "tuple", "set", "frozenset"):
            now = itertools.chain(existing if type(existing) in (list, tuple) else (), itertools.repeat(None))
            part.children = [
                self._part(each, f"{part.path}[{i}]", old) if type(each) is tuple or each is None else each
                for i, (each, old) in enumerate(zip(part.contents, now, strict=False))
            ]
        elif kind == "object":
            self._plan_object(part)
        elif kind == "array":
            self._arrays.append(part)

    def _plan_entries(self, part: _Part, entries: list[Any], has_names: bool, now: dict[Any, Any]) -> None:
        in_order = list(now.values())
        for i, (key, value) in enumerate(entries):
            # Paths are spelled as in native/graph_places.cpp.
            if has_names:
                step = f".{key}"
            elif type(key) is int and -(2**63) <= key < 2**63:
                step = f"[{key}]"
            else:
                step = f'["{key}"]' if type(key) is str and '"' not in key else f"[entry {i}]"
            old = now.get(key) if type(key) is not tuple else in_order[i] if i < len(in_order) else None
            child = self._part(value, part.path + step, old)
            if key != _DEEP_MEMBER or part.path or not has_names:
                part.children += self._part(key, f"{part.path}.keys[{i}]", None), child

    def _plan_object(self, part: _Part) -> None:
        part.cls = _classes.find(part.detail, part.existing)
        description = _classes.describe(part.cls)
        conversion = description.conversion
        is_alike = type(part.existing) is part.cls
        is_kept = description.identity == "object" and self._claim(part, part.cls)
        if description.identity == "object" and not is_kept:
            part.existing, is_alike = None, False
        if not conversion or conversion.fill:
            part.value = part.existing if is_kept else _classes.make_blank(part.cls)
        if conversion:
            now = conversion.save(part.existing) if is_alike else None
            part.children = [self._part(part.contents, part.path, now)]
        elif description.kind == "attributes" and type(part.contents) is tuple and part.contents[0] == "dict":
            now = description.attributes_of(part.existing) if is_alike else {}
            self._plan_entries(part, part.contents[1], True, now)
        else:
            raise Error(f"what was saved is not the attributes of a {part.detail}")

    # A view is never written to, since the rows that it once stood for may have moved. It is kept if it shows the saved
    # numbers once the arrays that own their memory are loaded.
    def _load_arrays(self) -> None:
        alike = []
        for part in self._arrays:
            self._current, old = part, part.existing
            part.value, part.is_begun = to_numpy((part.kind, part.contents, part.detail)), True
            new = part.value
            if not self._claim(part, type(new)) or (old.dtype, old.shape) != (new.dtype, new.shape):
                continue
            if old.flags.owndata and old.flags.writeable:
                old[...] = new
            alike.append(part)
        for part in alike:
            part.value = part.existing if part.existing.tobytes() == part.contents else part.value

    def _constant_like(self, made: object) -> object:
        """Returns the game's own constant that equals a frozen object, so that `is` still works, or else `made`."""
        if type(made) not in self._constants:
            alike = (each for each in _own_code.constants() if type(each) is type(made))
            self._constants[type(made)] = {_native.hash_value(each): each for each in alike}
        constants = self._constants[type(made)]
        return constants.get(_native.hash_value(made), made) if constants else made

    def _build(self, part: Any) -> Any:
        if type(part) is not _Part:
            return part
        if part.kind == "same as":
            return self._follow(part)
        if part.is_begun:
            if part.value is _NOTHING:
                raise Error(f"a {part.detail or part.kind} leads back to itself, so it cannot be made")
            return part.value
        part.is_begun = True
        blanks_before = self._blanks_used
        children = [self._build(child) for child in part.children]
        self._current = part
        fill = self._filler(part, children)
        if fill and self._blanks_used != blanks_before and self._hashes_children(part, children):
            self._blanks_used += 1
            self._last.append(fill)
        elif fill:
            fill()
        is_frozen = part.cls and self._blanks_used == blanks_before and _classes.describe(part.cls).is_frozen
        if is_frozen and self._subject == "state":
            part.value = self._constant_like(part.value)
        return part.value

    def _follow(self, part: _Part) -> Any:
        self._current = part
        home = self._homes.get(part.contents) if type(part.contents) is str else None
        if home is None or home.kind == "same as":
            raise Error(f"nothing was saved at {part.contents!r}")
        if home.value is _NOTHING:
            return self._build(home)
        self._blanks_used += 1
        return home.value

    @staticmethod
    def _hashes_children(part: _Part, children: list[Any]) -> bool:
        if part.kind in ("dict", "members"):
            return any(type(key) is _Part for key in part.children[::2])
        return part.kind == "set" or (part.kind == "object" and len(children) == 1)

    def _filler(self, part: _Part, children: list[Any]) -> Callable[[], None] | None:
        """Returns the work of filling a part's object. One that cannot be changed is made at once."""
        value = part.value
        if part.kind in ("list", "elements"):
            return lambda: value.__setitem__(slice(None), children)
        if part.kind == "set":
            return lambda: _replace(value, children)
        if part.kind in ("dict", "members"):
            return lambda: _replace(value, zip(children[::2], children[1::2], strict=True))
        if part.kind in ("tuple", "frozenset"):
            part.value = tuple(children) if part.kind == "tuple" else frozenset(children)
        if part.kind == "number":
            part.value = to_numpy((part.kind, part.contents, part.detail))
        if part.kind != "object":
            return None
        description = _classes.describe(part.cls)
        conversion = description.conversion
        if not conversion:
            return lambda: description.set_attributes(value, dict(zip(children[::2], children[1::2], strict=True)))
        if fill := conversion.fill:
            return lambda: fill(value, children[0])
        if not conversion.load:
            raise Error(f"a {part.detail} cannot be loaded, since steplog.register was given no load for it")
        part.value = conversion.load(part.cls, children[0], part.existing)
        return None


def _replace(container: Any, contents: Any) -> None:
    container.clear()
    container.update(contents)
