"""The contexts of trees: indexes, octrees and alignment targets.

C ties a tree to the context that built it, so calls on one tree take turns. Such a context is
never lent to a function, and has a seat with a lock. Each tree gets a seat to itself while there is
one. After that they share, since a context for each of a thousand keyframes would also take
threads and scratch memory for each.

A fork takes every lock first, so that the child finds each tree between two calls.
"""

from __future__ import annotations

import functools
import os
import threading
import time
from ctypes import c_void_p
from typing import Any, Callable

from gpcl._binding import contexts, finalizer
from gpcl._binding.contexts import Context, take_handle
from gpcl._binding.errors import BackendError

SEAT_COUNT = 16
_BUSY = object()
_SECONDS_FOR_A_FORK = 0.001  # enough for a waiting thread to wake and take a lock


def _holding(lock: Any, wait: bool, work: Callable[..., Any], *arguments: object) -> Any:
    """Gives work(*arguments), called with an RLock held; or _BUSY if it must not `wait` for that.

    `with lock:` will not do: in Python 3.8 and 3.14, Ctrl-C can strike just inside or outside the
    block and leave the lock held. Here it can abort one `finally`, but then not the other.
    """
    if lock._is_owned():
        if wait:
            raise RuntimeError("a tree cannot be used from within a call on it, as by a signal")
        return _BUSY
    try:
        try:
            return work(*arguments) if lock.acquire(wait) else _BUSY
        finally:
            if lock._is_owned():
                lock.release()
    finally:
        if lock._is_owned():
            lock.release()


class _Seat:
    def __init__(self, number: int) -> None:
        self.number = number
        self.lock = threading.RLock()
        self.trees: dict[int, Context] = {}  # by the id() of each tree's pointer
        self.was_busy_at_fork = False

    def run_if_idle(self, work: Callable[[], object]) -> bool:
        return _holding(self.lock, False, work) is not _BUSY

    def evict(self, destroy: Any, pointer: c_void_p) -> None:
        """Destroys a tree that Python has dropped. It never waits for another tree's call."""
        if self.run_if_idle(lambda: destroy(take_handle(pointer))):
            self.trees.pop(id(pointer), None)
        elif not self.was_busy_at_fork:
            finalizer.due.append(functools.partial(self.evict, destroy, pointer))


_SEATS = [_Seat(number) for number in range(SEAT_COUNT)]
_SEATING = threading.RLock()  # held while a tree chooses its seat
_waiting_forks: list[None] = []


class TreeHandle:
    """A tree's pointer, which a C function is yet to fill, with its context and its seat."""

    def __init__(self, device: int | None, destroy: Any) -> None:
        finalizer.run_due()
        self.pointer = c_void_p()
        _holding(_SEATING, True, self._take_seat, device, destroy)

    def in_turn(self, work: Callable[..., Any], *arguments: object) -> Any:
        """Waits until the tree's context is idle, and gives work(context, *arguments)."""
        if self._seat.was_busy_at_fork:
            raise BackendError("this process forked without waiting for another thread's call: "
                               "build the index again")
        if _waiting_forks:  # locks are not fair: a loop of searches could keep a fork waiting
            time.sleep(_SECONDS_FOR_A_FORK)
        return _holding(self._seat.lock, True, self._run, work, arguments)

    def _take_seat(self, device: int | None, destroy: Any) -> None:
        seat = self._seat = min(_SEATS, key=lambda each: (each.was_busy_at_fork, len(each.trees)))
        pool, key = contexts.pool, (seat.number, device)
        if key not in pool.seated:
            pool.seated[key] = pool.new_context(device)
        self._finalizer = finalizer.deferred(seat.evict, destroy, self.pointer)
        # The seat's reference keeps the context until the tree has been destroyed.
        self._context = seat.trees[id(self.pointer)] = pool.seated[key]

    def _run(self, work: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        with self._context as context:
            return work(context, *arguments)


def trim_idle_seats() -> None:
    current = contexts.pool.seated.copy()
    for seat in _SEATS:
        seated = [context for (number, _), context in current.items() if number == seat.number]
        # Trees from before the last configure() have contexts that the pool does not know.
        for context in {*seated, *seat.trees.values()}:
            seat.run_if_idle(context.trim)


def _note_busy_seats() -> None:
    """Another thread holds one in the child only if Ctrl-C cut short the fork's wait for it."""
    for seat in _SEATS:
        lock: Any = seat.lock
        seat.was_busy_at_fork = not (lock._is_owned() or seat.run_if_idle(lambda: None))


# The hooks are C functions, as Ctrl-C during a fork would abort one that is written in Python.
for _lock in [*(seat.lock for seat in _SEATS), _SEATING]:
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )
# Of the `before` hooks, the last to be registered runs first.
os.register_at_fork(
    before=functools.partial(_waiting_forks.append, None), after_in_parent=_waiting_forks.pop,
    after_in_child=_waiting_forks.clear,
)
os.register_at_fork(after_in_child=_note_busy_seats)
