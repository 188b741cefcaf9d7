"""Describes an array of points as a gpcl_cloud, and a C table of fields as a NumPy dtype."""

from __future__ import annotations

import functools
import os
import warnings
from typing import Any, Iterable, Sequence

import numpy as np

from gpcl._arrays.checks import Shape, dtype_name, require_dtype, shape_error
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c

TYPES = {
    "int8": c.INT8, "uint8": c.UINT8, "int16": c.INT16, "uint16": c.UINT16, "int32": c.INT32,
    "uint32": c.UINT32, "int64": c.INT64, "uint64": c.UINT64, "float32": c.FLOAT32,
    "float64": c.FLOAT64,
}
TYPE_NAMES = {number: name for name, number in TYPES.items()}
_AXES = ("x", "y", "z")
_FIRST_COLUMNS = (*_AXES, "intensity")
_PADDING = "_"
# From this width on, a (3, N) array is more likely a transposed cloud than three points: position,
# intensity, colour and a normal together take fewer columns.
_TOO_WIDE_FOR_THREE_POINTS = 16


def is_structured(points: Any) -> bool:
    return isinstance(points, np.ndarray) and points.dtype.names is not None


def check_points(name: str, points: Any) -> None:
    """For a plain array: the fields of a structured one are checked as they are described."""
    require_dtype(name, points, "float32", "float64")
    if points.ndim != 2 or points.shape[1] < 3:
        raise shape_error(name, points, "(N, 3), or more columns after x, y and z")


def warn_if_transposed(name: str, count: int, columns: int) -> None:
    """Three points may truly have that many columns, so this cannot be an error."""
    if count == 3 and columns >= _TOO_WIDE_FOR_THREE_POINTS:
        warnings.warn(f"{name} are taken as 3 points of {columns} columns; "
                      "if the rows are x, y and z, swap the last two axes")


def column_name(column: int) -> str:
    return _FIRST_COLUMNS[column] if column < len(_FIRST_COLUMNS) else f"column{column}"


def columns_dtype(names: Iterable[str], scalar: Any) -> np.dtype[Any]:
    return np.dtype([(name, scalar) for name in names])


def position_names(point: np.dtype[Any]) -> list[str]:
    """The fields x, y and z, in either case, that it has and that hold floats."""
    names = point.names or ()
    return [name for name in names if name.lower() in _AXES and point[name].kind == "f"]


@functools.lru_cache(maxsize=64)
def _has_integer_positions(point: np.dtype[Any], names: tuple[str, ...]) -> bool:
    return any(name.lower() in _AXES and point[name].kind in "iu" for name in names)


def with_real_positions(points: Any) -> Any:
    """A structured array whose integer x, y and z are in the narrowest real type that holds them."""
    point = points.dtype
    if not _has_integer_positions(point, point.names):
        return points
    axes = [name for name in point.names if name.lower() in _AXES]
    real = np.result_type(np.float32, *(point[name] for name in axes))
    fields = np.dtype([(name, real if name in axes else point[name]) for name in point.names])
    return points.astype(np.dtype(fields, metadata=dict(point.metadata or {})))


def describe_fields(point: np.dtype[Any]) -> list[c.Field]:
    fields = []
    layout: Any = point.fields
    for name in point.names or ():
        dtype, offset = layout[name][:2]
        if dtype_name(dtype.base) not in TYPES:
            raise TypeError(f"the field {name!r} must hold integers, float32 or float64 in native "
                            f"byte order, not {dtype}")
        count = dtype.itemsize // dtype.base.itemsize
        is_color = name.lower() in ("rgb", "rgba") and dtype.itemsize == 4 and count == 1
        merge = c.MERGE_COLOR if is_color else c.MERGE_NONE if name == _PADDING else c.MERGE_MEAN
        if count > 0:
            fields.append(
                c.Field(os.fsencode(name), offset, TYPES[dtype_name(dtype.base)], count, merge)
            )
    return fields


def table_of(fields: Sequence[c.Field]) -> Any:
    return (c.Field * len(fields))(*fields)


