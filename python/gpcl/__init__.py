"""Point cloud filters, search, segmentation and PointNet++ operations, on the GPU or the CPU.

Each function takes the arrays of NumPy, PyTorch, CuPy, JAX or any other library with DLPack, and
gives the same kind back. An array on a CUDA device is read there, on the current stream. Importing
gpcl imports only NumPy.
"""

# The layers, each of which imports only those below it:
#
#   _filters.py, _voxels.py, ...  the operations: one module for each topic
#   _selection.py, _tree.py       what the filters share, and what the search trees do
#   _dispatch.py                  sends tensors through PyTorch, and other arrays straight on
#   torch/                        registers the operators with PyTorch, with their derivatives
#   _operators.py                 the list of operators
#   _arrays/                      the kinds of array, and clouds and batches of them
#   _binding/                     the C library

from gpcl._binding import library as _library
from gpcl._binding.errors import BackendError, FormatError
from gpcl._clusters import find_clusters
from gpcl._codec import EncodeReport, FrameInfo, decode, encode, frame_info
from gpcl._detector import dynamic_voxelize, hard_voxelize
from gpcl._files import read_cloud, write_cloud
from gpcl._filters import (
    crop_box,
    pass_through,
    remove_radius_outliers,
    remove_statistical_outliers,
)
from gpcl._grouping import gather_points, group_points
from gpcl._interpolation import three_interpolate, three_nn
from gpcl._messages import from_pointcloud2, to_pointcloud2
from gpcl._neighbours import NeighbourIndex, knn, radius_search
from gpcl._normals import estimate_normals
from gpcl._octree import Octree
from gpcl._plane import segment_plane
from gpcl._pointnet import ball_query, farthest_point_sample
from gpcl._registration import Alignment, AlignmentError, AlignmentTarget, align
from gpcl._settings import Device, configure, devices, last_backend, last_fallback, trim, warm_up
from gpcl._voxels import voxel_grid, voxelize

__version__: str = _library.version().decode()

__all__ = [
    "Alignment",
    "AlignmentError",
    "AlignmentTarget",
    "BackendError",
    "Device",
    "EncodeReport",
    "FormatError",
    "FrameInfo",
    "NeighbourIndex",
    "Octree",
    "align",
    "ball_query",
    "configure",
    "crop_box",
    "decode",
    "devices",
    "dynamic_voxelize",
    "encode",
    "estimate_normals",
    "farthest_point_sample",
    "find_clusters",
    "frame_info",
    "from_pointcloud2",
    "gather_points",
    "group_points",
    "hard_voxelize",
    "knn",
    "last_backend",
    "last_fallback",
    "pass_through",
    "radius_search",
    "read_cloud",
    "remove_radius_outliers",
    "remove_statistical_outliers",
    "segment_plane",
    "three_interpolate",
    "three_nn",
    "to_pointcloud2",
    "trim",
    "voxel_grid",
    "voxelize",
    "warm_up",
    "write_cloud",
]
