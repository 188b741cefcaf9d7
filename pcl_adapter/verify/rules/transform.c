/* pcl::transformPointCloud. */
#include "verify/rule.h"

#include <math.h>

static bool applies(const gpcl_verify_call *call) {
  return is_operation(call, "transform");
}

static known_difference excuse_position(const gpcl_verify_call *call, position input, position ours,
                                        position theirs) {
  const double *matrix = call->task.options;
  double reach = length_of(input.at) + length_of((double[]){matrix[3], matrix[7], matrix[11]});
  bool is_rounding = isfinite(reach) && distance_between(ours, theirs) <= ROUNDING_BAND * reach;
  return is_rounding ? KNOWN_ROUNDING_BAND : KNOWN_NONE;
}

const verify_rule transform_rule = {
    .applies = applies, .keeps_every_point = true, .excuse_position = excuse_position};
