/* One filter call and its two results, in plain C: what the adapter and the preload library hand to
 * libgpcl_verify.so, and what `gpcl compare` fills in itself. Not a public interface. */
#ifndef GPCL_VERIFY_CALL_H
#define GPCL_VERIFY_CALL_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gpcl_verify_filter {
  GPCL_VERIFY_VOXEL_GRID,
  GPCL_VERIFY_UNIFORM_SAMPLING,
  GPCL_VERIFY_CROP_BOX,
  GPCL_VERIFY_PASS_THROUGH,
  GPCL_VERIFY_RADIUS_OUTLIERS,
  GPCL_VERIFY_STATISTICAL_OUTLIERS,
  GPCL_VERIFY_RANGE,
  GPCL_VERIFY_TRANSFORM
} gpcl_verify_filter;

typedef struct gpcl_verify_list {
  const int32_t *items;
  size_t count;
} gpcl_verify_list;

/* VoxelGrid's lowest cell, highest cell, divisions and multipliers. */
enum { GPCL_VERIFY_GRID_GETTERS = 4 };

typedef struct gpcl_verify_cloud {
  gpcl_cloud points;
  size_t height;
  bool is_dense;
} gpcl_verify_cloud;

/* Parts that the call does not give stay zero. */
typedef struct gpcl_verify_result {
  gpcl_verify_cloud cloud;
  gpcl_verify_list indices;
  gpcl_verify_list removed;
  gpcl_verify_list leaf_layout;
  int32_t grid[GPCL_VERIFY_GRID_GETTERS][3];
  double seconds;
} gpcl_verify_result;

typedef struct gpcl_verify_call {
  gpcl_verify_filter filter;
  const char *point_type; /* as typeid names it; NULL for a file */
  int pcl_version;        /* 101300 for 1.13.0 */
  bool is_blob;
  bool has_stale_fields; /* a blob filter's notes of them, from setInputCloud() */
  bool gives_indices;
  gpcl_verify_cloud input; /* its fields say how each is merged */

  gpcl_voxel_options voxel;
  gpcl_box box;
  gpcl_limits limits;
  gpcl_range range;
  gpcl_radius_outlier_options radius_outliers;
  gpcl_statistical_outlier_options statistical_outliers;
  const double *transform;
  bool negative;
  bool has_negative_minimum; /* of neighbours, which `radius_outliers` gives as 0 */
  bool keeps_organized;
  bool merges_all_fields;
  bool extracts_removed;

  gpcl_backend backend;
  gpcl_verify_result ours;
  gpcl_verify_result theirs;
} gpcl_verify_call;

typedef struct gpcl_verify_module {
  /* Whether this thread is between enter_pcl() and leave_pcl(). */
  bool (*is_running_pcl)(void);
  /* Counts a call, and says whether it is one to check. */
  bool (*is_due)(gpcl_verify_filter filter, const char *point_type);
  /* Takes a call with `ours` filled in. False, and the call is booked, if PCL must not get it. */
  bool (*enter_pcl)(const gpcl_verify_call *call);
  /* Compares and books the call. `finished` is false if PCL threw. */
  void (*leave_pcl)(const gpcl_verify_call *call, bool finished);
} gpcl_verify_module;

/* The module's one symbol. Its number changes with the structs above. */
#define GPCL_VERIFY_SYMBOL "gpcl_verify_module_2"
#define GPCL_VERIFY_LIBRARY "libgpcl_verify.so"

#ifdef __cplusplus
}
#endif

#endif
