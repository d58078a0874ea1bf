"""Finds the lines of one step for `steplog check` and `steplog why`. docs/protocol.md describes the exchange.

It reports each line that changes one of the fields that differ. It also reports each line that depends on the order of
a set, or that draws from a generator outside the state.
"""

from __future__ import annotations

import ast
import sys
import traceback
from collections.abc import Iterable, Sized
from types import FrameType
from typing import Any

from . import _classes, _native, _own_code, _sources
from ._errors import Error
from ._saved import SCALARS

# Lines are counted and not timed, since `check` pins the clocks.
_MAX_LINES = 2_000_000
_MAX_EVENTS = 100_000
_MAX_FRAMES = 16


class Tracer:
    """Traces the game's own code in one step, or in the set-up."""

    def __init__(self, output: str, step: str, *fields: str) -> None:
        self._output = output
        self._step = int(step) if step else None
        self._fields = [field.split("\t") for field in fields]
        self._state: object = None
        self._digests: list[int] = []
        self._events: list[tuple[_sources.Event, str]] = []
        # The line that is running.
        self._line: tuple[FrameType, int] | None = None
        self._lines_left = _MAX_LINES
        self._is_tracing = False
        if self._step is None:
            self._begin()

    def begin_step(self, index: int) -> None:
        if index == self._step:
            self._digests = self._digest_fields()
            self._begin()

    def end_step(self, state: object) -> None:
        self._state = state
        self.stop()

    def stop(self) -> None:
        if not self._is_tracing:
            return
        sys.settrace(None)
        self._is_tracing = False
        self._note_changes()
        generators = {id(event.generator): event.generator for event, _ in self._events if event.generator}
        in_state = {key for key, generator in generators.items() if _native.holds(self._state, generator)}
        with open(self._output, "w", encoding="utf-8", errors="replace") as file:
            for event, stack in self._events:
                if id(event.generator) not in in_state:
                    file.write(f"{event.kind}\t{event.subject}{stack}\n")

    def _begin(self) -> None:
        self._is_tracing = True
        frame: FrameType | None = sys._getframe()
        while frame:
            frame.f_trace = self._on_event if self._is_traced(frame) else None
            frame = frame.f_back
        sys.settrace(lambda frame, _event, _argument: self._on_event if self._is_traced(frame) else None)

    # Under Gymnasium the simulation is in an installed package, so only Python's own code and steplog's are left out.
    @staticmethod
    def _is_traced(frame: FrameType) -> bool:
        package = str(frame.f_globals.get("__package__") or frame.f_globals.get("__name__")).partition(".")[0]
        is_library = package in sys.stdlib_module_names and not _own_code.is_own(package)
        return not is_library and package not in (__package__, "numpy", "pygame")

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        self._lines_left -= 1
        if not self._is_tracing or self._lines_left < 0 or len(self._events) > _MAX_EVENTS:
            self._line = None
            return None
        self._note_changes()
        if event == "line":
            self._line = frame, frame.f_lineno
            self._note(_sources.on_line(frame))
        elif event == "return":
            # The rest of the calling line runs next.
            caller = frame.f_back
            while caller and not self._is_traced(caller):
                caller = caller.f_back
            self._line = (caller, caller.f_lineno) if caller else None
            self._note(_sources.on_return(caller, argument) if caller else ())
        return self._on_event

    def _note(self, events: Iterable[_sources.Event]) -> None:
        if self._line:
            self._events += [(event, _stack_of(*self._line)) for event in events]

    def _note_changes(self) -> None:
        if not self._digests:
            return
        before, self._digests = self._digests, self._digest_fields()
        for field, old, new in zip(self._fields, before, self._digests, strict=True):
            if old != new:
                path = "".join(part if part.startswith("[") else f".{part}" for part in field).removeprefix(".")
                self._note([_sources.Event("write", path)])

    def _digest_fields(self) -> list[int]:
        return [_digest(_values_at(self._state, field)) for field in self._fields]


def _stack_of(frame: FrameType, line: int) -> str:
    lines = [(frame, line), *(traceback.walk_stack(frame.f_back) if frame.f_back else ())][:_MAX_FRAMES]
    return "".join(f"\t{each.f_code.co_filename}\t{number}\t{each.f_code.co_name}" for each, number in lines)


def _digest(value: object) -> int:
    try:
        return _native.hash_value(value)
    except Error:  # In the middle of a step, a field may hold anything.
        return 0


def _values_at(value: Any, parts: list[str]) -> object:
    """Follows a path as far as it leads. `[]` stands for every element."""
    for at, part in enumerate(parts):
        try:
            value = _contents_of(value)
            if part == "[]" and isinstance(value, list | tuple | dict):
                elements = value.values() if isinstance(value, dict) else value
                return [_values_at(each, parts[at + 1 :]) for each in elements]
            if part == "flat" and hasattr(value, "reshape"):
                value = value.reshape(-1)
            else:
                value = value[ast.literal_eval(part[1:-1]) if part.startswith("[") else part]
        except (Error, LookupError, SyntaxError, TypeError, ValueError) as error:
            if part == "size" and isinstance(value, Sized):
                return len(value)
            # The field is not there now, or else it is within something that a path cannot go into, such as a set.
            return None if isinstance(error, LookupError) and part != "keys" and part[:2] != "[[" else value
    return value


def _contents_of(value: Any) -> Any:
    """Returns the dict or the list that a log holds for an object."""
    while type(value) not in SCALARS:
        description = _classes.describe(type(value))
        if description.kind == "attributes":
            return description.attributes_of(value)
        if description.kind != "converted" or not description.save:
            break
        value = description.save(value)
    return value
