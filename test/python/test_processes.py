"""Threads and forks."""

import contextlib
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gpcl
import numpy as np
import pytest
from gpcl._binding import contexts, finalizer, seats
from support import cloud, need_cuda, run_python


def test_threads_get_their_own_results(kind):
    clouds = [kind.put(cloud(seed, 5000, 3)) for seed in range(12)]
    shared = gpcl.NeighbourIndex(clouds[0])

    def work(points):
        voxels = gpcl.voxel_grid(points, 0.3)
        found = (
            voxels,
            gpcl.ball_query(0.2, 4, points, voxels),
            shared.knn(voxels, 2)[0],
            gpcl.NeighbourIndex(voxels).radius_search(None, 0.3)[0],
        )
        return [kind.get(each).tobytes() for each in found]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, clouds)) == [work(points) for points in clouds]


def test_short_lived_threads_share_one_context():
    for _ in range(5):
        thread = threading.Thread(target=gpcl.crop_box, args=(cloud(1, 9, 3),))
        thread.start(), thread.join()
    assert len(contexts.pool._idle[None]) == 1


def test_other_threads_run_during_a_call():
    """With a huge switch interval, a second thread runs only while a call releases the GIL."""
    gpcl.configure(backend="cpu", threads=1)
    xyz, over, seen = cloud(2, 20_000, 3), threading.Event(), []
    gpcl.farthest_point_sample(xyz, 1)
    idle = contexts.pool._idle[None]

    def watch():
        while not seen and not over.wait(0.0001):
            seen.extend([True] * (not idle))

    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(1000)
    try:
        watcher.start()
        for _ in range(1000):
            if not seen:
                gpcl.farthest_point_sample(xyz, 500)
    finally:
        sys.setswitchinterval(interval)
        over.set(), watcher.join()
    assert seen


@contextlib.contextmanager
def in_the_middle_of(call, monkeypatch):
    """Holds another thread at the call's first use of a context, until the block ends."""
    arrived, over, plain = threading.Event(), threading.Event(), contexts.Context.call

    def pausing(*arguments):
        if threading.current_thread() is thread:
            arrived.set()
            assert over.wait(60), "the main thread waited for this call"
        plain(*arguments)

    monkeypatch.setattr(contexts.Context, "call", pausing)
    thread = threading.Thread(target=call)
    thread.start(), arrived.wait()
    try:
        yield
        assert thread.is_alive()
    finally:
        over.set(), thread.join()


@pytest.mark.parametrize("other", ["function", "index"])
def test_tree_does_not_wait_for_an_unrelated_call(monkeypatch, other):
    points = cloud(3, 50, 3)
    busy, index = gpcl.NeighbourIndex(points), gpcl.NeighbourIndex(points)
    octree, target = gpcl.Octree(points), gpcl.AlignmentTarget(points)
    calls = {"function": lambda: gpcl.crop_box(points), "index": lambda: busy.knn(None, 1)}
    with in_the_middle_of(calls[other], monkeypatch):
        assert index.knn(points[7:8], 1)[0].item() == octree.find_point(points[7:8]).item() == 7
        assert gpcl.align(points, target, "icp").inliers == 50
        gpcl.trim()


def count_trees():
    return sum(len(seat.trees) for seat in seats._SEATS)


def test_many_trees_share_few_contexts_and_are_destroyed_when_those_are_idle(monkeypatch):
    gc.collect(), gpcl.trim()
    before = count_trees()
    indexes = [gpcl.NeighbourIndex(cloud(seed, 9, 3)) for seed in range(4 * seats.SEAT_COUNT)]
    assert len(contexts.pool.seated) == seats.SEAT_COUNT
    busy = indexes[0]
    with in_the_middle_of(lambda: busy.knn(None, 1), monkeypatch):
        indexes.clear(), gpcl.trim()
        assert count_trees() == before + 1 + len(finalizer.due) > before + 1
    gpcl.crop_box(cloud(1, 9, 3))
    assert (count_trees(), len(finalizer.due)) == (before + 1, 0)


FORK = """
import os, threading, time, gpcl, numpy as np
points = gpcl.read_cloud("data/street.pcd", "xyz")
gpcl.warm_up()
voxels = gpcl.voxel_grid(points, 0.5)
gpcl.configure(backend="cpu")
index, over = gpcl.NeighbourIndex(voxels), threading.Event()
gpcl.configure()

def repeat(call):
    while not over.is_set():
        call()

for call in (lambda: index.knn(None, 20), lambda: gpcl.knn(voxels, None, 20)):
    threading.Thread(target=repeat, args=(call,)).start()
for _ in range(3):
    time.sleep(0.02)
    if os.fork() == 0:
        print(np.array_equal(gpcl.voxel_grid(points, 0.5), voxels), gpcl.last_backend(), end=" ")
        print(index.knn(voxels[7:8], 1)[0].item(), end=" ", flush=True)
        del index
        gpcl.trim()
        os._exit(0)
    print(os.wait()[1], flush=True)
over.set()
"""


def test_child_of_a_fork_works_on_the_cpu_even_with_an_index_that_was_in_use():
    assert run_python(FORK, GPCL_BACKEND="auto") == "True cpu 7 0\n" * 3


INTERRUPTED_FORK = """
import os, signal, sys, threading, gpcl, numpy as np
points = np.zeros((9, 3))
index, arrived, over = gpcl.NeighbourIndex(points), threading.Event(), threading.Event()
threading.Thread(target=index._tree.in_turn, args=(lambda _: (arrived.set(), over.wait()),)).start()
arrived.wait()
sys.unraisablehook = lambda _: None
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
if os.fork() == 0:
    try:
        index.knn(None, 1)
    except gpcl.BackendError as error:
        print("forked" in str(error), len(gpcl.NeighbourIndex(points).knn(None, 1)[0]), flush=True)
    os._exit(0)
os.wait(), over.set()
print(len(index.knn(None, 1)[0]))
"""


def test_fork_whose_wait_is_interrupted_gives_the_child_an_error_and_no_hang():
    assert run_python(INTERRUPTED_FORK, GPCL_BACKEND="cpu") == "True 9\n9\n"


def test_child_of_a_fork_leaves_the_gpu_asleep():
    need_cuda()
    code = """
import os, gpcl
if os.fork() == 0:
    gpcl.configure(threads=1)
    gpcl.voxel_grid(gpcl.read_cloud("data/street.pcd"), 0.5)
    print(gpcl.last_fallback(), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(code, GPCL_BACKEND="auto") == "the GPU has not been woken\n"


def test_last_backend_is_the_threads_own():
    gpcl.crop_box(np.zeros((1, 3)))
    with ThreadPoolExecutor(1) as thread:
        assert (gpcl.last_backend(), thread.submit(gpcl.last_backend).result()) == ("cpu", None)
