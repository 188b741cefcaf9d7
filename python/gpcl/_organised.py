"""Keeps a filtered cloud organised, as PCL does: a dropped point stays, with no position."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gpcl._arrays.cloud import is_structured, position_names, with_real_positions
from gpcl._arrays.foreign import ForeignKind
from gpcl._arrays.identify import is_tensor, kind_of


def check_one_form(as_indices: bool, keep_organized: bool) -> None:
    if as_indices and keep_organized:
        raise ValueError("as_indices and keep_organized exclude each other")


def blank_others(points: Any, indices: Any) -> Any:
    """A copy of a caller's points in which only those at `indices` still have a position."""
    if is_tensor("points", points):
        return _blank_tensor(points, indices)
    kind = kind_of("points", points)
    points = kind.take_in("points", points)
    # On the host even for a GPU's array, as JAX would compile anew for each number of indices.
    is_dropped = np.ones(points.size if is_structured(points) else len(points), np.bool_)
    is_dropped[kind.to_numpy("indices", indices)] = False
    if isinstance(kind, ForeignKind):
        # As bytes, since NumPy's DLPack has booleans only from release 1.25 on.
        masks = is_dropped[:, None], np.arange(points.shape[1]) < 3
        rows, columns = (kind.from_numpy(each.view(np.uint8)) for each in masks)
        return kind.compute(_blank_where, points, rows, columns)
    blanked = kind.copy(points)
    if is_structured(points):
        blanked = with_real_positions(blanked)
        for name in position_names(blanked.dtype):
            blanked[name][is_dropped.reshape(points.shape)] = math.nan
    else:
        blanked[is_dropped, :3] = math.nan
    return blanked


def _blank_where(module: Any, points: Any, rows: Any, columns: Any) -> Any:
    return module.where((rows & columns) > 0, math.nan, points)


def _blank_tensor(points: Any, indices: Any) -> Any:
    """In PyTorch's own operations, which it can trace and differentiate."""
    import torch

    rows = points.new_ones(points.shape[0], dtype=torch.bool).index_fill(0, indices.long(), False)
    columns = torch.arange(points.shape[1], device=points.device) < 3
    return points.masked_fill(rows[:, None] & columns, math.nan)
