/* Keeps from PCL the inputs that crash it, and those that it is certain to get wrong. */
#include "known.h"

#include "points.h"
#include "voxels.h"

#include <math.h>

enum { PCL_1_12 = 101200, PCL_1_14_1 = 101401, PCL_1_15 = 101500 };

static bool has_float_position(const gpcl_verify_call *call) {
  position_fields xyz = find_position(&call->input.points);
  for (int axis = 0; axis < 3; axis++)
    if (xyz.axes[axis]->type != GPCL_FLOAT32 ||
        (call->is_blob && xyz.axes[axis]->name[0] != "xyz"[axis]))
      return false;
  return true;
}

static bool limits_a_float(const gpcl_cloud *cloud, const gpcl_limits *limits) {
  const gpcl_field *field = find_limited_field(cloud, limits);
  return !field || field->type == GPCL_FLOAT32;
}

/* To find their box, typed grids always trust is_dense, and the blob has since it took indices. */
static bool trusts_to_be_dense(const gpcl_verify_call *call) {
  return call->input.is_dense && (!call->is_blob || call->pcl_version >= PCL_1_14_1);
}

/* PCL takes the box of the points within its limits as floats, and numbers its cells in an int. */
static known_difference screen_grid(const gpcl_verify_call *call, const gpcl_cloud *cloud) {
  gpcl_limits limits = call->voxel.limits;
  limits.min = round_to_float(limits.min);
  limits.max = round_to_float(limits.max);
  voxel_bounds box = find_voxel_bounds(cloud, &limits);
  if (box.has_non_finite && trusts_to_be_dense(call))
    return KNOWN_FALSELY_DENSE_GRID;
  if (box.low[0] > box.high[0])
    return KNOWN_EMPTY_GRID;
  double cells = 1;
  for (int axis = 0; axis < 3; axis++) {
    float inverse = 1.0f / (float)call->voxel.grid.leaf[axis];
    float low = (float)box.low[axis], high = (float)box.high[axis];
    double first = floorf(low * inverse), last = floorf(high * inverse);
    double estimate = floorf((high - low) * inverse);
    if (!(first >= INT32_MIN && last <= INT32_MAX && estimate <= INT32_MAX))
      return KNOWN_HUGE_GRID;
    cells *= fmax(last - first, estimate) + 1;
  }
  return cells > INT32_MAX ? KNOWN_HUGE_GRID : KNOWN_NONE;
}

static bool ends_in_a_double(const gpcl_cloud *cloud) {
  for (size_t i = 0; i < cloud->field_count; i++)
    if (cloud->fields[i].merge == GPCL_MERGE_COLOR)
      return false; /* PCL's buffer then has room for the channels after the last field */
  return gpcl_type_size(cloud->fields[cloud->field_count - 1].type) > sizeof(float);
}

static known_difference screen_voxel_grid(const gpcl_verify_call *call) {
  const gpcl_cloud *cloud = &call->input.points;
  if (!limits_a_float(cloud, &call->voxel.limits))
    return KNOWN_LIMIT_TYPE;
  if (call->is_blob && call->merges_all_fields && ends_in_a_double(cloud))
    return KNOWN_TRAILING_DOUBLE;
  if (call->is_blob && ((cloud->indices && call->pcl_version < PCL_1_14_1) ||
                        (call->voxel.min_points > 1 && call->pcl_version < PCL_1_12)))
    return KNOWN_IGNORED_SETTING;
  return screen_grid(call, cloud);
}

static known_difference screen_uniform_sampling(const gpcl_verify_call *call) {
  if (call->negative && !call->extracts_removed && !call->keeps_organized)
    return KNOWN_IGNORED_SETTING;
  gpcl_cloud whole = whole_input(call); /* PCL's box takes no notice of the indices */
  return screen_grid(call, &whole);
}

static bool has_position_at(const gpcl_cloud *cloud, size_t offset) {
  position_fields xyz = find_position(cloud);
  for (int axis = 0; axis < 3; axis++)
    if (xyz.axes[axis]->offset != offset + axis * sizeof(float))
      return false;
  return true;
}

