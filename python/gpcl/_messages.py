"""sensor_msgs/PointCloud2 to a structured array and back, for rospy, rclpy and rosbags alike.

It imports none of them: a message is any object with PointCloud2's attributes. Messages that
describe themselves wrongly are read as docs/differences.md says, and as the C++ adapter reads them.
"""

from __future__ import annotations

import array
import copy
import os
import sys
import types
from typing import TYPE_CHECKING, Any, Sequence, TypeVar

import numpy as np

from gpcl._arrays.checks import Array, shape_error, type_name
from gpcl._arrays.cloud import (
    TYPE_NAMES,
    CloudView,
    as_columns,
    columns_dtype,
    describe_fields,
    dtype_of,
    is_structured,
    position_names,
    with_names,
)
from gpcl._arrays.identify import to_numpy
from gpcl._arrays.ndarrays import NUMPY
from gpcl._binding import c
from gpcl._binding.errors import FormatError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Message = TypeVar("Message")

_ATTRIBUTES = ("header", "height", "width", "fields", "is_bigendian", "point_step", "row_step",
               "data")
_POSITIONS = ("x", "y", "z", "X", "Y", "Z")
_BOOL = 11  # PCL's number for it; the others are the C library's
# From micrometres to UTM coordinates in millimetres.
_LEAST_COORDINATE, _GREATEST_COORDINATE = 2.0**-20, 2.0**31


def from_pointcloud2(message: object, columns: Sequence[str] | None = None) -> NDArray[Any]:
    """Views a PointCloud2's data as a structured array, with no copy.

    Its shape is (N,), or (height, width) for an organised cloud, and it is read-only if the data
    is, as rospy's bytes are. Only a message that is truly big-endian is copied, to convert it.

    With `columns`, such as "xyz", it copies those fields to a plain (N, C) array, as read_cloud().
    """
    cloud = _checked("message", message)
    points = _view_points(cloud) if cloud.height and cloud.width else _no_points(cloud, columns)
    return points if columns is None else as_columns(points, columns)


def to_pointcloud2(points: Array, like: Message, columns: Sequence[str] | None = None) -> Message:
    """Gives a new PointCloud2 of the points, with the class and the header of the message `like`.

    A structured array of the shape (height, width) makes an organised cloud. `columns` names those
    of a plain array, as in write_cloud(). A message of rosbags shares the array's memory; those of
    rospy and rclpy can only hold a copy.
    """
    model, values = _checked("like", like), to_numpy("points", points)
    if columns is not None:
        values = with_names(values, columns)
    elif not is_structured(values):
        values = with_names(values, CloudView(NUMPY, "points", values).point.names or ())
    if values.ndim not in (1, 2):
        raise shape_error("points", values, "(N,) or (height, width)")
    values, field_class = NUMPY.contiguous("points", values), _field_class(model)
    cloud = copy.copy(model)
    cloud.header = copy.deepcopy(model.header)
    cloud.height, cloud.width = values.shape if values.ndim == 2 else (1, len(values))
    cloud.fields = [
        field_class(name=os.fsdecode(each.name), offset=each.offset, datatype=each.type,
                    count=each.count)
        for each in describe_fields(values.dtype)
    ]
    cloud.is_bigendian = False
    cloud.point_step, cloud.row_step = values.itemsize, values.itemsize * cloud.width
    cloud.data = _as_data(values.reshape(-1).view(np.uint8), model.data)
    cloud.is_dense = all(np.isfinite(values[name]).all() for name in position_names(values.dtype))
    return cloud  # type: ignore[no-any-return]


def _checked(name: str, message: object) -> Any:
    if isinstance(message, type) or not all(hasattr(message, each) for each in _ATTRIBUTES):
        given = f"the class {message.__name__}" if isinstance(message, type) else type_name(message)
        raise TypeError(f"{name} must be a PointCloud2 message, not {given}")
    return message


def _size(field: c.Field) -> int:
    return np.dtype(TYPE_NAMES[field.type]).itemsize


