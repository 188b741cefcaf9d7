"""The structs and constants of the C headers, which document them.

ContextOptions is gpcl_context_options, and MEMORY_HOST is GPCL_MEMORY_HOST. test_binding.py has
the compiler check every one. The filters' options are not here: table.py builds those. The
plane's are, since they point to a result, which is no parameter in the table.
"""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
)

MAX_POINTS = 1 << 30
MAX_FRAME_FIELDS = 128
MAX_OCTREE_DEPTH = 21
DEFAULT_OCTREE_DEPTH = 5

ERROR_ARGUMENT, ERROR_LIMIT, ERROR_CAPACITY, ERROR_MEMORY = range(1, 5)
ERROR_FORMAT = 7
BACKEND_DEFAULT, BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA, BACKEND_OPENCL = range(5)
MEMORY_HOST, MEMORY_PINNED, MEMORY_DEVICE = range(3)
INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, FLOAT64, INT64, UINT64 = range(1, 11)
MERGE_MEAN, MERGE_COLOR, MERGE_NORMAL, MERGE_LABEL, MERGE_NONE = range(5)
ANCHOR_ZERO, ANCHOR_MINIMUM, ANCHOR_GIVEN = range(3)
POLICY_CENTROID = 0
PLANE_ANY, PLANE_PERPENDICULAR, PLANE_PARALLEL = range(3)
ALIGN_ICP, ALIGN_POINT_TO_PLANE, ALIGN_GICP, ALIGN_NDT, ALIGN_NONE = range(5)
ALIGNED_AT_LIMIT = 1
CHANNELS_FIRST, POINTS_FIRST = range(2)
ENCODING_BINARY, ENCODING_ASCII, ENCODING_COMPRESSED = range(3)
PARAMETER_BOOL, PARAMETER_INT32, PARAMETER_UINT32, PARAMETER_UINT64 = range(4)
PARAMETER_DOUBLE, PARAMETER_DOUBLE_POINTER, PARAMETER_FIELD = range(4, 7)
NOTATION_MATRIX = 2
MAP_PLAN, MAP_SPLIT, MAP_THIN, MAP_REMOVE_OUTLIERS, MAP_WRITE = range(5)
MAP_LEAST_MEMORY = 1 << 20

Vector = c_double * 3
Pose = c_double * 12
Viewpoint = c_double * 7


class ContextOptions(Structure):
    _fields_ = (
        ("backend", c_int), ("choose_device", c_bool), ("device", c_int), ("threads", c_int),
        ("scratch_cap", c_size_t), ("stay_cold", c_bool), ("portable", c_bool),
    )


class DeviceInfo(Structure):
    _fields_ = (
        ("name", c_char * 128), ("detail", c_char * 256), ("usable", c_bool), ("is_gpu", c_bool),
    )


class Array(Structure):
    _fields_ = (
        ("data", c_void_p), ("capacity", c_size_t), ("memory", c_int), ("count", c_size_t),
        ("provide", c_void_p), ("owner", c_void_p),
    )


class Field(Structure):
    _fields_ = (
        ("name", c_char_p), ("offset", c_size_t), ("type", c_int), ("count", c_size_t),
        ("merge", c_int),
    )


class Cloud(Structure):
    _fields_ = (
        ("data", c_void_p), ("count", c_size_t), ("stride", c_size_t), ("fields", POINTER(Field)),
        ("field_count", c_size_t), ("memory", c_int), ("width", c_size_t),
        ("row_stride", c_size_t), ("indices", c_void_p), ("index_count", c_size_t),
    )


class Outputs(Structure):
    # Addresses of Arrays, which cost half a microsecond less than ctypes' typed pointers.
    _fields_ = (
        ("points", c_void_p), ("indices", c_void_p), ("removed", c_void_p),
        ("points_per_voxel", c_void_p), ("voxel_cells", c_void_p), ("voxel_of_point", c_void_p),
        ("grid", c_void_p), ("device_count", c_void_p),
    )


class Operation(Structure):
    _fields_ = (
        ("name", c_char_p), ("help", c_char_p), ("is_filter", c_bool), ("options_size", c_size_t),
        ("defaults", c_void_p), ("command", c_char_p), ("command_help", c_char_p),
        ("step", c_char_p), ("step_parameters", c_size_t),
    )


class Parameter(Structure):
    _fields_ = (
        ("name", c_char_p), ("help", c_char_p), ("type", c_int), ("offset", c_size_t),
        ("count", c_size_t), ("choices", POINTER(c_char_p)), ("is_required", c_bool),
        ("option", c_char_p), ("form", c_char_p), ("notation", c_int), ("complaint", c_char_p),
    )


class Task(Structure):
    _fields_ = (("operation", c_void_p), ("options", c_char_p), ("options_size", c_size_t))


