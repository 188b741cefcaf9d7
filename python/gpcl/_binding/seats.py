"""The contexts of trees: indexes, octrees and alignment targets.

C ties a tree to the context that built it, so calls on one tree take turns. Such a context is
never lent to a function, and has a seat with a lock. Each tree gets a seat to itself while there is
one. After that they share, since a context for each of a thousand keyframes would also take
threads and scratch memory for each.

Ctrl-C cannot leave a lock held, because only C code runs between taking one and entering the block
that releases it. A fork takes every lock first, so the child finds each tree between two calls.
"""

from __future__ import annotations

import functools
import os
import threading
from ctypes import c_void_p
from typing import Any, Callable, TypeVar

from gpcl._binding import contexts, finalizer
from gpcl._binding.contexts import Context, take_handle
from gpcl._binding.errors import BackendError

_Result = TypeVar("_Result")

SEAT_COUNT = 16


class _Seat:
    def __init__(self, number: int) -> None:
        self.number = number
        # Re-entrant, so that a signal's handler can fork in the middle of a call.
        self.lock = threading.RLock()
        self.trees: dict[int, Context] = {}  # by the id() of each tree's handle
        self.was_busy_at_fork = False

    def run_if_idle(self, work: Callable[[], object]) -> bool:
        taken: list[bool] = []
        try:
            # Unlike an assignment, this leaves no moment at which the answer is not yet stored.
            taken.extend(map(self.lock.acquire, [False]))
            if taken == [True]:
                work()
        finally:
            if taken == [True]:
                self.lock.release()
        return taken[0]

    def evict(self, destroy: Any, handle: c_void_p) -> None:
        """Destroys a tree that Python has dropped. It never waits for another tree's call."""
        if self.run_if_idle(lambda: destroy(take_handle(handle))):
            self.trees.pop(id(handle), None)
        elif not self.was_busy_at_fork:
            finalizer.due.append(functools.partial(self.evict, destroy, handle))


_SEATS = [_Seat(number) for number in range(SEAT_COUNT)]
# A fork holds this while it waits for the seats, or a thread that searches in a loop could take
# its seat again and again before the fork got a turn.
_GATE = threading.RLock()


class TreeHandle:
    """A tree's pointer, which a C function is yet to fill, with its context and its seat."""

    def __init__(self, device: int | None, destroy: Any) -> None:
        finalizer.run_due()
        self.pointer = c_void_p()
        with _GATE:
            seat = min(_SEATS, key=lambda each: (each.was_busy_at_fork, len(each.trees)))
            pool, key = contexts.pool, (seat.number, device)
            if key not in pool.seated:
                pool.seated[key] = pool.new_context(device)
            self._seat = seat
            self._finalizer = finalizer.deferred(seat.evict, destroy, self.pointer)
            # This reference keeps the context until the tree has been destroyed.
            self._context = seat.trees[id(self.pointer)] = pool.seated[key]

    def in_turn(self, work: Callable[[Context], _Result]) -> _Result:
        """Waits until the tree's context is idle, and gives work(context)."""
        if self._seat.was_busy_at_fork:
            raise BackendError("this process forked without waiting for another thread's call: "
                               "build the index again")
        with _GATE:
            pass
        with self._seat.lock, self._context as context:
            return work(context)


def trim_idle_seats() -> None:
    for (number, _), context in contexts.pool.seated.copy().items():
        _SEATS[number].run_if_idle(context.trim)
    # Trees from before the last configure() have contexts that the pool does not know.
    for seat in _SEATS:
        for context in set(seat.trees.values()):
            seat.run_if_idle(context.trim)


def _note_busy_seats() -> None:
    """A seat is busy in the child only if Ctrl-C cut short the fork's wait for it."""
    for seat in _SEATS:
        seat.was_busy_at_fork = not seat.run_if_idle(lambda: None)


# The locks' own methods are the hooks: Ctrl-C during a fork would abort one written in Python.
# Python runs the `before` hooks in reverse, so the gate comes first.
for _lock in [*(seat.lock for seat in _SEATS), _GATE]:
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
os.register_at_fork(after_in_child=_note_busy_seats)
