"""The largest plane of a cloud, by RANSAC."""

from __future__ import annotations

import ctypes
import math
from typing import Any, Literal

import numpy as np

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import TYPE_NAMES, CloudView, check_points
from gpcl._arrays.identify import detached, exchange, is_tensor, kind_of
from gpcl._binding import c, library
from gpcl._binding.arguments import MOST_UINT32, Numbers, choice, integer, real, reals, within
from gpcl._dispatch import dispatch
from gpcl._operators import UNKNOWN, Operator, Results
from gpcl._organised import blank_others, check_one_form

_MODELS = {"any": c.PLANE_ANY, "perpendicular": c.PLANE_PERPENDICULAR, "parallel": c.PLANE_PARALLEL}


def segment_plane(
    points: Array,
    threshold: float,
    *,
    max_iterations: int = 50,
    probability: float = 0.99,
    refine: bool = True,
    model: Literal["any", "perpendicular", "parallel"] = "any",
    axis: Numbers = (0.0, 0.0, 1.0),
    max_angle: float = 0.0,
    seed: int = 12345,
    negative: bool = False,
    as_indices: bool = False,
    keep_organized: bool = False,
) -> tuple[Array, Array]:
    """Gives (inliers, coefficients) of the plane that pcl::SACSegmentation finds by RANSAC.

    The inliers are the points nearer to the plane than `threshold`. `negative` gives the other
    points instead, and `as_indices` their int32 indices. The coefficients are a, b, c and d of
    ax + by + cz + d = 0, where (a, b, c) has length 1. If there is no plane they are NaN.
    `keep_organized` gives every point in its place, with NaN for the x, y and z of those dropped.

    Planes are drawn until the best is found with that `probability`, or `max_iterations` is passed.
    `refine` then fits it to its inliers. With a `model`, it must be perpendicular or parallel to
    `axis` to within `max_angle` radians: the ground is perpendicular to z.
    """
    check_one_form(as_indices, keep_organized)
    given: Any = points
    settings = (
        real("threshold", threshold), integer("max_iterations", max_iterations),
        real("probability", probability), bool(refine), choice("model", model, _MODELS),
        reals("axis", axis, 3), real("max_angle", max_angle), integer("seed", seed), bool(negative),
    )
    if not (as_indices or keep_organized or is_tensor("points", given)):
        inliers, coefficients = exchange(_run, _SEGMENT_PLANE.arrays, given, *settings, False)
        return inliers, coefficients
    indices, coefficients = dispatch(_SEGMENT_PLANE, detached("points", given), *settings)
    if as_indices:
        return indices, coefficients
    inliers = blank_others(given, indices) if keep_organized else given.index_select(0, indices)
    return inliers, coefficients


def _results(points: Any, *_: Any) -> Results:
    check_points("points", points)
    return [((UNKNOWN,), "int32"), ((4,), points.dtype)]


def _unit_vector(axis: list[float]) -> list[float]:
    length = math.hypot(*axis)
    if not 0 < length < math.inf:
        raise ValueError(f"axis is {axis}; it must be finite and not zero")
    return [each / length for each in axis]


def _run(
    points: Any, threshold: float, max_iterations: int, probability: float, refine: bool,
    model: int, axis: list[float], max_angle: float, seed: int, negative: bool,
    as_indices: bool = True,
) -> tuple[Any, Any]:
    if not threshold > 0:
        raise ValueError(f"threshold is {threshold}; it must be positive")
    if not 0 < probability <= 1:
        raise ValueError(f"probability is {probability}; it must be above 0 and at most 1")
    if max_angle < 0:
        raise ValueError(f"max_angle is {max_angle}; it must not be negative")
    if (model == c.PLANE_ANY) != (max_angle == 0):
        raise ValueError("a model and a max_angle above 0 need each other")
    plane = c.Plane()
    options = c.PlaneOptions(
        threshold, within("max_iterations", max_iterations, 0), probability, refine, model,
        c.Vector(*_unit_vector(axis)), max_angle, within("seed", seed, 0, MOST_UINT32), negative,
        plane=ctypes.pointer(plane),
    )
    kind = kind_of("points", points)
    view = CloudView(kind, "points", points)
    kept = kind.result("int32") if as_indices else kind.result(view.dtype, view.row)
    outputs = c.Outputs(indices=kept.address) if as_indices else c.Outputs(points=kept.address)
    with kind.borrow_context() as context:
        context.call(library.segment_plane, view.cloud, options, outputs)
        inliers = kept.collect(context)
    dtype = TYPE_NAMES[view.cloud.fields[view.find_field("x")].type]
    coefficients = plane.coefficients if plane.found else [math.nan] * 4
    return inliers, kind.from_numpy(np.array(coefficients, dtype))


_SEGMENT_PLANE = Operator(
    "segment_plane(Tensor points, float threshold, SymInt max_iterations, float probability, "
    "bool refine, int model, float[] axis, float max_angle, SymInt seed, bool negative) "
    "-> (Tensor, Tensor)",
    _run, _results, unknown_length=True,
)
