"""Arrays that come and go through DLPack. The fixture `kind` runs every operation on them too."""

import gc
import tracemalloc
import warnings
import weakref

import gpcl
import numpy as np
import pytest
import support
import toy_arrays
from gpcl._arrays import foreign, identify
from gpcl._arrays.kind import warn_of_detour
from gpcl._binding import c, library
from gpcl._binding.contexts import Context
from support import Bare, cloud, every_operation, need_torch
from toy_arrays import CUDA, ROCM


@pytest.fixture
def addresses(monkeypatch):
    return support.record_addresses(monkeypatch)


@pytest.fixture
def forget_kinds(monkeypatch):
    monkeypatch.setattr(identify, "_foreign_kinds", {})
    warn_of_detour.cache_clear()


@pytest.fixture
def pretended_gpu(monkeypatch, forget_kinds):
    """Arrays that claim to be CUDA's take its path in Python, but C is told that they are not."""
    monkeypatch.setattr(foreign.CudaKind, "memory", c.MEMORY_HOST)
    gpcl.configure(backend="cpu")


def assert_same_as_numpy(put, get):
    expected = every_operation(lambda array: array)
    for name, found in every_operation(put).items():
        assert len(found) == len(expected[name]), name
        for one, other in zip(map(get, found), expected[name]):
            assert (one.shape, one.dtype) == (other.shape, other.dtype), name
            assert one.tobytes() == other.tobytes(), name


def test_every_operation_gives_what_it_gives_numpy(kind):
    assert_same_as_numpy(kind.put, kind.get)


def test_array_with_nothing_but_dlpacks_methods_gets_numpy_arrays():
    assert_same_as_numpy(Bare, support.Kind(None).get)


def test_input_is_read_where_it_lies(kind, addresses):
    given = kind.put(cloud(1, 500, 4))
    gpcl.voxel_grid(given, 0.5)
    assert kind.address(given) in addresses


def test_result_is_where_c_wrote_it(kind, addresses):
    samples = gpcl.farthest_point_sample(kind.put(cloud(1, 500, 3)), 100)
    assert kind.address(samples) in addresses


def test_read_only_input_is_read_where_it_lies(addresses):
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("this NumPy cannot export a read-only array")
    points = np.frombuffer(cloud(1, 50, 3).tobytes(), "f4").reshape(-1, 3)
    assert len(gpcl.crop_box(toy_arrays.Array(points)).values) == 50
    assert points.ctypes.data in addresses


def test_input_is_held_during_the_call_and_no_longer():
    points = cloud(2, 500, 3)
    alive, given = weakref.ref(points), toy_arrays.Array(points)
    results = gpcl.voxelize(given, 0.5), gpcl.NeighbourIndex(given), gpcl.AlignmentTarget(given)
    del points, given
    assert alive() is None and len(results[1]) == 500


def test_result_lives_as_long_as_the_callers_array():
    given = toy_arrays.Array(cloud(3, 100_000, 3))
    tracemalloc.start()
    try:
        kept = gpcl.crop_box(given)
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
        del kept
        assert held - tracemalloc.get_traced_memory()[0] >= given.values.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.usefixtures("pretended_gpu")
