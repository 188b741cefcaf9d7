"""The arrays of CuPy, JAX and any other library that speaks DLPack.

An operation never sees them. take_in() describes the caller's memory as a DLPackArray, results are
allocated as DLPackArrays, and hand_out() has the caller's library adopt those. Neither step copies.
"""

from __future__ import annotations

import ctypes
import math
from typing import Any, Callable, Iterator

import numpy as np

from gpcl._arrays import dlpack
from gpcl._arrays.checks import Shape, shape_error
from gpcl._arrays.dlpack import Memory
from gpcl._arrays.kind import NO_WORKSPACE, ArrayKind
from gpcl._arrays.libraries import Library
from gpcl._arrays.ndarrays import NUMPY, host_view
from gpcl._binding import c, contexts, finalizer, library
from gpcl._binding.contexts import Context, take_handle

_ALIGNMENT = 64  # JAX copies host memory that has less


class DLPackArray:
    """A contiguous array on any device, which any library's from_dlpack() takes with no copy.

    It is what a caller gets whose own array is on a GPU and belongs to no library that gpcl can
    ask for one.
    """

    def __init__(self, kind: ForeignKind, memory: Memory) -> None:
        self.kind, self.memory = kind, memory
        self.shape, self.dtype, self.ndim = memory.shape, memory.dtype, len(memory.shape)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.kind.dlpack_device

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: object = None,
        copy: bool | None = None,
    ) -> object:
        """No stream has to wait: the work is either done, or on the consumer's current stream."""
        if copy or dl_device not in (None, self.kind.dlpack_device):
            raise BufferError("gpcl's results can be shared only where they are, with no copy")
        return dlpack.export(self.memory, self.kind.dlpack_device)

    def __repr__(self) -> str:
        return f"<{self.kind.description}, {self.dtype} of the shape {self.shape}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[DLPackArray]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, row: int) -> DLPackArray:
        """One element of the first axis, as a view."""
        shape = self.shape[1:]
        return self.view(shape, range(len(self))[row] * math.prod(shape))

    def reshape(self, shape: Shape) -> DLPackArray:
        if math.prod(shape) != math.prod(self.shape):
            raise shape_error("the array", self, f"of {math.prod(shape)} elements")
        return self.view(shape)

    def view(self, shape: Shape, first_element: int = 0) -> DLPackArray:
        address = self.memory.address + first_element * self.dtype.itemsize
        return DLPackArray(self.kind, Memory(address, shape, self.dtype, self.memory.owner))


class ForeignKind(ArrayKind):
    """Arrays in host memory. The methods of ArrayKind take and give DLPackArrays."""

    dlpack_device = (dlpack.CPU, 0)

    def __init__(self, owner: Library | None, place: str) -> None:
        self._library = owner
        self.description = f"a {owner.name if owner else 'DLPack'} array on {place}"

    def take_in(self, name: str, array: Any) -> Any:
        if isinstance(array, DLPackArray):
            return array
        return DLPackArray(self, _memory_of(NUMPY.contiguous(name, host_view(name, array))))

    def hand_out(self, array: Any) -> Any:
        return self._library.from_dlpack(array) if self._library else array

    def empty(self, shape: Shape, dtype: Any) -> Any:
        dtype = np.dtype(dtype)
        address, owner = self._allocate(max(math.prod(shape) * dtype.itemsize, 1))
        return DLPackArray(self, Memory(address, tuple(shape), dtype, owner))

    def from_numpy(self, array: Any) -> Any:
        return self._copy_in(_memory_of(NUMPY.contiguous("the array", array)), c.MEMORY_HOST)

    def to_numpy(self, name: str, array: Any) -> Any:
        return self.take_in(name, array).memory.as_numpy()

    def contiguous(self, name: str, array: Any) -> Any:
        return self.take_in(name, array)

    def copy(self, array: Any) -> Any:
        return self._copy_in(array.memory, self.memory)

    def first_rows(self, array: Any, count: int) -> Any:
        return array.view((count, *array.shape[1:]))

    def narrow_indices(self, array: Any) -> Any:
        return self.take_in("indices", self.compute(_narrow_indices, array))

    def compute(self, function: Callable[..., Any], *arrays: Any) -> Any:
        """Hands out function(module, *arrays), where the module and the arrays are like NumPy's."""
        values = function(np, *(self.to_numpy("the array", each) for each in arrays))
        return self.hand_out(self.from_numpy(values))

    def address(self, array: Any) -> int:
        return array.memory.address  # type: ignore[no-any-return]

    def count(self, array: Any) -> int:
        return int(math.prod(array.shape))

    def itemsize(self, array: Any) -> int:
        return array.dtype.itemsize  # type: ignore[no-any-return]

    def _allocate(self, size: int) -> tuple[int, object]:
        block = np.empty(size + _ALIGNMENT, np.uint8)
        start = NUMPY.address(block)
        return start + -start % _ALIGNMENT, block

    def _stream(self) -> int:
        return 0

    def _copy_in(self, source: Memory, from_memory: int) -> Any:
        own = self.empty(source.shape, source.dtype)
        self._transfer(own.memory.address, self.memory, source, from_memory)
        return own

    def _transfer(self, to: int, to_memory: int, source: Memory, from_memory: int) -> None:
        size = math.prod(source.shape) * source.dtype.itemsize
        contexts.call_aside(
            self.device, self._stream(), library.copy, to, to_memory, source.address, from_memory,
            size,
        )


