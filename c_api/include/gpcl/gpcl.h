/* gpcl: point cloud filters on the GPU or the CPU, with PCL's results.
 *
 * This header is the whole C interface and its reference.
 *
 *   gpcl_context *context = gpcl_context_create(NULL);
 *   gpcl_cloud cloud = gpcl_float_cloud(xyzi, count, 4);
 *   gpcl_voxel_options voxel = {.grid.leaf = {0.2, 0.2, 0.2}};
 *   gpcl_array points = {0};
 *   gpcl_outputs outputs = {.points = &points};
 *   if (gpcl_voxel_grid(context, &cloud, &voxel, &outputs) != GPCL_OK)
 *     puts(gpcl_last_error(context));
 *
 * Zero every struct before you fill it: zero is each member's default, also
 * for members that a later release adds.
 *
 * A result has the same bits on every run, thread count and back end, if the
 * calling thread has the default rounding mode and keeps denormals. A call
 * that fails leaves its input as it was, even when an output overlaps it. The
 * library never exits or aborts, and prints only what GPCL_LOG asks for. */
#ifndef GPCL_GPCL_H
#define GPCL_GPCL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPCL_API __attribute__((visibility("default")))

#define GPCL_VERSION_MAJOR 0
#define GPCL_VERSION_MINOR 1
#define GPCL_VERSION_PATCH 0

/* The most points or indices in one call, and the most bytes in one point. */
#define GPCL_MAX_POINTS ((size_t)1 << 30)
#define GPCL_MAX_STRIDE ((size_t)1 << 16)
/* The smallest edge of a cell. */
#define GPCL_MIN_LEAF 1e-18

/* The version of the loaded library, as "major.minor.patch". */
GPCL_API const char *gpcl_version(void);

/* ---- Errors ------------------------------------------------------------- */

typedef enum gpcl_status {
  GPCL_OK = 0,
  GPCL_ERROR_ARGUMENT,    /* an argument or a GPCL_ variable makes no sense */
  GPCL_ERROR_LIMIT,       /* the input is past a limit stated in this header */
  GPCL_ERROR_CAPACITY,    /* an output is too small; its `count` says the need */
  GPCL_ERROR_MEMORY,      /* out of host or device memory */
  GPCL_ERROR_UNAVAILABLE, /* the back end is absent or lacks something */
  GPCL_ERROR_DEVICE,      /* the driver reported a failure */
  GPCL_ERROR_FORMAT       /* compressed bytes are cut short, damaged or of a newer version */
} gpcl_status;

/* The enumerator's name, such as "GPCL_ERROR_MEMORY". */
GPCL_API const char *gpcl_status_name(gpcl_status status);

/* ---- Contexts ----------------------------------------------------------- */

/* Owns a stream, worker threads, pinned staging and scratch memory. Keep one
 * for a stream of scans: once warm it allocates nothing. One thread at a time
 * may use a context; any number of contexts may work at once. */
typedef struct gpcl_context gpcl_context;

typedef enum gpcl_backend {
  /* What GPCL_BACKEND says, or GPCL_BACKEND_AUTO when it is unset. */
  GPCL_BACKEND_DEFAULT = 0,
  /* Picks by operation, size and where the data lives, and finishes on the CPU
   * if the GPU fails. A back end asked for by name fails instead. */
  GPCL_BACKEND_AUTO,
  GPCL_BACKEND_CPU,
  GPCL_BACKEND_CUDA,
  GPCL_BACKEND_OPENCL
} gpcl_backend;

typedef struct gpcl_context_options {
  gpcl_backend backend;
  /* With `choose_device`, the GPU's number. Otherwise GPCL_DEVICE, or 0. */
  bool choose_device;
  int device;
  /* CPU threads, the caller's included. 0: GPCL_THREADS, or one per core up to 8. */
  int threads;
  /* Memory kept between calls, in bytes; a call may use more, and then waits for its
   * work in order to free that. 0: no cap. */
  size_t scratch_cap;
  /* Stops `auto` from waking the GPU for host data: for programs too short to
   * earn the driver's start back. gpcl_warm_up() still wakes it. */
  bool stay_cold;
  /* Runs the portable kernels in place of the tuned ones. Same bits, but slower,
   * and a voxel grid waits for the stream even with `device_count`. */
  bool portable;
} gpcl_context_options;

/* Touches no GPU and starts no thread. `options` may be NULL. Returns NULL only
 * when out of memory; a bad option is reported by each call on the context. */
GPCL_API gpcl_context *gpcl_context_create(const gpcl_context_options *options);

/* Waits for the context's work and frees all that it holds. Accepts NULL. */
GPCL_API void gpcl_context_destroy(gpcl_context *context);

/* Names the cause if the context's last call failed; "" otherwise. */
GPCL_API const char *gpcl_last_error(const gpcl_context *context);

/* The back end that gave the last result; GPCL_BACKEND_DEFAULT before any. */
GPCL_API gpcl_backend gpcl_last_backend(const gpcl_context *context);

/* Why `auto` ran the last call on the CPU though the GPU suited it (no driver,
 * still starting, out of memory, ...); "" otherwise. */
GPCL_API const char *gpcl_last_fallback(const gpcl_context *context);

/* Changes the back end for later calls. */
GPCL_API gpcl_status gpcl_set_backend(gpcl_context *context, gpcl_backend backend);

/* Queues later CUDA work on `stream`, a cudaStream_t or CUstream of the device's
 * primary context. NULL restores the default: the legacy default stream for
 * device memory, and a private stream for host memory. */
GPCL_API gpcl_status gpcl_set_stream(gpcl_context *context, void *stream);

