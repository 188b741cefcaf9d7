/* pcl::CropBox. */
#include "verify/rule.h"

#include <math.h>

static bool applies(const gpcl_verify_call *call) {
  return is_operation(call, "crop_box");
}

static known_difference screen(const gpcl_verify_call *call) {
  const gpcl_cloud *cloud = &call->input.points;
  if (call->is_blob && !has_position_at(cloud, find_position(cloud).axes[0]->offset))
    return KNOWN_SCATTERED_POSITION;
  return point_count(cloud) > cloud->count ? KNOWN_TOO_MANY_INDICES : KNOWN_NONE;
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
  double depth = INFINITY; /* the distance to the nearest face; negative outside */
  for (int axis = 0; axis < 3; axis++)
    depth = fmin(depth, fmin(point.at[axis] - box->min[axis], box->max[axis] - point.at[axis]));
  return fabs(depth) <= ROUNDING_BAND * reach;
}

static known_difference excuse_point(const gpcl_verify_call *call, const gpcl_cloud *cloud,
                                     size_t index) {
  position point = position_of(cloud, index);
  if (is_finite_position(point))
    return is_near_a_face(call->task.options, point) ? KNOWN_ROUNDING_BAND : KNOWN_NONE;
  return call->is_blob || call->input.is_dense ? KNOWN_NON_FINITE : KNOWN_NONE;
}

/* PCL's blob filter keeps the first user filter value of the process in a static variable, so it
 * may have overwritten a removed point with another filter's value. */
static known_difference excuse_position(const gpcl_verify_call *call, position input, position ours,
                                        position theirs) {
  position flat = {{theirs.at[0], theirs.at[0], theirs.at[0]}};
  bool both_removed = distance_between(input, ours) > 0 && distance_between(input, theirs) > 0;
  return call->is_blob && both_removed && distance_between(flat, theirs) == 0 ? KNOWN_STICKY_VALUE
                                                                              : KNOWN_NONE;
}

const verify_rule crop_box_rule = {.applies = applies,
                                   .screen = screen,
                                   .excuse_point = excuse_point,
                                   .excuse_position = excuse_position};
