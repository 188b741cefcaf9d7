"""The voxel grid."""

from __future__ import annotations

from typing import Any, Literal, Sequence

from gpcl import _c as c
from gpcl import _library as library
from gpcl._arguments import Numbers, choice, integer, is_sequence, real, reals, within
from gpcl._arrays import Array, dispatch, is_tensor
from gpcl._cloud import CloudView, describe_fields, table_of
from gpcl._place import place_of

Policy = Literal["centroid", "first", "nearest", "uniform"]
POLICIES = {
    "centroid": c.POLICY_CENTROID, "first": c.POLICY_FIRST, "nearest": c.POLICY_NEAREST,
    "uniform": c.POLICY_UNIFORM,
}
_NORMAL = ("normal_x", "normal_y", "normal_z")
_FLOAT_SIZE = 4


def voxel_grid(
    points: Array,
    leaf: float | Numbers,
    *,
    policy: Policy = "centroid",
    min_points: int = 0,
    origin: Numbers | Literal["min"] | None = None,
    vote: str | Sequence[str] = (),
    normalize_normals: bool = False,
    as_indices: bool = False,
) -> Array:
    """Gives one point for each occupied cell: by default pcl::VoxelGrid's voxels, in its order.

    `leaf` is a cell's edge, or one for each axis. A cell's corner lies at zero, at `origin`, or
    with "min" at the cloud's low corner. Voxels of fewer than `min_points` are dropped.

    A "centroid" is the mean of each column or field, and of each channel of rgb and rgba. In a
    structured array the integer fields in `vote` take their commonest value instead, and
    `normalize_normals` scales normal_x, normal_y and normal_z to length 1.

    The other policies keep a real point, or with `as_indices` its int32 index: the cell's "first",
    the one "nearest" its centre, or for "uniform" that of pcl::UniformSampling.
    """
    return _voxelize(  # type: ignore[no-any-return]
        points, leaf, policy, min_points, origin, vote, normalize_normals, as_indices, False
    )[0]


def voxelize(
    points: Array,
    leaf: float | Numbers,
    *,
    policy: Policy = "centroid",
    min_points: int = 0,
    origin: Numbers | Literal["min"] | None = None,
    vote: str | Sequence[str] = (),
    normalize_normals: bool = False,
    as_indices: bool = False,
) -> tuple[Array, Array, Array, Array]:
    """Gives (voxels, counts, cells, inverse): what voxel_grid() gives, and its tables.

    `counts` is the int32 number of points in each voxel, and `cells` its three int64 coordinates.
    `inverse` is each input point's voxel as an int32, or -1.
    """
    voxels, counts, cells, inverse = _voxelize(
        points, leaf, policy, min_points, origin, vote, normalize_normals, as_indices, True
    )
    return voxels, counts, cells, inverse


def _voxelize(
    points: Any, leaf: Any, policy: str, min_points: int, origin: Any, vote: str | Sequence[str],
    normalize_normals: bool, as_indices: bool, tables: bool,
) -> list[Any]:
    edges = reals("leaf", leaf, 3) if is_sequence(leaf) else [real("leaf", leaf)] * 3
    if origin is None:
        anchor, corner = c.ANCHOR_ZERO, [0.0] * 3
    elif isinstance(origin, str):
        anchor, corner = choice("origin", origin, {"min": c.ANCHOR_MINIMUM}), [0.0] * 3
    else:
        anchor, corner = c.ANCHOR_GIVEN, reals("origin", origin, 3)
    rule = choice("policy", policy, POLICIES)
    merges = rule == c.POLICY_CENTROID
    if merges and as_indices:
        raise ValueError("a centroid has no index; use the policy 'first', 'nearest' or 'uniform'")
    settings = (edges, anchor, corner, rule, integer("min_points", min_points))

    if not is_tensor("points", points):
        votes = [vote] if isinstance(vote, str) else list(vote)
        return run_voxelize(
            points, *settings, tables, as_indices=as_indices, votes=votes, normal=normalize_normals
        )
    if vote or normalize_normals:
        raise TypeError("vote and normalize_normals need a structured NumPy array")
    # The gradient of a centroid is found from the tables.
    tables = tables or (merges and points.requires_grad)
    voxels, *rest = dispatch("voxelize", run_voxelize, {"points": points}, *settings, tables)
    return [voxels if merges or as_indices else points.index_select(0, voxels), *rest]


def _set_merges(view: CloudView, votes: Sequence[str], normal: bool) -> None:
    fields = describe_fields(view.point)
    for name in votes:
        fields[view.find_field(name)].merge = c.MERGE_LABEL
    if normal:
        parts = [fields[view.find_field(name)] for name in _NORMAL]
        for axis, part in enumerate(parts):
            if (part.type, part.offset) != (c.FLOAT32, parts[0].offset + axis * _FLOAT_SIZE):
                raise ValueError(f"{', '.join(_NORMAL)} must be adjacent float32 fields")
            part.merge = c.MERGE_NONE
        fields.append(c.Field(b"normal", parts[0].offset, c.FLOAT32, 3, c.MERGE_NORMAL))
    view.cloud.fields, view.cloud.field_count = table_of(fields), len(fields)


def run_voxelize(
    points: Any, leaf: list[float], anchor: int, origin: list[float], policy: int, min_points: int,
    tables: bool, *, as_indices: bool = True, votes: Sequence[str] = (), normal: bool = False,
) -> list[Any]:
    """Gives centroids as points whatever `as_indices` says."""
    place = place_of("points", points)
    view = CloudView(place, "points", points)
    if votes or normal:
        _set_merges(view, votes, normal)
    options = c.VoxelOptions(
        c.GridSpec(c.Vector(*leaf), anchor, c.Vector(*origin)), policy,
        within("min_points", min_points, 0),
    )
    if as_indices and policy != c.POLICY_CENTROID:
        results = {"indices": place.result("int32")}
    else:
        results = {"points": place.result(points.dtype, view.row)}
    if tables:
        results["points_per_voxel"] = place.result("int32")
        results["voxel_cells"] = place.result("int64", (3,))
        results["voxel_of_point"] = place.result("int32")
    outputs = c.Outputs(**{name: result.pointer for name, result in results.items()})
    with place.borrow() as context:
        context.call(library.voxel_grid, view.cloud, options, outputs)
        return [result.collect(context) for result in results.values()]
