"""Which back end runs, and what it holds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from gpcl._binding import c, contexts, finalizer, library, seats
from gpcl._binding.arguments import choice, integer, within

_BACKENDS = {
    "auto": c.BACKEND_AUTO, "cpu": c.BACKEND_CPU, "cuda": c.BACKEND_CUDA,
    "opencl": c.BACKEND_OPENCL,
}
_MOST_BYTES = (1 << 63) - 1


def configure(
    *,
    backend: Literal["auto", "cpu", "cuda", "opencl"] | None = None,
    device: int | None = None,
    threads: int | None = None,
    scratch_cap: int | None = None,
) -> None:
    """Sets the options of later calls in every thread. What is left out returns to its default.

    `backend`, `device` and `threads` default to GPCL_BACKEND, GPCL_DEVICE and GPCL_THREADS.
    `device` is the GPU for data in host memory: a CUDA tensor is served on its own device.
    `scratch_cap` is the bytes that a context may keep between calls.
    """
    options = c.ContextOptions(stay_cold=contexts.pool.options.stay_cold)
    if backend is not None:
        options.backend = choice("backend", backend, _BACKENDS)
    if device is not None:
        options.choose_device = True
        options.device = within("device", integer("device", device), 0)
    if threads is not None:
        options.threads = within("threads", integer("threads", threads), 1)
    if scratch_cap is not None:
        cap = integer("scratch_cap", scratch_cap)
        options.scratch_cap = within("scratch_cap", cap, 1, _MOST_BYTES)
    contexts.pool = contexts.Pool(options)


def warm_up() -> None:
    """Waits until the GPU is ready. Until then, `auto` serves host data from the CPU."""
    with contexts.pool.borrow(None) as context:
        context.call(library.warm_up)


def last_backend() -> str | None:
    """What gave this thread's last result: "cpu", "cuda" or "opencl". None before any."""
    backend = contexts.outcome.last[0]
    return None if backend == c.BACKEND_DEFAULT else library.backend_name(backend).decode()


def last_fallback() -> str | None:
    """Why `auto` ran this thread's last call on the CPU though the GPU suited it, or None."""
    return contexts.outcome.last[1].decode(errors="replace") or None


def trim() -> None:
    """Frees the working memory that gpcl keeps between calls, on the host and on every GPU."""
    finalizer.run_due()
    contexts.pool.trim_idle_contexts()
    seats.trim_idle_seats()


class Device(NamedTuple):
    """`detail` has versions and sizes or, for a device that is not usable, the reason."""

    backend: str
    number: int
    name: str
    detail: str
    usable: bool


def devices() -> list[Device]:
    """Every back end's devices. A back end with none has one entry that says why."""
    found = []
    for backend in ("cpu", "cuda", "opencl"):
        number, exists = 0, True
        while exists:
            info = c.DeviceInfo()
            exists = library.describe_device(_BACKENDS[backend], number, info)
            if exists or number == 0:
                name, detail = (text.decode(errors="replace") for text in (info.name, info.detail))
                found.append(Device(backend, number, name, detail, info.usable))
            number += 1
    return found
