"""What each operator gives, without running it: for torch.compile and torch.export."""

from __future__ import annotations

from typing import Any

import torch

from gpcl import _c as c
from gpcl._cloud import check_points
from gpcl._grouping import features_shape, groups_shape
from gpcl._neighbours import batched_knn_shape
from gpcl._pointnet import centres_shape, samples_shape


def _unknown_count() -> Any:
    return torch.library.get_ctx().new_dynamic_size()


def _integers(like: Any, *shape: Any) -> Any:
    return like.new_empty(shape, dtype=torch.int32)


def _count_queries(points: Any, queries: Any) -> Any:
    check_points("points", points)
    if queries is None:
        return points.shape[0]
    check_points("queries", queries)
    return queries.shape[0]


def selection(points: Any, *_: Any) -> Any:
    check_points("points", points)
    return _integers(points, _unknown_count())


def voxelize(
    points: Any, leaf: Any, anchor: int, origin: Any, policy: int, min_points: int, tables: bool
) -> list[Any]:
    check_points("points", points)
    count = _unknown_count()
    merges = policy == c.POLICY_CENTROID
    voxels = points.new_empty((count, points.shape[1])) if merges else _integers(points, count)
    if not tables:
        return [voxels]
    cells = points.new_empty((count, 3), dtype=torch.int64)
    return [voxels, _integers(points, count), cells, _integers(points, points.shape[0])]


def knn(points: Any, queries: Any, k: int) -> tuple[Any, Any]:
    if points.ndim == 3:
        shape = batched_knn_shape(points, queries, k)
    else:
        shape = (_count_queries(points, queries), k)
    return points.new_empty(shape), _integers(points, *shape)


def radius_search(points: Any, queries: Any, *_: Any) -> tuple[Any, Any, Any]:
    rows, total = _count_queries(points, queries), _unknown_count()
    return points.new_empty((total,)), _integers(points, total), _integers(points, rows)


def farthest_point_sample(xyz: Any, sizes: Any, new_sizes: Any, npoint: int, _: bool) -> Any:
    return _integers(xyz, *samples_shape(xyz, sizes, new_sizes, npoint))


def ball_query(
    xyz: Any, new_xyz: Any, sizes: Any, new_sizes: Any, _: float, nsample: int, with_counts: bool
) -> list[Any]:
    shape = centres_shape(xyz, new_xyz, sizes, new_sizes)
    indices = _integers(xyz, *shape, nsample)
    return [indices, _integers(xyz, *shape)] if with_counts else [indices]


def group_points(features: Any, *rest: Any) -> Any:
    return features.new_empty(groups_shape(features, *rest))


def group_gradient(groups: Any, *rest: Any) -> Any:
    return groups.new_empty(features_shape(groups, *rest))
