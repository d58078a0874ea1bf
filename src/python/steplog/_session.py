"""The Session, which records or replays a game's loop."""

from __future__ import annotations

import dataclasses
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, TypeVar

from . import _native, _own_code
from ._errors import Error
from ._loading import copy_input
from ._saved import SCALARS

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._tracing import Tracer

T = TypeVar("T")


class Options(TypedDict, total=False):
    """The options of a Session, which docs/options.md describes."""

    source_frames_per_second: int
    max_catch_up_steps: int
    game_version: str
    seed: int
    first_index: int
    record: str | os.PathLike[str] | None
    replay: str | os.PathLike[str] | None
    overwrite: bool
    use_environment: bool
    detail: Literal["hash", "fields", "full"]
    hash_every: int
    keyframe_every: int
    keep_last_seconds: int
    max_field_paths: int
    max_snapshot_bytes: int
    sync_every: int
    watch: Sequence[str]
    tags: Mapping[str, str]
    content: Mapping[str, str]
    files: Sequence[str | os.PathLike[str]]
    note_changes: bool
    note_environment: bool
    recent_steps: int


class Step(NamedTuple):
    """One step of the fixed clock. It lasts `dt_numerator / dt_denominator` seconds."""

    index: int  # type: ignore[assignment]
    source_frame: int
    phase: int
    dt_numerator: int
    dt_denominator: int


@dataclasses.dataclass(frozen=True)
class Result:
    """How a Session came out. One that only recorded gives "match", or "error" if its recording stopped."""

    verdict: str
    exit_code: int
    message: str
    # The first step that did not match, if a step is at fault, and the paths of the fields that differ there.
    step: int | None
    fields: tuple[str, ...]
    steps_checked: int
    hashes_checked: int


def hash_state(state: object) -> int:
    """Returns the hash that a log would hold for `state`."""
    return _native.hash_value(state)


def _tracer_if_asked() -> Tracer | None:
    request = os.environ.pop("STEPLOG_SCRIPT_TRACE", "")
    if not request:
        return None
    from ._tracing import Tracer

    return Tracer(*request.split("\n"))