class TestPretendedGpu:
    def test_results_are_the_librarys_on_its_device(self):
        def get(array):
            assert array.device == CUDA
            return array.values

        assert_same_as_numpy(lambda array: toy_arrays.Array(array, CUDA), get)

    def test_array_of_no_library_gets_results_that_any_library_takes(self):
        def put(array):
            return Bare(toy_arrays.Array(array, CUDA))

        assert_same_as_numpy(put, lambda array: toy_arrays.from_dlpack(array).values)

    def test_producer_orders_the_default_stream_and_gpcl_waits_for_it(self, monkeypatch):
        calls, call = [], Context.call
        monkeypatch.setattr(Context, "call", lambda *given: calls.append(given[1]) or call(*given))
        given = toy_arrays.Array(cloud(1, 50, 3), CUDA)
        gpcl.farthest_point_sample(given, 5)
        assert given.requests == [{"stream": 1, "dl_device": None}]
        assert calls[calls.index(library.sample_farthest) + 1] is library.synchronize

    def test_memory_of_a_dropped_result_is_freed_once(self, monkeypatch):
        freed, free = [], library.free
        monkeypatch.setattr(library, "free", lambda *given: freed.append(given[2]) or free(*given))
        gpcl.trim(), freed.clear()
        kept = gpcl.crop_box(toy_arrays.Array(cloud(1, 50, 3), CUDA))
        address = kept.values.ctypes.data
        gpcl.trim()
        assert not freed
        del kept
        gpcl.trim(), gpcl.trim()
        assert freed == [address]

    def test_any_strides_are_read(self):
        points = cloud(4, 60, 8)
        for view in (points[::-2, 1:5], points.T[2:, ::-7]):
            np.testing.assert_array_equal(gpcl.crop_box(toy_arrays.Array(view, CUDA)).values, view)


@pytest.mark.usefixtures("forget_kinds")
def test_rocm_array_goes_through_the_host_with_one_warning():
    def get(array):
        assert array.device == ROCM
        return array.values

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert_same_as_numpy(lambda array: toy_arrays.Array(array, ROCM), get)
        with pytest.raises(BufferError, match="support.Bare, whose DLPack is too old"):
            gpcl.crop_box(Bare(toy_arrays.Array(cloud(1, 5, 3), ROCM)))
    assert [str(each.message)[:35] for each in caught] == ["gpcl cannot read the memory of ROCm"]


def test_pytorch_for_rocm_never_gives_c_a_device_pointer(monkeypatch):
    """test_cuda.py has whole calls, as only a GPU's tensors can stand in for ROCm's."""
    torch = need_torch()
    from gpcl._arrays import tensors

    monkeypatch.setattr(torch.version, "hip", "6.2")
    warn_of_detour.cache_clear()
    with pytest.warns(RuntimeWarning, match="ROCm"):
        kind = tensors.new_kind("points", torch.device("cuda:0"))
    assert (kind.memory, kind.empty((1,), "int32").device.type) == (c.MEMORY_HOST, "cpu")


def test_producer_that_ignores_the_request_for_host_memory_is_refused(forget_kinds):
    class Stubborn(toy_arrays.Array):
        def __dlpack__(self, **_):
            return super().__dlpack__()

    with pytest.warns(RuntimeWarning), pytest.raises(BufferError, match="device type 10"):
        gpcl.crop_box(Stubborn(cloud(1, 5, 3), ROCM))


def test_errors_name_the_types_module():
    class ndarray:
        __module__, __qualname__ = "other", "ndarray"

    points = cloud(1, 5, 3)
    with pytest.raises(TypeError, match=r"not other\.ndarray"):
        gpcl.crop_box(ndarray())
    with pytest.raises(TypeError, match="not a NumPy array and a toy_arrays array on the CPU"):
        gpcl.knn(points, toy_arrays.Array(points), 1)
    with pytest.raises(TypeError, match="points must be float32 or float64, not float16"):
        gpcl.crop_box(toy_arrays.Array(points.astype("f2")))


def test_jax_keeps_all_bits_of_64_bit_results():
    kind, points = support.Kind("cpu", "jax"), cloud(5, 50, 3)
    keys = gpcl.Octree(points, 20).keys(20)
    assert keys.max() > 2**32
    kind.check(gpcl.Octree(kind.put(points), 20).keys(20), keys)


def test_jax_is_told_what_gpcl_cannot_do():
    points = support.Kind("cpu", "jax").put(cloud(5, 50, 3))
    import jax

    with pytest.raises(TypeError, match="cannot be traced"):
        jax.jit(gpcl.crop_box)(points)
    with pytest.raises(TypeError, match="bfloat16"):
        gpcl.crop_box(points.astype("bfloat16"))