/* Waits until the GPU is ready. Without this call `auto` serves from the CPU
 * while the driver starts. Under `auto` a missing GPU is no error:
 * gpcl_last_backend() and gpcl_last_fallback() tell the outcome. */
GPCL_API gpcl_status gpcl_warm_up(gpcl_context *context);

/* Waits for calls that left their count on the device. */
GPCL_API gpcl_status gpcl_synchronize(gpcl_context *context);

/* What a context holds, in bytes, over all back ends. */
typedef struct gpcl_memory_use {
  size_t scratch;       /* working memory, on the device or the host */
  size_t copies;        /* copies of input and output, where the kernels run */
  size_t staging;       /* host memory that those copies pass through */
  uint64_t allocations; /* blocks allocated since the context was made */
} gpcl_memory_use;

GPCL_API gpcl_memory_use gpcl_get_memory_use(const gpcl_context *context);

/* Warms up, then allocates `use` on the back end that large clouds would get.
 * Pass what gpcl_get_memory_use() reported after your largest cloud. It may free
 * lent results. */
GPCL_API gpcl_status gpcl_reserve(gpcl_context *context, const gpcl_memory_use *use);

/* Frees the context's memory, lent results included. */
GPCL_API void gpcl_trim(gpcl_context *context);

/* ---- Back ends and devices ---------------------------------------------- */

/* "auto", "cpu", "cuda" or "opencl"; "default" for GPCL_BACKEND_DEFAULT. */
GPCL_API const char *gpcl_backend_name(gpcl_backend backend);

/* Reads one of the four names, in either case. False for any other text. */
GPCL_API bool gpcl_parse_backend(const char *name, gpcl_backend *backend);

typedef struct gpcl_device_info {
  char name[128];
  char detail[256]; /* versions and sizes; or, if not usable, the reason */
  bool usable;
  bool is_gpu;
} gpcl_device_info;

/* Describes device number `device` of the CPU, CUDA or OpenCL back end, and
 * waits for its driver if need be. Returns false past the last device; for
 * device 0, `detail` then says why there is none. */
GPCL_API bool gpcl_describe_device(gpcl_backend backend, int device, gpcl_device_info *info);

/* ---- Memory ------------------------------------------------------------- */

typedef enum gpcl_memory {
  GPCL_MEMORY_HOST = 0, /* ordinary, pageable memory */
  GPCL_MEMORY_PINNED,   /* page-locked by CUDA: copied with no staging */
  GPCL_MEMORY_DEVICE    /* a CUDA device pointer, on the context's device */
} gpcl_memory;

/* For programs without CUDA headers; memory from CUDA itself works as well.
 * Pinned and device memory need a CUDA device. gpcl_copy() waits for the copy. */
GPCL_API gpcl_status gpcl_allocate(gpcl_context *context, gpcl_memory memory, size_t bytes,
                                   void **data);
GPCL_API void gpcl_free(gpcl_context *context, gpcl_memory memory, void *data);
GPCL_API gpcl_status gpcl_copy(gpcl_context *context, void *to, gpcl_memory to_memory,
                               const void *from, gpcl_memory from_memory, size_t bytes);

/* A result. Give it room for `capacity` elements at `data`; for a filter or a step,
 * one for each input point is always enough. Or leave `capacity` 0, and the context
 * lends its own memory of the kind `memory`: it sets `data`, aligned to 64 bytes,
 * which holds until the context's next operation of any kind, and may be that call's
 * input. Points may have any alignment; arrays of numbers need their type's. */
typedef struct gpcl_array {
  void *data;
  size_t capacity;
  gpcl_memory memory;
  size_t count; /* set by the call */
  /* Optional, for host memory with `capacity` 0: spares a growable container its
   * copy. Called on the caller's thread when the count is known; again only if the
   * GPU fails after that and `auto` starts over. It returns room for that many
   * elements, apart from the input; or NULL, to be lent. */
  void *(*provide)(void *owner, size_t count);
  void *owner;
} gpcl_array;

/* ---- Clouds ------------------------------------------------------------- */

/* Numbered as in pcl::PCLPointField and sensor_msgs/PointField. Little-endian. */
typedef enum gpcl_type {
  GPCL_INT8 = 1,
  GPCL_UINT8,
  GPCL_INT16,
  GPCL_UINT16,
  GPCL_INT32,
  GPCL_UINT32,
  GPCL_FLOAT32,
  GPCL_FLOAT64,
  GPCL_INT64,
  GPCL_UINT64
} gpcl_type;

/* Bytes in one element; 0 for a value that is no gpcl_type. */
GPCL_API size_t gpcl_type_size(gpcl_type type);

/* How a voxel's points become one value of a field in its centroid. */
typedef enum gpcl_merge {
  /* Each element's mean, in its own type. A float is within 1 ulp of the exact
   * mean; an integer is truncated towards zero. */
  GPCL_MERGE_MEAN = 0,
  GPCL_MERGE_COLOR,  /* 4-byte elements: the truncated mean of each byte */
  GPCL_MERGE_NORMAL, /* float32 with a count of 3: summed and normalised */
  GPCL_MERGE_LABEL,  /* one integer of up to 4 bytes: the commonest, then smallest */
  GPCL_MERGE_NONE    /* left as in gpcl_voxel_options.blank */
} gpcl_merge;

typedef struct gpcl_field {
  const char *name;
  size_t offset; /* bytes from the start of the point; any alignment */
  gpcl_type type;
  size_t count; /* elements; 0 means 1 */
  gpcl_merge merge;
} gpcl_field;

