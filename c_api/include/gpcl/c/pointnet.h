/* The operations of PointNet++'s set abstraction and feature propagation, on batches of
 * float32 clouds. A squared distance is (dx^2 + dy^2) + dz^2, every step rounded
 * to float. No array may have more than GPCL_MAX_POINTS rows, and no result or
 * array of features more than that many elements. Floats must be aligned.
 *
 * If every input and result is in device memory, a call returns once its work
 * is queued on the context's stream, and never waits for the device. It therefore cannot report
 * bad `sizes` or indices in device memory. It still stays within its arrays, and the elements that
 * they affect become -1 in a result of indices and NaN in a result of floats. Bad sizes and indices
 * in a gpcl_buffer are not reported either. In host or pinned memory, bad sizes and indices are an
 * error. */
#ifndef GPCL_C_POINTNET_H
#define GPCL_C_POINTNET_H

#include <gpcl/c/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Clouds that lie one after another: `count` rows in all. */
typedef struct gpcl_batch {
  const void *data;
  size_t count;
  size_t width; /* elements in a row; a position is the first three floats */
  size_t clouds;
  /* The rows of each cloud, which add up to `count`: a stacked batch, as in
   * OpenPCDet. In the same kind of memory as `data`. NULL: the clouds are of one size. */
  const int32_t *sizes;
  gpcl_memory memory;
} gpcl_batch;

/* Your own device memory, aligned to 256 bytes, for a call to use as scratch. It is in use until
 * the stream has run the call, and only calls that are wholly on the device use it. Given a
 * workspace, your own device memory for each result and a context that has warmed up, a call
 * allocates nothing and keeps no state, so it may be captured in a CUDA graph. NULL: the context's
 * own memory. */
typedef struct gpcl_workspace {
  void *data;
  size_t bytes; /* at least what the operation's _workspace() function says */
} gpcl_workspace;

typedef struct gpcl_sampling_options {
  /* For all clouds together: a multiple of their number, unless `sizes` is set. */
  size_t samples;
  const int32_t *sizes; /* the samples of each cloud, in the points' kind of memory */
  /* Counts indices from the batch's first point, as OpenPCDet's stacked sampling
   * does. Otherwise they count from their own cloud's. */
  bool index_whole_batch;
  /* After the first sample, skips points with (x^2 + y^2) + z^2 <= 0.001,
   * as Pointnet2_PyTorch does. PointNet++ and OpenPCDet do not. */
  bool skip_near_origin;
  gpcl_workspace workspace;
} gpcl_sampling_options;

/* Farthest point sampling. Gives `options->samples` int32. A cloud's first sample
 * is its first finite point; each next is the one farthest from all before it.
 * Points that are not finite are never taken. A tie goes to the lowest index (in
 * the usual kernels it depends on the block size), so once every position has been
 * sampled, the first eligible point is repeated. If no point is eligible, the first sample is
 * repeated. A cloud with no finite point gets index 0. */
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
 * the first hit, and a centre with no hit gets zeros. A point or centre that is not finite
 * gives no hit. `counts` may be NULL; it gets an int32 for each centre: its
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
 * not read; `of_groups` is in the features' kind of memory. A point's terms are added in
 * float, in the order of their slots, in runs of 256; then the runs' sums are
 * added in order. An index out of range on the device adds to no point. */
GPCL_API gpcl_status gpcl_group_gradient(gpcl_context *context, const gpcl_batch *features,
                                         const gpcl_batch *indices,
                                         const gpcl_group_options *options, const float *of_groups,
                                         gpcl_array *of_features);

/* `slots` is the elements of `indices`: all centres times S. */
GPCL_API size_t gpcl_group_gradient_workspace(size_t clouds, size_t points, size_t slots,
                                              size_t channels);

typedef struct gpcl_three_nn_options {
  /* Counts indices from the batch's first point, as OpenPCDet's stacked three_nn does.
   * Otherwise they count from their own cloud's. */
  bool index_whole_batch;
  gpcl_workspace workspace;
} gpcl_three_nn_options;

/* Gives three float `distances` and three int32 `indices` for each unknown point: those of the
 * nearest known points of its cloud, nearest first. A tie goes to the lowest index. A distance is
 * not squared. Where fewer than three have a finite squared distance, the spare slots hold infinity
 * and the cloud's first point, or 0 if it has none. */
GPCL_API gpcl_status gpcl_three_nn(gpcl_context *context, const gpcl_batch *unknown,
                                   const gpcl_batch *known, const gpcl_three_nn_options *options,
                                   gpcl_array *distances, gpcl_array *indices);

/* `points` is the known ones. */
GPCL_API size_t gpcl_three_nn_workspace(size_t clouds, size_t points);

/* Gives (w0 f0 + w1 f1) + w2 f2 for each row of `indices` and each channel: [B, C, M], or with
 * points first [all M, C]. `features` and `indices` are as in gpcl_group_features(), with S = 3 and
 * no `sizes`: give a stacked batch as one cloud, with indices from `index_whole_batch`. `weights`
 * has a float for each index, in the same kind of memory. It needs no workspace. */
GPCL_API gpcl_status gpcl_three_interpolate(gpcl_context *context, const gpcl_batch *features,
                                            const gpcl_batch *indices, const float *weights,
                                            const gpcl_group_options *options,
                                            gpcl_array *interpolated);

/* Turns the gradient of the interpolated features into that of the features. Each term is rounded
 * to float, and the rest is as in gpcl_group_gradient(), whose workspace it needs. */
GPCL_API gpcl_status gpcl_interpolate_gradient(gpcl_context *context, const gpcl_batch *features,
                                               const gpcl_batch *indices, const float *weights,
                                               const gpcl_group_options *options,
                                               const float *of_interpolated,
                                               gpcl_array *of_features);

#ifdef __cplusplus
}
#endif

#endif
