"""Types and checks that hold for every kind of array."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Tuple, TypeVar

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

# A result has the type of its input. Where PyTorch is not installed, mypy reads Tensor as Any,
# which fits every argument. It picks the last type that fits, so NDArray must come last.
Array = TypeVar("Array", "Tensor", "NDArray[Any]")
Shape = Tuple[int, ...]


@functools.lru_cache(maxsize=256)
def dtype_name(dtype: object) -> str:
    """Such as "float32", for NumPy and PyTorch alike; or ">f4", for a foreign byte order."""
    return str(dtype).replace("torch.", "")


def require_dtype(name: str, array: Any, *allowed: str) -> None:
    if dtype_name(array.dtype) not in allowed:
        raise TypeError(f"{name} must be {' or '.join(allowed)}, not {dtype_name(array.dtype)}")


def shape_error(name: str, array: Any, expected: str) -> ValueError:
    return ValueError(f"{name} must have the shape {expected}, not {tuple(array.shape)}")
