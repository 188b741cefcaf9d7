#include "known.h"

#include "points.h"

#include <math.h>

const char *describe_known(known_difference known) {
  static const char *const texts[KNOWN_COUNT] = {
      [KNOWN_NONE] = "",
      [KNOWN_HUGE_GRID] = "the grid has over 2^31 cells, which PCL cannot filter",
      [KNOWN_EMPTY_GRID] = "no point reaches the grid, which is undefined in PCL",
      [KNOWN_FALSELY_DENSE_GRID] = "the cloud claims is_dense but holds NaN or infinity",
      [KNOWN_POSITION_TYPE] = "PCL needs float fields named x, y and z",
      [KNOWN_LIMIT_TYPE] = "PCL cannot limit a field that is not float",
      [KNOWN_PADDED_ROWS] = "PCL reads the padding of rows as points",
      [KNOWN_STALE_FIELDS] = "the fields changed after setInputCloud(), which PCL misses",
      [KNOWN_TRAILING_DOUBLE] = "a last field of 8 bytes overruns a buffer in PCL",
      [KNOWN_SCATTERED_POSITION] = "PCL tests the wrong bytes unless y and z follow x",
      [KNOWN_IGNORED_SETTING] = "this PCL ignores the indices, the minimum of points or negative",
      [KNOWN_BLOB_INDICES] = "PCL's filter(indices) is wrong, or crashes, for a PCLPointCloud2",
      [KNOWN_TOO_MANY_INDICES] = "more indices than points overrun a buffer in PCL",
      [KNOWN_ORGANIZED_SEARCH] = "PCL takes an organised cloud for a pinhole camera's",
      [KNOWN_ORGANIZED_BLOB] = "PCL garbles the outliers of a PCLPointCloud2 kept organised",
      [KNOWN_NON_FINITE_QUERY] = "PCL's radius filter aborts on NaN or infinity",
      [KNOWN_NEIGHBOUR_COUNT] = "the number of neighbours is negative, or more than there are",
      [KNOWN_HUGE_DISTANCE] = "a point is too far for PCL to square its distance",
      [KNOWN_OUT_OF_MEMORY] = "the comparison ran out of memory",
      [KNOWN_PCL_THREW] = "PCL threw an exception",
      [KNOWN_NON_FINITE] = "PCL lets NaN or infinity through",
      [KNOWN_ROUNDING_BAND] = "rounding in a transform depends on how PCL was built",
      [KNOWN_BLOB_FIELD] = "PCL averages every field of a PCLPointCloud2 as one float",
      [KNOWN_NAN_NORMAL] = "PCL leaves sums in a normal that is partly NaN",
      [KNOWN_ROUNDED_LIMITS] = "PCL rounds the filter limits for its box getters",
      [KNOWN_WHOLE_INPUT] = "PCL returns the whole input if as many indices pass",
      [KNOWN_STICKY_VALUE] = "PCL keeps the first user filter value of the process",
      [KNOWN_REMOVED_LIST] = "PCL's removed indices are wrong for these settings",
      [KNOWN_FOURTH_COORDINATE] = "the points' fourth coordinate is not 1"};
  return texts[known];
}

bool removes_outliers(const gpcl_verify_call *call) {
  return call->filter == GPCL_VERIFY_RADIUS_OUTLIERS ||
         call->filter == GPCL_VERIFY_STATISTICAL_OUTLIERS;
}

gpcl_cloud whole_input(const gpcl_verify_call *call) {
  gpcl_cloud whole = call->input.points;
  whole.indices = NULL;
  return whole;
}

static void turn_back(double point[3], int axis, double angle) {
  int a = (axis + 1) % 3, b = (axis + 2) % 3;
  double turned = cos(angle) * point[a] + sin(angle) * point[b];
  point[b] = cos(angle) * point[b] - sin(angle) * point[a];
  point[a] = turned;
}

