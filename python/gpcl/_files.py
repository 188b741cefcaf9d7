"""Reads and writes PCD, PLY, LAS, LAZ, .bin and text files."""

from __future__ import annotations

import errno
import os
import re
import warnings
from typing import TYPE_CHECKING, Any, Literal, Sequence, overload

import numpy as np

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
# Values of gpcl_positions.
_AS_STORED = 0
_POSITION_TYPES = {"float32": 2, "float64": 3}
# The messages name the command's option.
_COLUMNS_OPTION = re.compile(r"--columns(?: (\S+,\S+))?")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Positions = Literal["float32", "float64"]


@overload
def read_cloud(
    path: str | os.PathLike[str], columns: Sequence[str] | None = None, *,
    names: str | Sequence[str] | None = None, positions: Positions | None = None,
    return_viewpoint: Literal[False] = False,
) -> NDArray[Any]: ...
@overload
def read_cloud(
    path: str | os.PathLike[str], columns: Sequence[str] | None = None, *,
    names: str | Sequence[str] | None = None, positions: Positions | None = None,
    return_viewpoint: Literal[True],
) -> tuple[NDArray[Any], tuple[float, ...]]: ...
def read_cloud(
    path: str | os.PathLike[str],
    columns: Sequence[str] | None = None,
    *,
    names: str | Sequence[str] | None = None,
    positions: Positions | None = None,
    return_viewpoint: bool = False,
) -> Any:
    """Reads a cloud file into a structured array with the file's fields.

    Its shape is (N,), or (height, width) for an organised cloud. With `columns`, such as "xyz" or
    ["x", "y", "z", "intensity"], it is a plain (N, C) array of those fields: float32 if that
    holds them exactly, else float64. `return_viewpoint` adds the sensor's x, y, z and its
    quaternion w, x, y, z.

    `names` lists all of the columns of a .bin or text file that does not name them itself, such as
    "x,y,z,ring:uint16". `positions` sets the type of x, y and z. The file's comments, and a LAS
    header, are kept in the structured array's `dtype.metadata["comments"]`.
    """
    listed = names if names is None or isinstance(names, str) else ",".join(names)
    options = c.ReadOptions(
        None if listed is None else _c_text("names", listed),
        _AS_STORED if positions is None else choice("positions", positions, _POSITION_TYPES),
    )
    file, report = c.CloudFile(), c.IoReport()
    memory = AdoptedMemory(library.python_close, file)
    _check_report(library.python_read(_c_path(path), options, file, report), report, path)
    cloud = file.cloud
    shape = (file.height, cloud.count // file.height) if file.height > 1 else (cloud.count,)
    point = dtype_of(cloud.fields[: cloud.field_count], cloud.stride)
    if file.comments:
        lines = os.fsdecode(file.comments).split("\n")[:-1]
        point = np.dtype(point, metadata={"comments": tuple(lines)})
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
    comments: str | Sequence[str] | None = None,
) -> None:
    """Writes a cloud file, whole or not at all.

    A structured array of the shape (height, width) is written as an organised cloud. `columns`
    names those of a plain array; they default to x, y, z, intensity, column4 and so on.
    `comments` default to those that read_cloud() left in the array's dtype.
    """
    array = to_numpy("points", points)
    if is_structured(array) and array.ndim not in (1, 2):
        raise shape_error("points", array, "(N,) or (height, width)")
    height = len(array) if is_structured(array) and array.ndim == 2 else 1
    if comments is None:
        comments = (array.dtype.metadata or {}).get("comments", ())
    lines = [comments] if isinstance(comments, str) else comments
    if columns is not None:
        array = with_names(array, columns)
    view = CloudView(NUMPY, "points", array, as_stored=True)
    file, report = c.CloudFile(view.cloud, height), c.IoReport()
    file.comments = _c_text("comments", "".join(f"{line}\n" for line in lines)) or None
    if viewpoint is not None:
        file.viewpoint = c.Viewpoint(*reals("viewpoint", viewpoint, 7))
    encoding = choice("format", format, _ENCODINGS)
    _check_report(library.python_write(_c_path(path), file, encoding, report), report, path)


def _c_text(name: str, text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{name} {os.fspath(text)!r} has a null byte")
    return encoded


def _c_path(path: str | os.PathLike[str]) -> bytes:
    return _c_text("the path", path)


def _message(text: bytes) -> str:
    message = _COLUMNS_OPTION.sub(
        lambda found: f'names="{found[1]}"' if found[1] else "names", os.fsdecode(text)
    )
    return _CONTROL_CHARACTER.sub(lambda found: f"\\x{ord(found[0]):02x}", message)


def _check_report(done: bool, report: c.IoReport, path: str | os.PathLike[str]) -> None:
    """Turns the report of a read or a write into a warning or an exception."""
    if done:
        if report.warning:
            warnings.warn(_message(report.warning), stacklevel=3)
        return
    # The report has no errno, but a failed system call ends it with that number's text.
    message = _message(report.error)
    for number in errno.errorcode:
        if message.endswith(": " + os.strerror(number)):
            raise OSError(number, os.strerror(number), os.fspath(path))
    raise MemoryError(message) if ": out of memory" in message else FormatError(message)
