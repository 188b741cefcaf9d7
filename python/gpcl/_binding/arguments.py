"""Turns a caller's settings into plain numbers, in ways that torch.compile can follow."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, Sequence, Union

from gpcl._binding import c

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

Numbers = Union[Sequence[float], "NDArray[Any]", "Tensor"]
Rows = Union[Sequence[Sequence[float]], "NDArray[Any]", "Tensor"]

MOST_UINT32 = 2**32 - 1

# The rounding error of a float32 matrix that has been inverted or multiplied a few times.
_MATRIX_TOLERANCE = 1e-5


def integer(name: str, value: Any) -> int:
    # torch.export passes a SymInt for a size that may vary. As an int it would become a constant.
    if isinstance(value, int) or type(value).__name__ == "SymInt":
        return value  # type: ignore[no-any-return]
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {value!r}") from None


def within(name: str, value: int, least: int, most: int = c.MAX_POINTS) -> int:
    """Checks the range, since ctypes silently wraps an integer that does not fit its C type."""
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}; it must be from {least} to {most}")
    return value


def real(name: str, value: Any) -> float:
    if isinstance(value, (int, float)) or getattr(value, "ndim", None) == 0:
        return float(value)
    raise TypeError(f"{name} must be a number, not {value!r}")


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0


def reals(name: str, values: Any, count: int) -> list[float]:
    if not is_sequence(values):
        raise TypeError(f"{name} must be {count} numbers, not {values!r}")
    if len(values) != count:
        raise ValueError(f"{name} must be {count} numbers, not {len(values)}")
    return [each if type(each) is float else real("each of " + name, each) for each in values]


def matrix(name: str, rows: Any) -> list[float]:
    """The top three rows of a 3 x 4 or 4 x 4 transform, as twelve numbers."""
    if not is_sequence(rows) or len(rows) not in (3, 4):
        raise ValueError(f"{name} must be a 3 x 4 or 4 x 4 matrix")
    numbers = [value for row in rows for value in reals(f"a row of {name}", row, 4)]
    errors = [abs(value - expected) for value, expected in zip(numbers[12:], (0, 0, 0, 1))]
    if not all(error <= _MATRIX_TOLERANCE for error in errors):
        raise ValueError(f"the last row of {name} must be 0, 0, 0, 1; is it transposed?")
    return numbers[:12]


def choice(name: str, value: str, options: dict[str, int]) -> int:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return options[value]
