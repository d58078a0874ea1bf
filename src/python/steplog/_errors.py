"""The package's exception."""

# In the order of steplog::Errc, whose numbers begin at 1.
_CODES = (
    "invalid_rate",
    "non_integral_cadence",
    "misuse",
    "invalid_argument",
    "io",
    "exists",
    "busy",
    "damaged",
    "incomplete",
    "unsupported_format",
    "wrong_game",
    "layout_changed",
    "not_loadable",
    "limit",
    "stalled",
)


class Error(Exception):
    """Something has failed in steplog. The text names the cause and, if there is one, the file.

    `code` is the kind of failure, under the name that it has in C++, such as "exists" or "damaged".
    """

    def __init__(self, message: str, code: str | int = "misuse") -> None:
        super().__init__(message)
        self.code: str = _CODES[code - 1] if isinstance(code, int) else code