/* A view of the caller's points. The fields named x, y and z, in either case,
 * are the position; each is one float32 or float64. A point whose position is
 * not finite is in no voxel and passes no filter. */
typedef struct gpcl_cloud {
  const void *data;
  size_t count;
  size_t stride; /* bytes from one point to the next */
  const gpcl_field *fields;
  size_t field_count;
  gpcl_memory memory;
  /* Padded rows: `width` points start every `row_stride` bytes. 0: no padding. */
  size_t width;
  size_t row_stride;
  /* If not NULL, the input is these points in this order, repeats included. They
   * live where `data` does. Results that name points name them by their index in
   * the cloud; results with an element per input point follow this list. */
  const int32_t *indices;
  size_t index_count;
} gpcl_cloud;

/* Describes host points of `floats_per_point` floats: x, y, z and, with four or
 * more, intensity. */
GPCL_API gpcl_cloud gpcl_float_cloud(const float *data, size_t count, size_t floats_per_point);

/* ---- Grids -------------------------------------------------------------- */

typedef enum gpcl_anchor {
  GPCL_ANCHOR_ZERO = 0, /* a cell corner lies at (0, 0, 0), as in PCL */
  GPCL_ANCHOR_MINIMUM,  /* at the low corner of the cloud's bounding box */
  GPCL_ANCHOR_GIVEN     /* at `origin` */
} gpcl_anchor;

/* On each axis a point's cell is floor((x - origin) * (1 / leaf)), every step
 * rounded to the coordinate's own type. Cells are ordered as in PCL: x fastest,
 * then y, then z. Any finite position has a cell; past +-2^53, cells keep their
 * order but are numbered more densely than the formula says. */
typedef struct gpcl_grid_spec {
  double leaf[3]; /* positive; infinity makes the axis one cell */
  gpcl_anchor anchor;
  double origin[3];
} gpcl_grid_spec;

/* The grid over one cloud. With no finite point, all but `spec` is zero. */
typedef struct gpcl_grid {
  gpcl_grid_spec spec; /* with `origin` filled in; the same cells for any cloud */
  double min[3];       /* bounding box of the finite points */
  double max[3];
  int64_t min_cell[3];
  uint64_t cells[3]; /* buckets on each axis */
} gpcl_grid;

/* ---- Filters ------------------------------------------------------------ */

/* The results wanted from a filter; leave the others NULL. */
typedef struct gpcl_outputs {
  /* Whole points, `cloud->stride` bytes each, with no row padding. */
  gpcl_array *points;
  /* int32: each output point's index in the cloud. Not for centroids. */
  gpcl_array *indices;
  /* int32: the points dropped, in input order. Not with a voxel grid. */
  gpcl_array *removed;

  /* With a voxel grid only. */
  gpcl_array *points_per_voxel; /* uint32 for each output point */
  gpcl_array *voxel_cells;      /* three int64 for each output point */
  gpcl_array *voxel_of_point;   /* int32 for each input point: its output point, or -1 */
  gpcl_grid *grid;              /* in host memory; spans the points that reach the grid */

  /* A uint32 in device memory. If set, the number of output points goes there and
   * the call returns once its work is queued, with no wait for the stream (one, to
   * check `cloud->indices`). The cloud and every output must be in device memory,
   * with room for every input point; each `count` is set to that bound. `grid`
   * must be NULL, and the length of `removed` is not reported. */
  uint32_t *device_count;
} gpcl_outputs;

/* Keeps the points whose `field` lies in [min, max], compared exactly. To get
 * the float limits of pcl::PassThrough, round them to float first. */
typedef struct gpcl_limits {
  const char *field; /* its first element is tested; NULL or "" tests nothing */
  double min;
  double max;
  bool negative;              /* keep the points outside instead */
  bool negative_keeps_limits; /* with `negative`, keep values equal to a limit too */
  bool keep_non_finite;       /* a NaN passes, and infinities compare as numbers */
} gpcl_limits;

typedef enum gpcl_policy {
  GPCL_POLICY_CENTROID = 0, /* the merged point, in cell order: pcl::VoxelGrid */
  GPCL_POLICY_FIRST,        /* the voxel's first point, in input order */
  GPCL_POLICY_NEAREST,      /* the point nearest the cell's centre, in input order */
  /* As pcl::UniformSampling, in cell order: nearest by a float distance over four
   * components, the fourth being the 1 that pads PCL's points. */
  GPCL_POLICY_UNIFORM
} gpcl_policy;

typedef struct gpcl_voxel_options {
  gpcl_grid_spec grid;
  gpcl_policy policy;  /* a tie in distance goes to the earlier point */
  uint32_t min_points; /* voxels with fewer points are dropped */
  gpcl_limits limits;  /* applied before the grid */
  /* One point in host memory, whose bytes fill what a centroid's merged fields
   * leave. NULL: zeros. */
  const void *blank;
} gpcl_voxel_options;

/* Gives one point for each occupied cell. Memory follows the number of points,
 * whatever the volume of their box. */
GPCL_API gpcl_status gpcl_voxel_grid(gpcl_context *context, const gpcl_cloud *cloud,
                                     const gpcl_voxel_options *options,
                                     const gpcl_outputs *outputs);

/* A point gets `transform`, then minus `translation`, then the inverse of
 * `rotation`, and is tested against the bounds. For float32 positions, as in PCL,
 * a matrix within 1e-5 of the identity is skipped and every number is rounded to
 * float. Matrices are 3 x 4, row by row, in host memory. Only the bounds may be
 * infinite, and nothing may be NaN. */
