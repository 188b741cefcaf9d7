"""Farthest point sampling and ball query, as PointNet++ and OpenPCDet define them."""

from __future__ import annotations

from typing import Any, Literal, Sequence, overload

from gpcl._arrays.batch import (
    centres_shape,
    check_positions,
    check_sizes,
    check_stack,
    describe_batch,
)
from gpcl._arrays.checks import Array, Shape
from gpcl._arrays.identify import integers_like, kind_of
from gpcl._binding import c, library
from gpcl._binding.arguments import integer, is_sequence, real, within
from gpcl._dispatch import dispatch
from gpcl._operators import Operator, Results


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
        new_sizes, count = integers_like("sizes", sizes, counts), sum(counts)
    return dispatch(  # type: ignore[no-any-return]
        _SAMPLE, xyz, sizes, new_sizes, integer("npoint", count), bool(skip_near_origin)
    )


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
        _BALL_QUERY, xyz, new_xyz, sizes, new_sizes, real("radius", radius),
        integer("nsample", nsample), bool(return_counts),
    )
    return (found[0], found[1]) if return_counts else found[0]


def _samples_shape(xyz: Any, sizes: Any, new_sizes: Any, npoint: int) -> Shape:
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


def _sample_results(xyz: Any, sizes: Any, new_sizes: Any, npoint: int, _: bool) -> Results:
    return [(_samples_shape(xyz, sizes, new_sizes, npoint), "int32")]


def _run_sample(
    xyz: Any, sizes: Any, new_sizes: Any, npoint: int, skip_near_origin: bool
) -> Any:
    kind = kind_of("xyz", xyz)
    shape = _samples_shape(xyz, sizes, new_sizes, within("npoint", npoint, 0))
    new_sizes = kind.contiguous_int32("npoint", new_sizes)
    points = describe_batch(kind, "xyz", xyz, "sizes", sizes)
    indices = kind.empty(shape, "int32")
    workspace, _owner = kind.workspace(
        library.sample_farthest_workspace, points.clouds, points.count
    )
    options = c.SamplingOptions(
        kind.count(indices), None if new_sizes is None else kind.address(new_sizes),
        sizes is not None, skip_near_origin, workspace,
    )
    with kind.borrow_context() as context:
        context.call(library.sample_farthest, points, options, kind.as_output(indices))
    return indices


_SAMPLE = Operator(
    "farthest_point_sample(Tensor xyz, Tensor? sizes, Tensor? new_sizes, SymInt npoint, "
    "bool skip_near_origin) -> Tensor",
    _run_sample, _sample_results,
)


def _ball_query_results(
    xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any, _: float, nsample: int, with_counts: bool
) -> Results:
    shape = centres_shape(xyz, new_xyz, sizes, new_sizes)
    indices = ((*shape, nsample), "int32")
    return [indices, (shape, "int32")] if with_counts else [indices]


def _run_ball_query(
    xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any, radius: float, nsample: int,
    with_counts: bool,
) -> list[Any]:
    kind = kind_of("xyz", xyz)
    shape = centres_shape(xyz, new_xyz, sizes, new_sizes)
    points = describe_batch(kind, "xyz", xyz, "sizes", sizes)
    centres = describe_batch(kind, "new_xyz", new_xyz, "new_sizes", new_sizes)
    indices = kind.empty((*shape, within("nsample", nsample, 1)), "int32")
    counts = kind.empty(shape, "int32") if with_counts else None
    workspace, _owner = kind.workspace(library.ball_query_workspace, points.clouds, points.count)
    with kind.borrow_context() as context:
        context.call(
            library.ball_query, points, centres, c.BallOptions(radius, nsample, workspace),
            kind.as_output(indices), kind.as_output(counts) if with_counts else None,
        )
    return [indices, counts] if with_counts else [indices]


_BALL_QUERY = Operator(
    "ball_query(Tensor xyz, Tensor new_xyz, Tensor? sizes, Tensor? new_sizes, float radius, "
    "SymInt nsample, bool with_counts) -> Tensor[]",
    _run_ball_query, _ball_query_results,
)
