"""Times `gpcl map` on a long drive: against its own size, against PDAL, and on Dask's workers.

The drive is made of the KITTI scans given. Each table needs the program or package that it names.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from drive import Drive, make_drive, write_as_one_file

LEAF = 0.2


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float
    resident: float  # the peak, in MB

    def __str__(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.resident:.0f}"


def run_once(command: list[Any]) -> Cost:
    """GNU time starts it, since a child of this process would inherit this one's peak memory."""
    os.sync()  # or it would wait for the disk to take the run before it
    timed = ["time", "--format=%e %U %S %M", *map(str, command)]
    printed = subprocess.run(timed, stderr=subprocess.PIPE, text=True, check=False)
    if printed.returncode != 0:
        raise SystemExit(printed.stderr)
    wall, user, system, kilobytes = map(float, printed.stderr.splitlines()[-1].split())
    return Cost(wall, user + system, kilobytes * 1024 / 1e6)


def median_costs(commands: list[list[Any]], runs: int) -> list[Cost]:
    """The commands take turns, so that a machine whose speed drifts treats them alike."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [sorted(costs)[runs // 2] for costs in zip(*rounds)]


def digest(path: Path) -> str:
    found = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            found.update(block)
    return found.hexdigest()[:8]


def print_head(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|---{'|--:' * (len(names) - 1)}|")


class Benchmark:
    def __init__(self, settings: argparse.Namespace, folder: Path) -> None:
        self.settings, self.folder = settings, folder
        self.small = make_drive(folder / "small", settings.scans, settings.points / 10)
        self.out = folder / "map.pcd"

    def map_command(self, scans: Path, out: Path, *options: Any) -> list[Any]:
        return [self.settings.gpcl, "map", scans, out, "--leaf", LEAF, *options]

    def print_run(self, drive: Drive, options: str, runs: int) -> Cost:
        command = self.map_command(drive.scans, self.out, "--poses", drive.poses, *options.split())
        (cost,) = median_costs([command], runs)
        print(f"| {drive.points / 1e6:.0f} M, `{options}` | {cost} | {digest(self.out)} |")
        return cost

    def sizes(self) -> None:
        large = make_drive(self.folder / "large", self.settings.scans, self.settings.points)
        print_head("Points and options", "Wall", "CPU", "Resident", "SHA-256")
        options = f"--memory 1G {self.settings.options}".strip()
        small = self.print_run(self.small, options, self.settings.runs)
        cost = self.print_run(large, options, (self.settings.runs + 2) // 3)
        print(f"\nTen times the points: {cost.wall / small.wall:.1f} times the wall time, "
              f"{cost.cpu / small.cpu:.1f} times the CPU time.")

    def caps(self) -> None:
        print_head("Points and options", "Wall", "CPU", "Resident", "SHA-256")
        for memory in "16M", "64M", "4G":
            options = f"--memory {memory} {self.settings.options}".strip()
            self.print_run(self.small, options, self.settings.runs)

    def pdal(self) -> None:
        """PDAL streams only to LAS, and takes no poses. Keeping a cell's first point is its
        quickest mode."""
        pdal, runs = self.settings.pdal, self.settings.runs
        pcd, las, thin = (self.folder / name for name in ("all.pcd", "all.las", "thin.las"))
        write_as_one_file(self.small, pcd)
        scales = {f"scale_{axis}": 0.001 for axis in "xyz"}
        writer = {"type": "writers.las", "minor_version": 2, "dataformat_id": 0, **scales}
        voxels = {"type": "filters.voxeldownsize", "cell": LEAF, "mode": "first"}

        def pipeline(*stages: Any) -> list[Any]:
            (self.folder / "pipeline.json").write_text(json.dumps(stages))
            return [pdal, "pipeline", "--stream", self.folder / "pipeline.json"]

        run_once(pipeline(str(pcd), {**writer, "filename": str(las)}))
        print_head(f"{self.small.points / 1e6:.0f} M points, one thread", "Wall", "CPU", "Resident",
                   "Speed")
        one_thread = "--memory", "1G", "--threads", 1, "--backend", "cpu"
        for source in pcd, las:
            name = source.suffix[1:].upper()
            theirs = pipeline(str(source), voxels, {**writer, "filename": str(thin)})
            rival, ours = median_costs([theirs, self.map_command(source, thin, *one_thread)], runs)
            print(f"| PDAL, {name} to LAS | {rival} | 1 |")
            print(f"| gpcl, {name} to LAS | {ours} | {rival.wall / ours.wall:.1f} |")

    def dask(self) -> None:
        import distributed
        from gpcl.dask import build_map

        print_head("Workers", "Reading", "Thinning", "Writing", "All", "Back end", "SHA-256")
        for workers in self.settings.workers:
            with distributed.LocalCluster(
                n_workers=workers, threads_per_worker=1, memory_limit="4GiB", host="127.0.0.1",
                dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            ) as cluster, distributed.Client(cluster):
                runs = []
                for _ in range(self.settings.runs):
                    os.sync()
                    ends = {"start": time.perf_counter()}
                    summary = build_map(
                        self.small.scans, self.out, LEAF, poses=self.small.poses, memory="1G",
                        progress=lambda stage, _, ends=ends: ends.update({stage: time.perf_counter()}),
                    )
                    times = list(ends.values())
                    runs.append([*(b - a for a, b in zip(times, times[1:])), times[-1] - times[0]])
            median = sorted(runs, key=lambda run: run[-1])[len(runs) // 2]
            print(f"| {workers} | {' | '.join(f'{each:.2f}' for each in median)} | "
                  f"{' and '.join(summary.backends)} | {digest(self.out)} |")


def main() -> None:
    tables = ["sizes", "caps", "pdal", "dask"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="+", type=Path, help="KITTI .bin files")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--points", type=float, default=200e6,
                        help="in the large drive; all else takes a tenth of that")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--options", default="", help="more for gpcl map, such as '--backend cuda'")
    parser.add_argument("--workers", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--gpcl", default=shutil.which("gpcl") or "build/bin/gpcl")
    parser.add_argument("--pdal", default="pdal")
    parser.add_argument("--folder", default=".", help="on a disk with 25 bytes free for each point")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=settings.folder) as folder:
        benchmark = Benchmark(settings, Path(folder).resolve())
        for table in settings.tables:
            getattr(benchmark, table)()


if __name__ == "__main__":
    main()