typedef struct gpcl_box {
  double min[3]; /* inclusive; may be infinite */
  double max[3];
  const double *transform; /* NULL: none */
  double translation[3];
  double rotation[3];             /* roll, pitch and yaw about x, y and z, in radians */
  const double *inverse_rotation; /* if not NULL, used in place of `rotation` */
  bool negative;                  /* keep the points outside instead */
} gpcl_box;

/* Keeps the points inside the box, unchanged and in input order. Points that are
 * not finite are neither kept nor listed in `outputs->removed`. */
GPCL_API gpcl_status gpcl_crop_box(gpcl_context *context, const gpcl_cloud *cloud,
                                   const gpcl_box *box, const gpcl_outputs *outputs);

/* Keeps the points within the limits, unchanged and in input order. Points that
 * are not finite are listed in `outputs->removed`. */
GPCL_API gpcl_status gpcl_pass_through(gpcl_context *context, const gpcl_cloud *cloud,
                                       const gpcl_limits *limits, const gpcl_outputs *outputs);

/* Keeps the points with min^2 <= (x^2 + y^2) + z^2 <= max^2, in the position's type. */
typedef struct gpcl_range {
  double min;
  double max;
  bool negative; /* keep the points outside instead */
} gpcl_range;

/* One step of a chain: set exactly one member. */
typedef struct gpcl_step {
  const double *transform; /* 3 x 4: moves x, y and z, as pcl::transformPointCloud */
  const gpcl_range *range;
  const gpcl_box *box;
  const gpcl_limits *limits;
  const gpcl_voxel_options *voxel;
  const struct gpcl_radius_outlier_options *radius_outliers;
  const struct gpcl_statistical_outlier_options *statistical_outliers;
} gpcl_step;

/* Gives what the steps would give one after another, with one upload and one
 * download. Indices refer to `cloud`. A point that is not finite passes a transform
 * unchanged; the first other step drops it, and unless that is a box lists it as removed.
 *
 * Steps may follow a voxel grid. Such a chain has no `removed` or `voxel_of_point`, and after
 * centroids no `indices`. With `device_count` it still waits for the stream at that grid, whose
 * voxels are then the bound that each `count` is set to. The other outputs of a voxel grid need one
 * as the last step, and describe that one. */
GPCL_API gpcl_status gpcl_run_chain(gpcl_context *context, const gpcl_cloud *cloud,
                                    const gpcl_step *steps, size_t step_count,
                                    const gpcl_outputs *outputs);

/* ---- The steps of a voxel filter ---------------------------------------- */

/* Finds the cloud's bounding box and the buckets on each axis. `grid` points to
 * memory of the kind `grid_memory`. */
GPCL_API gpcl_status gpcl_find_grid(gpcl_context *context, const gpcl_cloud *cloud,
                                    const gpcl_grid_spec *spec, gpcl_grid *grid,
                                    gpcl_memory grid_memory);

/* A bucket is an occupied cell; they are numbered in cell order. Bucket b holds
 * the points order[begin[b]] to order[end[b] - 1]. Leave unwanted parts NULL. */
typedef struct gpcl_buckets {
  gpcl_array *bucket_of_point; /* int32 for each input point; -1 if it is not finite */
  gpcl_array *order;           /* int32: the finite points, by bucket, then input order */
  gpcl_array *begin;           /* uint32 for each bucket */
  gpcl_array *end;             /* uint32 for each bucket */
  gpcl_array *count;           /* uint32 for each bucket: end - begin */
} gpcl_buckets;

/* Builds the point-to-bucket table. */
GPCL_API gpcl_status gpcl_hash_buckets(gpcl_context *context, const gpcl_cloud *cloud,
                                       const gpcl_grid_spec *spec, const gpcl_buckets *buckets);

/* Gives a uint8 for each point: 1 on the first point of each bucket, else 0. Each
 * entry of `bucket_of_point` is -1, or less than its `count`. */
GPCL_API gpcl_status gpcl_mark_first_in_bucket(gpcl_context *context,
                                               const gpcl_array *bucket_of_point,
                                               gpcl_array *markers);

/* Keeps the points whose marker is not 0, unchanged and in input order. `markers`
 * holds a uint8 for each input point. The cloud needs no fields. */
GPCL_API gpcl_status gpcl_compact(gpcl_context *context, const gpcl_cloud *cloud,
                                  const gpcl_array *markers, const gpcl_outputs *outputs);

/* ---- PointNet++ --------------------------------------------------------- */

/* Sampling, ball query and grouping: a set-abstraction layer, on batches of
 * float32 clouds. A squared distance is (dx^2 + dy^2) + dz^2, every step rounded
 * to float. No array may have more than GPCL_MAX_POINTS rows, and no result or
 * array of features more than that many elements. Floats must be aligned.
 *
 * If every input and result is in device memory, a call returns once its work
 * is queued on the context's stream, and never waits for the device. It then
 * cannot refuse the `sizes` or indices that it finds there. It stays within its
 * arrays, and what they spoil is -1 in a result of indices and NaN in one of
 * floats. In host or pinned memory they are an error. */

/* Clouds that lie one after another: `count` rows in all. */
typedef struct gpcl_batch {
  const void *data;
  size_t count;
  size_t width; /* elements in a row; a position is the first three floats */
  size_t clouds;
  /* The rows of each cloud, which add up to `count`: a stacked batch, as in
   * OpenPCDet. They live where `data` does. NULL: the clouds are of one size. */
  const int32_t *sizes;
  gpcl_memory memory;
} gpcl_batch;

/* Device memory of the caller's, aligned to 256 bytes, for a call to work in. It
 * is in use until the stream has run the call, and serves only calls that are
 * wholly on the device. With it, and with room given for each result, a call on
 * a context that has warmed up allocates nothing and leaves nothing behind, so
 * it may be captured in a CUDA graph. NULL: the context's own memory. */
