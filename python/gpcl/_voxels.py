"""The voxel grid."""

from __future__ import annotations

from typing import Any, Literal, Sequence

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import CloudView, check_points, table_of
from gpcl._arrays.identify import exchange, is_tensor, kind_of
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, choice, integer, is_sequence, real, reals
from gpcl._binding.table import FilterRow
from gpcl._dispatch import dispatch
from gpcl._merges import merged_fields, use_merged_fields
from gpcl._operators import UNKNOWN, Operator, Results

_ROW = FilterRow("voxel_grid", ["leaf", "anchor", "origin", "policy", "min_points"])

Policy = Literal["centroid", "first", "nearest", "uniform", "uniform-1.12"]
POLICIES = _ROW.parameters["policy"].choices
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
    structured array the integer fields in `vote` take their commonest value instead, as do the
    classes, flags and return numbers of LAS. `normalize_normals` scales normal_x, normal_y and
    normal_z to length 1.

    The other policies keep a real point, or with `as_indices` its int32 index: the cell's "first",
    the one "nearest" its centre, or for "uniform" that of pcl::UniformSampling. PCL 1.12
    and earlier keep another, which "uniform-1.12" gives.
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
    policy_number = choice("policy", policy, POLICIES)
    is_centroid = policy_number == c.POLICY_CENTROID
    if is_centroid and as_indices:
        raise ValueError("a centroid has no index; use the policy 'first', 'nearest' or 'uniform'")
    settings = (edges, anchor, corner, policy_number, integer("min_points", min_points))

    if not is_tensor("points", points):
        votes = [vote] if isinstance(vote, str) else list(vote)
        return exchange(  # type: ignore[no-any-return]
            _run, _VOXELIZE.arrays, points, *settings, tables, as_indices, votes, normalize_normals
        )
    if vote or normalize_normals:
        raise TypeError("vote and normalize_normals need a structured NumPy array")
    # The gradient of a centroid needs the counts and the inverse.
    tables = tables or (is_centroid and points.requires_grad)
    voxels, *rest = dispatch(_VOXELIZE, points, *settings, tables)
    return [voxels if is_centroid or as_indices else points.index_select(0, voxels), *rest]


def _set_merges(view: CloudView, votes: Sequence[str], normal: bool) -> None:
    """Gives the view a table of fields of its own, which says how a voxel merges each."""
    fields = merged_fields(view.point)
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


def _results(
    points: Any, leaf: Any, anchor: int, origin: Any, policy: int, min_points: int, tables: bool
) -> Results:
    check_points("points", points)
    indices = counts = ((UNKNOWN,), "int32")
    voxels = ((UNKNOWN, points.shape[1]), points.dtype) if policy == c.POLICY_CENTROID else indices
    if not tables:
        return [voxels]
    return [voxels, counts, ((UNKNOWN, 3), "int64"), ((points.shape[0],), "int32")]


def _run(
    points: Any, leaf: list[float], anchor: int, origin: list[float], policy: int, min_points: int,
    tables: bool, as_indices: bool = True, votes: Sequence[str] = (), normal: bool = False,
) -> list[Any]:
    """Centroids have no indices, so they come as points whatever `as_indices` says."""
    kind = kind_of("points", points)
    view = CloudView(kind, "points", points)
    if votes or normal:
        _set_merges(view, votes, normal)
    elif not view.row:
        use_merged_fields(view)
    task = _ROW.task((leaf, anchor, origin, policy, min_points))
    if as_indices and policy != c.POLICY_CENTROID:
        results = {"indices": kind.result("int32")}
    else:
        results = {"points": kind.result(view.dtype, view.row)}
    if tables:
        results["points_per_voxel"] = kind.result("int32")
        results["voxel_cells"] = kind.result("int64", (3,))
        results["voxel_of_point"] = kind.result("int32")
    outputs = c.Outputs(**{name: result.address for name, result in results.items()})
    with kind.borrow_context() as context:
        context.call(library.run_filters, view.cloud, task, 1, outputs)
        return [result.collect(context) for result in results.values()]


_VOXELIZE = Operator(
    "voxelize(Tensor points, float[] leaf, int anchor, float[] origin, int policy, "
    "SymInt min_points, bool tables) -> Tensor[]",
    _run, _results, unknown_length=True,
)
