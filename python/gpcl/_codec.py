"""Compresses a cloud into a frame, the contents of a .gpc file, and back."""

from __future__ import annotations

import ctypes
import os
import warnings
from typing import TYPE_CHECKING, Any, Literal, Mapping, NamedTuple, Sequence, Union, overload

import numpy as np

from gpcl._arrays.cloud import (
    CloudView,
    as_columns,
    columns_dtype,
    describe_fields,
    dtype_of,
    table_of,
)
from gpcl._arrays.identify import kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._arrays.ndarrays import NUMPY
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, choice, real, reals
from gpcl._merges import use_merged_fields
from gpcl._voxels import POLICIES, Policy

if TYPE_CHECKING:
    import torch
    from numpy.typing import NDArray

Bytes = Union[bytes, bytearray, memoryview]


class EncodeReport(NamedTuple):
    """Where the input points went: they are the sum of the first three."""

    points: int
    non_finite: int
    merged: int
    step: float


class FrameInfo(NamedTuple):
    """`size` is the frame's bytes: in a stream, the next frame starts there."""

    size: int
    points: int
    dtype: np.dtype[Any]
    step: float
    min: tuple[float, ...]
    max: tuple[float, ...]
    viewpoint: tuple[float, ...]


@overload
def encode(
    points: NDArray[Any] | torch.Tensor, step: float | None = None, *, leaf: float | None = None,
    policy: Policy = "centroid", merge: bool = False, fields: Sequence[str] | None = None,
    steps: Mapping[str, float] | None = None, viewpoint: Numbers | None = None,
    return_report: Literal[False] = False,
) -> bytes: ...
@overload
def encode(
    points: NDArray[Any] | torch.Tensor, step: float | None = None, *, leaf: float | None = None,
    policy: Policy = "centroid", merge: bool = False, fields: Sequence[str] | None = None,
    steps: Mapping[str, float] | None = None, viewpoint: Numbers | None = None,
    return_report: Literal[True],
) -> tuple[bytes, EncodeReport]: ...
def encode(
    points: Any,
    step: float | None = None,
    *,
    leaf: float | None = None,
    policy: Policy = "centroid",
    merge: bool = False,
    fields: Sequence[str] | None = None,
    steps: Mapping[str, float] | None = None,
    viewpoint: Numbers | None = None,
    return_report: bool = False,
) -> Any:
    """Compresses the points. Each coordinate comes back within half of `step`; order is not kept.

    `leaf` applies a voxel grid of that `policy` first, and `step` then defaults to a tenth of it.
    `merge` keeps one of the points that would come back at one position. Other fields are kept
    exactly, or within half of their entry in `steps`; `fields` names the only ones to keep.
    Points that are not finite are dropped, with a warning unless the report is asked for.
    """
    kind = kind_of("points", points)
    if step is None and leaf is None:
        raise TypeError("encode() needs a step or a leaf")
    chosen = _choose_fields(fields, steps or {})
    options = c.EncodeOptions(
        step=0 if step is None else _positive("step", step),
        leaf=0 if leaf is None else _positive("leaf", leaf),
        policy=choice("policy", policy, POLICIES), merge=merge,
        fields=(c.FieldChoice * len(chosen))(*chosen), field_count=len(chosen),
        only_listed=fields is not None,
    )
    if viewpoint is not None:
        options.viewpoint = c.Viewpoint(*reals("viewpoint", viewpoint, 7))
    view, lent, report = CloudView(kind, "points", points), c.Array(), c.EncodeReport()
    if options.leaf and options.policy == c.POLICY_CENTROID and use_merged_fields(view):
        raise ValueError("a class or an identifier is no small integer, so the codec's centroids "
                         "cannot vote on it; call voxel_grid() first, and give no leaf")
    with kind.borrow_context() as context:
        context.call(library.encode, view.cloud, options, lent, report)
        # Not ctypes.string_at(), whose size is a C int: a frame may be larger than 2 GB.
        frame = ctypes.cast(lent.data, ctypes.POINTER(ctypes.c_char))[: lent.count]
    if return_report:
        return frame, EncodeReport(report.points, report.non_finite, report.merged, report.step)
    if report.non_finite:
        warnings.warn(f"{report.non_finite} points are not finite, and were dropped", stacklevel=2)
    return frame