typedef struct gpcl_workspace {
  void *data;
  size_t bytes; /* at least what the operation's _workspace() function says */
} gpcl_workspace;

typedef struct gpcl_sampling_options {
  /* For all clouds together: a multiple of their number, unless `sizes` is set. */
  size_t samples;
  const int32_t *sizes; /* the samples of each cloud; lives where the points do */
  /* Counts indices from the batch's first point, as OpenPCDet's stacked sampling
   * does. Otherwise they count from their own cloud's. */
  bool index_whole_batch;
  /* After the first sample, passes over points with (x^2 + y^2) + z^2 <= 0.001,
   * as Pointnet2_PyTorch does. PointNet++ and OpenPCDet do not. */
  bool skip_near_origin;
  gpcl_workspace workspace;
} gpcl_sampling_options;

/* Farthest point sampling. Gives `options->samples` int32. A cloud's first sample
 * is its first finite point; each next is the one farthest from all before it.
 * Points that are not finite are never taken. A tie goes to the lowest index (in
 * the usual kernels it depends on the block size), so once every position is
 * taken, the first point that may be taken repeats. If none may, the first sample
 * does, and a cloud with no finite point gets index 0. */
GPCL_API gpcl_status gpcl_sample_farthest(gpcl_context *context, const gpcl_batch *points,
                                          const gpcl_sampling_options *options,
                                          gpcl_array *indices);

GPCL_API size_t gpcl_sample_farthest_workspace(size_t clouds, size_t points);

typedef struct gpcl_ball_options {
  double radius;  /* at least GPCL_MIN_LEAF; rounded to float, then squared */
  size_t nsample; /* slots for each centre; at least 1 */
  gpcl_workspace workspace;
} gpcl_ball_options;

/* Gives `nsample` int32 for each centre: the first points of its cloud, in index
 * order, whose squared distance is strictly below the squared radius. Indices
 * count from the cloud's first point, in a stacked batch too. Spare slots repeat
 * the first hit, and a centre with no hit gets zeros. Nothing that is not finite
 * hits or is hit. `counts` may be NULL; it gets an int32 for each centre: its
 * hits, up to `nsample`. OpenPCDet's empty_ball_mask is where that is 0. */
GPCL_API gpcl_status gpcl_ball_query(gpcl_context *context, const gpcl_batch *points,
                                     const gpcl_batch *centres, const gpcl_ball_options *options,
                                     gpcl_array *indices, gpcl_array *counts);

GPCL_API size_t gpcl_ball_query_workspace(size_t clouds, size_t points);

/* For B clouds of N points and M centres, C channels and S slots. */
typedef enum gpcl_feature_layout {
  /* Features [B, C, N] and groups [B, C, M, S], as in PointNet++ for PyTorch.
   * Not for stacked batches. */
  GPCL_CHANNELS_FIRST = 0,
  /* Features [all N, C] and groups [all M, C, S], as in OpenPCDet's stacks. */
  GPCL_POINTS_FIRST
} gpcl_feature_layout;

typedef struct gpcl_group_options {
  gpcl_feature_layout layout;
  gpcl_workspace workspace;
} gpcl_group_options;

/* Copies the float32 features of each slot's point into `groups`. In either
 * layout `features->count` is all points and its `width` is C. `indices` has a
 * row of S int32 for each centre, as from gpcl_ball_query(); with S = 1 this
 * gathers samples. A cloud with no points gives zeros, whatever its indices. */
GPCL_API gpcl_status gpcl_group_features(gpcl_context *context, const gpcl_batch *features,
                                         const gpcl_batch *indices,
                                         const gpcl_group_options *options, gpcl_array *groups);

GPCL_API size_t gpcl_group_features_workspace(size_t clouds);

/* Turns the gradient of the groups into that of the features. `features->data` is
 * not read; `of_groups` lives in `features->memory`. A point's terms are added in
 * float, in the order of their slots, in runs of 256; then the runs' sums are
 * added in order. An index out of range on the device adds to no point. */
GPCL_API gpcl_status gpcl_group_gradient(gpcl_context *context, const gpcl_batch *features,
                                         const gpcl_batch *indices,
                                         const gpcl_group_options *options, const float *of_groups,
                                         gpcl_array *of_features);

/* `slots` is the elements of `indices`: all centres times S. */
GPCL_API size_t gpcl_group_gradient_workspace(size_t clouds, size_t points, size_t slots,
                                              size_t channels);

/* ---- Neighbours --------------------------------------------------------- */

/* A search tree over its own copy of a cloud's finite positions.
 *
 * Searches are exact. A squared distance is (dx^2 + dy^2) + dz^2, every step
 * rounded to the index's type: float64 if any of the cloud's x, y and z is, else
 * float32. Queries are converted to that type. Neighbours come nearest first, and
 * a tie goes to the earlier input point.
 *
 * An index belongs to the context that built it: use it with that context only,
 * and destroy it first. It lives where it was built, and is copied, once, to any
 * other back end that a search runs on. gpcl_trim() leaves it alone. */
typedef struct gpcl_index gpcl_index;

/* Makes an index if `*index` is NULL. Otherwise rebuilds that one in the memory it
 * has; if that fails past the argument checks, it cannot be searched until rebuilt. */
GPCL_API gpcl_status gpcl_index_build(gpcl_context *context, const gpcl_cloud *cloud,
                                      gpcl_index **index);

/* Accepts NULL. */
GPCL_API void gpcl_index_destroy(gpcl_index *index);

