"""Ctrl-C at any moment reaches the caller, and spoils nothing."""

import pytest
from support import need_torch, run_python

# A timer stands in for the keyboard, with the handler that Python gives SIGINT.
LOOP = """
import faulthandler, random, signal, sys, threading
import gpcl, numpy as np
sys.path.insert(0, "test/python")
import toy_arrays

points = np.random.default_rng(1).random((30, 3), np.float32)
index, target = gpcl.NeighbourIndex(points), gpcl.AlignmentTarget(points)
frame = gpcl.encode(points, 0.01)

def use_everything():
    found = [index.knn(points, 2)[0], gpcl.knn(points, None, 2)[0], gpcl.voxel_grid(points, 0.5),
             gpcl.align(points, target, "icp").pose, gpcl.Octree(points).keys(2)]
    return [each.tobytes() for each in found]

expected, swallowed = use_everything(), []
sys.unraisablehook = swallowed.append
signal.signal(signal.SIGALRM, signal.default_int_handler)
faulthandler.dump_traceback_later(60, exit=True)
random.seed(1)
for _ in range(300):
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 4e-4))
        while not swallowed:
            {call}
    except KeyboardInterrupt:
        pass
# On another thread, for which a re-entrant lock that this one had left held would be closed.
other = threading.Thread(target=lambda: print(use_everything() == expected, swallowed))
other.start(), other.join()
"""
CALLS = [
    "gpcl.crop_box(points), gpcl.decode(frame), gpcl.voxel_grid(toy_arrays.Array(points), 1)",
    "index.radius_search(points, 0.1), gpcl.align(points, target, 'none')",
    "gpcl.NeighbourIndex(points), gpcl.Octree(points, 1), gpcl.AlignmentTarget(points)",
    "gpcl.knn(points, None, 1), gpcl.trim()",
]


@pytest.mark.parametrize("call", CALLS, ids=["functions", "searches", "builds", "trim"])
def test_loop_of_small_calls_can_be_interrupted(call):
    assert run_python(LOOP.format(call=call), GPCL_BACKEND="cpu") == "True []\n"


FIRST_TENSOR = """
import gpcl, torch
define, calls = torch.library.Library.define, []

def interrupted_once(*arguments, **options):
    calls.append(1)
    if len(calls) == 3:
        raise KeyboardInterrupt
    return define(*arguments, **options)

torch.library.Library.define = interrupted_once
try:
    gpcl.crop_box(torch.ones(2, 3))
except KeyboardInterrupt as error:
    kept = error  # as an interactive session keeps it
print(len(gpcl.crop_box(torch.ones(2, 3))))
"""


def test_registering_the_operators_can_be_interrupted():
    need_torch()
    assert run_python(FIRST_TENSOR) == "2\n"
