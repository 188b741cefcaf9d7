"""Runs one step of tools/map/map.h in this process. It knows nothing of Dask."""

from __future__ import annotations

import ctypes
import errno
import os
from dataclasses import dataclass, field
from typing import Any, Callable, NamedTuple, Sequence

from gpcl._binding import c, library
from gpcl._binding.contexts import Context
from gpcl._binding.errors import FormatError
from gpcl._binding.table import FilterRow
from gpcl._files import _c_text

_GoesOn = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_double)
_Warn = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)


class MapSummary(NamedTuple):
    """What build_map() wrote. `origin` was subtracted from the positions in tiles."""

    scans: int
    skipped_files: int
    points_in: int
    points_out: int
    spilled_bytes: int
    tiles: int
    origin: tuple[float, ...]
    is_double: bool
    backends: tuple[str, ...]


class Crop(NamedTuple):
    """A filter of the library's table, with values for its min, max and negative."""

    name: str
    values: tuple[Any, Any, bool]


@dataclass(frozen=True)
class Options:
    """A gpcl_map_options that can be pickled. `plain` has those members that point to no array."""

    plain: dict[str, Any]
    leaf: Sequence[float]
    votes: Sequence[str]
    crops: Sequence[Crop]
    tile_origin: Sequence[float] | None


@dataclass(frozen=True)
class Task:
    """A gpcl_map_task that can be pickled."""

    step: int
    plan: tuple[int, int] = (0, 0)
    share: int = 0
    shares: int = 1
    inputs: Sequence[str] = ()
    output: str | None = None


@dataclass
class Observer:
    """Gets a step's progress and warnings. The step fails once `should_stop` says so."""

    should_stop: Callable[[], bool] = lambda: False
    progress: tuple[str, float] | None = None
    warnings: list[str] = field(default_factory=list)

    def goes_on(self, _: object, stage: bytes, done: float) -> bool:
        self.progress = stage.decode(), min(done, 1)
        return not self.should_stop()

    def warn(self, _: object, text: bytes) -> None:
        self.warnings.append(os.fsdecode(text))


def _c_strings(texts: Sequence[str]) -> Any:
    return (ctypes.c_char_p * len(texts))(*(_c_text("the name", each) for each in texts))


def _c_options(options: Options, spill_folder: str) -> c.MapOptions:
    """ctypes keeps each array alive with the struct that points to it."""
    crops = [FilterRow(name, ["min", "max", "negative"]).task(each) for name, each in options.crops]
    plain = {**options.plain, "spill_folder": spill_folder}
    return c.MapOptions(
        **{name: _c_text(name, each) if type(each) is str else each for name, each in plain.items()},
        leaf=c.Vector(*options.leaf),
        votes=_c_strings(options.votes), vote_count=len(options.votes),
        crops=(c.Task * len(crops))(*crops), crop_count=len(crops),
        tile_origin=c.Vector(*options.tile_origin) if options.tile_origin else None,
    )


def _error_of(report: c.IoReport) -> Exception:
    """The report has no errno, but a failed system call ends it with that number's text."""
    message = os.fsdecode(report.error)
    for number in errno.errorcode:
        if message.endswith(": " + os.strerror(number)):
            return OSError(number, message)
    return MemoryError(message) if "out of memory" in message else FormatError(message)


def run_step(
    options: Options, task: Task, spill_folder: str, settings: c.ContextOptions, observer: Observer
) -> c.MapTask:
    """Gives the task as the step has filled it in. It releases the GIL meanwhile."""
    c_task = c.MapTask(
        task.step, task.share, task.shares, _c_strings(task.inputs), len(task.inputs),
        _c_text("spill", task.output) if task.output else None, c.MapPlan(*task.plan),
    )
    callbacks = _GoesOn(observer.goes_on), _Warn(observer.warn)
    c_observer = c.MapObserver(*(ctypes.cast(each, ctypes.c_void_p) for each in callbacks))
    report = c.IoReport()
    with Context(settings, None) as context:
        if settings.backend > c.BACKEND_AUTO:
            context.call(library.warm_up)
        c_options = _c_options(options, spill_folder)
        if not library.python_run_map_task(context.handle, c_options, c_observer, c_task, report):
            raise _error_of(report)
    return c_task


def summary_of(written: c.MapTask) -> MapSummary:
    found = written.summary
    numbers = range(c.BACKEND_CPU, c.BACKEND_OPENCL + 1)
    return MapSummary(
        found.scans, found.skipped_files, found.points_in, found.points_out, found.spilled_bytes,
        found.tiles, tuple(found.origin), found.is_double,
        tuple(library.backend_name(each).decode() for each in numbers if found.backends >> each & 1),
    )