typedef struct gpcl_index_info {
  size_t count;   /* of input points, finite or not */
  gpcl_type type; /* of squared distances: GPCL_FLOAT32 or GPCL_FLOAT64 */
  size_t bytes;   /* held, over all back ends */
} gpcl_index_info;

/* All zero for NULL. */
GPCL_API gpcl_index_info gpcl_describe_index(const gpcl_index *index);

/* The results wanted from a search; leave the others NULL. `indices` and
 * `squared_distances` hold a row for each query, and at most GPCL_MAX_POINTS
 * elements. A query that is not finite has no neighbours. */
typedef struct gpcl_neighbours {
  gpcl_array *indices;           /* int32: places in the indexed cloud */
  gpcl_array *squared_distances; /* in the index's type */
  gpcl_array *counts;            /* uint32 for each query: the neighbours in its row */
  gpcl_array *begin;             /* uint32 for each query: where its row starts */
} gpcl_neighbours;

/* Finds the `k` nearest points of each query, for any k from 1. Every row has `k`
 * elements; spare ones hold -1 and infinity. With NULL for `queries`, the index's
 * own input points are the queries, which is fastest; each is its own neighbour. */
GPCL_API gpcl_status gpcl_nearest_search(gpcl_context *context, gpcl_index *index,
                                         const gpcl_cloud *queries, size_t k,
                                         const gpcl_neighbours *neighbours);

typedef struct gpcl_radius_options {
  /* 0 or more, and may be infinite. A point is within it if its squared distance
   * is at most radius * radius, a double. */
  double radius;
  /* Within means below that product rounded to the index's type, as in PCL's
   * radiusSearch(). */
  bool strict;
  size_t max_neighbours; /* only the nearest so many. 0: no limit */
} gpcl_radius_options;

/* Finds the points within a radius of each query. Rows follow each other with no
 * gaps, so their total is not known beforehand: let the context lend the arrays,
 * or ask for `counts` alone first, which is quick. `queries` may be NULL, as above. */
GPCL_API gpcl_status gpcl_radius_search(gpcl_context *context, gpcl_index *index,
                                        const gpcl_cloud *queries,
                                        const gpcl_radius_options *options,
                                        const gpcl_neighbours *neighbours);

/* ---- Outlier filters ---------------------------------------------------- */

/* Both filters keep points unchanged and in input order, and measure distances as
 * an index does. `cloud->indices` chooses the points to judge: their neighbours
 * come from the whole cloud, as in PCL. After another step of a chain, they come
 * from what that step left. Duplicates count as neighbours. Points that are not
 * finite are listed in `outputs->removed`, with or without `negative`. */

/* pcl::RadiusOutlierRemoval is `strict` unless the cloud is dense. Its
 * PCLPointCloud2 form is always `strict`, and counts the point itself. */
typedef struct gpcl_radius_outlier_options {
  double radius;           /* as in gpcl_radius_options, but positive */
  uint32_t min_neighbours; /* besides the point itself */
  bool strict;             /* as in gpcl_radius_options */
  bool negative;           /* keep the outliers instead */
} gpcl_radius_outlier_options;

/* Keeps the points that have enough neighbours within the radius. */
GPCL_API gpcl_status gpcl_remove_radius_outliers(gpcl_context *context, const gpcl_cloud *cloud,
                                                 const gpcl_radius_outlier_options *options,
                                                 const gpcl_outputs *outputs);

/* Of the mean distances. NaN where there are too few of them to tell. */
typedef struct gpcl_outlier_statistics {
  double mean;
  double deviation; /* of a sample */
  double threshold; /* mean + multiplier * deviation */
} gpcl_outlier_statistics;

/* pcl::StatisticalOutlierRemoval sets `keep_non_finite`. Its PCLPointCloud2 form
 * counts the point itself among the k. */
typedef struct gpcl_statistical_outlier_options {
  uint32_t k;        /* neighbours besides the point itself; at least 1 */
  double multiplier; /* of the deviation; not NaN */
  bool negative;     /* keep the outliers instead */
  /* Judge a point that is not finite as if its mean distance were 0. It adds
   * nothing to the statistics. */
  bool keep_non_finite;
  gpcl_outlier_statistics *statistics; /* NULL, or host memory that the call fills */
} gpcl_statistical_outlier_options;

/* Drops the points whose mean distance to their k nearest others (or as many as
 * there are) is above the threshold; a NaN threshold drops none, `negative` or not.
 * A mean too large to square as a float32 is left out of the statistics. Needs a
 * device with doubles, and waits for the stream even with `device_count`. */
GPCL_API gpcl_status gpcl_remove_statistical_outliers(
    gpcl_context *context, const gpcl_cloud *cloud, const gpcl_statistical_outlier_options *options,
    const gpcl_outputs *outputs);

/* ---- Compression -------------------------------------------------------- */

/* A frame is one compressed cloud: the contents of a .gpc file, as set out in
 * docs/gpc-format.md. Frames live in host or pinned memory, points anywhere.
 *
 *   gpcl_array frame = {0}, points = {0};
 *   gpcl_encode(context, &cloud, &(gpcl_encode_options){.step = 0.01}, &frame, NULL);
 *   gpcl_decode(context, frame.data, frame.count, NULL, &points);
 */

/* The most fields in a frame, x, y and z included, and the longest name. */
#define GPCL_MAX_FRAME_FIELDS 128
#define GPCL_MAX_FIELD_NAME 255
/* The range of a step. */
#define GPCL_MIN_STEP 1e-18
#define GPCL_MAX_STEP 1e18