def _positive(name: str, value: float) -> float:
    """Refuses 0, which C would take for a setting that was left out."""
    if not real(name, value) > 0:
        raise ValueError(f"{name} is {value}; it must be positive")
    return float(value)


def _choose_fields(fields: Sequence[str] | None, steps: Mapping[str, float]) -> list[c.FieldChoice]:
    if isinstance(fields, str):
        raise TypeError(f"fields must be a list of names, not {fields!r}")
    return [
        c.FieldChoice(os.fsencode(name), real(f"the step of {name}", steps.get(name, 0)))
        for name in dict.fromkeys([*(fields or ()), *steps])
    ]


def _as_array(frame: Bytes) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(frame, np.uint8)
    except (TypeError, AttributeError):
        raise TypeError(f"frame must be bytes, not {type(frame).__name__}") from None


def frame_info(frame: Bytes) -> FrameInfo:
    """Reads and checks a frame's header. The rest of the frame need not be there."""
    data, header = _as_array(frame), c.FrameHeader()
    with NUMPY.borrow_context() as context:
        context.call(library.read_frame_header, NUMPY.address(data), data.size, header)
    # A frame that was given no viewpoint holds zeros, which are no rotation.
    if not any(header.viewpoint[3:]):
        header.viewpoint[3] = 1
    return FrameInfo(
        header.bytes, header.points, dtype_of(header.fields[: header.field_count], header.stride),
        header.step, tuple(header.min), tuple(header.max), tuple(header.viewpoint),
    )


@overload
def decode(
    frame: Bytes, columns: Sequence[str] | None = None, *, device: None = None
) -> NDArray[Any]: ...
@overload
def decode(
    frame: Bytes, columns: Sequence[str] | None = None, *, device: str | torch.device
) -> torch.Tensor: ...
def decode(frame: Bytes, columns: Sequence[str] | None = None, *, device: Any = None) -> Any:
    """Decompresses one frame into a structured array or, with `columns`, as read_cloud() does.

    With `device`, the result is a tensor there, and `columns` defaults to every field.
    """
    data, point = _as_array(frame), frame_info(frame).dtype
    if device is None:
        kind = NUMPY
    else:
        import torch

        kind = kind_of("device", torch.empty(0, device=device))
        columns = point.names if columns is None else columns
    if columns is None:
        return _decode(NUMPY, data, None, point, ())
    scalar = as_columns(np.empty(0, point), columns).dtype
    if {"x", "y", "z"} <= set(columns) and _are_distinct_scalars(point, columns, scalar):
        wanted = columns_dtype(columns, scalar)
        table = table_of(describe_fields(wanted))
        layout = c.PointType(wanted.itemsize, table, len(table))
        return _decode(kind, data, layout, scalar.name, (len(columns),))
    return kind.from_numpy(as_columns(_decode(NUMPY, data, None, point, ()), columns))


def _are_distinct_scalars(point: np.dtype[Any], columns: Sequence[str], scalar: object) -> bool:
    """Such columns need no converting, so the decoder can write them where they are wanted."""
    return len(set(columns)) == len(columns) and all(point[name] == scalar for name in columns)


def _decode(
    kind: ArrayKind, data: NDArray[np.uint8], layout: c.PointType | None, dtype: Any,
    row: tuple[int, ...],
) -> Any:
    points = kind.result(dtype, row)
    with kind.borrow_context() as context:
        context.call(library.decode, NUMPY.address(data), data.size, layout, points.array)
        return points.collect(context)
