"""Batches of clouds: of one size, stacked with their sizes, or a single cloud."""

from __future__ import annotations

from typing import Any

from gpcl._arrays import require_dtype, shape_error


def check_sizes(name: str, sizes: Any) -> None:
    require_dtype(name, sizes, "int32", "int64")
    if sizes.ndim != 1:
        raise shape_error(name, sizes, "(B,)")


def check_stack(sizes: Any, new_sizes: Any) -> None:
    """For an operation with two sides, which are both stacked or neither."""
    if sizes is None and new_sizes is None:
        return
    if sizes is None or new_sizes is None:
        raise ValueError("a stacked batch needs both sizes and new_sizes")
    check_sizes("sizes", sizes)
    check_sizes("new_sizes", new_sizes)
    if new_sizes.shape[0] != sizes.shape[0]:
        raise shape_error("new_sizes", new_sizes, f"({sizes.shape[0]},), as sizes has")


def check_positions(name: str, xyz: Any, sizes: Any) -> None:
    """Wider rows are refused: (B, 3, N) would pass for three points of N columns."""
    require_dtype(name, xyz, "float32")
    if sizes is not None and (xyz.ndim != 2 or xyz.shape[1] != 3):
        raise shape_error(name, xyz, "(N, 3) in a stacked batch")
    if xyz.ndim not in (2, 3) or xyz.shape[-1] != 3:
        raise shape_error(name, xyz, "(B, N, 3) or (N, 3)")


def count_clouds(rows: Any, sizes: Any) -> int:
    """`rows` has its points or centres on the last axis but one."""
    clouds: int = sizes.shape[0] if sizes is not None else rows.shape[0] if rows.ndim == 3 else 1
    return clouds