typedef struct gpcl_field_choice {
  const char *name; /* x, y and z may be listed, with a step of 0 */
  /* 0 keeps every bit. Otherwise a value comes back within half of this, plus its
   * type's rounding; NaN and infinity stay. An integer field takes a whole number.
   * A colour (GPCL_MERGE_COLOR, or named rgb or rgba) takes one for each byte. */
  double step;
} gpcl_field_choice;

typedef struct gpcl_encode_options {
  /* Each coordinate comes back within half of this, plus its type's rounding.
   * 0: a tenth of `leaf`. */
  double step;
  /* If not 0, encodes what gpcl_voxel_grid() gives for this leaf and `policy`. */
  double leaf;
  gpcl_policy policy;
  /* Of points that would come back at one position, keeps only the first. */
  bool merge;
  /* Fields that are not listed are kept exactly, or with `only_listed` left out.
   * The position is always kept, and padding (no name, or "_") never. */
  const gpcl_field_choice *fields;
  size_t field_count;
  bool only_listed;
  /* The sensor's x, y, z, then its quaternion w, x, y, z, as in a PCD file. It is
   * stored, and a lidar scan is smaller if the position is right. */
  double viewpoint[7];
} gpcl_encode_options;

/* Where the input points went: they are the sum of the first three. */
typedef struct gpcl_encode_report {
  size_t points;         /* in the frame */
  size_t non_finite;     /* dropped, since their position is not finite */
  size_t merged;         /* dropped by `leaf` or `merge` */
  double step;           /* as used; the error bound is half of it */
  size_t geometry_bytes; /* the frame's size less what the other fields take */
} gpcl_encode_report;

/* The most bytes that gpcl_encode() can give, whatever the points' values: it reads
 * none. Real frames are far smaller. 0 if gpcl_encode() would refuse the arguments. */
GPCL_API size_t gpcl_encode_bound(const gpcl_cloud *cloud, const gpcl_encode_options *options);

/* Compresses every finite point, duplicates too, unless `leaf` or `merge` is set.
 * The order of the points is not kept. The elements of `frame` are bytes, the same
 * on every back end; gpcl_encode_bound() is always room enough. `report` may be NULL. */
GPCL_API gpcl_status gpcl_encode(gpcl_context *context, const gpcl_cloud *cloud,
                                 const gpcl_encode_options *options, gpcl_array *frame,
                                 gpcl_encode_report *report);

typedef struct gpcl_frame_header {
  unsigned version;
  size_t bytes; /* of the whole frame; in a stream, the next one starts there */
  size_t geometry_bytes;
  size_t points;
  double step;
  double leaf; /* 0 if no voxel grid was applied */
  bool merged;
  double min[3]; /* bounding box of the decoded points; zero if there are none */
  double max[3];
  double viewpoint[7];
  /* The points as gpcl_decode() gives them by default: packed, with the fields in
   * the encoded cloud's order. The names point into the frame. */
  size_t stride;
  size_t field_count;
  gpcl_field fields[GPCL_MAX_FRAME_FIELDS];
  double field_steps[GPCL_MAX_FRAME_FIELDS]; /* 0 for a field that is exact */
  size_t field_bytes[GPCL_MAX_FRAME_FIELDS]; /* what each takes; 0 for x, y and z */
} gpcl_frame_header;

/* Reads and checks the header of the frame that starts at `frame`. The rest of the
 * frame need not be there. Touches no GPU, and leaves lent results as they are. */
GPCL_API gpcl_status gpcl_read_frame_header(gpcl_context *context, const void *frame, size_t size,
                                            gpcl_frame_header *header);

/* The caller's point type. Each field is filled from the frame's field of the same
 * name, which must have the same type and count; but x, y and z may be float32 or
 * float64, and a colour may be any 4-byte type and be named rgb or rgba. */
typedef struct gpcl_point_type {
  size_t stride;
  const gpcl_field *fields;
  size_t field_count;
  /* One point in host memory, whose bytes fill what the frame does not. NULL: zeros. */
  const void *blank;
} gpcl_point_type;

/* Decompresses one frame of exactly `size` bytes into points of `type`, or if that is
 * NULL as its header describes. Bytes that are cut short, damaged or of a newer
 * version give GPCL_ERROR_FORMAT. Whatever they hold, time and memory are at most
 * in proportion to `size`; a `capacity` in `points` bounds them further. */
GPCL_API gpcl_status gpcl_decode(gpcl_context *context, const void *frame, size_t size,
                                 const gpcl_point_type *type, gpcl_array *points);

/* ---- Octrees ------------------------------------------------------------ */

/* An octree with a k-d tree in each leaf, over its own copy of a cloud's finite
 * positions. It has a type, belongs to a context and moves between back ends as a
 * gpcl_index does.
 *
 * Level 0 is the root. Each non-empty node above the last level has eight children,
 * side by side; those of a leaf are all empty. A level's nodes are in the order of
 * their keys, which interleave the bits of a cell's x, y and z, with x highest. On
 * each axis a position's cell is floor((x - origin) * (2^depth / edge)), every step
 * rounded to the octree's type; the cube's upper faces belong to its last cells.
 * Leaves are numbered from 0, in the order of their low corners' keys. */
typedef struct gpcl_octree gpcl_octree;

#define GPCL_MAX_OCTREE_DEPTH 21
#define GPCL_DEFAULT_OCTREE_DEPTH 5

typedef struct gpcl_octree_options {
  int depth;                /* the last level, from 1. 0: GPCL_DEFAULT_OCTREE_DEPTH */
  uint32_t max_leaf_points; /* a node with at most so many is not split */
  /* The cube's low corner and edge; it must hold every finite point. With an edge of
   * 0, the smallest such cube at the low corner of the cloud's bounding box. */
  double origin[3];
  double edge;
  bool flat_leaves; /* no k-d trees: a quicker build, and the same answers more slowly */
} gpcl_octree_options;

