"""Surface normals."""

from __future__ import annotations

import ctypes
from typing import Any, Literal, overload

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import CloudView, check_points
from gpcl._arrays.identify import detached, kind_of, rearranged
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, integer, real, reals, within
from gpcl._dispatch import dispatch
from gpcl._operators import Operator, Results

# Where each element of a covariance matrix is among the library's xx, xy, xz, yy, yz and zz.
_MATRIX_FROM_TRIANGLE = [0, 1, 2, 1, 3, 4, 2, 4, 5]


@overload
def estimate_normals(
    points: Array, k: int | None = None, *, radius: float | None = None, viewpoint: Numbers = ...,
    surface: Array | None = None, return_covariances: Literal[False] = False,
) -> tuple[Array, Array]: ...
@overload
def estimate_normals(
    points: Array, k: int | None = None, *, radius: float | None = None, viewpoint: Numbers = ...,
    surface: Array | None = None, return_covariances: Literal[True],
) -> tuple[Array, Array, Array]: ...
def estimate_normals(
    points: Any,
    k: int | None = None,
    *,
    radius: float | None = None,
    viewpoint: Numbers = (0.0, 0.0, 0.0),
    surface: Any = None,
    return_covariances: bool = False,
) -> Any:
    """Gives float32 (normals, curvatures) of shapes (N, 3) and (N,), as pcl::NormalEstimation.

    Each point's plane is fitted to its `k` nearest points, or to those nearer than `radius`. They
    come from `surface`, which is by default the points themselves. A normal has length 1 and points
    towards `viewpoint`. It is NaN if the point is not finite, or if its neighbours are fewer than
    three or lie on a line. `return_covariances` adds the neighbours' float64 (N, 3, 3) covariances.
    """
    if (k is None) == (radius is None):
        raise TypeError("give either k or radius")
    fits, *triangles = dispatch(
        _ESTIMATE_NORMALS,
        detached("points", points),
        None if surface is None else detached("surface", surface),
        None if k is None else integer("k", k),
        None if radius is None else real("radius", radius),
        reals("viewpoint", viewpoint, 3),
        bool(return_covariances),
    )
    matrices = [rearranged(each, _as_matrices) for each in triangles]
    return (rearranged(fits, _normals), rearranged(fits, _curvatures), *matrices)


def _normals(fits: Any) -> Any:
    return fits[:, :3]


def _curvatures(fits: Any) -> Any:
    return fits[:, 3]


def _as_matrices(triangles: Any) -> Any:
    return triangles[:, _MATRIX_FROM_TRIANGLE].reshape(triangles.shape[0], 3, 3)


def _shapes(count: Any, with_covariances: bool) -> Results:
    return [((count, 4), "float32"), ((count, 6), "float64")][: 1 + with_covariances]


def _results(points: Any, surface: Any, *settings: Any) -> Results:
    check_points("points", points)
    if surface is not None:
        check_points("surface", surface)
    return _shapes(points.shape[0], settings[-1])


def _run(
    points: Any, surface: Any, k: int | None, radius: float | None, viewpoint: list[float],
    with_covariances: bool,
) -> list[Any]:
    if radius is not None and not radius > 0:
        raise ValueError(f"radius is {radius}; it must be positive")
    options = c.NormalOptions(
        0 if k is None else within("k", k, 1), radius or 0, c.Vector(*viewpoint)
    )
    kind = kind_of("points", points)
    view = CloudView(kind, "points", points)
    surface_view = None if surface is None else CloudView(kind, "surface", surface)
    count = view.cloud.count
    results = [kind.empty(shape, dtype) for shape, dtype in _shapes(count, with_covariances)]
    wanted = c.Normals(
        *(ctypes.pointer(c.Array(kind.address(each), count, kind.memory)) for each in results)
    )
    with kind.borrow_context() as context:
        context.call(
            library.estimate_normals, view.cloud, surface_view and surface_view.cloud, options,
            wanted,
        )
    return results


_ESTIMATE_NORMALS = Operator(
    "estimate_normals(Tensor points, Tensor? surface, SymInt? k, float? radius, "
    "float[] viewpoint, bool with_covariances) -> Tensor[]",
    _run, _results, waits=True,
)
