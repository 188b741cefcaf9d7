"""Threads and forks."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import gpcl
import numpy as np
from gpcl._binding import contexts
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
    assert len(contexts.pool._contexts[None]) == 1


def test_other_threads_run_during_a_call():
    """With a huge switch interval, a second thread runs only while a call releases the GIL."""
    gpcl.configure(backend="cpu", threads=1)
    xyz, over, seen = cloud(2, 20_000, 3), threading.Event(), []
    gpcl.farthest_point_sample(xyz, 1)
    (context,) = contexts.pool._contexts[None]

    def watch():
        while not seen and not over.wait(0.0001):
            seen.extend([True] * context.lock.locked())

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


def test_index_is_destroyed_once_its_busy_context_is_unlocked():
    index = gpcl.NeighbourIndex(cloud(3, 9, 3))
    with contexts.pool.borrow(None) as context:
        del index
        assert len(context._discarded_trees) == 1
    assert not context._discarded_trees


FORK = """
import os, gpcl, numpy as np
points = gpcl.read_cloud("data/street.pcd", "xyz")
gpcl.warm_up()
voxels = gpcl.voxel_grid(points, 0.5)
busy = gpcl.NeighbourIndex(voxels[:100])
with busy._context.acquire():
    idle = gpcl.NeighbourIndex(voxels[:100])
    if os.fork() == 0:
        print(np.array_equal(gpcl.voxel_grid(points, 0.5), voxels), gpcl.last_backend())
        print(idle.knn(voxels[7:8], 1)[0].item())
        try:
            busy.knn(None, 1)
        except gpcl.BackendError as error:
            print("forked" in str(error), flush=True)
        del busy, idle
        gpcl.trim()
        os._exit(0)
    print(os.wait()[1])
"""


def test_child_of_a_fork_works_on_the_cpu_and_never_hangs():
    assert run_python(FORK, GPCL_BACKEND="auto") == "True cpu\n7\nTrue\n0\n"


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