class Session:
    """Records or replays a game. The game makes the same calls in either case: `start`, and then `begin_step` and
    `end_step` for as long as `running` is true.

    Unless `use_environment` is false, the `steplog` command and the `STEPLOG_` variables choose whether it records or
    replays. A call out of order raises an Error. Trouble with recording during play never raises: the recording stops,
    and `error` says why. Only one thread may use a Session at a time.

    Leaving a `with` block finishes the Session. If an exception other than SystemExit or KeyboardInterrupt leaves it,
    the log says that it was cut short, and a replay of that log runs into the same exception.
    """

    def __init__(self, game: str, steps_per_second: int, **options: Unpack[Options]) -> None:
        _own_code.add_package(sys._getframe(1).f_globals.get("__package__") or "__main__")
        self._native = _native.Session(game, steps_per_second, dict(options))
        self._is_live = not self._native.replaying()
        self._result: Result | None = None
        self._tracer = _tracer_if_asked()

    def __enter__(self) -> Session:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if self._tracer:
            self._tracer.stop()
        if self._result is None:
            fields = self._native.abandon() if isinstance(error, Exception) else self._native.finish(None)
            self._result = Result(*fields)

    @property
    def seed(self) -> int:
        """The number to seed the game with. In a replay it is the log's seed."""
        return self._native.seed()

    @property
    def tags(self) -> dict[str, str]:
        """The tags to set the game up by. In a replay they are the log's, so check one before using it as a path."""
        return self._native.tags()

    @property
    def running(self) -> bool:
        """Whether the game should run another step. In live play it stays true until the Session is finished."""
        return self._native.running()

    @property
    def replaying(self) -> bool:
        """Whether the inputs come from a log, a script or the command. The game then need not wait or draw."""
        return not self._is_live

    @property
    def recording(self) -> bool:
        """Whether a log is being written."""
        return self._native.recording()

    @property
    def step(self) -> Step:
        """The step that `begin_step` began last."""
        return Step(*self._native.step())

    @property
    def next_index(self) -> int:
        """The index of the step that the next `begin_step` will begin."""
        return self._native.index()

    @property
    def blend(self) -> float:
        """The time that `offer_elapsed` has left over, as a fraction of a step."""
        return self._native.blend()

    @property
    def error(self) -> Error | None:
        """Why the recording stopped, or None if it has not."""
        found = self._native.error()
        return Error(*found) if found else None

    @property
    def divergence(self) -> Result | None:
        """The first failure so far, of a replay or of a rewind, or None."""
        found = self._native.divergence()
        return Result(*found) if found else None

    @property
    def result(self) -> Result:
        """How the Session came out. It is there once the Session is finished."""
        if self._result is None:
            raise Error("a Session has a result only after its with block, or after finish")
        return self._result

    def start(self, state: object, *, loadable: bool = True) -> None:
        """Logs the state before the first step, or in a replay checks it. Call it once, when the game is set up.
        If the Session records or replays, this raises an Error for a state that cannot be hashed.

        A replay that starts in the middle of a game loads a saved state into `state`. Pass `loadable=False` if that
        would not set the game's own variables, as when `state` is a dict that is made anew for each call.
        """
        if self._tracer:
            self._tracer.end_step(state)
        self._native.start(state, loadable and not isinstance(state, (tuple, *SCALARS)))

    def offer_elapsed(self, seconds: float) -> int:
        """Takes the time since the last call, and returns how many steps to run now. A replay ignores the time."""
        return self._native.offer_elapsed(seconds)

    def begin_step(self, input: T, state: object = None) -> T:
        """Begins the next step, and returns the input to use.

        In live play that is a copy of `input`, which is safely in the log by then. In a replay it is the logged input.
        If `state` is given, the log also notes whether it has changed since the last step. That costs one more hash.
        """
        used: T = self._native.begin_step(self._copied(input) if self._is_live else input, state)
        if self._tracer:
            self._tracer.begin_step(self.step.index)
        return used

    def end_step(self, state: object) -> None:
        """Ends the step, and logs the hash of `state`. A replay checks it, and stops `running` if it differs."""
        if self._tracer:
            self._tracer.end_step(state)
        self._native.end_step(state)

    def capture(self, name: str, read: Callable[[], T]) -> T:
        """Lets a value from outside into the simulation, such as the time or the contents of a file.

        In live play this calls `read`, and logs and returns a copy of its result. A replay returns the logged value.
        """
        value: T = self._native.capture(name, lambda: self._copied(read()))
        return value

    def mark(self, name: str) -> None:
        """Gives this moment a name in the log, such as "boss fight"."""
        self._native.mark(name)

    def rewind(self, index: int, state: object) -> None:
        """Takes back step `index` and all after it. The game must have restored `state` to what it was before that."""
        self._native.rewind(index, state)

    def seek(self, index: int, state: object) -> None:
        """In a replay, loads the nearest saved state up to step `index`. Then run steps until `next_index` is that."""
        self._native.seek(index, state)

    def set_can_save(self, can_save: bool) -> None:
        """While this is false, as in a menu that cannot be restored, steps are hashed but no state is saved."""
        self._native.set_can_save(can_save)

    def save_log(self, path: str | os.PathLike[str]) -> None:
        """Writes the steps so far as a complete log at `path`, and goes on recording. Raises an Error if it cannot."""
        self._native.save_log(path)

    def hash_of(self, index: int) -> int | None:
        """Returns the hash of the state after a step, if that is among the last `recent_steps`."""
        return self._native.hash_of(index)

    def finish(self, state: object = None) -> Result:
        """Ends the log, and returns the result. With `state`, the last step gets a hash whatever `hash_every` is."""
        if self._result is None:
            self._result = Result(*self._native.finish(state))
        return self._result

    # A replay makes new objects, so live play must get new ones too. Otherwise a state that keeps an input could hold
    # one object twice in the recording, and two in the replay.
    def _copied(self, value: Any) -> Any:
        try:
            return value if type(value) in SCALARS else copy_input(value)
        except Error as error:
            # If it cannot even be saved, the recording stops and says why.
            if self.recording and error.code == "not_loadable":
                warnings.warn(f"steplog: a replay will not be able to make this value: {error}", stacklevel=3)
            return value
