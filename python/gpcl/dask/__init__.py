"""`gpcl map` on a Dask cluster. The algorithm is the command's, in tools/map."""

from __future__ import annotations

import os
import re
from typing import Any, Literal, Sequence, Union

try:
    import distributed
    from dask.utils import parse_bytes
except ImportError as error:
    raise ImportError(f"gpcl.dask needs Dask: pip install 'gpcl[dask]' ({error})") from None

from gpcl._binding import c
from gpcl._binding.arguments import Numbers, choice, integer, is_sequence, real, reals, within
from gpcl._files import _ENCODINGS
from gpcl._settings import _BACKENDS
from gpcl.dask._cluster import Progress, build_on_cluster, client_or_local_cluster
from gpcl.dask._steps import Crop, MapSummary, Options

__all__ = ["MapSummary", "build_map"]

_Path = Union[str, "os.PathLike[str]"]
_MOST_INT32 = (1 << 31) - 1
_MOST_BYTES = 1 << 60


def build_map(
    scans: _Path,
    out: _Path,
    leaf: float | Numbers,
    *,
    poses: _Path | None = None,
    calibration: _Path | None = None,
    columns: str | Sequence[str] | None = None,
    fields: str | Sequence[str] | None = None,
    vote: str | Sequence[str] = (),
    normalize_normals: bool = False,
    min_points: int = 0,
    range: Numbers | None = None,
    box: Numbers | None = None,
    exclude_box: Numbers | None = None,
    radius: float | None = None,
    min_neighbours: int | None = None,
    tile: float | None = None,
    tile_origin: Numbers | None = None,
    doubles: bool = False,
    format: Literal["binary", "ascii", "binary_compressed"] = "binary",
    memory: int | str | None = None,
    spill: _Path | None = None,
    backend: Literal["auto", "cpu", "cuda", "opencl"] | None = None,
    client: distributed.Client | None = None,
    progress: Progress | None = None,
) -> MapSummary:
    """Writes the bytes that `gpcl map` would, whole or not at all. The options are the command's.

    `box` and `exclude_box` are a low corner and a high one, as six numbers. `memory` is for each
    task; by default it is half of what a worker has free for each thread. `progress` is called with
    a stage's name and the part of it that is done.

    It uses `client`, or else Dask's current client, or else starts a local cluster. The workers and
    this process must see `scans`, `poses` and the folder `spill` at the same paths. By default that
    is the folder that holds `out`.
    """
    if (radius is None) != (min_neighbours is None):
        raise ValueError("radius and min_neighbours go together")
    if radius is not None and not real("radius", radius) > 0:
        raise ValueError(f"radius is {radius}; it must be positive")
    if tile is not None and real("tile", tile) % 1 != 0:
        raise ValueError(f"tile is {tile}; Autoware reads a tile's corner as integers")
    if backend is not None:
        choice("backend", backend, _BACKENDS)
    plain = {
        "scans": _absolute(scans), "out": _absolute(out),
        "poses": poses and _absolute(poses), "calibration": calibration and _absolute(calibration),
        "columns": _comma_list(columns), "fields": _comma_list(fields),
        "min_points": _count("min_points", min_points),
        "radius": 0 if radius is None else float(radius),
        "min_neighbours": _count("min_neighbours", min_neighbours or 0),
        "tile": 0 if tile is None else within("tile", int(tile), 1, _MOST_INT32),
        "doubles": doubles, "normalize_normals": normalize_normals,
        "encoding": choice("format", format, _ENCODINGS),
        "memory": 0 if memory is None else _bytes(memory),
    }
    options = Options(
        plain,
        reals("leaf", leaf, 3) if is_sequence(leaf) else [real("leaf", leaf)] * 3,
        [vote] if isinstance(vote, str) else list(vote),
        _crops(range, box, exclude_box),
        None if tile_origin is None else reals("tile_origin", tile_origin, 3),
    )
    folder = os.path.dirname(_absolute(out)) if spill is None else _absolute(spill)
    with client_or_local_cluster(client) as chosen:
        return build_on_cluster(chosen, options, folder, backend, progress or (lambda *_: None))


def _absolute(path: _Path) -> str:
    """A worker's current folder need not be this process's."""
    return os.path.abspath(os.fsdecode(path))


def _comma_list(names: str | Sequence[str] | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def _count(name: str, value: Any) -> int:
    return within(name, integer(name, value), 0, _MOST_INT32)


def _bytes(memory: int | str) -> int:
    """A lone K, M, G or T is a power of 1024, as for the command."""
    if isinstance(memory, str):
        memory = parse_bytes(re.sub("(?i)([kmgt])$", r"\1iB", memory))
    return within("memory", int(real("memory", memory)), c.MAP_LEAST_MEMORY, _MOST_BYTES)


def _crops(
    distances: Numbers | None, box: Numbers | None, exclude_box: Numbers | None
) -> list[Crop]:
    crops = []
    if distances is not None:
        low, high = reals("range", distances, 2)
        crops.append(Crop("range", (low, high, False)))
    for name, given in ("box", box), ("exclude_box", exclude_box):
        if given is not None:
            corners = reals(name, given, 6)
            crops.append(Crop("crop_box", (corners[:3], corners[3:], name == "exclude_box")))
    return crops
