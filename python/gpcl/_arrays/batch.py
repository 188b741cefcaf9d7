"""Checks of batches of clouds.

A batch is dense, (B, N, 3); or stacked, (N, 3) with the `sizes` of its clouds; or one cloud.
"""

from __future__ import annotations

from typing import Any

from gpcl._arrays.checks import require_dtype, shape_error


def check_sizes(name: str, sizes: Any) -> None:
    require_dtype(name, sizes, "int32", "int64")
    if sizes.ndim != 1:
        raise shape_error(name, sizes, "(B,)")


def check_stack(sizes: Any, new_sizes: Any) -> None:
    """The points and the centres must both be stacked, with as many clouds, or neither."""
    if sizes is None and new_sizes is None:
        return
    if sizes is None or new_sizes is None:
        raise ValueError("a stacked batch needs both sizes and new_sizes")
    check_sizes("sizes", sizes)
    check_sizes("new_sizes", new_sizes)
    if new_sizes.shape[0] != sizes.shape[0]:
        raise shape_error("new_sizes", new_sizes, f"({sizes.shape[0]},), as sizes has")


def check_positions(name: str, xyz: Any, sizes: Any) -> None:
    """Refuses more than three columns, or (B, 3, N) would be taken for clouds of three points."""
    require_dtype(name, xyz, "float32")
    if sizes is not None and (xyz.ndim != 2 or xyz.shape[1] != 3):
        raise shape_error(name, xyz, "(N, 3) in a stacked batch")
    if xyz.ndim not in (2, 3) or xyz.shape[-1] != 3:
        raise shape_error(name, xyz, "(B, N, 3) or (N, 3)")


def count_clouds(rows: Any, sizes: Any) -> int:
    """`rows` is (B, N, C) in a dense batch, and otherwise (N, C)."""
    clouds: int = sizes.shape[0] if sizes is not None else rows.shape[0] if rows.ndim == 3 else 1
    return clouds
