"""Checks batches of clouds, and describes them to C.

A batch is dense, (B, N, 3); or stacked, (N, 3) with the `sizes` of its clouds; or one cloud.
"""

from __future__ import annotations

from typing import Any

from gpcl._arrays.checks import Shape, require_dtype, shape_error
from gpcl._arrays.identify import integers_like
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c
from gpcl._binding.arguments import integer, within


def as_sizes(name: str, sizes: Any, points: Any) -> Any:
    """A list becomes an array of the points' kind. Only for calls that wait for a GPU anyway."""
    if not isinstance(sizes, (list, tuple)):
        return sizes
    counts = [within(name, integer("each of " + name, each), 0) for each in sizes]
    return integers_like("points", points, counts)


def check_sizes(name: str, sizes: Any) -> None:
    require_dtype(name, sizes, "int32", "int64")
    if sizes.ndim != 1:
        raise shape_error(name, sizes, "(B,)")


def check_stack(
    sizes: Any, new_sizes: Any, names: tuple[str, str] = ("sizes", "new_sizes")
) -> None:
    """The points and the centres must both be stacked, with as many clouds, or neither."""
    if sizes is None and new_sizes is None:
        return
    if sizes is None or new_sizes is None:
        raise ValueError(f"a stacked batch needs both {names[0]} and {names[1]}")
    check_sizes(names[0], sizes)
    check_sizes(names[1], new_sizes)
    if new_sizes.shape[0] != sizes.shape[0]:
        raise shape_error(names[1], new_sizes, f"({sizes.shape[0]},), as {names[0]} has")


def check_positions(name: str, xyz: Any, sizes: Any) -> None:
    """Refuses more than three columns, or (B, 3, N) would be taken for clouds of three points."""
    require_dtype(name, xyz, "float32")
    if sizes is not None and (xyz.ndim != 2 or xyz.shape[1] != 3):
        raise shape_error(name, xyz, "(N, 3) in a stacked batch")
    if xyz.ndim not in (2, 3) or xyz.shape[-1] != 3:
        raise shape_error(name, xyz, "(B, N, 3) or (N, 3)")


def centres_shape(
    xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any,
    names: tuple[str, str, str, str] = ("xyz", "new_xyz", "sizes", "new_sizes"),
) -> Shape:
    """Checks the points and the centres, and gives the shape of one number for each centre."""
    check_stack(sizes, new_sizes, names[2:])
    check_positions(names[0], xyz, sizes)
    check_positions(names[1], new_xyz, sizes)
    shape = tuple(new_xyz.shape)
    if xyz.ndim != len(shape) or (len(shape) == 3 and xyz.shape[0] != shape[0]):
        expected = f"({xyz.shape[0]}, M, 3)" if xyz.ndim == 3 else "(M, 3)"
        raise shape_error(names[1], new_xyz, f"{expected}, as {names[0]} is {tuple(xyz.shape)}")
    return shape[:-1]


def count_clouds(rows: Any, sizes: Any) -> int:
    """`rows` is (B, N, C) in a dense batch, and otherwise (N, C)."""
    clouds: int = sizes.shape[0] if sizes is not None else rows.shape[0] if rows.ndim == 3 else 1
    return clouds


def describe_batch(kind: ArrayKind, name: str, rows: Any, sizes_name: str, sizes: Any) -> c.Batch:
    """A gpcl_batch of rows that have been checked. It keeps their memory alive."""
    rows, sizes = kind.contiguous(name, rows), kind.contiguous_int32(sizes_name, sizes)
    width = rows.shape[-1]
    batch = c.Batch(
        kind.address(rows), kind.count(rows) // width, width, count_clouds(rows, sizes),
        None if sizes is None else kind.address(sizes), kind.memory,
    )
    batch.keep_alive = rows, sizes
    return batch