def _typed_fields(given: Sequence[Any]) -> list[c.Field]:
    """Those with a name and a type. PCL reads a position or a colour as a float if it has none."""
    fields = []
    for each in given:
        number = c.UINT8 if each.datatype == _BOOL else each.datatype
        if number not in TYPE_NAMES and each.name in (*_POSITIONS, "rgb", "rgba"):
            number = c.FLOAT32
        if each.name and number in TYPE_NAMES:
            fields.append(c.Field(os.fsencode(each.name), each.offset, number, each.count))
    return fields


def _point_dtype(given: Sequence[Any], step: int) -> np.dtype[Any]:
    fields = []
    for field in _typed_fields(given):
        if field.offset + _size(field) <= step:
            fields.append(field)
        elif os.fsdecode(field.name) in _POSITIONS:
            raise FormatError(f"the field {os.fsdecode(field.name)!r} ends beyond the point's "
                              f"{step} bytes")
    if not fields:
        raise FormatError("the cloud has points, but no field that can be read")
    for field in fields:
        # A count that does not fit is something else, often bytes or the number of points.
        end = min([other.offset for other in fields if other.offset > field.offset] + [step])
        if os.fsdecode(field.name) in _POSITIONS or field.offset + field.count * _size(field) > end:
            field.count = 1
    return dtype_of(fields, step)


def _view_points(cloud: Any) -> NDArray[Any]:
    height, width, step = int(cloud.height), int(cloud.width), int(cloud.point_step)
    point = _point_dtype(cloud.fields, step)
    # rospy also lets a program fill the data with a list of numbers.
    data = np.frombuffer(bytes(cloud.data) if isinstance(cloud.data, (list, tuple)) else cloud.data,
                         np.uint8)
    row = width * step
    if data.size < height * row:
        raise FormatError(f"the cloud claims {width} x {height} points in {height * row} bytes, "
                          f"but holds {data.size}")
    # PCL never reads row_step, so it is often wrong. Believe it only if the data is that long.
    if row < cloud.row_step and data.size >= int(cloud.row_step) * (height - 1) + row:
        row = int(cloud.row_step)
    points = np.ndarray((height, width), point, data, 0, (row, step))
    if cloud.is_bigendian and _looks_big_endian(points):
        points = _swap_bytes(points)
    return points if height > 1 else points[0]


def _no_points(cloud: Any, columns: Sequence[str] | None) -> NDArray[Any]:
    """A driver that has seen nothing may leave out point_step, or the fields too."""
    ends = [field.offset + _size(field) for field in _typed_fields(cloud.fields)]
    if not ends:
        return np.empty(0, columns_dtype(columns or "xyz", np.float32))
    return np.empty(0, _point_dtype(cloud.fields, int(cloud.point_step) or max(ends)))


def _looks_big_endian(points: Any) -> bool:
    """PCL never reads is_bigendian, so some drivers set it on little-endian bytes.

    A float that is read in the wrong order is nearly always absurdly large or small.
    """

    def count_likely(values: Any) -> int:
        with np.errstate(invalid="ignore"):
            sizes = np.abs(values)
            return int(((sizes >= _LEAST_COORDINATE) & (sizes < _GREATEST_COORDINATE)).sum())

    axes = [points[name] for name in position_names(points.dtype)]
    return sum(count_likely(axis.byteswap()) - count_likely(axis) for axis in axes) > 0


def _swap_bytes(points: Any) -> Any:
    swapped = NUMPY.copy(points)
    for name in points.dtype.names:
        swapped[name] = points[name].byteswap()
    return swapped


def _field_class(model: Any) -> Any:
    """rospy and rclpy keep PointField beside PointCloud2. rosbags takes any object for one."""
    if len(model.fields) > 0:
        return type(model.fields[0])
    package = sys.modules.get(type(model).__module__.rpartition(".")[0])
    return getattr(package, "PointField", types.SimpleNamespace)


def _as_data(values: NDArray[np.uint8], like: object) -> object:
    """The type that the message's library keeps bytes in."""
    if isinstance(like, np.ndarray):
        return values
    if isinstance(like, (bytes, bytearray, str, list, tuple)):
        return values.tobytes()
    # rclpy adopts an array.array. From anything else it would check and copy byte after byte.
    data = array.array("B")
    data.frombytes(values.data)
    return data
