"""Contexts. A call borrows one that is idle, so there are as many as have ever worked at once."""

from __future__ import annotations

import os
import threading
import weakref
from ctypes import c_void_p
from typing import Any

from gpcl import _c as c
from gpcl import _library as library
from gpcl._errors import BackendError, error_for


class _Outcome(threading.local):
    """Of this thread's last call: the back end, and why `auto` fell back."""

    last = (c.BACKEND_DEFAULT, b"")


outcome = _Outcome()
_alive: weakref.WeakValueDictionary[int, Context] = weakref.WeakValueDictionary()


def _destroy(handle: int, spare_index: c_void_p) -> None:
    library.index_destroy(spare_index)
    library.context_destroy(handle)


class Context:
    """A gpcl_context. It is handed out locked, and the end of a `with` block unlocks it."""

    def __init__(self, options: c.ContextOptions) -> None:
        self.handle: int = library.context_create(options)
        if not self.handle:
            raise MemoryError("out of memory for a gpcl context")
        self.lock = threading.Lock()
        # Rebuilt in place by each search that keeps no index.
        self.spare_index = c_void_p()
        self._stream = 0
        self._dead_trees: list[tuple[Any, c_void_p]] = []
        self._lost_in_fork = False
        self._finalizer = weakref.finalize(self, _destroy, self.handle, self.spare_index)
        # A daemon thread may be in a call at exit.
        self._finalizer.atexit = False
        _alive[self.handle] = self

    def wait(self) -> Context:
        """Locks this very context, for a tree that belongs to it."""
        if self._lost_in_fork:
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
            while self._dead_trees:
                destroy, tree = self._dead_trees.pop()
                destroy(tree)
        finally:
            self.lock.release()

    def call(self, function: Any, *arguments: object) -> None:
        status = function(self.handle, *arguments)
        if status:
            raise error_for(status, library.last_error(self.handle))

    def use_stream(self, stream: int) -> None:
        """Cannot fail, unless the options are bad; the call that follows then says so."""
        if stream != self._stream:
            library.set_stream(self.handle, stream)
            self._stream = stream

    def discard(self, destroy: Any, tree: c_void_p) -> None:
        """Never waits: the garbage collector may call this in the thread that holds the lock."""
        self._dead_trees.append((destroy, tree))
        if self.lock.acquire(False):
            self.unlock()

    def trim_if_idle(self) -> None:
        if not self.lock.acquire(False):
            return
        try:
            library.index_destroy(self.spare_index)
            self.spare_index.value = None
            library.trim(self.handle)
        finally:
            self.unlock()

    def inherit(self) -> None:
        """In the child of a fork. Freeing would only copy the pages shared with the parent."""
        self._finalizer.detach()
        self._lost_in_fork = self.lock.locked()


class Pool:
    """The contexts of one set of options, by CUDA device. None is for host memory."""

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
        context = Context(options).wait()
        self._contexts.setdefault(device, []).append(context)
        return context


pool = Pool(c.ContextOptions())


def _every_context() -> list[Context]:
    """From a snapshot, as other threads may be adding to them."""
    return [context for context in (each() for each in _alive.valuerefs()) if context]


def trim_idle_contexts() -> None:
    for context in _every_context():
        context.trim_if_idle()


def _after_fork() -> None:
    """Each worker of a data loader would otherwise wake the GPU, and hold memory on it."""
    global pool
    for context in _every_context():
        context.inherit()
    options = c.ContextOptions.from_buffer_copy(pool.options)
    options.stay_cold = True
    pool = Pool(options)


os.register_at_fork(after_in_child=_after_fork)