/* Makes or rebuilds an octree, as gpcl_index_build(). `options` may be NULL. The
 * leaves times the levels may be at most GPCL_MAX_POINTS / 4. */
GPCL_API gpcl_status gpcl_octree_build(gpcl_context *context, const gpcl_cloud *cloud,
                                       const gpcl_octree_options *options, gpcl_octree **octree);

/* Accepts NULL. */
GPCL_API void gpcl_octree_destroy(gpcl_octree *octree);

/* A key, a label and a leaf's number. */
#define GPCL_OCTREE_NODE_BYTES 16

typedef struct gpcl_octree_info {
  size_t count;   /* of input points, finite or not */
  gpcl_type type; /* of squared distances and mean positions */
  int depth;
  double origin[3];
  double edge;
  size_t leaves;
  size_t nodes[GPCL_MAX_OCTREE_DEPTH + 1]; /* in each level */
  size_t non_empty[GPCL_MAX_OCTREE_DEPTH + 1];
  size_t bytes; /* held, over all back ends */
} gpcl_octree_info;

/* All zero for NULL, and after a failed rebuild. */
GPCL_API gpcl_octree_info gpcl_describe_octree(const gpcl_octree *octree);

/* What is wanted of each node of a level; leave the others NULL. A node is named by
 * its place in its level, and -1 names none. */
typedef struct gpcl_octree_nodes {
  gpcl_array *keys;     /* uint64 */
  gpcl_array *labels;   /* int32: p for the p-th non-empty node, from 1; 0 if empty */
  gpcl_array *parents;  /* int32 */
  gpcl_array *children; /* int32: the first of the eight, which is 8 * (label - 1) */
  gpcl_array *leaves;   /* int32: the node's number if it is a leaf */
  /* 27 int32 in each element: the nodes, empty or not, at offsets of -1, 0 and 1,
   * with x slowest and z fastest. */
  gpcl_array *neighbours;
} gpcl_octree_nodes;

GPCL_API gpcl_status gpcl_octree_get_level(gpcl_context *context, gpcl_octree *octree, int level,
                                           const gpcl_octree_nodes *nodes);

/* What is wanted of each leaf; leave the others NULL. */
typedef struct gpcl_octree_leaves {
  gpcl_array *keys;   /* uint64, in the leaf's own level */
  gpcl_array *levels; /* int32 */
  gpcl_array *counts; /* uint32: its points */
} gpcl_octree_leaves;

GPCL_API gpcl_status gpcl_octree_get_leaves(gpcl_context *context, gpcl_octree *octree,
                                            const gpcl_octree_leaves *leaves);

/* Gives an element for each leaf: the mean of `field`, in its own type and count,
 * as GPCL_MERGE_MEAN takes it. `cloud` has a point for each that the octree was built
 * from, and needs no position. With NULL for both, gives the mean x, y and z. */
GPCL_API gpcl_status gpcl_octree_means(gpcl_context *context, gpcl_octree *octree,
                                       const gpcl_cloud *cloud, const gpcl_field *field,
                                       gpcl_array *means);

/* Gives an int32 for each query, or -1: in `leaves` the leaf whose cube holds it, and
 * in `indices` the earliest input point at exactly that position. Either may be NULL. */
GPCL_API gpcl_status gpcl_octree_locate(gpcl_context *context, gpcl_octree *octree,
                                        const gpcl_cloud *queries, gpcl_array *leaves,
                                        gpcl_array *indices);

/* As gpcl_nearest_search() and gpcl_radius_search(). */
GPCL_API gpcl_status gpcl_octree_nearest_search(gpcl_context *context, gpcl_octree *octree,
                                                const gpcl_cloud *queries, size_t k,
                                                const gpcl_neighbours *neighbours);
GPCL_API gpcl_status gpcl_octree_radius_search(gpcl_context *context, gpcl_octree *octree,
                                               const gpcl_cloud *queries,
                                               const gpcl_radius_options *options,
                                               const gpcl_neighbours *neighbours);

/* Finds the points in each of `count` boxes, in input order, as the rows of a radius
 * search with no distances. A box is six doubles in host memory: the least x, y and
 * z, then the greatest. Bounds are inclusive, exact, and may be infinite but not NaN. */
GPCL_API gpcl_status gpcl_octree_box_search(gpcl_context *context, gpcl_octree *octree,
                                            const double *boxes, size_t count,
                                            const gpcl_neighbours *found);

/* Copies a float32 octree to host memory, unless it is there, for the two
 * functions below. Those serve one query on the calling thread, use no context and
 * allocate nothing: until the next build, any number of threads may call them at once.
 * Without the copy they find nothing. */
GPCL_API gpcl_status gpcl_octree_copy_to_host(gpcl_context *context, gpcl_octree *octree);

/* Writes the `k` nearest points, nearest first, and returns how many there were. Both
 * arrays need room for `k`. */
GPCL_API size_t gpcl_octree_nearest_to(const gpcl_octree *octree, const float query[3], size_t k,
                                       int32_t *indices, float *squared_distances);

/* Returns the number of points within the radius, as gpcl_radius_options defines it,
 * and writes up to `capacity` of them, in no particular order. */
GPCL_API size_t gpcl_octree_within(const gpcl_octree *octree, const float query[3], double radius,
                                   bool strict, size_t capacity, int32_t *indices,
                                   float *squared_distances);

#ifdef __cplusplus
}
#endif

#endif
