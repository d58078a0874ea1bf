"""As much of steplog.h as a simple game needs, through ctypes.

STEPLOG_LIBRARY is the path of libsteplog_c.so, where the system would not find it.
"""

import ctypes as c
import os
from typing import Any

library = c.CDLL(os.environ.get("STEPLOG_LIBRARY", "libsteplog_c.so.1"))
library.steplog_message.restype = c.c_char_p
library.steplog_seed.restype = c.c_uint64

STRUCT = 17
NUMBERS = {c.c_bool: 1, c.c_uint8: 3, c.c_int8: 4, c.c_uint16: 5, c.c_int16: 6, c.c_uint32: 7, c.c_int32: 8,
           c.c_uint64: 9, c.c_int64: 10, c.c_float: 11, c.c_double: 12}


def members(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    return [(name, kind) for names, kind in groups for name in names.split()]


class Step(c.Structure):
    _fields_ = members(("index source_frame", c.c_uint64), ("phase dt_numerator dt_denominator", c.c_uint32))


class Field(c.Structure):
    _fields_ = members(("struct_size", c.c_size_t), ("name", c.c_char_p), ("type flags", c.c_uint32), ("members", c.c_void_p),
                       ("offset bytes count length_offset length_bytes owner_bytes", c.c_size_t))


class Value(c.Structure):
    _fields_ = members(("struct_size", c.c_size_t), ("data fields", c.c_void_p), ("bytes", c.c_size_t), ("checksum", c.c_void_p),
                       ("loadable", c.c_uint32), ("save load", c.c_void_p))


class Options(c.Structure):
    _fields_ = members(
        ("struct_size", c.c_size_t), ("game game_version record replay", c.c_char_p), ("tags content watch", c.c_void_p),
        ("seed first_index max_snapshot_bytes", c.c_uint64),
        ("steps_per_second source_frames_per_second max_catch_up_steps use_environment overwrite detail", c.c_uint32),
        ("hash_every keyframe_every keep_last_seconds max_field_paths sync_every max_lead stall_ms", c.c_uint32),
        ("optimized fast_math char_is_signed fuses", c.c_uint32), ("compiler", c.c_char_p))


class Result(c.Structure):
    _fields_ = members(("struct_size", c.c_size_t), ("verdict message", c.c_char_p), ("fields", c.c_void_p),
                       ("steps_checked hashes_checked step", c.c_uint64), ("has_step", c.c_uint32), ("exit_code", c.c_int32))


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(library.steplog_message().decode(errors="replace"))


# The library keeps no copy of a table, so they are kept alive here.
tables: dict[type, Any] = {}


def table_of(struct: Any) -> int:
    """Describes a ctypes.Structure. Its `lengths` may name, for an array, the member that counts what is in use."""
    if struct not in tables:
        lengths = getattr(struct, "lengths", {})
        fields = []
        # A class's `_fields_` leaves out those of its bases.
        for name, kind in (field for base in reversed(struct.__mro__) for field in vars(base).get("_fields_", ())):
            if name in lengths.values():
                continue
            element, count = (kind._type_, kind._length_) if issubclass(kind, c.Array) else (kind, 0)
            field = Field(c.sizeof(Field), name.encode(), NUMBERS.get(element, STRUCT), 0,
                          None if element in NUMBERS else table_of(element), getattr(struct, name).offset, c.sizeof(element), count)
            if name in lengths:
                length = getattr(struct, lengths[name])
                field.length_offset, field.length_bytes = length.offset, length.size
            fields.append(field)
        tables[struct] = (Field * (len(fields) + 1))(*fields)
    return c.addressof(tables[struct])


def described(value: c.Structure) -> Any:
    return c.byref(Value(c.sizeof(Value), c.addressof(value), table_of(type(value)), loadable=1))


class Session:
    def __init__(self, game: str, steps_per_second: int) -> None:
        options = Options(c.sizeof(Options))
        check(library.steplog_default_options(c.byref(options)))
        options.game = game.encode()
        options.steps_per_second = options.source_frames_per_second = steps_per_second
        options.use_environment = 1
        self.handle = c.c_void_p()
        check(library.steplog_session_create(c.byref(options), c.byref(self.handle)))
        self.seed: int = library.steplog_seed(self.handle)
        self.replaying = bool(library.steplog_replaying(self.handle))

    def start(self, state: c.Structure) -> None:
        check(library.steplog_start(self.handle, described(state)))

    def running(self) -> bool:
        return bool(library.steplog_running(self.handle))

    def begin_step(self, hands: c.Structure) -> Step:
        step = Step()
        check(library.steplog_begin_step(self.handle, described(hands), c.byref(step)))
        return step

    def end_step(self, state: c.Structure) -> None:
        check(library.steplog_end_step(self.handle, described(state)))

    def finish(self) -> int:
        """Ends the session, and gives the exit code."""
        result = Result(c.sizeof(Result))
        check(library.steplog_finish(self.handle, c.byref(result)))
        library.steplog_session_destroy(self.handle)
        self.handle = c.c_void_p()
        return int(result.exit_code)
