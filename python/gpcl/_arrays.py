"""Checks that hold for NumPy arrays and tensors alike, and the way a call reaches either."""

from __future__ import annotations

import functools
import sys
from typing import TYPE_CHECKING, Any, Callable, Tuple, TypeVar

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

# Results are of the input's kind. Without PyTorch, Tensor is Any; mypy takes the last that fits.
Array = TypeVar("Array", "Tensor", "NDArray[Any]")
Shape = Tuple[int, ...]

_OPTIONAL = ("queries", "sizes", "new_sizes", "npoint")


@functools.lru_cache(maxsize=256)
def dtype_name(dtype: object) -> str:
    """Such as "float32", for NumPy and PyTorch alike; or ">f4", for a foreign byte order."""
    return str(dtype).replace("torch.", "")


def require_dtype(name: str, array: Any, *allowed: str) -> None:
    if dtype_name(array.dtype) not in allowed:
        raise TypeError(f"{name} must be {' or '.join(allowed)}, not {dtype_name(array.dtype)}")


def shape_error(name: str, array: Any, expected: str) -> ValueError:
    return ValueError(f"{name} must have the shape {expected}, not {tuple(array.shape)}")


def is_tensor(name: str, array: object) -> bool:
    """Tells without importing PyTorch, and refuses what is neither a tensor nor a NumPy array."""
    if isinstance(array, np.ndarray):
        return False
    if "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor):
        return True
    raise TypeError(f"{name} must be a NumPy array or a PyTorch tensor, not {type(array).__name__}")


def are_tensors(arrays: dict[str, Any]) -> bool:
    """Whether the first is a tensor. The others must be of its kind, unless they are optional."""
    first, tensors = "", False
    for name, array in arrays.items():
        if not first:
            first, tensors = name, is_tensor(name, array)
        elif (array is not None or name not in _OPTIONAL) and is_tensor(name, array) != tensors:
            raise TypeError(f"{first} and {name} must both be NumPy arrays or both be tensors")
    return tensors


def dispatch(operator: str, run: Callable[..., Any], arrays: dict[str, Any], *settings: Any) -> Any:
    """Calls `run`: for tensors through PyTorch's dispatcher, where autograd and tracing see it."""
    if not are_tensors(arrays):
        return run(*arrays.values(), *settings)
    # The import registers the operators. torch.compile carries it out while it traces.
    import gpcl.torch

    return gpcl.torch.OPERATORS[operator](*arrays.values(), *settings)
