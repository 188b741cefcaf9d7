"""For mypy alone. In strict mode, an ignore that is not needed is an error."""

from __future__ import annotations

from typing import Any

import gpcl
from numpy.typing import NDArray


def good(points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    centres = gpcl.voxel_grid(points, (1, 1, 2), policy="first", origin="min")
    indices, _ = gpcl.NeighbourIndex(points).knn(centres, 3)
    return gpcl.ball_query(0.5, 8, gpcl.gather_points(points, indices), centres, return_counts=True)


def bad(points: NDArray[Any]) -> None:
    gpcl.voxel_grid(points, 1, policy="mean")  # type: ignore[arg-type]
    gpcl.knn(points, None, 0.5)  # type: ignore[arg-type]
    gpcl.ball_query(0.5, 8, points, points).no_such_method()  # type: ignore[attr-defined]
    gpcl.read_cloud("scan.pcd", return_viewpoint=True).copy()  # type: ignore[attr-defined]
