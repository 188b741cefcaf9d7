"""Filters that keep some of the points, unchanged and in input order."""

from __future__ import annotations

import ctypes
import math
import os
from typing import Any, Callable

from gpcl import _c as c
from gpcl import _library as library
from gpcl._arguments import Numbers, Rows, integer, matrix, real, reals, within
from gpcl._arrays import Array, dispatch, is_tensor
from gpcl._cloud import CloudView, column_name
from gpcl._place import place_of


def crop_box(
    points: Array,
    min: Numbers = (-math.inf, -math.inf, -math.inf),
    max: Numbers = (math.inf, math.inf, math.inf),
    *,
    translation: Numbers = (0.0, 0.0, 0.0),
    rotation: Numbers = (0.0, 0.0, 0.0),
    transform: Rows | None = None,
    negative: bool = False,
    as_indices: bool = False,
) -> Array:
    """Keeps the points inside a box, as pcl::CropBox. Bounds are inclusive.

    The box is turned by `rotation` (roll, pitch and yaw, in radians), then moved by `translation`.
    Each point is tested as if moved by `transform`, a 3 x 4 or 4 x 4 matrix. `negative` keeps the
    points outside instead. `as_indices` gives their int32 indices in place of the points.
    """
    return _select(  # type: ignore[no-any-return]
        "crop_box", run_crop_box, points, as_indices, reals("min", min, 3), reals("max", max, 3),
        reals("translation", translation, 3), reals("rotation", rotation, 3),
        None if transform is None else matrix("transform", transform), bool(negative),
    )


def pass_through(
    points: Array,
    field: str | int,
    min: float = -math.inf,
    max: float = math.inf,
    *,
    negative: bool = False,
    as_indices: bool = False,
) -> Array:
    """Keeps the points whose `field`, a name or a column's number, is from `min` to `max`.

    As in pcl::PassThrough, the limits of a float32 field are rounded to float32.
    """
    if not isinstance(field, str):
        field = column_name(within("field", integer("field", field), 0))
    return _select(  # type: ignore[no-any-return]
        "pass_through", run_pass_through, points, as_indices, field, real("min", min),
        real("max", max), bool(negative),
    )


def remove_radius_outliers(
    points: Array,
    radius: float,
    min_neighbours: int,
    *,
    negative: bool = False,
    as_indices: bool = False,
) -> Array:
    """Keeps the points that have `min_neighbours` others within `radius`, inclusive.

    This is pcl::RadiusOutlierRemoval. `negative` keeps the outliers instead.
    """
    return _select(  # type: ignore[no-any-return]
        "remove_radius_outliers", run_remove_radius_outliers, points, as_indices,
        real("radius", radius), integer("min_neighbours", min_neighbours), bool(negative),
    )


def remove_statistical_outliers(
    points: Array,
    k: int,
    multiplier: float,
    *,
    negative: bool = False,
    as_indices: bool = False,
) -> Array:
    """Drops the points that lie far from their `k` nearest others, as PCL's filter of that name.

    Far is a mean distance more than `multiplier` standard deviations above the cloud's average.
    `negative` keeps the outliers instead.
    """
    return _select(  # type: ignore[no-any-return]
        "remove_statistical_outliers", run_remove_statistical_outliers, points, as_indices,
        integer("k", k), real("multiplier", multiplier), bool(negative),
    )


def _select(
    operator: str, run: Callable[..., Any], points: Any, as_indices: bool, *settings: Any
) -> Any:
    if not is_tensor("points", points):
        return run(points, *settings, as_indices=as_indices)
    # PyTorch picks the points itself, and so knows their gradient.
    kept = dispatch(operator, run, {"points": points}, *settings)
    return kept if as_indices else points.index_select(0, kept)


def _run(function: Any, points: Any, as_indices: bool, options: ctypes.Structure) -> Any:
    place = place_of("points", points)
    view = CloudView(place, "points", points)
    kept = place.result("int32") if as_indices else place.result(points.dtype, view.row)
    outputs = c.Outputs(indices=kept.pointer) if as_indices else c.Outputs(points=kept.pointer)
    if isinstance(options, c.Limits):
        _round_limits(view, options)
    with place.borrow() as context:
        context.call(function, view.cloud, options, outputs)
        return kept.collect(context)


def _round_limits(view: CloudView, limits: c.Limits) -> None:
    field = view.cloud.fields[view.find_field(os.fsdecode(limits.field))]
    if field.type == c.FLOAT32:
        limits.min, limits.max = ctypes.c_float(limits.min).value, ctypes.c_float(limits.max).value


def run_crop_box(
    points: Any,
    low: list[float],
    high: list[float],
    translation: list[float],
    rotation: list[float],
    transform: list[float] | None,
    negative: bool,
    *,
    as_indices: bool = True,
) -> Any:
    box = c.Box(
        min=c.Vector(*low), max=c.Vector(*high), translation=c.Vector(*translation),
        rotation=c.Vector(*rotation), negative=negative,
    )
    if transform is not None:
        box.transform = c.Matrix(*transform)
    return _run(library.crop_box, points, as_indices, box)


def run_pass_through(
    points: Any, field: str, low: float, high: float, negative: bool, *, as_indices: bool = True
) -> Any:
    limits = c.Limits(field=os.fsencode(field), min=low, max=high, negative=negative)
    return _run(library.pass_through, points, as_indices, limits)


def run_remove_radius_outliers(
    points: Any, radius: float, min_neighbours: int, negative: bool, *, as_indices: bool = True
) -> Any:
    options = c.RadiusOutlierOptions(
        radius=radius, min_neighbours=within("min_neighbours", min_neighbours, 0), negative=negative
    )
    return _run(library.remove_radius_outliers, points, as_indices, options)


def run_remove_statistical_outliers(
    points: Any, k: int, multiplier: float, negative: bool, *, as_indices: bool = True
) -> Any:
    options = c.StatisticalOutlierOptions(
        k=within("k", k, 1), multiplier=multiplier, negative=negative
    )
    return _run(library.remove_statistical_outliers, points, as_indices, options)
