"""A pool of gpcl_contexts, which lets any number of threads call at once.

A context serves one call at a time. Each call borrows an idle one, and creates one if none is idle.
"""

from __future__ import annotations

import os
import threading
import weakref
from ctypes import c_void_p
from typing import Any

from gpcl._binding import c, library
from gpcl._binding.errors import BackendError, error_for


class _Outcome(threading.local):
    """The back end of this thread's last call, and the reason if `auto` fell back to the CPU."""

    last = (c.BACKEND_DEFAULT, b"")


outcome = _Outcome()
_alive: weakref.WeakValueDictionary[int, Context] = weakref.WeakValueDictionary()


def _destroy(handle: int, scratch_index: c_void_p) -> None:
    library.index_destroy(scratch_index)
    library.context_destroy(handle)


class Context:
    """A gpcl_context. It is handed out locked, and the end of a `with` block unlocks it."""

    def __init__(self, options: c.ContextOptions) -> None:
        self.handle: int = library.context_create(options)
        if not self.handle:
            raise MemoryError("out of memory for a gpcl context")
        self.lock = threading.Lock()
        # knn() and radius_search() rebuild this index in place, and so reuse its memory.
        self.scratch_index = c_void_p()
        self._stream = 0
        self._discarded_trees: list[tuple[Any, c_void_p]] = []
        self._was_busy_at_fork = False
        self._finalizer = weakref.finalize(self, _destroy, self.handle, self.scratch_index)
        # Not destroyed at exit, when a daemon thread may still be in a call.
        self._finalizer.atexit = False
        _alive[self.handle] = self

    def acquire(self) -> Context:
        """Waits until this context is idle, and locks it. A tree can use no other than its own."""
        if self._was_busy_at_fork:
            raise BackendError("another thread was at work when this process forked: "
                               "build the index again")
        self.lock.acquire()
        return self

    def __enter__(self) -> Context:  # noqa: PYI034 - typing.Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        try:
            outcome.last = library.last_backend(self.handle), library.last_fallback(self.handle)
        finally:
            self.unlock()

    def unlock(self) -> None:
        try:
            while self._discarded_trees:
                destroy, tree = self._discarded_trees.pop()
                destroy(tree)
        finally:
            self.lock.release()

    def call(self, function: Any, *arguments: object) -> None:
        status = function(self.handle, *arguments)
        if status:
            raise error_for(status, library.last_error(self.handle))

    def use_stream(self, stream: int) -> None:
        """Ignores the status: only bad options make it fail, and the next call reports those."""
        if stream != self._stream:
            library.set_stream(self.handle, stream)
            self._stream = stream

    def discard(self, destroy: Any, tree: c_void_p) -> None:
        """Destroys a tree of this context: now if the context is idle, or else when it is unlocked.

        It must not wait, as the garbage collector may call it in the thread that holds the lock.
        """
        self._discarded_trees.append((destroy, tree))
        if self.lock.acquire(False):
            self.unlock()

    def trim_if_idle(self) -> None:
        if not self.lock.acquire(False):
            return
        try:
            library.index_destroy(self.scratch_index)
            self.scratch_index.value = None
            library.trim(self.handle)
        finally:
            self.unlock()

    def after_fork(self) -> None:
        """The child never destroys it: that would only copy pages shared with the parent."""
        self._finalizer.detach()
        self._was_busy_at_fork = self.lock.locked()


class Pool:
    """The contexts of one set of options, by CUDA device; those under None serve host memory."""

    def __init__(self, options: c.ContextOptions) -> None:
        self.options = options
        self._contexts: dict[int | None, list[Context]] = {}

    def borrow(self, device: int | None) -> Context:
        for context in self._contexts.get(device, ()):
            if context.lock.acquire(False):
                return context
        options = c.ContextOptions.from_buffer_copy(self.options)
        if device is not None:
            options.choose_device, options.device = True, device
        context = Context(options).acquire()
        self._contexts.setdefault(device, []).append(context)
        return context


pool = Pool(c.ContextOptions())


def _every_context() -> list[Context]:
    """valuerefs() makes a copy, so other threads may create contexts meanwhile."""
    return [context for context in (each() for each in _alive.valuerefs()) if context]


def trim_idle_contexts() -> None:
    for context in _every_context():
        context.trim_if_idle()


def _after_fork() -> None:
    """Keeps the child on the CPU, or each worker of a data loader would take GPU memory."""
    global pool
    for context in _every_context():
        context.after_fork()
    options = c.ContextOptions.from_buffer_copy(pool.options)
    options.stay_cold = True
    pool = Pool(options)


os.register_at_fork(after_in_child=_after_fork)
