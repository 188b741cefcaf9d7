"""Exceptions, and which of them a C status becomes."""

from __future__ import annotations

from gpcl._binding import c


class BackendError(RuntimeError):
    """The back end that the call needs is absent, or its driver failed."""

    __module__ = "gpcl"


class FormatError(ValueError):
    """The data is damaged, cut short, or cannot be held in this format."""

    __module__ = "gpcl"


_BY_STATUS: dict[int, type[Exception]] = {
    c.ERROR_ARGUMENT: ValueError,
    c.ERROR_LIMIT: ValueError,
    c.ERROR_CAPACITY: ValueError,
    c.ERROR_MEMORY: MemoryError,
    c.ERROR_FORMAT: FormatError,
}


def error_for(status: int, message: bytes) -> Exception:
    return _BY_STATUS.get(status, BackendError)(message.decode(errors="replace"))