class MapOptions(Structure):
    _fields_ = (
        ("scans", c_char_p), ("out", c_char_p), ("poses", c_char_p), ("calibration", c_char_p),
        ("columns", c_char_p), ("fields", c_char_p), ("votes", POINTER(c_char_p)),
        ("vote_count", c_size_t), ("crops", POINTER(Task)), ("crop_count", c_size_t),
        ("leaf", Vector), ("min_points", c_uint32), ("min_neighbours", c_uint32),
        ("radius", c_double), ("tile_origin", POINTER(c_double)), ("tile", c_uint32),
        ("doubles", c_bool), ("normalize_normals", c_bool), ("encoding", c_int),
        ("least_bins", c_uint32), ("memory", c_uint64), ("spill_folder", c_char_p),
    )


class MapObserver(Structure):
    _fields_ = (("goes_on", c_void_p), ("warn", c_void_p), ("owner", c_void_p))


class MapSummary(Structure):
    _fields_ = (
        ("scans", c_uint64), ("skipped_files", c_uint64), ("points_in", c_uint64),
        ("points_out", c_uint64), ("spilled_bytes", c_uint64), ("tiles", c_uint64),
        ("origin", Vector), ("is_double", c_bool), ("backends", c_uint32),
    )


class MapPlan(Structure):
    _fields_ = (("fingerprint", c_uint64), ("bins", c_uint64))


class MapTask(Structure):
    _fields_ = (
        ("step", c_int), ("share", c_uint32), ("shares", c_uint32), ("inputs", POINTER(c_char_p)),
        ("input_count", c_size_t), ("output", c_char_p), ("plan", MapPlan), ("summary", MapSummary),
    )


class Neighbours(Structure):
    _fields_ = (
        ("indices", POINTER(Array)), ("squared_distances", POINTER(Array)),
        ("counts", POINTER(Array)), ("begin", POINTER(Array)),
    )


class IndexInfo(Structure):
    _fields_ = (("count", c_size_t), ("type", c_int), ("bytes", c_size_t))


class RadiusOptions(Structure):
    _fields_ = (("radius", c_double), ("strict", c_bool), ("max_neighbours", c_size_t))


class ClusterOptions(Structure):
    _fields_ = (
        ("tolerance", c_double), ("min_size", c_uint32), ("max_size", c_uint32),
        ("keep_non_finite", c_bool),
    )


class Clusters(Structure):
    _fields_ = (("indices", POINTER(Array)), ("sizes", POINTER(Array)), ("labels", POINTER(Array)))


class NormalOptions(Structure):
    _fields_ = (
        ("k", c_uint32), ("radius", c_double), ("viewpoint", Vector),
        ("any_normal_for_lines", c_bool),
    )


class Normals(Structure):
    _fields_ = (("normals", POINTER(Array)), ("covariances", POINTER(Array)))


class Plane(Structure):
    _fields_ = (
        ("found", c_bool), ("coefficients", c_double * 4), ("drawn", c_double * 4),
        ("sample", c_int32 * 3), ("draws", c_uint32),
    )


class PlaneOptions(Structure):
    _fields_ = (
        ("threshold", c_double), ("max_iterations", c_uint32), ("probability", c_double),
        ("refine", c_bool), ("model", c_int), ("axis", Vector), ("max_angle", c_double),
        ("seed", c_uint32), ("negative", c_bool), ("draws_as_pcl_1_12", c_bool),
        ("plane", POINTER(Plane)),
    )


class AlignOptions(Structure):
    _fields_ = (
        ("method", c_int), ("guess", POINTER(c_double)), ("max_iterations", c_uint32),
        ("max_distance", c_double), ("transformation_epsilon", c_double),
        ("rotation_epsilon", c_double), ("k", c_uint32), ("report", c_int),
        ("min_pairs", c_uint32), ("fitness_epsilon", c_double), ("absolute_mse", c_double),
        ("similar_iterations", c_uint32), ("fail_after_max_iterations", c_bool),
        ("thickness", c_double), ("max_inner_iterations", c_uint32),
        ("translation_tolerance", c_double), ("rotation_tolerance", c_double),
        ("source_covariances", c_void_p), ("target_covariances", c_void_p),
        ("resolution", c_double), ("step_size", c_double), ("outlier_ratio", c_double),
        ("min_cell_points", c_uint32),
    )


class Alignment(Structure):
    _fields_ = (
        ("converged", c_bool), ("outcome", c_int), ("pose", Pose), ("last_step", Pose),
        ("iterations", c_uint32), ("probability", c_double), ("inliers", c_uint32),
        ("error", c_double), ("information", c_double * 36), ("pivot", Vector),
    )


