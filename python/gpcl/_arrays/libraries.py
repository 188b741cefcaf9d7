"""What DLPack does not say about a library of arrays: how to make one, and on which stream."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Callable, ContextManager


class Library:
    """Any library whose `module` has from_dlpack(), on the device of the array `example`."""

    # Whether it has a current stream, and an allocator that reuses memory in that stream's order.
    has_streams = False
    # Whether its arrays have NumPy's methods and ways of indexing.
    is_like_numpy = False

    def __init__(self, module: Any, example: Any) -> None:
        self.module = module
        self.name: str = module.__name__.partition(".")[0]
        self._device: Any = getattr(example, "device", None)

    def scope(self) -> ContextManager[object]:
        """What must be in force while one of its arrays is made."""
        return contextlib.nullcontext()

    def current_stream(self) -> int:
        return 0

    def allocate(self, size: int) -> tuple[int, object]:
        """Gives the address and the owner of device memory. Only if it has streams."""
        raise NotImplementedError

    def from_dlpack(self, array: Any) -> Any:
        with self.scope():
            return self.module.from_dlpack(array)

    def upload(self, array: Any) -> Any:
        """A NumPy array's values on the device."""
        with self.scope():
            return self.module.asarray(array, device=self._device)

    def compute(self, function: Callable[..., Any], *arrays: Any) -> Any:
        with self.scope():
            return function(*arrays)


class _CuPy(Library):
    has_streams = is_like_numpy = True

    def scope(self) -> ContextManager[object]:
        # A new object each time, as one cannot be entered by two threads.
        return self.module.cuda.Device(self._device.id)  # type: ignore[no-any-return]

    def current_stream(self) -> int:
        return int(self.module.cuda.get_current_stream(self._device.id).ptr)

    def allocate(self, size: int) -> tuple[int, object]:
        with self.scope():
            block = self.module.cuda.alloc(size)
        return block.ptr, block

    def upload(self, array: Any) -> Any:
        return self.compute(self.module.asarray, array)


class _Jax(Library):
    is_like_numpy = True

    def scope(self) -> ContextManager[object]:
        """Otherwise JAX silently cuts 64-bit results, such as an octree's keys, to 32 bits."""
        jax = sys.modules["jax"]
        owner = jax if hasattr(jax, "enable_x64") else jax.experimental  # until JAX 0.8
        return owner.enable_x64(True)  # type: ignore[no-any-return]


def module_of(array: object) -> Any:
    """The module that makes such arrays from DLPack's. None if there is none, or it is NumPy."""
    modules = [sys.modules.get(each.__module__.partition(".")[0]) for each in type(array).__mro__]
    if hasattr(array, "__array_namespace__"):
        modules.insert(0, array.__array_namespace__())
    module = next((each for each in modules if hasattr(each, "from_dlpack")), None)
    return None if module is sys.modules["numpy"] else module


def new_library(module: Any, example: Any) -> Library:
    return {"cupy": _CuPy, "jax.numpy": _Jax}.get(module.__name__, Library)(module, example)
