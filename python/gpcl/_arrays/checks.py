"""Types and checks that hold for every kind of array."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, Tuple, TypeVar

if TYPE_CHECKING:
    from jax import Array as JaxArray
    from numpy.typing import NDArray
    from torch import Tensor

# A result has the type of its input. Where a library is not installed, mypy reads its type as Any,
# which fits every argument. It picks the last type that fits, so NDArray must come last.
Array = TypeVar("Array", "Tensor", "JaxArray", "NDArray[Any]")
Shape = Tuple[int, ...]

_STRUCTURED = ("a structured array; for a plain one, give `columns` to read_cloud(), decode() or "
               "from_pointcloud2()")


@functools.lru_cache(maxsize=256)
def dtype_name(dtype: object) -> str:
    """Such as "float32", for NumPy and PyTorch alike; or ">f4", for a foreign byte order."""
    return str(dtype).replace("torch.", "")


def type_name(value: object) -> str:
    """With its module, since several libraries call theirs "ndarray", "Array" or "Tensor"."""
    module, name = type(value).__module__, type(value).__qualname__
    return name if module == "builtins" else f"{module}.{name}"


def require_dtype(name: str, array: Any, *allowed: str) -> None:
    if dtype_name(array.dtype) not in allowed:
        held = _STRUCTURED if getattr(array.dtype, "names", None) else dtype_name(array.dtype)
        raise TypeError(f"{name} must be {' or '.join(allowed)}, not {held}")


def shape_error(name: str, array: Any, expected: str) -> ValueError:
    return ValueError(f"{name} must have the shape {expected}, not {tuple(array.shape)}")