class OctreeOptions(Structure):
    _fields_ = (
        ("depth", c_int), ("max_leaf_points", c_uint32), ("origin", Vector), ("edge", c_double),
        ("flat_leaves", c_bool),
    )


class OctreeInfo(Structure):
    _fields_ = (
        ("count", c_size_t), ("type", c_int), ("depth", c_int), ("origin", Vector),
        ("edge", c_double), ("leaves", c_size_t), ("nodes", c_size_t * (MAX_OCTREE_DEPTH + 1)),
        ("non_empty", c_size_t * (MAX_OCTREE_DEPTH + 1)), ("bytes", c_size_t),
    )


class OctreeNodes(Structure):
    _fields_ = (
        ("keys", POINTER(Array)), ("labels", POINTER(Array)), ("parents", POINTER(Array)),
        ("children", POINTER(Array)), ("leaves", POINTER(Array)), ("neighbours", POINTER(Array)),
    )


class OctreeLeaves(Structure):
    _fields_ = (("keys", POINTER(Array)), ("levels", POINTER(Array)), ("counts", POINTER(Array)))


class Batch(Structure):
    _fields_ = (
        ("data", c_void_p), ("count", c_size_t), ("width", c_size_t), ("clouds", c_size_t),
        ("sizes", c_void_p), ("memory", c_int),
    )


class Workspace(Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_size_t))


class SamplingOptions(Structure):
    _fields_ = (
        ("samples", c_size_t), ("sizes", c_void_p), ("index_whole_batch", c_bool),
        ("skip_near_origin", c_bool), ("workspace", Workspace),
    )


class BallOptions(Structure):
    _fields_ = (("radius", c_double), ("nsample", c_size_t), ("workspace", Workspace))


class GroupOptions(Structure):
    _fields_ = (("layout", c_int), ("workspace", Workspace))


class ThreeNnOptions(Structure):
    _fields_ = (("index_whole_batch", c_bool), ("workspace", Workspace))


class BatchSearchOptions(Structure):
    _fields_ = (("k", c_size_t), ("float64_points", c_bool), ("float64_queries", c_bool))


class DetectorOptions(Structure):
    _fields_ = (
        ("voxel_size", Vector), ("range", c_double * 6), ("max_points", c_uint32),
        ("max_voxels", c_uint32), ("batch_column", c_bool),
    )


class DetectorVoxels(Structure):
    # Addresses of Arrays, as in Outputs.
    _fields_ = (
        ("voxels", c_void_p), ("coordinates", c_void_p), ("counts", c_void_p),
        ("coordinates_of_point", c_void_p), ("voxel_of_point", c_void_p),
        ("slot_of_point", c_void_p),
    )


class FieldChoice(Structure):
    _fields_ = (("name", c_char_p), ("step", c_double))


class EncodeOptions(Structure):
    _fields_ = (
        ("step", c_double), ("leaf", c_double), ("policy", c_int), ("merge", c_bool),
        ("fields", POINTER(FieldChoice)), ("field_count", c_size_t), ("only_listed", c_bool),
        ("viewpoint", Viewpoint), ("keep_order", c_bool), ("effort", c_int), ("height", c_size_t),
    )


class EncodeReport(Structure):
    _fields_ = (
        ("points", c_size_t), ("non_finite", c_size_t), ("merged", c_size_t), ("step", c_double),
        ("geometry_bytes", c_size_t),
    )


class FrameHeader(Structure):
    _fields_ = (
        ("version", c_uint), ("bytes", c_size_t), ("geometry_bytes", c_size_t),
        ("points", c_size_t), ("step", c_double), ("leaf", c_double), ("merged", c_bool),
        ("min", Vector), ("max", Vector), ("viewpoint", Viewpoint), ("stride", c_size_t),
        ("field_count", c_size_t), ("fields", Field * MAX_FRAME_FIELDS),
        ("field_steps", c_double * MAX_FRAME_FIELDS), ("field_bytes", c_size_t * MAX_FRAME_FIELDS),
        ("layout", c_int), ("width", c_size_t), ("height", c_size_t), ("non_finite", c_size_t),
    )


class PointType(Structure):
    _fields_ = (
        ("stride", c_size_t), ("fields", POINTER(Field)), ("field_count", c_size_t),
        ("blank", c_void_p),
    )


class CloudFile(Structure):
    _fields_ = (
        ("cloud", Cloud), ("height", c_size_t), ("viewpoint", Viewpoint), ("encoding", c_int),
        ("comments", c_char_p),
    )


class ReadOptions(Structure):
    _fields_ = (("columns", c_char_p), ("positions", c_int))


class IoReport(Structure):
    _fields_ = (("error", c_char * 1024), ("warning", c_char * 1024), ("is_partial", c_bool))


class PythonBuffer(Structure):
    _fields_ = (("element_size", c_size_t), ("data", c_void_p))
