"""Tensors on the CPU or on a CUDA device, as a place for a call's arrays."""

from __future__ import annotations

from typing import Any, Callable

import torch

from gpcl import _c as c
from gpcl import _context
from gpcl._arrays import Shape
from gpcl._context import Context
from gpcl._place import NO_WORKSPACE, Place, Result

_DTYPES = {name: getattr(torch, name) for name in ("int32", "int64", "float32", "float64")}


def _public_stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


# What PyTorch's own compiled code calls: it builds no Stream object.
_current_stream: Callable[[int], int] = getattr(
    torch._C, "_cuda_getCurrentRawStream", _public_stream
)


class _TensorPlace(Place):
    # Bound straight to PyTorch's methods, these cost no Python frame.
    count = staticmethod(torch.Tensor.numel)
    itemsize = staticmethod(torch.Tensor.element_size)

    def __init__(self, device: torch.device) -> None:
        self.name = f"a tensor on {device}"
        self._device = device

    def dense(self, name: str, array: Any) -> Any:
        if array.device != self._device:
            raise ValueError(f"{name} must be on {self._device} like the rest, not {array.device}")
        return array.contiguous()

    def narrow(self, array: Any) -> Any:
        return array.clamp(-1, c.MAX_POINTS + 1).to(torch.int32)

    def address(self, array: Any) -> int:
        """Not bound like the others: the compiler of PyTorch 2.4 would fail on it."""
        return array.data_ptr()  # type: ignore[no-any-return]

    def empty(self, shape: Shape, dtype: Any) -> Any:
        return torch.empty(shape, dtype=_DTYPES.get(dtype, dtype), device=self._device)

    def result(self, dtype: Any, row: Shape = ()) -> Result:
        return Result(self, dtype, row)


class _CudaPlace(_TensorPlace):
    memory = c.MEMORY_DEVICE

    def __init__(self, device: torch.device) -> None:
        super().__init__(device)
        self._number: int = device.index

    def borrow(self) -> Context:
        stream = _current_stream(self._number)
        context = _context.pool.borrow(self._number)
        context.use_stream(stream)
        return context

    def enter(self, context: Context) -> None:
        context.use_stream(_current_stream(self._number))

    def workspace(self, size: Callable[..., int], *counts: int) -> tuple[c.Workspace, object]:
        """From PyTorch's allocator, which knows about streams and CUDA graphs."""
        needed = size(*counts)
        if needed == 0:
            return NO_WORKSPACE, None
        room = torch.empty(needed, dtype=torch.uint8, device=self._device)
        return c.Workspace(room.data_ptr(), needed), room


_places: dict[torch.device, Place] = {}


def place_on(name: str, device: torch.device) -> Place:
    place = _places.get(device)
    if place is not None:
        return place
    if device.type not in ("cpu", "cuda"):
        raise ValueError(f"{name} must be on the CPU or a CUDA device, not on {device}")
    kind = _CudaPlace if device.type == "cuda" else _TensorPlace
    return _places.setdefault(device, kind(device))
