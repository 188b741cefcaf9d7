"""PyTorch's tensors, on the CPU or a CUDA device. Imported only once a tensor is asked for."""

from __future__ import annotations

from typing import Any, Callable

import torch

from gpcl._arrays.checks import Shape
from gpcl._arrays.kind import NO_WORKSPACE, ArrayKind, warn_of_detour
from gpcl._binding import c, contexts
from gpcl._binding.contexts import Context

DTYPES = {name: getattr(torch, name) for name in ("int32", "int64", "float32", "float64")}


def _public_stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


# The private function, which PyTorch's own compiled code calls, saves building a Stream object.
_current_stream: Callable[[int], int] = getattr(
    torch._C, "_cuda_getCurrentRawStream", _public_stream
)


def device_error(name: str, tensor: Any, expected: torch.device) -> ValueError:
    return ValueError(f"{name} must be on {expected} like the rest, not {tensor.device}")


class _TensorKind(ArrayKind):
    # PyTorch's own methods, which saves a Python call each time.
    count = staticmethod(torch.Tensor.numel)
    itemsize = staticmethod(torch.Tensor.element_size)

    def __init__(self, device: torch.device) -> None:
        self.description = f"a tensor on {device}"
        self._device = device

    def empty(self, shape: Shape, dtype: Any) -> Any:
        # As a keyword, the shape takes PyTorch a microsecond less to parse.
        return torch.empty(size=shape, dtype=DTYPES.get(dtype, dtype), device=self._device)

    def from_numpy(self, array: Any) -> Any:
        return torch.from_numpy(array).to(self._device)

    def to_numpy(self, name: str, array: Any) -> Any:
        return array.detach().cpu().numpy()

    def copy(self, array: Any) -> Any:
        return array.detach().clone()

    def first_rows(self, array: Any, count: int) -> Any:
        # Quicker than a slice, and no view for autograd to track.
        return array.resize_(count, *array.shape[1:])

    def contiguous(self, name: str, array: Any) -> Any:
        if array.device != self._device:
            raise device_error(name, array, self._device)
        return array.contiguous()

    def narrow_indices(self, array: Any) -> Any:
        return array.clamp(-1, c.MAX_POINTS + 1).to(torch.int32)

    def address(self, array: Any) -> int:
        # Not a staticmethod like count(): torch.compile of PyTorch 2.4 would fail on that.
        return array.data_ptr()  # type: ignore[no-any-return]


class _CudaTensorKind(_TensorKind):
    memory = c.MEMORY_DEVICE
    device: int

    def __init__(self, device: torch.device) -> None:
        super().__init__(device)
        self.device = device.index

    def borrow_context(self) -> Context:
        stream = _current_stream(self.device)
        context = contexts.pool.borrow(self.device)
        context.use_stream(stream)
        return context

    def use_current_stream(self, context: Context) -> None:
        context.use_stream(_current_stream(self.device))

    def workspace(self, size: Callable[..., int], *counts: int) -> tuple[c.Workspace, object]:
        """From PyTorch's allocator, which knows about streams and CUDA graphs."""
        needed = size(*counts)
        if needed == 0:
            return NO_WORKSPACE, None
        scratch = torch.empty(needed, dtype=torch.uint8, device=self._device)
        return c.Workspace(scratch.data_ptr(), needed), scratch


class _RocmTensorKind(_TensorKind):
    """PyTorch for ROCm calls its devices "cuda" too, but CUDA cannot read their memory."""

    def __init__(self, device: torch.device) -> None:
        super().__init__(torch.device("cpu"))
        self.description = f"a tensor on {device}"
        self._home = device
        warn_of_detour("ROCm")

    def take_in(self, name: str, array: Any) -> Any:
        return array.cpu()

    def hand_out(self, array: Any) -> Any:
        return array.to(self._home)


def new_kind(name: str, device: torch.device) -> ArrayKind:
    if device.type not in ("cpu", "cuda"):
        raise ValueError(f"{name} must be on the CPU or a CUDA device, not on {device}")
    if device.type == "cpu":
        return _TensorKind(device)
    return _RocmTensorKind(device) if torch.version.hip else _CudaTensorKind(device)
