"""Reads and writes PCD, PLY and KITTI .bin files."""

from __future__ import annotations

import errno
import os
import warnings
from typing import TYPE_CHECKING, Any, Literal, Sequence, overload

from gpcl._arrays.checks import shape_error
from gpcl._arrays.cloud import CloudView, as_columns, dtype_of, is_structured, with_names
from gpcl._arrays.identify import to_numpy
from gpcl._arrays.ndarrays import NUMPY, AdoptedMemory
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, choice, reals
from gpcl._binding.errors import FormatError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

_ENCODINGS = {
    "binary": c.ENCODING_BINARY, "ascii": c.ENCODING_ASCII,
    "binary_compressed": c.ENCODING_COMPRESSED,
}


@overload
def read_cloud(
    path: str | os.PathLike[str], columns: Sequence[str] | None = None, *,
    return_viewpoint: Literal[False] = False,
) -> NDArray[Any]: ...
@overload
def read_cloud(
    path: str | os.PathLike[str], columns: Sequence[str] | None = None, *,
    return_viewpoint: Literal[True],
) -> tuple[NDArray[Any], tuple[float, ...]]: ...
def read_cloud(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    return_viewpoint: bool = False,
) -> Any:
    """Reads a .pcd, .ply or KITTI .bin file into a structured array with the file's fields.

    Its shape is (N,), or (height, width) for an organised cloud. With `columns`, such as "xyz" or
    ["x", "y", "z", "intensity"], it is a plain (N, C) array of those fields: float32 if that
    holds them exactly, else float64. `return_viewpoint` adds the sensor's x, y, z and its
    quaternion w, x, y, z.
    """
    file, report = c.CloudFile(), c.IoReport()
    memory = AdoptedMemory(library.python_close, file)
    _check_report(library.python_read(_c_path(path), file, report), report, path)
    cloud = file.cloud
    shape = (file.height, cloud.count // file.height) if file.height > 1 else (cloud.count,)
    point = dtype_of(cloud.fields[: cloud.field_count], cloud.stride)
    points = memory.view(cloud.data, shape, point)
    if columns is not None:
        points = as_columns(points, columns)
    return (points, tuple(file.viewpoint)) if return_viewpoint else points


def write_cloud(
    path: str | os.PathLike[str],
    points: NDArray[Any] | Tensor,
    columns: Sequence[str] | None = None,
    *,
    format: Literal["binary", "ascii", "binary_compressed"] = "binary",
    viewpoint: Numbers | None = None,
) -> None:
    """Writes a .pcd, .ply or KITTI .bin file, whole or not at all.

    A structured array of the shape (height, width) is written as an organised cloud. `columns`
    names those of a plain array; they default to x, y, z, intensity, column4 and so on.
    """
    array = to_numpy("points", points)
    if is_structured(array) and array.ndim not in (1, 2):
        raise shape_error("points", array, "(N,) or (height, width)")
    height = len(array) if is_structured(array) and array.ndim == 2 else 1
    if columns is not None:
        array = with_names(array, columns)
    view = CloudView(NUMPY, "points", array)
    file, report = c.CloudFile(view.cloud, height), c.IoReport()
    if viewpoint is not None:
        file.viewpoint = c.Viewpoint(*reals("viewpoint", viewpoint, 7))
    encoding = choice("format", format, _ENCODINGS)
    _check_report(library.python_write(_c_path(path), file, encoding, report), report, path)


def _c_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"the path {os.fspath(path)!r} has a null byte")
    return encoded


def _check_report(done: bool, report: c.IoReport, path: str | os.PathLike[str]) -> None:
    """Turns the report of a read or a write into a warning or an exception."""
    if done:
        if report.warning:
            warnings.warn(os.fsdecode(report.warning), stacklevel=3)
        return
    # The report has no errno, but a failed system call ends it with that number's text.
    message = os.fsdecode(report.error)
    for number in errno.errorcode:
        if message.endswith(": " + os.strerror(number)):
            raise OSError(number, os.strerror(number), os.fspath(path))
    raise MemoryError(message) if ": out of memory" in message else FormatError(message)
