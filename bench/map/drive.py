"""A long drive for the map's benchmark, made of a few real scans."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np
from numpy.typing import NDArray

STEP = 0.7  # metres between scans, as in KITTI's towns
POINT_BYTES = 16


class Drive(NamedTuple):
    scans: Path
    poses: Path
    points: int


def poses_along_road(count: int) -> NDArray[np.float64]:
    """3 x 4 poses on a road that winds, and rises and falls by a few metres."""
    poses = np.zeros((count, 3, 4))
    x = y = 0.0
    for number, pose in enumerate(poses):
        distance = number * STEP
        heading = 0.6 + 0.9 * math.sin(distance / 130)
        cos, sin = math.cos(heading), math.sin(heading)
        pose[:] = [[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, 3 * math.sin(distance / 200)]]
        x, y = x + STEP * cos, y + STEP * sin
    return poses


def make_drive(folder: Path, sources: Sequence[Path], least_points: float) -> Drive:
    """Links to the KITTI scans in turn, until there are enough points."""
    scans = folder / "scans"
    scans.mkdir(parents=True)
    count = points = 0
    while points < least_points:
        source = sources[count % len(sources)]
        (scans / f"{count:06}.bin").symlink_to(source.resolve())
        points += source.stat().st_size // POINT_BYTES
        count += 1
    np.savetxt(folder / "poses.txt", poses_along_road(count).reshape(count, 12))
    return Drive(scans, folder / "poses.txt", points)


def write_as_one_file(drive: Drive, path: Path) -> None:
    """Writes the posed points as a binary PCD file, for a program that takes no poses."""
    header = (
        "VERSION 0.7\nFIELDS x y z intensity\nSIZE 4 4 4 4\nTYPE F F F F\nCOUNT 1 1 1 1\n"
        f"WIDTH {drive.points}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {drive.points}\n"
        "DATA binary\n"
    )
    poses = np.loadtxt(drive.poses).reshape(-1, 3, 4)
    with path.open("wb") as file:
        file.write(header.encode())
        for scan, pose in zip(sorted(drive.scans.iterdir()), poses):
            points: NDArray[Any] = np.fromfile(scan, np.float32).reshape(-1, 4)
            points[:, :3] = points[:, :3] @ pose[:, :3].T + pose[:, 3]
            points.tofile(file)