static bool is_near_a_face(const gpcl_box *box, position point) {
  const double *matrix = box->transform;
  if (is_identity(matrix) && length_of(box->rotation) == 0)
    return false;
  double reach = length_of(point.at) + length_of(box->translation);
  if (matrix) {
    reach += length_of((double[]){matrix[3], matrix[7], matrix[11]});
    point = transformed(matrix, point);
  }
  for (int axis = 0; axis < 3; axis++)
    point.at[axis] -= box->translation[axis];
  for (int axis = 2; axis >= 0; axis--)
    turn_back(point.at, axis, box->rotation[axis]);
  double depth = INFINITY; /* below the nearest face; negative outside */
  for (int axis = 0; axis < 3; axis++)
    depth = fmin(depth, fmin(point.at[axis] - box->min[axis], box->max[axis] - point.at[axis]));
  return fabs(depth) <= ROUNDING_BAND * reach;
}

static bool is_organized_blob_pass_through(const gpcl_verify_call *call) {
  return call->filter == GPCL_VERIFY_PASS_THROUGH && call->is_blob && call->keeps_organized;
}

known_difference excuse_point(const gpcl_verify_call *call, const gpcl_cloud *cloud, size_t index) {
  position_fields xyz = find_position(cloud);
  position point = position_at(cloud, &xyz, index);
  if (call->filter == GPCL_VERIFY_CROP_BOX) {
    if (is_finite_position(point))
      return is_near_a_face(&call->box, point) ? KNOWN_ROUNDING_BAND : KNOWN_NONE;
    return call->is_blob || call->input.is_dense ? KNOWN_NON_FINITE : KNOWN_NONE;
  }
  if (call->filter == GPCL_VERIFY_STATISTICAL_OUTLIERS &&
      !call->statistical_outliers.keep_non_finite)
    return is_finite_position(point) ? KNOWN_NONE : KNOWN_NON_FINITE;
  if (!is_organized_blob_pass_through(call))
    return KNOWN_NONE;
  const gpcl_field *tested = find_limited_field(cloud, &call->limits);
  bool finite = !tested || isfinite(value_at(cloud, index, tested->offset, tested->type));
  return finite && is_finite_position(point) ? KNOWN_NONE : KNOWN_NON_FINITE;
}

static bool is_padded_with_ones(const gpcl_cloud *cloud) {
  size_t offset = find_position(cloud).axes[0]->offset + 3 * sizeof(float);
  for (size_t i = 0; offset + sizeof(float) <= cloud->stride && i < point_count(cloud); i++)
    if (value_at(cloud, i, offset, GPCL_FLOAT32) != 1)
      return false;
  return true;
}

static bool drops_small_samples(const gpcl_verify_call *call) {
  return call->filter == GPCL_VERIFY_UNIFORM_SAMPLING && call->voxel.min_points > 1;
}

known_difference excuse_selection(const gpcl_verify_call *call) {
  const gpcl_cloud *input = &call->input.points;
  if (drops_small_samples(call) && (call->negative || call->keeps_organized))
    return KNOWN_REMOVED_LIST;
  size_t count = call->ours.cloud.points.count;
  if (count != call->theirs.cloud.points.count ||
      call->ours.indices.count != call->theirs.indices.count)
    return KNOWN_NONE;
  /* A file's points get their 1 on the way into PCL's type. */
  if (call->filter == GPCL_VERIFY_UNIFORM_SAMPLING && call->point_type &&
      !is_padded_with_ones(input))
    return KNOWN_FOURTH_COORDINATE;
  bool copies_all = !call->gives_indices && !call->keeps_organized && count == input->count;
  return input->indices && copies_all ? KNOWN_WHOLE_INPUT : KNOWN_NONE;
}

known_difference excuse_removed(const gpcl_verify_call *call) {
  /* PCL lists places among the input indices. */
  if (removes_outliers(call) && call->is_blob && !call->gives_indices && call->input.points.indices)
    return KNOWN_REMOVED_LIST;
  return is_organized_blob_pass_through(call) || drops_small_samples(call) ? KNOWN_REMOVED_LIST
                                                                           : KNOWN_NONE;
}
