"""Filters one PointCloud2 topic of a ROS 1 bag or an MCAP file, and copies everything else.

    pip install rosbags mcap
    python examples/filter_recording.py drive.mcap /points thin.mcap --leaf 0.2

With --export, OUTPUT is instead a new folder that gets a PCD file for each cloud:

    python examples/filter_recording.py drive.bag /points scans --export
    gpcl compare voxel scans --leaf 0.2

It needs no ROS. OUTPUT appears only when it is complete.
"""

from __future__ import annotations

import argparse
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

import gpcl
from recordings import open_recording


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recording", type=Path, metavar="RECORDING")
    parser.add_argument("topic", metavar="TOPIC")
    parser.add_argument("output", type=Path, metavar="OUTPUT")
    parser.add_argument("--export", action="store_true", help="write PCD files")
    parser.add_argument("--crop", type=float, nargs=6, metavar=("X0", "Y0", "Z0", "X1", "Y1", "Z1"),
                        help="keep the points in this box")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--leaf", type=float, help="then thin them with a voxel grid")
    parser.add_argument("--outliers", type=float, nargs=2, metavar=("K", "MULTIPLIER"),
                        help="then remove statistical outliers")
    shape.add_argument("--keep-organized", action="store_true",
                       help="keep the rows and columns, with NaN for each dropped point")
    arguments = parser.parse_args()
    if arguments.outliers and not arguments.outliers[0].is_integer():
        parser.error(f"K must be a whole number, not {arguments.outliers[0]}")
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists already")
    if not arguments.output.parent.is_dir():
        parser.error(f"there is no folder {arguments.output.parent}")
    endings = {path.suffix.lower() for path in (arguments.recording, arguments.output)}
    if len(endings) > 1 and not arguments.export:
        parser.error("OUTPUT must have the ending of RECORDING, unless --export is given")
    return arguments


class Filters:
    """Takes a message to its filtered points, and counts them."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self.clouds = self.points_in = self.points_out = 0

    def __call__(self, message: Any) -> Any:
        crop, leaf, outliers = self._arguments.crop, self._arguments.leaf, self._arguments.outliers
        organised = self._arguments.keep_organized
        points = gpcl.from_pointcloud2(message)
        self.clouds += 1
        self.points_in += points.size
        if crop:
            points = gpcl.crop_box(points, crop[:3], crop[3:], keep_organized=organised)
        if leaf is not None:
            points = gpcl.voxel_grid(points, leaf)
        if outliers:
            points = gpcl.remove_statistical_outliers(
                points, int(outliers[0]), outliers[1], keep_organized=organised
            )
        self.points_out += points.size
        return points


def convert(arguments: argparse.Namespace) -> None:
    recording, topic = open_recording(arguments.recording), arguments.topic
    topics, filters = recording.cloud_topics(), Filters(arguments)
    if topic not in topics:
        others = ", ".join(sorted(topics)) or "none"
        raise ValueError(f"{topic} is no topic of PointCloud2s; the recording has {others}")
    # Beside the output, so that one rename puts it in place.
    with tempfile.TemporaryDirectory(prefix=".", dir=arguments.output.parent) as folder:
        draft = Path(folder, arguments.output.name)
        if arguments.export:
            draft.mkdir()
            for number, cloud in enumerate(recording.clouds(topic)):
                gpcl.write_cloud(draft / f"{number:06}.pcd", filters(cloud))
        else:
            recording.copy(draft, topic, lambda cloud: gpcl.to_pointcloud2(filters(cloud), cloud))
        draft.rename(arguments.output)
    print(f"{filters.clouds} clouds, {filters.points_in} points in, {filters.points_out} out")


def main() -> None:
    arguments = read_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
    try:
        convert(arguments)
    except KeyboardInterrupt:
        sys.exit("interrupted; nothing was written")
    except (gpcl.BackendError, MemoryError) as error:  # no fault of the recording's
        sys.exit(f"{str(error) or 'out of memory'}; nothing was written")
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"{arguments.recording}: {error}; nothing was written")
    except Exception as error:  # noqa: BLE001 - the readers raise many types
        sys.exit(f"{arguments.recording} is damaged or cut short: {error!r}; nothing was written")


if __name__ == "__main__":
    main()
