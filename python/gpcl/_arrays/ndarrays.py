"""NumPy's arrays."""

from __future__ import annotations

import ctypes
import math
from typing import Any

import numpy as np

from gpcl._arrays import dlpack
from gpcl._arrays.checks import Shape
from gpcl._arrays.kind import ArrayKind, Result
from gpcl._binding import c, library
from gpcl._binding.contexts import Context
from gpcl._binding.finalizer import Finalizer

_PROVIDE = ctypes.cast(library.python_provide, ctypes.c_void_p).value


def host_view(name: str, array: Any) -> Any:
    """Any producer's array as NumPy's: a view, or a copy if it is not in host memory."""
    is_there = array.__dlpack_device__()[0] in dlpack.HOST_DEVICES
    request = {} if is_there else {"dl_device": (dlpack.CPU, 0)}
    return dlpack.borrow(name, array, dlpack.HOST_DEVICES, **request).as_numpy()


class _NumPyKind(ArrayKind):
    description = "a NumPy array"

    def take_in(self, name: str, array: Any) -> Any:
        """Also takes arrays in host memory that belong to no library, through DLPack."""
        return array if isinstance(array, np.ndarray) else host_view(name, array)

    def empty(self, shape: Shape, dtype: Any) -> Any:
        return np.empty(shape, dtype)

    def from_numpy(self, array: Any) -> Any:
        return array

    def to_numpy(self, name: str, array: Any) -> Any:
        return self.take_in(name, array)

    def contiguous(self, name: str, array: Any) -> Any:
        flags = array.flags
        return array if flags.c_contiguous and flags.aligned else self.copy(array)

    def copy(self, array: Any) -> Any:
        """As bytes: NumPy copies a structured array field by field, and leaves its gaps unset."""
        if array.dtype.names is None:
            return np.array(array, order="C")
        return np.array(array.view((np.void, array.itemsize)), order="C").view(array.dtype)

    def narrow_indices(self, array: Any) -> Any:
        return array.clip(-1, c.MAX_POINTS + 1).astype(np.int32)

    def address(self, array: Any) -> int:
        if array.dtype.names is None:
            try:  # four times as quick, for a plain array that is writable and not empty
                return ctypes.addressof(ctypes.c_char.from_buffer(array))
            except (TypeError, ValueError):
                pass
        return array.ctypes.data  # type: ignore[no-any-return]

    def count(self, array: Any) -> int:
        return array.size  # type: ignore[no-any-return]

    def itemsize(self, array: Any) -> int:
        return array.itemsize  # type: ignore[no-any-return]

    def result(self, dtype: Any, row: Shape = ()) -> Result:
        return _AdoptedResult(self, dtype, row)


NUMPY: ArrayKind = _NumPyKind()


class AdoptedMemory(Finalizer):
    """Memory that C allocated. The Finalizer's function frees it once no array views it."""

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
