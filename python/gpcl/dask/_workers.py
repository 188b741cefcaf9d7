"""What runs on a worker, and how the workers share their machines' memory and GPUs."""

from __future__ import annotations

import dataclasses
import itertools
import os
import socket
import uuid
from collections import Counter
from typing import Any, Collection, NamedTuple

import distributed

from gpcl._binding import c, library
from gpcl._settings import _BACKENDS
from gpcl.dask._steps import Observer, Options, Task, run_step

# With less memory for a task, `auto` leaves the GPU's driver unstarted, as the command does.
_ROOM_FOR_DRIVER = 1 << 30


class Worker(NamedTuple):
    name: str  # unlike its address, this outlasts a restart
    host: str
    visible_gpus: str | None
    threads: int
    limit: int  # bytes; 0 if it has none
    machine_limit: int
    resident: int


def describe_worker(dask_worker: Any) -> Worker:
    return Worker(
        str(dask_worker.name), socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES"),
        dask_worker.state.nthreads, dask_worker.memory_manager.memory_limit or 0,
        distributed.system.MEMORY_LIMIT, dask_worker.monitor.get_process_memory(),
    )


def memory_of_task(workers: Collection[Worker]) -> int:
    """Half of what the tightest worker has free for each of its threads."""
    on_host = Counter(each.host for each in workers)
    return min(
        ((each.limit or each.machine_limit // on_host[each.host]) - each.resident)
        // (2 * each.threads)
        for each in workers
    )


def rank_workers(workers: Collection[Worker]) -> dict[str, int]:
    """Numbers the workers that see the same GPUs. dask-cuda shows each worker its own GPU first, so
    those all get 0."""
    ranks = {}
    seen: Counter[tuple[str, str | None]] = Counter()
    for each in sorted(workers, key=lambda worker: worker.name):
        ranks[each.name] = seen[each.host, each.visible_gpus]
        seen[each.host, each.visible_gpus] += 1
    return ranks


def count_devices(backend: int) -> int:
    return next(
        number for number in itertools.count()
        if not library.describe_device(backend, number, c.DeviceInfo())
    )


def context_options(backend: str | None, rank: int, memory: int) -> c.ContextOptions:
    """Under `auto`, a worker takes the GPU of its rank, or the CPU if others have them all. A back
    end asked for by name shares its devices instead."""
    name = backend or os.environ.get("GPCL_BACKEND", "").lower() or "auto"
    # Dask runs a task on each core. A name that is unknown here is left for the library to refuse.
    options = c.ContextOptions(_BACKENDS.get(name, c.BACKEND_DEFAULT), threads=1)
    options.stay_cold = memory < _ROOM_FOR_DRIVER
    if name == "cpu" or (name == "auto" and options.stay_cold) or "GPCL_DEVICE" in os.environ:
        return options
    devices = count_devices(c.BACKEND_OPENCL if name == "opencl" else c.BACKEND_CUDA)
    if name == "auto" and rank >= max(devices, 1):
        options.backend = c.BACKEND_CPU
    elif devices:
        options.choose_device, options.device = True, rank % devices
    return options


@dataclasses.dataclass(frozen=True)
class Run:
    """What all tasks of one map share."""

    options: Options
    folder: str  # for the spills. The client removes it to stop the tasks
    backend: str | None
    ranks: dict[str, int]


def run_on_worker(run: Run, task: Task) -> tuple[str, list[str]]:
    """Returns the spill's path, and the warnings.

    Each attempt writes a new file. So what a killed worker left, or one that was only thought dead
    is still writing, cannot harm the next.
    """
    worker = distributed.get_worker()
    output = os.path.join(run.folder, f"{task.step}-{task.share}-{uuid.uuid4().hex}")
    # A worker that has joined since the start comes after all the others.
    rank = run.ranks.get(str(worker.name), len(run.ranks))
    backend = "cpu" if task.step == c.MAP_SPLIT else run.backend
    settings = context_options(backend, rank, run.options.plain["memory"])
    observer = Observer(should_stop=lambda: not os.path.isdir(run.folder))
    task = dataclasses.replace(task, output=output)
    run_step(run.options, task, worker.local_directory, settings, observer)
    return output, observer.warnings
