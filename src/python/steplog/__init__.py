"""Record and replay for fixed-step games and simulations. docs/python.md is the guide."""

from . import _native
from ._classes import leave_out, register
from ._errors import Error
from ._log import Log, read_log
from ._session import Result, Session, Step, hash_state

__version__: str = _native.version

__all__ = ["Error", "Log", "Result", "Session", "Step", "hash_state", "leave_out", "read_log", "register"]
