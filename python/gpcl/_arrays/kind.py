"""What an operation needs of its arrays. Each operation is written once, against ArrayKind."""

from __future__ import annotations

import ctypes
import functools
import warnings
from abc import ABC, abstractmethod
from typing import Any, Callable

from gpcl._arrays.checks import Shape
from gpcl._binding import c, contexts, library
from gpcl._binding.contexts import Context

NO_WORKSPACE = c.Workspace()


@functools.lru_cache(maxsize=None)
def warn_of_detour(device: str) -> None:
    """Once for each type of device."""
    warnings.warn(f"gpcl cannot read the memory of {device}, so it copies such arrays to the host "
                  "and its results back", RuntimeWarning)


class ArrayKind(ABC):
    """The arrays of one library on one device, such as PyTorch's tensors on cuda:0.

    There is one instance for each kind. The methods that are not abstract suit host memory.
    They work on arrays that take_in() or another of them gave, unless they say otherwise.
    """

    description: str  # for errors, such as "a NumPy array"
    memory = c.MEMORY_HOST
    device: int | None = None  # the number of a CUDA device

    def take_in(self, name: str, array: Any) -> Any:
        """A caller's array as operations use it, with at least `shape`, `ndim` and `dtype`."""
        return array

    def hand_out(self, array: Any) -> Any:
        """A finished result as the caller gets it."""
        return array

    @abstractmethod
    def empty(self, shape: Shape, dtype: Any) -> Any:
        """A new array. `dtype` is the library's own, or a name such as "int32"."""

    @abstractmethod
    def from_numpy(self, array: Any) -> Any:
        """An array of this kind with the same values. It may share their memory."""

    @abstractmethod
    def contiguous(self, name: str, array: Any) -> Any:
        """The array itself if C can read it as it is; otherwise a copy. `name` is for errors."""

    @abstractmethod
    def to_numpy(self, name: str, array: Any) -> Any:
        """The values in host memory. It also takes a caller's array."""

    @abstractmethod
    def copy(self, array: Any) -> Any:
        """A copy that shares no memory, and has no gradient."""

    def first_rows(self, array: Any, count: int) -> Any:
        """The first `count` rows of an array from empty(), with no copy."""
        return array[:count]

    @abstractmethod
    def narrow_indices(self, array: Any) -> Any:
        """Converts int64 to int32 by clamping, so that a bad index cannot wrap into a good one."""

    @abstractmethod
    def address(self, array: Any) -> int:
        """The address of the first element."""

    @abstractmethod
    def count(self, array: Any) -> int:
        """The number of elements."""

    @abstractmethod
    def itemsize(self, array: Any) -> int:
        """The bytes in one element."""

    def borrow_context(self) -> Context:
        """A context for this device, set to the library's current stream."""
        return contexts.pool.borrow(None)

    def use_current_stream(self, context: Context) -> None:
        """For a context that did not come from borrow_context(). Host memory has no stream."""

    def workspace(self, size: Callable[..., int], *counts: int) -> tuple[c.Workspace, object]:
        """Scratch memory of size(*counts) bytes, and its owner, to be held until the call returns.

        On the host there is none, and the context uses its own.
        """
        return NO_WORKSPACE, None

    def result(self, dtype: Any, row: Shape = ()) -> Result:
        """An output whose number of rows the call decides. `row` is the shape of one."""
        return Result(self, dtype, row)

    def as_output(self, array: Any) -> c.Array:
        """Describes a contiguous array of scalars as an output that the call will fill."""
        return c.Array(self.address(array), self.count(array), self.memory)

    def contiguous_int32(self, name: str, array: Any) -> Any:
        """Takes int32 or int64. None stays None."""
        if array is None:
            return None
        is_int32 = self.itemsize(array) == 4
        return self.contiguous(name, array if is_int32 else self.narrow_indices(array))


class Result:
    """An output of unknown length. The call writes it into the context's own memory."""

    def __init__(self, kind: ArrayKind, dtype: Any, row: Shape) -> None:
        self._kind, self._dtype, self._row = kind, dtype, row
        self.array = c.Array(None, 0, kind.memory)
        self.address = ctypes.addressof(self.array)

    def collect(self, context: Context) -> Any:
        """Copies it into a new array. Call this before the context is given back."""
        kind, lent = self._kind, self.array
        own = kind.empty((lent.count, *self._row), self._dtype)
        size = kind.count(own) * kind.itemsize(own)
        context.call(library.copy, kind.address(own), kind.memory, lent.data, lent.memory, size)
        return own
