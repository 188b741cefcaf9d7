"""Farthest point sampling and ball query, as PointNet++ and OpenPCDet define them."""

from __future__ import annotations

from typing import Any, Literal, Sequence, overload

import numpy as np

from gpcl import _c as c
from gpcl import _library as library
from gpcl._arguments import integer, is_sequence, real, within
from gpcl._arrays import Array, Shape, dispatch, is_tensor, shape_error
from gpcl._batch import check_positions, check_sizes, check_stack, count_clouds
from gpcl._place import Place, place_of


def farthest_point_sample(
    xyz: Array,
    npoint: int | Sequence[int],
    *,
    sizes: Array | None = None,
    skip_near_origin: bool = False,
) -> Array:
    """Gives the int32 indices of `npoint` points of each cloud, each farthest from those before.

    float32 (B, N, 3) gives (B, npoint), and (N, 3) gives (npoint,). The first is a cloud's first
    finite point, and a tie goes to the lower index. `skip_near_origin` passes over points whose
    squared length is at most 0.001, as Pointnet2_PyTorch does.

    With `sizes`, `xyz` is a stack of clouds, and `npoint` may be a list with a number for each.
    The result is then flat and indexes the whole stack, as in OpenPCDet.
    """
    count: Any = npoint
    new_sizes = None
    if is_sequence(count):
        if sizes is None:
            raise TypeError("npoint must be one integer, unless sizes are given")
        counts = [within("npoint", integer("npoint", each), 0) for each in count]
        new_sizes, count = _integers_like(sizes, counts), sum(counts)
    return dispatch(  # type: ignore[no-any-return]
        "farthest_point_sample", run_farthest_point_sample,
        {"xyz": xyz, "sizes": sizes, "npoint": new_sizes}, integer("npoint", count),
        bool(skip_near_origin),
    )


def _integers_like(sizes: Any, values: list[int]) -> Any:
    return sizes.new_tensor(values) if is_tensor("sizes", sizes) else np.array(values, np.int32)


@overload
def ball_query(
    radius: float, nsample: int, xyz: Array, new_xyz: Array, *, sizes: Array | None = None,
    new_sizes: Array | None = None, return_counts: Literal[False] = False,
) -> Array: ...
@overload
def ball_query(
    radius: float, nsample: int, xyz: Array, new_xyz: Array, *, sizes: Array | None = None,
    new_sizes: Array | None = None, return_counts: Literal[True],
) -> tuple[Array, Array]: ...
def ball_query(
    radius: float,
    nsample: int,
    xyz: Any,
    new_xyz: Any,
    *,
    sizes: Any = None,
    new_sizes: Any = None,
    return_counts: bool = False,
) -> Any:
    """Gives, for each centre, the first `nsample` points that are strictly within `radius` of it.

    float32 points (B, N, 3) and centres (B, M, 3) give int32 (B, M, nsample); B may be left out.
    Spare slots repeat the first hit, and a centre with no hit gets zeros. `return_counts` adds
    each centre's number of hits, up to `nsample`, which tells that apart from point 0.

    With `sizes` and `new_sizes`, (N, 3) and (M, 3) are stacks of clouds of those sizes. An index
    counts from the first point of its own cloud.
    """
    found = dispatch(
        "ball_query", run_ball_query,
        {"xyz": xyz, "new_xyz": new_xyz, "sizes": sizes, "new_sizes": new_sizes},
        real("radius", radius), integer("nsample", nsample), bool(return_counts),
    )
    return (found[0], found[1]) if return_counts else found[0]


def _positions(place: Place, xyz: Any, sizes: Any, clouds: int) -> c.Batch:
    """Of dense arrays."""
    return c.Batch(
        place.address(xyz), place.count(xyz) // 3, 3, clouds,
        None if sizes is None else place.address(sizes), place.memory,
    )


def samples_shape(xyz: Any, sizes: Any, new_sizes: Any, npoint: int) -> Shape:
    """With `new_sizes`, `npoint` is their sum."""
    check_positions("xyz", xyz, sizes)
    if sizes is not None:
        check_sizes("sizes", sizes)
    if new_sizes is None:
        return (*xyz.shape[:-2], npoint) if sizes is None else (sizes.shape[0] * npoint,)
    if sizes is not None and new_sizes.shape[0] != sizes.shape[0]:
        raise ValueError(f"npoint must have a number for each of the {sizes.shape[0]} clouds")
    check_stack(sizes, new_sizes)
    return (npoint,)


def run_farthest_point_sample(
    xyz: Any, sizes: Any, new_sizes: Any, npoint: int, skip_near_origin: bool
) -> Any:
    place = place_of("xyz", xyz)
    shape = samples_shape(xyz, sizes, new_sizes, within("npoint", npoint, 0))
    xyz, sizes = place.dense("xyz", xyz), place.dense_integers("sizes", sizes)
    new_sizes = place.dense_integers("npoint", new_sizes)
    points = _positions(place, xyz, sizes, count_clouds(xyz, sizes))
    indices = place.empty(shape, "int32")
    workspace, _held = place.workspace(
        library.sample_farthest_workspace, points.clouds, points.count
    )
    options = c.SamplingOptions(
        place.count(indices), None if new_sizes is None else place.address(new_sizes),
        sizes is not None, skip_near_origin, workspace,
    )
    with place.borrow() as context:
        context.call(library.sample_farthest, points, options, place.room(indices))
    return indices


def centres_shape(xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any) -> Shape:
    check_stack(sizes, new_sizes)
    check_positions("xyz", xyz, sizes)
    check_positions("new_xyz", new_xyz, sizes)
    shape = tuple(new_xyz.shape)
    if xyz.ndim != len(shape) or (len(shape) == 3 and xyz.shape[0] != shape[0]):
        expected = f"({xyz.shape[0]}, M, 3)" if xyz.ndim == 3 else "(M, 3)"
        raise shape_error("new_xyz", new_xyz, f"{expected}, as xyz is {tuple(xyz.shape)}")
    return shape[:-1]


def run_ball_query(
    xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any, radius: float, nsample: int,
    with_counts: bool,
) -> list[Any]:
    place = place_of("xyz", xyz)
    shape = centres_shape(xyz, new_xyz, sizes, new_sizes)
    xyz, new_xyz = place.dense("xyz", xyz), place.dense("new_xyz", new_xyz)
    sizes = place.dense_integers("sizes", sizes)
    new_sizes = place.dense_integers("new_sizes", new_sizes)
    clouds = count_clouds(xyz, sizes)
    points = _positions(place, xyz, sizes, clouds)
    centres = _positions(place, new_xyz, new_sizes, clouds)
    indices = place.empty((*shape, within("nsample", nsample, 1)), "int32")
    counts = place.empty(shape, "int32") if with_counts else None
    workspace, _held = place.workspace(library.ball_query_workspace, clouds, points.count)
    with place.borrow() as context:
        context.call(
            library.ball_query, points, centres, c.BallOptions(radius, nsample, workspace),
            place.room(indices), place.room(counts) if with_counts else None,
        )
    return [indices, counts] if with_counts else [indices]
