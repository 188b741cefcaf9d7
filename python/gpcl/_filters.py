"""Filters that keep some of the points, unchanged and in input order."""

from __future__ import annotations

import ctypes
import math

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import CloudView
from gpcl._binding import c
from gpcl._binding.arguments import Numbers, Rows
from gpcl._selection import Selection

_CROP_BOX = Selection(
    "crop_box", ["min", "max", "translation", "rotation", "transform", "negative"]
)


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
    keep_organized: bool = False,
) -> Array:
    """Keeps the points inside a box, as pcl::CropBox. Bounds are inclusive.

    The box is turned by `rotation` (roll, pitch and yaw, in radians), then moved by `translation`.
    Each point is tested as if moved by `transform`, a 3 x 4 or 4 x 4 matrix. `negative` keeps the
    points outside instead. `as_indices` gives their int32 indices in place of the points.
    `keep_organized` gives every point in its place, with NaN for the x, y and z of those dropped.
    """
    return _CROP_BOX.apply(
        points, (min, max, translation, rotation, transform, negative), as_indices, keep_organized
    )


def _round_limits(
    view: CloudView, field: str, low: float, high: float, negative: bool
) -> tuple[str, float, float, bool]:
    if view.cloud.fields[view.find_field(field)].type == c.FLOAT32:
        low, high = ctypes.c_float(low).value, ctypes.c_float(high).value
    return field, low, high, negative


_PASS_THROUGH = Selection("pass_through", ["field", "min", "max", "negative"], adjust=_round_limits)


def pass_through(
    points: Array,
    field: str | int,
    min: float = -math.inf,
    max: float = math.inf,
    *,
    negative: bool = False,
    as_indices: bool = False,
    keep_organized: bool = False,
) -> Array:
    """Keeps the points whose `field`, a name or a column's number, is from `min` to `max`.

    As in pcl::PassThrough, the limits of a float32 field are rounded to float32.
    """
    return _PASS_THROUGH.apply(points, (field, min, max, negative), as_indices, keep_organized)


_RADIUS_OUTLIERS = Selection("remove_radius_outliers", ["radius", "min_neighbours", "negative"])


def remove_radius_outliers(
    points: Array,
    radius: float,
    min_neighbours: int,
    *,
    negative: bool = False,
    as_indices: bool = False,
    keep_organized: bool = False,
) -> Array:
    """Keeps the points that have `min_neighbours` others within `radius`, inclusive.

    This is pcl::RadiusOutlierRemoval. `negative` keeps the outliers instead.
    """
    return _RADIUS_OUTLIERS.apply(
        points, (radius, min_neighbours, negative), as_indices, keep_organized
    )


_STATISTICAL_OUTLIERS = Selection("remove_statistical_outliers", ["k", "multiplier", "negative"])


def remove_statistical_outliers(
    points: Array,
    k: int,
    multiplier: float,
    *,
    negative: bool = False,
    as_indices: bool = False,
    keep_organized: bool = False,
) -> Array:
    """Drops the points that lie far from their `k` nearest others, as PCL's filter of that name.

    Far is a mean distance more than `multiplier` standard deviations above the cloud's average.
    `negative` keeps the outliers instead.
    """
    return _STATISTICAL_OUTLIERS.apply(
        points, (k, multiplier, negative), as_indices, keep_organized
    )
