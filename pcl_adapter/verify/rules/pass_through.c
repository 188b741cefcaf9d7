/* pcl::PassThrough. */
#include "verify/rule.h"

#include <math.h>

static bool applies(const gpcl_verify_call *call) {
  return is_operation(call, "pass_through");
}

static known_difference screen(const gpcl_verify_call *call) {
  if (!limits_a_float(&call->input.points, call->task.options))
    return KNOWN_LIMIT_TYPE;
  if (call->is_blob && call->gives_indices)
    return KNOWN_BLOB_INDICES;
  return call->is_blob && call->input.points.indices ? KNOWN_IGNORED_SETTING : KNOWN_NONE;
}

static bool is_organized_blob(const gpcl_verify_call *call) {
  return call->is_blob && call->keeps_organized;
}

static known_difference excuse_point(const gpcl_verify_call *call, const gpcl_cloud *cloud,
                                     size_t index) {
  if (!is_organized_blob(call))
    return KNOWN_NONE;
  const gpcl_field *tested = find_limited_field(cloud, call->task.options);
  bool finite = !tested || isfinite(value_at(cloud, index, tested->offset, tested->type));
  return finite && is_finite_position(position_of(cloud, index)) ? KNOWN_NONE : KNOWN_NON_FINITE;
}

static known_difference excuse_removed(const gpcl_verify_call *call) {
  return is_organized_blob(call) ? KNOWN_REMOVED_LIST : KNOWN_NONE;
}

const verify_rule pass_through_rule = {.applies = applies,
                                       .screen = screen,
                                       .excuse_point = excuse_point,
                                       .excuse_removed = excuse_removed};
