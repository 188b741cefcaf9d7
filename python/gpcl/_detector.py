"""The voxels that a detector such as SECOND or PointPillars starts from."""

from __future__ import annotations

import functools
from ctypes import addressof
from typing import Any, Literal, Sequence, overload

from gpcl._arrays.batch import check_sizes, count_clouds, describe_batch
from gpcl._arrays.checks import Array, require_dtype, shape_error
from gpcl._arrays.cloud import warn_if_transposed
from gpcl._arrays.identify import integers_like, kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, integer, reals, within
from gpcl._dispatch import dispatch
from gpcl._operators import UNKNOWN, Operator, Results

_NO_CAP = 0
_MOST_UINT32 = 2**32 - 1


def hard_voxelize(
    points: Array,
    voxel_size: Numbers,
    point_cloud_range: Numbers,
    max_points: int,
    max_voxels: int,
    *,
    sizes: Array | Sequence[int] | None = None,
) -> tuple[Array, Array, Array]:
    """Gives (voxels, coordinates, counts), as spconv's voxel generator for the CPU does.

    float32 points (N, C) give voxels (V, max_points, C) in the order of their first points. Each
    has its first `counts` points, then zeros. `coordinates` is int32 (V, 3): z, y and x.
    `voxel_size` is x, y and z, and `point_cloud_range` is the low x, y and z, then the high.

    A batch is (B, N, C), or with `sizes` a stack of clouds of those sizes. Each cloud then keeps up
    to `max_voxels`, and `coordinates` is (V, 4) with the cloud's number first, as in OpenPCDet.
    """
    found = dispatch(
        _HARD, points, *_layout(points, sizes, voxel_size, point_cloud_range),
        integer("max_points", max_points), integer("max_voxels", max_voxels),
        getattr(points, "requires_grad", False),  # the gradient needs each point's slot
    )
    return found[0], found[1], found[2]


@overload
def dynamic_voxelize(
    points: Array, voxel_size: Numbers, point_cloud_range: Numbers, *,
    sizes: Array | Sequence[int] | None = None, return_voxels: Literal[False] = False,
) -> Array: ...
@overload
def dynamic_voxelize(
    points: Array, voxel_size: Numbers, point_cloud_range: Numbers, *,
    sizes: Array | Sequence[int] | None = None, return_voxels: Literal[True],
) -> tuple[Array, Array, Array, Array]: ...
def dynamic_voxelize(
    points: Any,
    voxel_size: Numbers,
    point_cloud_range: Numbers,
    *,
    sizes: Any = None,
    return_voxels: bool = False,
) -> Any:
    """Gives each point's int32 z, y and x, as mmcv does with no caps: -1 if the point is outside.

    The grid and batches are as in hard_voxelize(). The result is (N, 3), or for a batch (all N, 4).

    `return_voxels` adds (coordinates, counts, inverse): those of every voxel, in the order of their
    first points, and each point's voxel or -1.
    """
    layout = _layout(points, sizes, voxel_size, point_cloud_range)
    if return_voxels:
        return dispatch(_DYNAMIC, points, *layout)
    return dispatch(_COORDINATES, points, *layout)


def _layout(points: Any, sizes: Any, voxel_size: Any, bounds: Any) -> tuple[Any, Any, Any]:
    """The arguments that all three operators have after the points."""
    if isinstance(sizes, (list, tuple)):
        counts = [within("sizes", integer("each of sizes", each), 0) for each in sizes]
        sizes = integers_like("points", points, counts)
    return sizes, reals("voxel_size", voxel_size, 3), reals("point_cloud_range", bounds, 6)


def _check(points: Any, sizes: Any) -> tuple[Any, int]:
    """Gives the number of points, and that of the columns of coordinates."""
    require_dtype("points", points, "float32")
    shape = points.shape
    if sizes is not None:
        check_sizes("sizes", sizes)
        if len(shape) != 2 or shape[1] < 3:
            raise shape_error("points", points, "(N, 3), or more columns, in a stacked batch")
        return shape[0], 4
    if len(shape) not in (2, 3) or shape[-1] < 3:
        raise shape_error("points", points, "(N, 3) or (B, N, 3), or more columns after x, y and z")
    return (shape[0], 3) if len(shape) == 2 else (shape[0] * shape[1], 4)


# A detector's settings never change, and ctypes takes microseconds to fill a struct.
@functools.lru_cache(maxsize=16)
def _options(max_points: int, max_voxels: int, columns: int, *grid: float) -> c.DetectorOptions:
    return c.DetectorOptions(grid[:3], grid[3:], max_points, max_voxels, columns == 4)


def _output(kind: ArrayKind, array: Any, rows: int) -> c.Array:
    """As kind.as_output(), for a C function that counts a whole row as one element."""
    return c.Array(kind.address(array), rows, kind.memory)


def _voxelize(
    kind: ArrayKind, points: Any, sizes: Any, options: c.DetectorOptions, outputs: c.DetectorVoxels
) -> None:
    warn_if_transposed("points", *points.shape[-2:])
    batch = describe_batch(kind, "points", points, "sizes", sizes)
    with kind.borrow_context() as context:
        context.call(library.hard_voxelize, batch, options, outputs)


