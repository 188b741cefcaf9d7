"""What only CuPy and JAX on a GPU can show: streams, lifetimes, and the absence of copies."""

import gpcl
import numpy as np
import pytest
import support
from support import Bare, Kind, cloud, every_operation

RUNS = {
    "queued": lambda xyz: gpcl.farthest_point_sample(xyz, 50),
    "filter": lambda xyz: gpcl.voxel_grid(xyz, 0.1),
    "tree": lambda xyz: gpcl.NeighbourIndex(xyz).knn(None, 4)[0],
    "normals": lambda xyz: gpcl.estimate_normals(xyz, 8)[0],
}
POINTS = cloud(1, 20_000, 3)


@pytest.fixture
def cupy():
    return Kind("cuda", "cupy").library


@pytest.fixture
def hold_up_stream(cupy):
    """Keeps the current stream busy for about 0.3 s."""
    source = """extern "C" __global__ void spin(long long cycles) {
      for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    spin = cupy.RawKernel(source, "spin")
    spin((1,), (1,), (np.int64(0),))
    return lambda: spin((1,), (1,), (np.int64(500_000_000),))


@pytest.mark.parametrize("wrap", [lambda array: array, Bare], ids=["cupy", "bare"])
@pytest.mark.parametrize("run", RUNS.values(), ids=list(RUNS))
def test_work_waits_for_a_busy_stream_to_write_the_input(cupy, hold_up_stream, run, wrap):
    expected, xyz = run(POINTS), cupy.asarray(POINTS)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        late = cupy.zeros_like(xyz)
        # Twice, since an allocation in the first calls could itself wait for the device.
        run(wrap(xyz)), run(wrap(xyz)), gpcl.crop_box(POINTS[:1])
        hold_up_stream()
        cupy.copyto(late, xyz)
        assert not stream.done
        found = run(wrap(late))
        assert gpcl.last_backend() == "cuda"
        np.testing.assert_array_equal(cupy.from_dlpack(found).get(), expected)


def test_cupy_layer_is_queued_on_the_current_stream_and_never_waits(cupy, hold_up_stream):
    def layer(xyz):
        centres = gpcl.gather_points(xyz, gpcl.farthest_point_sample(xyz, 64).astype("i8"))
        return gpcl.group_points(xyz[:, :2], gpcl.ball_query(0.2, 8, xyz, centres))

    expected, xyz = layer(POINTS), cupy.asarray(POINTS)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        late = cupy.zeros_like(xyz)
        layer(xyz)
        hold_up_stream()
        cupy.copyto(late, xyz)
        found = layer(late)
        assert not stream.done
        np.testing.assert_array_equal(found.get(), expected)


def test_cupy_result_returns_to_its_pool(cupy):
    xyz, pool = cupy.asarray(POINTS), cupy.get_default_memory_pool()
    before = pool.used_bytes()
    kept = gpcl.crop_box(xyz)[1:]
    assert POINTS.nbytes <= pool.used_bytes() - before < POINTS.nbytes + 4096
    del kept
    assert pool.used_bytes() == before


def test_managed_memory_is_read_in_place(cupy, monkeypatch):
    addresses = support.record_addresses(monkeypatch)
    xyz = cupy.ndarray(POINTS.shape, POINTS.dtype, cupy.cuda.malloc_managed(POINTS.nbytes))
    xyz.set(POINTS)
    np.testing.assert_array_equal(gpcl.crop_box(xyz).get(), POINTS)
    assert xyz.data.ptr in addresses


def test_array_of_no_library_gets_results_that_cupy_takes(cupy):
    expected = every_operation(lambda array: array)
    for name, found in every_operation(lambda array: Bare(cupy.asarray(array))).items():
        for one, other in zip(found, expected[name]):
            np.testing.assert_array_equal(cupy.from_dlpack(one).get(), other, name)


@pytest.fixture
def slowly():
    """A function of JAX's that gives its argument, long after it has returned."""
    Kind("cuda", "jax")
    import jax

    @jax.jit
    def identity(array, matrix):
        for _ in range(20):
            matrix = jax.numpy.tanh(matrix @ matrix)
        return jax.numpy.where(matrix[0, 0] < 2, array, 0)

    matrix = jax.numpy.ones((8192, 8192))
    return lambda array: identity(array, matrix)


def test_work_waits_for_jax_to_write_the_input(slowly):
    kind = Kind("cuda", "jax")
    for scale, run in enumerate(RUNS.values(), 2):
        points = POINTS[::-1] * scale  # new values, which no freed memory holds
        expected = run(points)
        run(slowly(kind.put(POINTS)))
        late = slowly(kind.put(points))
        assert not late.is_ready()
        kind.check(run(late), expected)
        assert gpcl.last_backend() == "cuda"


def test_result_outlasts_the_jax_work_that_reads_it(slowly):
    kind = Kind("cuda", "jax")
    xyz, zeros = kind.put(POINTS), kind.put(POINTS * 0)
    slowly(gpcl.crop_box(xyz)).block_until_ready()
    late = slowly(gpcl.crop_box(xyz))
    assert not late.is_ready()
    others = [gpcl.crop_box(zeros) for _ in range(4)]  # these would reuse its memory
    kind.check(late, POINTS)
    kind.check(others[-1], POINTS * 0)


def test_jax_results_are_freed(cupy):
    xyz = Kind("cuda", "jax").put(cloud(2, 4_000_000, 3))
    gpcl.crop_box(xyz), gpcl.trim()
    before = cupy.cuda.runtime.memGetInfo()[0]
    for _ in range(40):
        gpcl.crop_box(xyz)
    assert before - cupy.cuda.runtime.memGetInfo()[0] < 10 * xyz.nbytes


def test_decode_takes_a_device_of_either(cupy):
    frame = gpcl.encode(POINTS, 0.01)
    for kind in (Kind("cuda", "cupy"), Kind("cuda", "jax")):
        kind.check(gpcl.decode(frame, device=kind.put(POINTS).device), gpcl.decode(frame, "xyz"))
