"""gpcl.dask.build_map, on worker processes that talk over loopback."""

from __future__ import annotations

import inspect
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

import gpcl
import numpy as np
import pytest
from support import DATA, ROOT, need_cuda

distributed = pytest.importorskip("distributed")

from gpcl._binding import c
from gpcl.dask import _workers, build_map

SCANS = 12
COMMAND = os.environ.get("GPCL_COMMAND", "")
WORKER_LIMIT = 400 << 20


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit=WORKER_LIMIT, host="127.0.0.1",
        dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster, distributed.Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture(autouse=True)
def drive(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Makes scans/, poses.txt and an empty out/ in the current folder, which the workers lack."""
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    Path("out").mkdir()
    street = gpcl.read_cloud(DATA / "street.pcd", ["x", "y", "z", "intensity"])
    for number in range(SCANS):
        street[number::SCANS].tofile(f"scans/{number:02}.bin")
    np.savetxt("poses.txt", [[0, 4e5 + 0.7 * n, 0.1 * n, 0, 0, 0, 0, 1] for n in range(SCANS)])


def bytes_in_memory(leaf: float) -> bytes:
    poses = np.loadtxt("poses.txt")
    points = np.concatenate([gpcl.read_cloud(path) for path in sorted(Path("scans").iterdir())])
    posed = points.astype([("x", "f8"), ("y", "f8"), ("z", "f8"), ("intensity", "f4")])
    counts = [path.stat().st_size // 16 for path in sorted(Path("scans").iterdir())]
    for axis, moves in zip("xyz", poses[:, 1:4].T):
        posed[axis] += np.repeat(moves, counts)
    gpcl.write_cloud("whole.pcd", gpcl.voxel_grid(posed, leaf))
    return Path("whole.pcd").read_bytes()


def files_in(folder: str) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.*")}


@pytest.mark.parametrize(
    ("out", "options", "words"),
    [
        ("map.pcd", {}, ""),
        ("map.ply",
         {"memory": "1M", "radius": 0.5, "min_neighbours": 3, "min_points": 2, "range": (2, 40),
          "exclude_box": (0, 0, -5, 9, 9, 5), "fields": ["x", "y", "z"], "format": "ascii"},
         ("--radius 0.5 --min-neighbours 3 --min-points 2 --range 2,40 --box 0,0,-5,9,9,5 "
          "--negative --fields x,y,z --format ascii")),
        ("tiles", {"tile": 50, "tile_origin": (4e5, 0, 1)}, "--tile 50 --tile-origin 4e5,0,1"),
    ],
)
def test_bytes_are_the_commands(client: Any, out: str, options: dict[str, Any], words: str) -> None:
    if not COMMAND:
        pytest.skip("GPCL_COMMAND is not set, as test/python/run sets it")
    Path("command").mkdir()
    line = f"map scans command/{out} --leaf 0.2 --poses poses.txt {words}"
    subprocess.run([COMMAND, *line.split()], check=True)
    build_map("scans", f"out/{out}", 0.2, poses="poses.txt", client=client, **options)
    assert os.listdir("out") == [out]
    assert files_in("out") == files_in("command")


@pytest.mark.parametrize("backend", ["cpu", "cuda"])
def test_bytes_are_those_of_one_run_in_memory(
    client: Any, backend: Any
) -> None:
    if backend == "cuda":
        need_cuda()
        client = None  # the driver needs more than the workers' limit
    shown: list[tuple[str, float]] = []
    summary = build_map("scans", "out/map.pcd", 0.2, poses="poses.txt", backend=backend,
                        client=client, progress=lambda *step: shown.append(step))
    assert Path("out/map.pcd").read_bytes() == bytes_in_memory(0.2)
    assert (summary.scans, summary.is_double, summary.backends) == (SCANS, True, (backend,))
    assert summary.points_in == gpcl.read_cloud(DATA / "street.pcd").size
    assert summary.points_out == len(gpcl.read_cloud("out/map.pcd"))
    assert [stage for stage, done in shown if done == 1][:3] == ["reading", "thinning", "writing"]


def die_once_in(step: int, marker: str) -> None:
    """Makes the first task of that step kill its worker, with its spill written in part."""
    usual = _workers.run_step

    def run_step(options: Any, task: Any, *rest: Any) -> Any:
        result = usual(options, task, *rest)
        if task.step == step:
            try:
                os.mkdir(marker)
            except FileExistsError:
                return result
            os.truncate(task.output, os.path.getsize(task.output) // 2)
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    _workers.run_step = run_step


@pytest.mark.parametrize("step", [c.MAP_SPLIT, c.MAP_THIN])
def test_a_killed_worker_changes_nothing(client: Any, step: int) -> None:
    client.wait_for_workers(2)
    # As source, since the workers cannot import this module.
    source = "import os, signal\nfrom typing import Any\nfrom gpcl.dask import _workers\n"
    source += f"{inspect.getsource(die_once_in)}\ndie_once_in({step}, {os.path.abspath('killed')!r})"
    client.run(exec, source, {})
    build_map("scans", "out/map.pcd", 0.2, poses="poses.txt", client=client)
    assert os.path.exists("killed")
    assert files_in("out") == {"map.pcd": bytes_in_memory(0.2)}
    client.run(exec, "from gpcl.dask import _steps, _workers\n_workers.run_step = _steps.run_step")


def test_a_failure_or_ctrl_c_leaves_the_earlier_map_and_no_litter(client: Any) -> None:
    def interrupt(stage: str, done: float) -> None:
        if stage == "thinning" and done > 0:
            raise KeyboardInterrupt

    Path("out/map.pcd").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        build_map("scans", "out/map.pcd", 0.2, client=client, progress=interrupt)
    with pytest.raises(FileNotFoundError, match="absent"):
        build_map("scans", "out/map.pcd", 0.2, client=client, spill="absent")
    Path("scans/zz.pcd").write_bytes((DATA / "street.pcd").read_bytes()[:999])
    with pytest.raises(ValueError, match="has 12 poses, but .* has 13 scans"):
        build_map("scans", "out/map.pcd", 0.2, poses="poses.txt", client=client)
    with pytest.raises(gpcl.FormatError, match="zz.pcd: "):
        build_map("scans", "out/map.pcd", 0.2, client=client)
    assert os.listdir("out") == ["map.pcd"] and Path("out/map.pcd").read_text() == "earlier"


def test_a_workers_warning_reaches_the_caller(client: Any) -> None:
    gpcl.write_cloud("long.pcd", np.ones((1, 3), np.float32))
    Path("long.pcd").write_bytes(Path("long.pcd").read_bytes() + b"surplus")
    with pytest.warns(UserWarning, match="long.pcd: .*left out 7 bytes"):
        assert build_map("long.pcd", "out/map.pcd", 1, client=client).points_out == 1


@pytest.mark.parametrize(
    "options",
    [{"radius": 1}, {"radius": 0, "min_neighbours": 1}, {"tile": 2.5}, {"memory": "64"},
     {"backend": "tpu"}, {"box": (0, 1)}, {"leaf": 0}, {"tile_origin": (0, 0, 0)}],
)
def test_bad_option_is_named(client: Any, options: dict[str, Any]) -> None:
    with pytest.raises(ValueError, match=next(iter(options)).replace("_", ".")):
        build_map("scans", "out/map.pcd", **{"leaf": 1, **options}, client=client)


def test_each_worker_takes_a_gpu_of_its_own(monkeypatch: pytest.MonkeyPatch) -> None:
    places = [("a", None), ("a", None), ("a", None), ("b", "0,1"), ("b", "1,0")]
    workers = [_workers.Worker(str(n), *each, 1, 0, 9 << 30, 1 << 30) for n, each in enumerate(places)]
    ranks = list(_workers.rank_workers(workers).values())
    assert ranks == [0, 1, 2, 0, 0]
    assert _workers.memory_of_task(workers) == 1 << 30

    monkeypatch.setattr(_workers, "count_devices", lambda _: 2)
    monkeypatch.delenv("GPCL_DEVICE", raising=False)
    chosen = [_workers.context_options("auto", rank, 1 << 30) for rank in range(3)]
    assert [(each.backend, each.device) for each in chosen] == [
        (c.BACKEND_AUTO, 0), (c.BACKEND_AUTO, 1), (c.BACKEND_CPU, 0)
    ]
    assert _workers.context_options("cuda", 3, 1 << 20).device == 1


def test_manuals_script_starts_a_local_cluster() -> None:
    (script,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/map.md").read_text(), re.DOTALL)
    Path("script.py").write_text(script)
    # One worker is quicker to start, and the cluster starts one for each core that it may use.
    core = str(min(os.sched_getaffinity(0)))
    subprocess.run(["taskset", "-c", core, sys.executable, "script.py"], check=True)
    assert Path("map.pcd").read_bytes() == bytes_in_memory(0.2)
