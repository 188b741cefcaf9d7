"""The C functions, without their prefix. test_binding.py has the compiler check each prototype."""

from __future__ import annotations

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from gpcl._binding import c

_PATH = os.path.join(os.path.dirname(os.path.dirname(__file__)), "libgpcl_python.so")
try:
    _WITHOUT_GIL = ctypes.CDLL(_PATH)
except OSError as error:
    raise ImportError(f"cannot load the library that `pip install` builds: {error}") from None
_WITH_GIL = ctypes.PyDLL(_PATH)


def _declare(library: ctypes.CDLL, name: str, result: Any, parameters: tuple[Any, ...]) -> Any:
    """A struct among the parameters stands for a pointer to one."""
    function = library["gpcl_" + name]
    function.restype = result
    function.argtypes = [
        POINTER(each) if issubclass(each, ctypes.Structure) else each for each in parameters
    ]
    return function


def _slow(name: str, result: Any, *parameters: Any) -> Any:
    """A function that computes or waits. It releases the GIL, so that other threads can run."""
    return _declare(_WITHOUT_GIL, name, result, parameters)


def _quick(name: str, result: Any, *parameters: Any) -> Any:
    """A function that returns at once. It keeps the GIL: getting that back can take 5 ms."""
    return _declare(_WITH_GIL, name, result, parameters)


def _operation(name: str, *parameters: Any) -> Any:
    """A slow function that takes a context first, and gives a status."""
    return _slow(name, c_int, c_void_p, *parameters)


version = _quick("version", c_char_p)
backend_name = _quick("backend_name", c_char_p, c_int)
describe_device = _slow("describe_device", c_bool, c_int, c_int, c.DeviceInfo)

context_create = _quick("context_create", c_void_p, c.ContextOptions)
context_destroy = _slow("context_destroy", None, c_void_p)
last_error = _quick("last_error", c_char_p, c_void_p)
last_backend = _quick("last_backend", c_int, c_void_p)
last_fallback = _quick("last_fallback", c_char_p, c_void_p)
set_stream = _quick("set_stream", c_int, c_void_p, c_void_p)
warm_up = _operation("warm_up")
synchronize = _operation("synchronize")
allocate = _operation("allocate", c_int, c_size_t, POINTER(c_void_p))
free = _slow("free", None, c_void_p, c_int, c_void_p)
trim = _slow("trim", None, c_void_p)
copy = _operation("copy", c_void_p, c_int, c_void_p, c_int, c_size_t)

find_operation = _quick("find_operation", POINTER(c.Operation), c_char_p)
get_parameter = _quick("get_parameter", POINTER(c.Parameter), c.Operation, c_size_t)
run_filters = _operation("run_filters", c.Cloud, c.Task, c_size_t, c.Outputs)

index_build = _operation("index_build", c.Cloud, POINTER(c_void_p))
index_destroy = _slow("index_destroy", None, c_void_p)
describe_index = _quick("describe_index", c.IndexInfo, c_void_p)
nearest_search = _operation("nearest_search", c_void_p, c.Cloud, c_size_t, c.Neighbours)
radius_search = _operation("radius_search", c_void_p, c.Cloud, c.RadiusOptions, c.Neighbours)

find_clusters = _operation("find_clusters", c.Cloud, c.ClusterOptions, c.Clusters)
estimate_normals = _operation("estimate_normals", c.Cloud, c.Cloud, c.NormalOptions, c.Normals)
segment_plane = _operation("segment_plane", c.Cloud, c.PlaneOptions, c.Outputs)

align = _operation("align", c.Cloud, c.Cloud, c_void_p, c.AlignOptions, c.Alignment)
describe_outcome = _quick("describe_outcome", c_char_p, c_int)
target_cache_create = _quick("target_cache_create", c_void_p, c_void_p)
target_cache_destroy = _slow("target_cache_destroy", None, c_void_p)

octree_build = _operation("octree_build", c.Cloud, c.OctreeOptions, POINTER(c_void_p))
octree_destroy = _slow("octree_destroy", None, c_void_p)
describe_octree = _quick("describe_octree", c.OctreeInfo, c_void_p)
octree_get_level = _operation("octree_get_level", c_void_p, c_int, c.OctreeNodes)
octree_get_leaves = _operation("octree_get_leaves", c_void_p, c.OctreeLeaves)
octree_means = _operation("octree_means", c_void_p, c.Cloud, c.Field, c.Array)
octree_locate = _operation("octree_locate", c_void_p, c.Cloud, c.Array, c.Array)
octree_nearest_search = _operation(
    "octree_nearest_search", c_void_p, c.Cloud, c_size_t, c.Neighbours
)
octree_radius_search = _operation(
    "octree_radius_search", c_void_p, c.Cloud, c.RadiusOptions, c.Neighbours
)
octree_box_search = _operation("octree_box_search", c_void_p, c_void_p, c_size_t, c.Neighbours)

sample_farthest = _operation("sample_farthest", c.Batch, c.SamplingOptions, c.Array)
ball_query = _operation("ball_query", c.Batch, c.Batch, c.BallOptions, c.Array, c.Array)
group_features = _operation("group_features", c.Batch, c.Batch, c.GroupOptions, c.Array)
group_gradient = _operation("group_gradient", c.Batch, c.Batch, c.GroupOptions, c_void_p, c.Array)
sample_farthest_workspace = _quick("sample_farthest_workspace", c_size_t, c_size_t, c_size_t)
ball_query_workspace = _quick("ball_query_workspace", c_size_t, c_size_t, c_size_t)
group_features_workspace = _quick("group_features_workspace", c_size_t, c_size_t)
group_gradient_workspace = _quick("group_gradient_workspace", c_size_t, *[c_size_t] * 4)
three_nn = _operation("three_nn", c.Batch, c.Batch, c.ThreeNnOptions, c.Array, c.Array)
three_nn_workspace = _quick("three_nn_workspace", c_size_t, c_size_t, c_size_t)
three_interpolate = _operation(
    "three_interpolate", c.Batch, c.Batch, c_void_p, c.GroupOptions, c.Array
)
interpolate_gradient = _operation(
    "interpolate_gradient", c.Batch, c.Batch, c_void_p, c.GroupOptions, c_void_p, c.Array
)
batch_search = _operation("batch_search", c.Batch, c.Batch, c.BatchSearchOptions, c.Array, c.Array)
hard_voxelize = _operation("hard_voxelize", c.Batch, c.DetectorOptions, c.DetectorVoxels)

encode = _operation("encode_v2", c.Cloud, c.EncodeOptions, c.Array, c.EncodeReport)
read_frame_header = _operation("read_frame_header_v2", c_void_p, c_size_t, c.FrameHeader)
decode = _operation("decode", c_void_p, c_size_t, c.PointType, c.Array)

python_read = _slow("python_read", c_bool, c_char_p, c.ReadOptions, c.CloudFile, c.IoReport)
python_write = _slow("python_write", c_bool, c_char_p, c.CloudFile, c_int, c.IoReport)
python_close = _quick("python_close", None, c.CloudFile)
python_choose_merges = _quick("python_choose_merges", c_size_t, c.Cloud, c.Field)
python_provide = _quick("python_provide", c_void_p, c_void_p, c_size_t)
python_release = _quick("python_release", None, c.PythonBuffer)
python_run_map_task = _slow(
    "python_run_map_task", c_bool, c_void_p, c.MapOptions, c.MapObserver, c.MapTask, c.IoReport
)
