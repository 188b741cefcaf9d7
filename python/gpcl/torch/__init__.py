"""Registers gpcl's operations as torch.ops.gpcl.

The first call with a tensor imports this. Import it yourself only to load an exported program.
"""

from __future__ import annotations

import sys
from typing import Any, Callable

import torch

from gpcl import _filters, _grouping, _neighbours, _pointnet, _voxels
from gpcl.torch import _shapes
from gpcl.torch._autograd import autograd_kernel, below_autograd
from gpcl.torch._derivatives import DERIVATIVES

# Not torch.library.custom_op(): its checks cost more than a small ball query does.
_LIBRARY = torch.library.Library("gpcl", "DEF")
_CAN_TRACE = hasattr(torch.library, "register_fake")

# An operator that waits for the device cannot be part of a CUDA graph.
_WAITS = ("cudagraph_unsafe",)
_SIZE_UNKNOWN = (*_WAITS, "dynamic_output_shape")

OPERATORS: dict[str, Callable[..., Any]] = {}


def _untraced(run: Callable[..., Any]) -> Callable[..., Any]:
    """After a graph break, torch.compile would follow an operator into its Python code.

    Stopping that takes importing the compiler, which costs seconds: so only once it is there.
    """
    if not _CAN_TRACE:
        return run
    hidden: Callable[..., Any] | None = None

    def kernel(*arguments: Any) -> Any:
        nonlocal hidden
        if hidden is None:
            if "torch._dynamo" not in sys.modules:
                return run(*arguments)
            hidden = torch.compiler.disable(run)
        return hidden(*arguments)

    return kernel


def _register(
    schema: str, run: Callable[..., Any], shapes: Callable[..., Any], tags: tuple[str, ...] = ()
) -> None:
    name = schema[: schema.index("(")]
    if _CAN_TRACE:
        known = [tag for tag in (*tags, "pt2_compliant_tag") if hasattr(torch.Tag, tag)]
        _LIBRARY.define(schema, tags=[getattr(torch.Tag, tag) for tag in known])
        torch.library.register_fake(f"gpcl::{name}", shapes, lib=_LIBRARY)
    else:
        _LIBRARY.define(schema.replace("SymInt", "int"))
    OPERATORS[name] = getattr(torch.ops.gpcl, name).default
    _LIBRARY.impl(name, _untraced(run), "CompositeExplicitAutograd")
    if name in DERIVATIVES:
        rest = below_autograd(OPERATORS[name]) if _CAN_TRACE else run
        kernel = autograd_kernel(rest, DERIVATIVES[name], schema.endswith("[]"))
        _LIBRARY.impl(name, _untraced(kernel), "Autograd")


_register(
    "voxelize(Tensor points, float[] leaf, int anchor, float[] origin, int policy, "
    "SymInt min_points, bool tables) -> Tensor[]",
    _voxels.run_voxelize, _shapes.voxelize, _SIZE_UNKNOWN,
)
_register(
    "crop_box(Tensor points, float[] low, float[] high, float[] translation, float[] rotation, "
    "float[]? transform, bool negative) -> Tensor",
    _filters.run_crop_box, _shapes.selection, _SIZE_UNKNOWN,
)
_register(
    "pass_through(Tensor points, str field, float low, float high, bool negative) -> Tensor",
    _filters.run_pass_through, _shapes.selection, _SIZE_UNKNOWN,
)
_register(
    "remove_radius_outliers(Tensor points, float radius, SymInt min_neighbours, bool negative) "
    "-> Tensor",
    _filters.run_remove_radius_outliers, _shapes.selection, _SIZE_UNKNOWN,
)
_register(
    "remove_statistical_outliers(Tensor points, SymInt k, float multiplier, bool negative) "
    "-> Tensor",
    _filters.run_remove_statistical_outliers, _shapes.selection, _SIZE_UNKNOWN,
)
_register(
    "knn(Tensor points, Tensor? queries, SymInt k) -> (Tensor, Tensor)",
    _neighbours.run_knn, _shapes.knn, _WAITS,
)
_register(
    "radius_search(Tensor points, Tensor? queries, float radius, SymInt max_neighbours, "
    "bool strict) -> (Tensor, Tensor, Tensor)",
    _neighbours.run_radius_search, _shapes.radius_search, _SIZE_UNKNOWN,
)
_register(
    "farthest_point_sample(Tensor xyz, Tensor? sizes, Tensor? new_sizes, SymInt npoint, "
    "bool skip_near_origin) -> Tensor",
    _pointnet.run_farthest_point_sample, _shapes.farthest_point_sample,
)
_register(
    "ball_query(Tensor xyz, Tensor new_xyz, Tensor? sizes, Tensor? new_sizes, float radius, "
    "SymInt nsample, bool with_counts) -> Tensor[]",
    _pointnet.run_ball_query, _shapes.ball_query,
)
_register(
    "group_points(Tensor features, Tensor indices, Tensor? sizes, Tensor? new_sizes) -> Tensor",
    _grouping.run_group_points, _shapes.group_points,
)
_register(
    "group_gradient(Tensor groups, Tensor indices, Tensor? sizes, Tensor? new_sizes, "
    "SymInt points) -> Tensor",
    _grouping.run_group_gradient, _shapes.group_gradient,
)
