"""The voxels that a detector such as SECOND or PointPillars starts from."""

from __future__ import annotations

import functools
from ctypes import addressof
from typing import Any, Literal, Sequence, overload

from gpcl._arrays.batch import as_sizes, check_sizes, describe_batch
from gpcl._arrays.checks import Array, Shape, require_dtype, shape_error
from gpcl._arrays.cloud import warn_if_transposed
from gpcl._arrays.identify import kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c, library
from gpcl._binding.arguments import MOST_UINT32, Numbers, integer, reals, within
from gpcl._dispatch import dispatch
from gpcl._operators import UNKNOWN, Operator, Results

_NO_CAP = 0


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
    if sizes is not None:
        sizes = as_sizes("sizes", sizes, points)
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


def _describe(points: Any, sizes: Any) -> tuple[ArrayKind, c.Batch, int]:
    """Gives the kind of array, the batch, and the number of columns of coordinates."""
    kind, columns = kind_of("points", points), _check(points, sizes)[1]
    batch = describe_batch(kind, "points", points, "sizes", sizes)
    warn_if_transposed("points", points.shape[-2], batch.width)
    return kind, batch, columns


def _options(max_points: int, max_voxels: int, columns: int, *grid: float) -> c.DetectorOptions:
    return c.DetectorOptions(grid[:3], grid[3:], max_points, max_voxels, columns == 4)


def _output(kind: ArrayKind, shape: Shape, dtype: str) -> tuple[Any, c.Array]:
    """A new array, and its description as an output whose elements are whole rows."""
    array = kind.empty(shape, dtype)
    return array, c.Array(kind.address(array), shape[0], kind.memory)


def _hard_results(
    points: Any, sizes: Any, voxel_size: Any, bounds: Any, max_points: int, max_voxels: int,
    with_slots: bool,
) -> Results:
    count, columns = _check(points, sizes)
    voxels = ((UNKNOWN, max_points, points.shape[-1]), "float32")
    results: Results = [voxels, ((UNKNOWN, columns), "int32"), ((UNKNOWN,), "int32")]
    return [*results, ((count,), "int32")] if with_slots else results


# A detector's settings never change, and ctypes takes microseconds to fill a struct.
@functools.lru_cache(maxsize=16)
def _hard_options(max_points: int, max_voxels: int, *rest: Any) -> c.DetectorOptions:
    if -1 in (max_points, max_voxels):
        raise ValueError("max_points and max_voxels must be at least 1; for no caps, use "
                         "dynamic_voxelize()")
    within("max_points", max_points, 1)
    within("max_voxels", max_voxels, 1, MOST_UINT32)
    return _options(max_points, max_voxels, *rest)


def _run_hard(
    points: Any, sizes: Any, voxel_size: list[float], bounds: list[float], max_points: int,
    max_voxels: int, with_slots: bool,
) -> list[Any]:
    """Allocates the most voxels that there can be, so that C writes them in place."""
    kind, batch, columns = _describe(points, sizes)
    options = _hard_options(max_points, max_voxels, columns, *voxel_size, *bounds)
    most, width = min(batch.count, batch.clouds * max_voxels), batch.width
    if most * max_points * width > c.MAX_POINTS:
        raise ValueError(f"{most} voxels of {max_points} points are past the limit of "
                         f"{c.MAX_POINTS} floats in one call; lower max_voxels or max_points")
    voxels, of_voxels = _output(kind, (most, max_points, width), "float32")
    coordinates, of_coordinates = _output(kind, (most, columns), "int32")
    counts, of_counts = _output(kind, (most,), "int32")
    outputs = c.DetectorVoxels(
        addressof(of_voxels), addressof(of_coordinates), addressof(of_counts)
    )
    if with_slots:
        slots, of_slots = _output(kind, (batch.count,), "int32")
        outputs.slot_of_point = addressof(of_slots)
    with kind.borrow_context() as context:
        context.call(library.hard_voxelize, batch, options, outputs)
    first_rows, found = kind.first_rows, of_voxels.count
    results = [first_rows(voxels, found), first_rows(coordinates, found), first_rows(counts, found)]
    return [*results, slots] if with_slots else results


_HARD = Operator(
    "hard_voxelize(Tensor points, Tensor? sizes, float[] voxel_size, float[] point_cloud_range, "
    "SymInt max_points, SymInt max_voxels, bool with_slots) -> Tensor[]",
    _run_hard, _hard_results, unknown_length=True,
)


def _coordinates_results(points: Any, sizes: Any, *_: Any) -> Results:
    return [(_check(points, sizes), "int32")]


def _run_coordinates(points: Any, sizes: Any, voxel_size: list[float], bounds: list[float]) -> Any:
    kind, batch, columns = _describe(points, sizes)
    cells, of_cells = _output(kind, (batch.count, columns), "int32")
    options = _options(_NO_CAP, _NO_CAP, columns, *voxel_size, *bounds)
    outputs = c.DetectorVoxels(coordinates_of_point=addressof(of_cells))
    with kind.borrow_context() as context:
        context.call(library.hard_voxelize, batch, options, outputs)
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
    kind, batch, columns = _describe(points, sizes)
    shapes = [(batch.count, columns), (batch.count,)] * 2
    arrays, described = zip(*(_output(kind, shape, "int32") for shape in shapes))
    options = _options(_NO_CAP, _NO_CAP, columns, *voxel_size, *bounds)
    outputs = c.DetectorVoxels(None, *map(addressof, described))
    with kind.borrow_context() as context:
        context.call(library.hard_voxelize, batch, options, outputs)
    (coordinates, counts, cells, inverse), found = arrays, described[0].count
    return cells, kind.first_rows(coordinates, found), kind.first_rows(counts, found), inverse


_DYNAMIC = Operator(
    "dynamic_voxelize(Tensor points, Tensor? sizes, float[] voxel_size, float[] point_cloud_range) "
    "-> (Tensor, Tensor, Tensor, Tensor)",
    _run_dynamic, _dynamic_results, unknown_length=True,
)
