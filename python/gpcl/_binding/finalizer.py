"""Frees what C holds, in a way that Ctrl-C cannot disturb."""

from __future__ import annotations

import collections
import functools
from typing import Callable


class Finalizer:
    """Calls function(*arguments) when the last reference to it goes. The function must be C's.

    Python raises KeyboardInterrupt only while it runs Python code, and swallows any exception of a
    finalizer. So a `def __del__`, like weakref.finalize(), now and then loses both the Ctrl-C and
    the memory. Here `__del__` is a slot that holds a partial(), and no Python code runs.
    """

    __slots__ = ("__del__",)

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self.__del__ = functools.partial(function, *arguments)


# Cleanups that take Python code, such as those that need a context. The next call runs them.
due: collections.deque[Callable[[], None]] = collections.deque()


def deferred(cleanup: Callable[..., None], *arguments: object) -> Finalizer:
    """A Finalizer that adds cleanup(*arguments) to those that are due."""
    return Finalizer(due.append, functools.partial(cleanup, *arguments))


def run_due() -> None:
    """A cleanup that cannot be done yet may add itself again, for a later call."""
    for _ in range(len(due)):
        try:
            cleanup = due.popleft()
        except IndexError:  # another thread took it
            return
        cleanup()