static known_difference screen_crop_box(const gpcl_verify_call *call) {
  const gpcl_cloud *cloud = &call->input.points;
  if (call->is_blob && !has_position_at(cloud, find_position(cloud).axes[0]->offset))
    return KNOWN_SCATTERED_POSITION;
  return point_count(cloud) > cloud->count ? KNOWN_TOO_MANY_INDICES : KNOWN_NONE;
}

static known_difference screen_pass_through(const gpcl_verify_call *call) {
  if (!limits_a_float(&call->input.points, &call->limits))
    return KNOWN_LIMIT_TYPE;
  if (call->is_blob && call->gives_indices)
    return KNOWN_BLOB_INDICES;
  return call->is_blob && call->input.points.indices ? KNOWN_IGNORED_SETTING : KNOWN_NONE;
}

static known_difference screen_outlier_blob(const gpcl_verify_call *call) {
  bool by_radius = call->filter == GPCL_VERIFY_RADIUS_OUTLIERS;
  if (call->gives_indices)
    return by_radius ? KNOWN_NONE : KNOWN_BLOB_INDICES;
  if (call->keeps_organized)
    return KNOWN_ORGANIZED_BLOB;
  if (by_radius && call->negative)
    return KNOWN_IGNORED_SETTING;
  const gpcl_cloud *cloud = &call->input.points;
  return point_count(cloud) > cloud->count ? KNOWN_TOO_MANY_INDICES : KNOWN_NONE;
}

/* A search that cannot fill its list leaves PCL to read what was there before. */
static known_difference screen_searched_points(const gpcl_verify_call *call, size_t neighbours) {
  const double farthest = 4e18; /* from the origin: twice this, squared, is below FLT_MAX */
  gpcl_cloud whole = whole_input(call);
  position_fields xyz = find_position(&whole);
  size_t finite = 0;
  for (size_t i = 0; i < whole.count; i++) {
    position point = position_at(&whole, &xyz, i);
    if (!is_finite_position(point))
      continue;
    if (length_of(point.at) > farthest)
      return KNOWN_HUGE_DISTANCE;
    finite++;
  }
  return finite <= neighbours || call->has_negative_minimum ? KNOWN_NEIGHBOUR_COUNT : KNOWN_NONE;
}

static bool aborts_on_a_query(const gpcl_verify_call *call) {
  /* A file's points lose their NaNs on the way into PCL's type. */
  if (!call->point_type ||
      (call->pcl_version >= PCL_1_15 && !call->is_blob && !call->input.is_dense))
    return false;
  return find_voxel_bounds(&call->input.points, &(gpcl_limits){0}).has_non_finite;
}

static known_difference screen_outliers(const gpcl_verify_call *call) {
  known_difference reason = call->is_blob ? screen_outlier_blob(call) : KNOWN_NONE;
  if (reason != KNOWN_NONE)
    return reason;
  if (call->input.height > 1)
    return KNOWN_ORGANIZED_SEARCH;
  /* PCL's tree takes a typed point's first three floats. */
  if (call->point_type && !call->is_blob && !has_position_at(&call->input.points, 0))
    return KNOWN_SCATTERED_POSITION;
  if (call->filter == GPCL_VERIFY_STATISTICAL_OUTLIERS)
    return screen_searched_points(call, call->statistical_outliers.k);
  return aborts_on_a_query(call)
             ? KNOWN_NON_FINITE_QUERY
             : screen_searched_points(call, call->radius_outliers.min_neighbours);
}

known_difference screen_call(const gpcl_verify_call *call) {
  if (!has_float_position(call))
    return KNOWN_POSITION_TYPE;
  if (call->has_stale_fields)
    return KNOWN_STALE_FIELDS;
  if (call->input.points.row_stride)
    return KNOWN_PADDED_ROWS;
  switch (call->filter) {
  case GPCL_VERIFY_VOXEL_GRID:
    return screen_voxel_grid(call);
  case GPCL_VERIFY_UNIFORM_SAMPLING:
    return screen_uniform_sampling(call);
  case GPCL_VERIFY_CROP_BOX:
    return screen_crop_box(call);
  case GPCL_VERIFY_PASS_THROUGH:
    return screen_pass_through(call);
  default:
    return removes_outliers(call) ? screen_outliers(call) : KNOWN_NONE;
  }
}
