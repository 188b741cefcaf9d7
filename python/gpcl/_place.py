"""Where a call's arrays live. Each operation is written once, against a Place."""

from __future__ import annotations

import ctypes
import math
from typing import Any, Callable

import numpy as np

from gpcl import _c as c
from gpcl import _context
from gpcl import _library as library
from gpcl._arrays import Shape
from gpcl._context import Context

NO_WORKSPACE = c.Workspace()
_PROVIDE = ctypes.cast(library.python_provide, ctypes.c_void_p)


class Place:
    """NumPy arrays. A dtype is NumPy's own, or a name such as "int32"."""

    name = "a NumPy array"
    memory = c.MEMORY_HOST

    def borrow(self) -> Context:
        return _context.pool.borrow(None)

    def enter(self, context: Context) -> None:
        """Readies a context that was locked some other way than by borrow()."""

    def dense(self, name: str, array: Any) -> Any:
        """The array itself if C can read it as it is; otherwise a copy."""
        flags = array.flags
        return array if flags.c_contiguous and flags.aligned else np.array(array, order="C")

    def narrow(self, array: Any) -> Any:
        """From int64 to int32. What is out of range stays so."""
        return array.clip(-1, c.MAX_POINTS + 1).astype(np.int32)

    def address(self, array: Any) -> int:
        return array.ctypes.data  # type: ignore[no-any-return]

    def count(self, array: Any) -> int:
        return array.size  # type: ignore[no-any-return]

    def itemsize(self, array: Any) -> int:
        return array.itemsize  # type: ignore[no-any-return]

    def empty(self, shape: Shape, dtype: Any) -> Any:
        return np.empty(shape, dtype)

    def workspace(self, size: Callable[..., int], *counts: int) -> tuple[c.Workspace, object]:
        """Room for a call to work in, and what must be held until the call has returned."""
        return NO_WORKSPACE, None

    def result(self, dtype: Any, row: Shape = ()) -> Result:
        return _HostResult(self, dtype, row)

    def dense_integers(self, name: str, array: Any) -> Any:
        """As int32. None stays None."""
        if array is None:
            return None
        return self.dense(name, array if self.itemsize(array) == 4 else self.narrow(array))

    def room(self, array: Any) -> c.Array:
        """Offers an array of scalars for a result that will fill it."""
        return c.Array(self.address(array), self.count(array), self.memory)


class Result:
    """A result whose number of rows only the call knows. The context lends it; this copies it."""

    def __init__(self, place: Place, dtype: Any, row: Shape) -> None:
        self._place, self._dtype, self._row = place, dtype, row
        self.array = c.Array(None, 0, place.memory)
        self.pointer = ctypes.pointer(self.array)

    def collect(self, context: Context) -> Any:
        place, lent = self._place, self.array
        own = place.empty((lent.count, *self._row), self._dtype)
        size = place.count(own) * place.itemsize(own)
        context.call(library.copy, place.address(own), place.memory, lent.data, lent.memory, size)
        return own


class Block:
    """Memory from C, which `release(owner)` frees when the last array over it has gone."""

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


class _HostResult(Result):
    """Spares the copy where the operation writes straight into memory that it is given."""

    def __init__(self, place: Place, dtype: Any, row: Shape) -> None:
        super().__init__(place, np.dtype(dtype), row)
        self._room = c.PythonRoom(math.prod(row) * self._dtype.itemsize)
        self._block = Block(library.python_release, self._room)
        self.array.provide, self.array.owner = _PROVIDE, ctypes.addressof(self._room)

    def collect(self, context: Context) -> Any:
        address = self._room.data
        if not address or address != self.array.data:
            return super().collect(context)
        return self._block.view(address, (self.array.count, *self._row), self._dtype)


NUMPY = Place()


def place_of(name: str, array: Any) -> Place:
    if isinstance(array, np.ndarray):
        return NUMPY
    import gpcl.torch._place

    return gpcl.torch._place.place_on(name, array.device)