# The names are in the key because a dtype can be renamed in place.
@functools.lru_cache(maxsize=64)
def _shared_table(point: np.dtype[Any], _names: object) -> Any:
    return table_of(describe_fields(point))


@functools.lru_cache(maxsize=64)
def _plain_layout(scalar: object, columns: int) -> tuple[np.dtype[Any], Any]:
    """A row of a plain array as a structured dtype, and its table of fields."""
    point = columns_dtype(map(column_name, range(columns)), dtype_name(scalar))
    return point, table_of(describe_fields(point))


def dtype_of(fields: Iterable[c.Field], stride: int) -> np.dtype[Any]:
    """Padding becomes a gap. A name that repeats gets a "_" on its end."""
    layout: dict[str, tuple[Any, int]] = {}
    for field in fields:
        name, scalar = os.fsdecode(field.name), TYPE_NAMES[field.type]
        if name == _PADDING:
            continue
        while name in layout:
            name += "_"
        layout[name] = (scalar, field.count) if field.count > 1 else scalar, field.offset
    return np.dtype({
        "names": list(layout),
        "formats": [form for form, _ in layout.values()],
        "offsets": [offset for _, offset in layout.values()],
        "itemsize": stride,
    })


class CloudView:
    """Checks points, and describes them in `cloud`, a gpcl_cloud. It keeps their memory alive.

    The operations need real positions, so integer fields x, y and z are converted, unless
    `as_stored`. Points that an operation gives back therefore have `dtype`, not the caller's.
    """

    def __init__(self, kind: ArrayKind, name: str, points: Any, as_stored: bool = False) -> None:
        self.row: Shape  # the shape of one point in the array
        points = kind.take_in(name, points)
        if is_structured(points):
            points = points if as_stored else with_real_positions(points)
            self.point, self.row, count = points.dtype, (), points.size
            table = _shared_table(self.point, self.point.names)
        else:
            check_points(name, points)
            count, columns = points.shape
            if count == 3:
                warn_if_transposed(name, count, columns)
            self.row = (columns,)
            self.point, table = _plain_layout(points.dtype, columns)
        self.dtype = points.dtype
        self._points = kind.contiguous(name, points)
        self.cloud = c.Cloud(
            kind.address(self._points), count, self.point.itemsize, table, len(table), kind.memory
        )

    def find_field(self, name: str) -> int:
        """The field's index in `cloud.fields`. As in C, only x, y and z may differ in case."""
        held = [field.name for field in self.cloud.fields[: self.cloud.field_count]]
        wanted = os.fsencode(name)
        if wanted not in held and wanted.lower() in (b"x", b"y", b"z"):
            wanted = wanted.swapcase()
        if wanted in held:
            return held.index(wanted)
        raise _no_field(name, self.point)


def _no_field(name: str, point: np.dtype[Any]) -> ValueError:
    names = ", ".join(point.names or ())
    return ValueError(f"the points have no field {name!r}; they have {names}")


def as_columns(points: Any, columns: Sequence[str]) -> Any:
    """Some fields of a structured array as a plain one. A field of n elements is n columns."""
    for name in columns:
        if name not in points.dtype.names:
            raise _no_field(name, points.dtype)
    if len(columns) == 0:
        raise ValueError("columns must name at least one field")
    flat = points.reshape(-1)
    parts = [flat[name] if flat[name].ndim == 2 else flat[name][:, None] for name in columns]
    dtype = np.result_type(np.float32, *(part.dtype for part in parts))
    return np.concatenate([part.astype(dtype, copy=False) for part in parts], axis=1)


def with_names(points: Any, columns: Sequence[str]) -> Any:
    """A plain NumPy array as a structured one."""
    if is_structured(points):
        raise TypeError("columns are for a plain array; a structured one has its names")
    if points.ndim != 2 or points.shape[1] != len(columns):
        raise shape_error("points", points, f"(N, {len(columns)}), to match columns")
    return np.ascontiguousarray(points).view(columns_dtype(columns, points.dtype))[:, 0]