def _hard_results(
    points: Any, sizes: Any, voxel_size: Any, bounds: Any, max_points: int, max_voxels: int,
    with_slots: bool,
) -> Results:
    count, columns = _check(points, sizes)
    voxels = ((UNKNOWN, max_points, points.shape[-1]), "float32")
    results: Results = [voxels, ((UNKNOWN, columns), "int32"), ((UNKNOWN,), "int32")]
    return [*results, ((count,), "int32")] if with_slots else results


def _run_hard(
    points: Any, sizes: Any, voxel_size: list[float], bounds: list[float], max_points: int,
    max_voxels: int, with_slots: bool,
) -> list[Any]:
    """Allocates the most voxels that there can be, so that C writes them in place."""
    kind = kind_of("points", points)
    count, columns = _check(points, sizes)
    if max_points == -1 or max_voxels == -1:
        raise ValueError("max_points and max_voxels must be at least 1; for no caps, use "
                         "dynamic_voxelize()")
    options = _options(
        within("max_points", max_points, 1), within("max_voxels", max_voxels, 1, _MOST_UINT32),
        columns, *voxel_size, *bounds,
    )
    most = min(count, count_clouds(points, sizes) * max_voxels)
    if most * max_points * points.shape[-1] > c.MAX_POINTS:
        raise ValueError(f"{most} voxels of {max_points} points are past the limit of "
                         f"{c.MAX_POINTS} floats in one call; lower max_voxels or max_points")
    voxels = kind.empty((most, max_points, points.shape[-1]), "float32")
    coordinates, counts = kind.empty((most, columns), "int32"), kind.empty((most,), "int32")
    of_voxels, of_counts = _output(kind, voxels, most), _output(kind, counts, most)
    of_coordinates = _output(kind, coordinates, most)
    outputs = c.DetectorVoxels(
        addressof(of_voxels), addressof(of_coordinates), addressof(of_counts)
    )
    if with_slots:
        slots = kind.empty((count,), "int32")
        of_slots = kind.as_output(slots)
        outputs.slot_of_point = addressof(of_slots)
    _voxelize(kind, points, sizes, options, outputs)
    found = of_voxels.count
    results = [kind.first_rows(each, found) for each in (voxels, coordinates, counts)]
    return [*results, slots] if with_slots else results


_HARD = Operator(
    "hard_voxelize(Tensor points, Tensor? sizes, float[] voxel_size, float[] point_cloud_range, "
    "SymInt max_points, SymInt max_voxels, bool with_slots) -> Tensor[]",
    _run_hard, _hard_results, unknown_length=True,
)


def _coordinates_results(points: Any, sizes: Any, *_: Any) -> Results:
    return [(_check(points, sizes), "int32")]


def _run_coordinates(points: Any, sizes: Any, voxel_size: list[float], bounds: list[float]) -> Any:
    kind = kind_of("points", points)
    count, columns = _check(points, sizes)
    cells = kind.empty((count, columns), "int32")
    of_cells = _output(kind, cells, count)
    options = _options(_NO_CAP, _NO_CAP, columns, *voxel_size, *bounds)
    outputs = c.DetectorVoxels(coordinates_of_point=addressof(of_cells))
    _voxelize(kind, points, sizes, options, outputs)
    return cells


_COORDINATES = Operator(
    "voxel_coordinates(Tensor points, Tensor? sizes, float[] voxel_size, "
    "float[] point_cloud_range) -> Tensor",
    _run_coordinates, _coordinates_results, waits=True,
)


def _dynamic_results(points: Any, sizes: Any, *_: Any) -> Results:
    count, columns = _check(points, sizes)
    shapes = (count, columns), (UNKNOWN, columns), (UNKNOWN,), (count,)
    return [(shape, "int32") for shape in shapes]


def _run_dynamic(
    points: Any, sizes: Any, voxel_size: list[float], bounds: list[float]
) -> tuple[Any, Any, Any, Any]:
    kind = kind_of("points", points)
    count, columns = _check(points, sizes)
    cells, coordinates = (kind.empty((count, columns), "int32") for _ in range(2))
    counts, inverse = (kind.empty((count,), "int32") for _ in range(2))
    arrays = [_output(kind, each, count) for each in (coordinates, counts, cells, inverse)]
    options = _options(_NO_CAP, _NO_CAP, columns, *voxel_size, *bounds)
    _voxelize(kind, points, sizes, options, c.DetectorVoxels(None, *map(addressof, arrays)))
    found = arrays[0].count
    return cells, kind.first_rows(coordinates, found), kind.first_rows(counts, found), inverse


_DYNAMIC = Operator(
    "dynamic_voxelize(Tensor points, Tensor? sizes, float[] voxel_size, float[] point_cloud_range) "
    "-> (Tensor, Tensor, Tensor, Tensor)",
    _run_dynamic, _dynamic_results, unknown_length=True,
)
