#include "compare.h"

#include <string.h>

const char *filter_name(gpcl_verify_filter filter) {
  static const char *const names[] = {[GPCL_VERIFY_VOXEL_GRID] = "VoxelGrid",
                                      [GPCL_VERIFY_UNIFORM_SAMPLING] = "UniformSampling",
                                      [GPCL_VERIFY_CROP_BOX] = "CropBox",
                                      [GPCL_VERIFY_PASS_THROUGH] = "PassThrough",
                                      [GPCL_VERIFY_RADIUS_OUTLIERS] = "RadiusOutlierRemoval",
                                      [GPCL_VERIFY_STATISTICAL_OUTLIERS] =
                                          "StatisticalOutlierRemoval",
                                      [GPCL_VERIFY_RANGE] = "range",
                                      [GPCL_VERIFY_TRANSFORM] = "transformPointCloud"};
  return names[filter];
}

static bool is_same_list(gpcl_verify_list a, gpcl_verify_list b) {
  return a.count == b.count &&
         (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static void compare_grids(const gpcl_verify_call *call, findings *found) {
  const gpcl_limits *limits = &call->voxel.limits;
  bool rounds =
      find_limited_field(&call->input.points, limits) &&
      (round_to_float(limits->min) != limits->min || round_to_float(limits->max) != limits->max);
  if (memcmp(call->ours.grid, call->theirs.grid, sizeof call->ours.grid) == 0) {
    if (!is_same_list(call->ours.leaf_layout, call->theirs.leaf_layout))
      note_mismatch(found, "the leaf layouts differ");
  } else if (rounds) {
    note_known(found, KNOWN_ROUNDED_LIMITS);
  } else {
    note_mismatch(found, "the grid's box getters differ");
  }
}

static void compare_shapes(const gpcl_verify_cloud *ours, const gpcl_verify_cloud *theirs,
                           findings *found) {
  if (ours->points.count == 0 || ours->points.count != theirs->points.count)
    return;
  if (ours->height != theirs->height)
    note_mismatch(found, "the height is %zu, not %zu", ours->height, theirs->height);
  if (ours->is_dense != theirs->is_dense)
    note_mismatch(found, "is_dense is %d, not %d", ours->is_dense, theirs->is_dense);
}

/* Filtering a blob in place, PCL's filter() gives the output its fields only afterwards. */
static void complete_fields(gpcl_cloud *output, const gpcl_cloud *input) {
  if (output->field_count == 0) {
    output->fields = input->fields;
    output->field_count = input->field_count;
  }
}

static bool shares_position(const gpcl_cloud *ours, const gpcl_cloud *theirs) {
  position_fields xyz = find_position(ours);
  for (int axis = 0; axis < 3; axis++)
    if (!xyz.axes[axis] || !find_counterpart(theirs, xyz.axes[axis]))
      return false;
  return true;
}

bool compare_results(const gpcl_verify_call *given, findings *found) {
  gpcl_verify_call call = *given;
  gpcl_cloud *ours = &call.ours.cloud.points, *theirs = &call.theirs.cloud.points;
  complete_fields(ours, &call.input.points);
  complete_fields(theirs, &call.input.points);
  if (theirs->count > 0 && !shares_position(ours, theirs)) {
    note_mismatch(found, "the two do not have x, y and z of the same types");
    return true;
  }
  bool merges = call.filter == GPCL_VERIFY_VOXEL_GRID && call.voxel.policy == GPCL_POLICY_CENTROID;
  if (!(merges ? compare_centroids : compare_selections)(&call, found))
    return false;
  if (merges)
    compare_grids(&call, found);
  if (!(found->known & (uint32_t)1 << KNOWN_WHOLE_INPUT))
    compare_shapes(&call.ours.cloud, &call.theirs.cloud, found);
  return true;
}
