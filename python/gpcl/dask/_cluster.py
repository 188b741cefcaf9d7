"""The client's side: it submits the steps in turn, and writes the map."""

from __future__ import annotations

import concurrent.futures
import contextlib
import dataclasses
import os
import shutil
import threading
import time
import uuid
import warnings
from typing import Any, Callable, Iterator, Sequence

import distributed

from gpcl._binding import c
from gpcl.dask._steps import MapSummary, Observer, Options, Task, run_step, summary_of
from gpcl.dask._workers import Run, describe_worker, memory_of_task, rank_workers, run_on_worker

Progress = Callable[[str, float], object]

# A few tasks for each thread even out the load, and make a lost one cheap. But every task of a
# step reads from every task of the one before, so a large cluster gets only one for each thread.
_TASKS_PER_THREAD = 4
_MANY_TASKS = 256
_STAGES = {
    c.MAP_SPLIT: "reading", c.MAP_THIN: "thinning", c.MAP_REMOVE_OUTLIERS: "removing outliers",
}
_PACE = 0.1  # seconds between two looks at work that runs elsewhere
_REMOVAL_ATTEMPTS = 50


@contextlib.contextmanager
def client_or_local_cluster(client: Any) -> Iterator[Any]:
    with contextlib.suppress(ValueError):
        client = client or distributed.default_client()
    if client:
        yield client
        return
    # The scheduler serves HTTP even with no dashboard, on port 8787 unless it is told otherwise.
    with distributed.LocalCluster(
        host="127.0.0.1", threads_per_worker=1, dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster, distributed.Client(cluster, set_as_default=False) as local:
        yield local


@contextlib.contextmanager
def _spill_folder(parent: str) -> Iterator[str]:
    folder = os.path.join(parent, f".gpcl-{uuid.uuid4().hex}")
    os.mkdir(folder)
    try:
        yield folder
    finally:
        # After a failure, a task that was just starting may add a file meanwhile.
        for _ in range(_REMOVAL_ATTEMPTS):
            shutil.rmtree(folder, ignore_errors=True)
            if not os.path.exists(folder):
                break
            time.sleep(_PACE)


def _show_warnings(texts: Sequence[str]) -> None:
    for text in texts:
        warnings.warn(text, stacklevel=1)


def _run_here(options: Options, task: Task, folder: str, progress: Progress) -> c.MapTask:
    """In a thread of its own, since Python handles Ctrl-C only between calls."""
    stop = threading.Event()
    observer = Observer(should_stop=stop.is_set)
    settings = c.ContextOptions(c.BACKEND_CPU)
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        step = thread.submit(run_step, options, task, folder, settings, observer)
        try:
            while not concurrent.futures.wait([step], _PACE).done:
                if observer.progress:
                    progress(*observer.progress)
        finally:
            stop.set()
    _show_warnings(observer.warnings)
    return step.result()


def _run_shares(client: Any, run: Run, task: Task, progress: Progress) -> list[str]:
    """Runs every share of the step, and returns the spills."""
    stage, spills = _STAGES[task.step], []
    futures = [
        client.submit(run_on_worker, run, dataclasses.replace(task, share=share),
                      key=f"gpcl-{stage.replace(' ', '-')}-{uuid.uuid4().hex}")
        for share in range(task.shares)
    ]
    try:
        progress(stage, 0)
        for future in distributed.as_completed(futures, loop=client.loop):
            spill, texts = future.result()
            _show_warnings(texts)
            spills.append(spill)
            progress(stage, len(spills) / task.shares)
    finally:
        client.cancel(futures)
    # The spills of the step before, and those of failed attempts, are no longer needed.
    for path in {entry.path for entry in os.scandir(run.folder)} - set(spills):
        with contextlib.suppress(OSError):
            os.remove(path)
    return spills


def build_on_cluster(
    client: Any, options: Options, spill: str, backend: str | None, progress: Progress
) -> MapSummary:
    client.wait_for_workers(1)
    workers = list(client.run(describe_worker).values())
    threads = sum(each.threads for each in workers)
    shares = threads * max(min(_TASKS_PER_THREAD, _MANY_TASKS // threads), 1)
    memory = options.plain["memory"] or max(memory_of_task(workers), c.MAP_LEAST_MEMORY)
    options = dataclasses.replace(
        options, plain={**options.plain, "memory": memory, "least_bins": shares}
    )
    planned = _run_here(options, Task(c.MAP_PLAN), spill, progress).plan
    plan = planned.fingerprint, planned.bins
    steps = [c.MAP_SPLIT, c.MAP_THIN, *([c.MAP_REMOVE_OUTLIERS] if options.plain["radius"] else [])]
    with _spill_folder(spill) as folder:
        run = Run(options, folder, backend, rank_workers(workers))
        spills: list[str] = []
        for step in steps:
            spills = _run_shares(client, run, Task(step, plan, 0, shares, spills), progress)
        written = _run_here(options, Task(c.MAP_WRITE, plan, inputs=spills), folder, progress)
    progress("writing", 1)
    return summary_of(written)
