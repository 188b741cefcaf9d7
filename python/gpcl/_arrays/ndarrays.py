"""NumPy's arrays."""

from __future__ import annotations

import ctypes
import math
from typing import Any, Callable

import numpy as np

from gpcl._arrays.checks import Shape
from gpcl._arrays.kind import ArrayKind, Result
from gpcl._binding import c, library
from gpcl._binding.contexts import Context

_PROVIDE = ctypes.cast(library.python_provide, ctypes.c_void_p).value


class _NumPyKind(ArrayKind):
    description = "a NumPy array"

    def empty(self, shape: Shape, dtype: Any) -> Any:
        return np.empty(shape, dtype)

    def from_numpy(self, array: Any) -> Any:
        return array

    def contiguous(self, name: str, array: Any) -> Any:
        flags = array.flags
        return array if flags.c_contiguous and flags.aligned else np.array(array, order="C")

    def narrow_indices(self, array: Any) -> Any:
        return array.clip(-1, c.MAX_POINTS + 1).astype(np.int32)

    def address(self, array: Any) -> int:
        return array.ctypes.data  # type: ignore[no-any-return]

    def count(self, array: Any) -> int:
        return array.size  # type: ignore[no-any-return]

    def itemsize(self, array: Any) -> int:
        return array.itemsize  # type: ignore[no-any-return]

    def result(self, dtype: Any, row: Shape = ()) -> Result:
        return _AdoptedResult(self, dtype, row)


NUMPY: ArrayKind = _NumPyKind()


class AdoptedMemory:
    """Memory that C allocated. `release(owner)` frees it once no NumPy array views it."""

    def __init__(self, release: Callable[[Any], None], owner: object) -> None:
        self._release, self._owner = release, owner

    def __del__(self) -> None:
        self._release(self._owner)

    def view(self, address: int, shape: Shape, dtype: np.dtype[Any]) -> Any:
        size = math.prod(shape) * dtype.itemsize
        if size == 0:
            return np.empty(shape, dtype)
        self.__array_interface__ = {
            "version": 3, "typestr": "|u1", "shape": (size,), "data": (address, False),
        }
        return np.ndarray(shape, dtype, np.asarray(self))


class _AdoptedResult(Result):
    """Saves the copy: the call allocates the output once it knows the length, and NumPy adopts it.

    A call that writes into the context's memory instead is copied from there as usual.
    """

    def __init__(self, kind: ArrayKind, dtype: Any, row: Shape) -> None:
        super().__init__(kind, np.dtype(dtype), row)
        self._buffer = c.PythonBuffer(math.prod(row) * self._dtype.itemsize)
        self._memory = AdoptedMemory(library.python_release, self._buffer)
        self.array.provide, self.array.owner = _PROVIDE, ctypes.addressof(self._buffer)

    def collect(self, context: Context) -> Any:
        address = self._buffer.data
        if not address or address != self.array.data:
            return super().collect(context)
        return self._memory.view(address, (self.array.count, *self._row), self._dtype)
