"""A pool of gpcl_contexts, which lets any number of threads call at once.

A context serves one call at a time. A call takes an idle one out of the pool, or creates one, and
puts it back when it is done. There is no lock: if Ctrl-C strikes in between, the context is merely
never put back, and is destroyed like any other object that nobody refers to.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections import deque
from ctypes import c_void_p
from typing import Any

from gpcl._binding import c, finalizer, library
from gpcl._binding.errors import error_for


class _Outcome(threading.local):
    """The back end of this thread's last call, and the reason if `auto` fell back to the CPU."""

    last = (c.BACKEND_DEFAULT, b"")


outcome = _Outcome()


def _destroy(process: int, handle: int, scratch_index: c_void_p) -> None:
    """Not in the child of a fork, where another thread may have left it in the middle of a call."""
    if os.getpid() == process:
        library.index_destroy(scratch_index)
        library.context_destroy(handle)


def take_handle(holder: c_void_p) -> int | None:
    """Empties the holder first, so that an interrupt cannot leave a freed pointer in it."""
    handle, holder.value = holder.value, None
    return handle


class Context:
    """A gpcl_context. The end of a `with` block records its outcome, and gives it back."""

    def __init__(self, options: c.ContextOptions, idle: deque[Context] | None) -> None:
        self.handle: int = library.context_create(options)
        if not self.handle:
            raise MemoryError("out of memory for a gpcl context")
        # knn() and radius_search() rebuild this index in place, and so reuse its memory.
        self.scratch_index = c_void_p()
        # Whether a `with` block ends by waiting for the work that it has queued on the GPU.
        self.must_wait = False
        self._stream: int | None = 0
        # Weak, so that a pool's contexts go as soon as configure() replaces it.
        self._idle = None if idle is None else weakref.ref(idle)
        destroy = weakref.finalize(self, _destroy, os.getpid(), self.handle, self.scratch_index)
        destroy.atexit = False  # a daemon thread may still be in a call

    def __enter__(self) -> Context:  # noqa: PYI034 - typing.Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        outcome.last = library.last_backend(self.handle), library.last_fallback(self.handle)
        if self.must_wait:
            self.must_wait = False
            self.call(library.synchronize)
        self.give_back()
        if finalizer.due:
            finalizer.run_due()

    def give_back(self) -> None:
        idle = None if self._idle is None else self._idle()
        if idle is not None:
            idle.append(self)

    def call(self, function: Any, *arguments: object) -> None:
        status = function(self.handle, *arguments)
        if status:
            raise error_for(status, library.last_error(self.handle))

    def use_stream(self, stream: int) -> None:
        """Ignores the status: only bad options make it fail, and the next call reports those."""
        if stream != self._stream:
            self._stream = None  # unknown, should an interrupt come before the last line
            library.set_stream(self.handle, stream)
            self._stream = stream

    def trim(self) -> None:
        library.index_destroy(take_handle(self.scratch_index))
        library.trim(self.handle)


class Pool:
    """The contexts of one set of options, by CUDA device; those under None serve host memory."""

    def __init__(self, options: c.ContextOptions) -> None:
        self.options = options
        self._idle: dict[int | None, deque[Context]] = {}
        # Those that trees use, by the number of their seat and by device. See seats.py.
        self.seated: dict[tuple[int, int | None], Context] = {}

    def borrow(self, device: int | None) -> Context:
        try:
            return self._idle[device].pop()
        except LookupError:
            pass
        return self.new_context(device, self._idle.setdefault(device, deque()))

    def new_context(self, device: int | None, idle: deque[Context] | None = None) -> Context:
        options = c.ContextOptions.from_buffer_copy(self.options)
        if device is not None:
            options.choose_device, options.device = True, device
        return Context(options, idle)

    def trim_idle_contexts(self) -> None:
        for device, idle in self._idle.copy().items():
            for context in [self.borrow(device) for _ in range(len(idle))][::-1]:
                context.trim()
                context.give_back()


pool = Pool(c.ContextOptions())


def call_aside(device: int | None, stream: int, function: Any, *arguments: object) -> None:
    """A call that only manages memory, and so leaves the outcome of the last operation as it is."""
    context = pool.borrow(device)
    context.use_stream(stream)
    context.call(function, *arguments)
    context.give_back()


def _after_fork() -> None:
    """Keeps the child on the CPU, or each worker of a data loader would take GPU memory."""
    global pool
    options = c.ContextOptions.from_buffer_copy(pool.options)
    options.stay_cold = True
    pool = Pool(options)


os.register_at_fork(after_in_child=_after_fork)