def _memory_of(array: Any) -> Memory:
    return Memory(NUMPY.address(array), array.shape, array.dtype, array)


def _narrow_indices(_: Any, indices: Any) -> Any:
    return NUMPY.narrow_indices(indices)


class UnreachableKind(ForeignKind):
    """Arrays on a device that gpcl cannot read, such as ROCm's. They pass through host memory."""

    def hand_out(self, array: Any) -> Any:
        assert self._library
        return self._library.upload(array.memory.as_numpy())


def _free(device: int, memory: int, block: ctypes.c_void_p) -> None:
    """CUDA first waits for the device. JAX relies on that: it drops what its kernels still read."""
    contexts.call_aside(device, 0, library.free, memory, take_handle(block))


class CudaKind(ForeignKind):
    """Arrays on a CUDA device.

    If their library has a current stream, as CuPy has, gpcl queues its work there like one of the
    library's own functions. Otherwise it has the producer order the legacy default stream behind
    the input, and waits for its own work before it lets go of the input or hands out a result.
    """

    memory = c.MEMORY_DEVICE
    device: int

    def __init__(self, owner: Library | None, device: int) -> None:
        super().__init__(owner, f"cuda:{device}")
        self.device, self.dlpack_device = device, (dlpack.CUDA, device)
        self._with_streams = owner if owner and owner.has_streams else None

    def take_in(self, name: str, array: Any) -> Any:
        if isinstance(array, DLPackArray):
            return array
        stream = self._stream() or dlpack.LEGACY_STREAM
        memory = dlpack.borrow(name, array, dlpack.CUDA_DEVICES, stream=stream)
        if memory.strides and self._library and self._library.is_like_numpy:
            copy = self._library.compute(array.copy)
            memory = dlpack.borrow(name, copy, dlpack.CUDA_DEVICES, stream=stream)
        if memory.strides:
            return self.from_numpy(self._download_strided(memory))
        return DLPackArray(self, memory)

    def to_numpy(self, name: str, array: Any) -> Any:
        return self._download(self.take_in(name, array).memory)

    def compute(self, function: Callable[..., Any], *arrays: Any) -> Any:
        if not (self._library and self._library.is_like_numpy):
            return super().compute(function, *arrays)
        own = [self.hand_out(each) if isinstance(each, DLPackArray) else each for each in arrays]
        return self._library.compute(function, self._library.module, *own)

    def borrow_context(self) -> Context:
        context = contexts.pool.borrow(self.device)
        self.use_current_stream(context)
        return context

    def use_current_stream(self, context: Context) -> None:
        context.use_stream(self._stream())
        context.must_wait = not self._with_streams

    def workspace(self, size: Callable[..., int], *counts: int) -> tuple[c.Workspace, object]:
        needed = size(*counts) if self._with_streams else 0
        if needed == 0:
            return NO_WORKSPACE, None
        address, owner = self._allocate(needed)
        return c.Workspace(address, needed), owner

    def _allocate(self, size: int) -> tuple[int, object]:
        if self._with_streams:
            return self._with_streams.allocate(size)
        block = ctypes.c_void_p()
        owner = finalizer.deferred(_free, self.device, self.memory, block)
        contexts.call_aside(self.device, 0, library.allocate, self.memory, size, block)
        return block.value or 0, owner

    def _stream(self) -> int:
        return self._with_streams.current_stream() if self._with_streams else 0

    def _download(self, memory: Memory) -> Any:
        values = np.empty(memory.shape, memory.dtype)
        self._transfer(NUMPY.address(values), c.MEMORY_HOST, memory, self.memory)
        return values

    def _download_strided(self, memory: Memory) -> Any:
        """Fetches every byte from the lowest element to the highest, and views the elements."""
        reaches = [(length - 1) * step for length, step in zip(memory.shape, memory.strides or ())]
        before = -sum(reach for reach in reaches if reach < 0)
        size = sum(map(abs, reaches)) + memory.dtype.itemsize
        span = self._download(Memory(memory.address - before, (size,), np.dtype(np.uint8), memory))
        return np.ndarray(memory.shape, memory.dtype, span, before, memory.strides)
